"""How well a product suits a customer, by what was bought together or next, and by the catalogue."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
import scipy.sparse as sp

from models.core import blocks
from models.core.likeness import Likeness
from models.core.top_k import best
from models.forecast.config import AffinityConfig
from models.forecast.history import History
from models.neighbours.lists import FEWEST_LIKES, Neighbours

Signal: TypeAlias = tuple[str, str]
"""The names of a matrix with a row for each user and of one with a row for each item, whose product it is."""

SIGNALS: tuple[Signal, ...] = (
    ("owned", "bought next"),
    ("latest", "bought next"),
    ("latest", "same order"),
    ("taste", "factors"),
    ("latest taste", "factors"),
    ("centred taste", "recent buyers"),
)
RANKING_SIGNALS: tuple[Signal, ...] = (("owned", "led by"), ("owned", "neighbours"), ("taste", "factors"))
CATALOGUE_SIGNALS: tuple[Signal, ...] = (
    ("owned", "look-alikes"),
    ("latest", "look-alikes"),
    ("owned", "similar"),
    ("bought", "very similar"),
    ("catalogue taste", "catalogue factors"),
    ("latest catalogue taste", "catalogue factors"),
)
TINY = np.float32(1e-12)
Matrix: TypeAlias = np.ndarray | sp.csr_array


@dataclass(frozen=True, eq=False)
class Affinity:
    """`signals` names the matrices in `users` and `items` that are multiplied. Of sparse ones, a signal is the log."""

    users: dict[str, Matrix]
    items: dict[str, Matrix]
    signals: tuple[Signal, ...]
    floor: float

    @property
    def dense_signals(self) -> list[Signal]:
        return [signal for signal in self.signals if not sp.issparse(self.users[signal[0]])]

    def towards(self, items: np.ndarray) -> list[Matrix]:
        """These items' side of each signal, for `grid`."""
        sides = [self.items[name][items].T for _, name in self.signals]
        return [side.tocsr() if sp.issparse(side) else np.ascontiguousarray(side) for side in sides]

    def grid(self, users: np.ndarray, towards: list[Matrix]) -> np.ndarray:
        """(signals, users, items)."""
        found = np.empty((len(self.signals), len(users), towards[0].shape[1]), np.float32)
        rows = {name: matrix[users] for name, matrix in self.users.items()}
        for out, (name, _), side in zip(found, self.signals, towards, strict=True):
            if sp.issparse(side):
                (rows[name] @ side).toarray(out=out)
                np.log(np.add(out, np.float32(self.floor), out=out), out=out)
            else:
                np.matmul(rows[name], side, out=out)
        return found

    def features(self, users: np.ndarray, items: np.ndarray, signals: Sequence[Signal]) -> np.ndarray:
        """(pairs, signals), for pairs that are sorted by user."""
        found = np.empty((len(users), len(signals)), np.float32)
        for out, (left, right) in zip(found.T, signals, strict=True):
            if sp.issparse(self.users[left]):
                _sparse_product(self.users[left], self.items[right], users, items, out)
                out[:] = np.log(out + np.float32(self.floor))
            else:
                _dense_product(self.users[left], self.items[right], users, items, out)
        return found


def measure(past: History, likeness: Likeness | None, recency: np.ndarray, config: AffinityConfig) -> Affinity:
    """`recency` is (users,): days since the last visit. `likeness` must know of no purchase after the `past`."""
    bought, in_orders = _damped(past.matrix(np.sqrt(_faded(past, 180)))), _damped(_orders(past))
    items = _taste_factors(bought, past.buyers, config.rank) | _catalogue_sides(likeness)
    users, lately = profiles(past, recency, items), past.matrix(_faded(past, 21))
    sold = past.by_item(past.fading(90)) * (past.buyers >= FEWEST_LIKES)
    linked = np.argsort(-sold, kind="stable")[: min(config.linked_products, np.count_nonzero(sold))]
    items |= {
        "bought next": _links(_damped(lately.sqrt()), bought, linked, config),
        "same order": _links(in_orders, in_orders, linked, config),
        "recent buyers": lately.T @ users["centred taste"] / (lately.sum(axis=0)[:, None] + 3),
    }
    return Affinity(users, items, SIGNALS + (CATALOGUE_SIGNALS if likeness else ()), config.floor)


def measure_undated(
    likes: sp.csr_array, neighbours: Neighbours, likeness: Likeness | None, config: AffinityConfig
) -> Affinity:
    """From (users, items) likes in no order, and the lists that were fitted to them."""
    linked = of_neighbours(likes, neighbours, config)
    items = linked.items | _taste_factors(_damped(likes), likes.sum(axis=0), config.rank) | _catalogue_sides(likeness)
    owned = linked.users["owned"]
    users = {"owned": owned, "taste": _unit(owned @ items["axes"])}
    if likeness:
        users |= {"bought": likes, "catalogue taste": _unit(owned @ items["catalogue factors"])}
    signals = RANKING_SIGNALS + tuple(signal for signal in CATALOGUE_SIGNALS if likeness and signal[0] in users)
    return Affinity(users, items, signals, config.floor)


def of_neighbours(likes: sp.csr_array, neighbours: Neighbours, config: AffinityConfig) -> Affinity:
    """Two signals: the likes on whose lists an item is, and those on its own list, as a niche item is on none."""
    lists, breadth = _in_mean_units(neighbours.matrix()), np.diff(likes.indptr)
    owned = sp.csr_array(
        (np.repeat(breadth.clip(1) ** -0.5, breadth).astype(np.float32), likes.indices, likes.indptr), likes.shape
    )
    return Affinity(
        {"owned": owned}, {"led by": lists.T.tocsr(), "neighbours": lists}, RANKING_SIGNALS[:2], config.floor
    )


def by_features_alone(likeness: Likeness) -> Likeness:
    """Without what it learned from the buyers, for a part of the data that is too thin to have its own."""
    return replace(likeness, factors=np.zeros_like(likeness.factors), similar=likeness.look_alikes)


def profiles(past: History, recency: np.ndarray, items: dict[str, Matrix]) -> dict[str, Matrix]:
    """The users' side of the signals. `items` may have been measured on other users."""
    behind = past.visits_since[past.visit] + (past.age - recency.astype(np.float32)[past.user]) / np.float32(30)
    owned, latest = _unit_rows(past, _faded(past, 180)), _unit_rows(past, past.by_pair(np.exp2(-behind)) + TINY)
    taste = _unit(owned @ items["axes"])
    found = {
        "owned": owned,
        "latest": latest,
        "taste": taste,
        "latest taste": _unit(latest @ items["axes"]),
        "centred taste": taste - np.average(taste, axis=0, weights=past.breadth).astype(np.float32),
    }
    if "catalogue factors" in items:
        found["bought"] = past.matrix(_faded(past, 180))
        found["catalogue taste"] = _unit(owned @ items["catalogue factors"])
        found["latest catalogue taste"] = _unit(latest @ items["catalogue factors"])
    return found


def _taste_factors(bought: sp.csr_array, buyers: np.ndarray, rank: int) -> dict[str, Matrix]:
    """A customer's taste is the sum of their products' `axes`, and is compared with a product's `factors`."""
    axes, strengths = _factors(bought, rank)
    return {
        "axes": axes * ((buyers + 10) ** -0.5).astype(np.float32)[:, None],
        "factors": _unit(axes * strengths, 1e-3),
    }


def _catalogue_sides(likeness: Likeness | None) -> dict[str, Matrix]:
    """The powers let one close match count for more than many loose ones."""
    if likeness is None:
        return {}
    look_alikes, similar = (Neighbours(*lists).matrix() for lists in (likeness.look_alikes, likeness.similar))
    return {
        "look-alikes": _in_mean_units(look_alikes.power(2)),
        "similar": _in_mean_units(similar.power(2)),
        "very similar": _in_mean_units(similar.power(6)),
        "catalogue factors": likeness.factors.astype(np.float32, copy=False),
    }


def _in_mean_units(links: sp.csr_array) -> sp.csr_array:
    return sp.csr_array(links * np.float32(links.nnz / (links.sum() + 1e-20)), dtype=np.float32)


def _faded(past: History, half_life: float) -> np.ndarray:
    return past.by_pair(past.fading(half_life)) + TINY


def _orders(past: History) -> sp.csr_array:
    """(visits, items)."""
    return sp.csr_array((past.fading(360), (past.visit, past.item)), (len(past.visit_user), past.shape[1]))


def _unit_rows(past: History, weights: np.ndarray) -> sp.csr_array:
    total = np.bincount(past.pair_user, weights, past.shape[0]).astype(np.float32)
    return past.matrix(np.sqrt(weights / total[past.pair_user]))


def _damped(matrix: sp.csr_array) -> sp.csr_array:
    """Long rows and popular columns weighed down, so that the product of two columns is a cautious cosine."""
    data = matrix.data * np.repeat(matrix.sum(axis=1).clip(1) ** np.float32(-0.25), np.diff(matrix.indptr))
    evidence = np.bincount(matrix.indices, data**2, matrix.shape[1]) + 10 * np.mean(data**2) + 1e-12
    data *= (evidence**-0.5).astype(np.float32)[matrix.indices]
    return sp.csr_array((data, matrix.indices, matrix.indptr), matrix.shape)


def _links(targets: sp.csr_array, sources: sp.csr_array, linked: np.ndarray, config: AffinityConfig) -> sp.csr_array:
    """(items, items): for each linked item, the squares of its strongest cosines, in units of their mean."""
    shape = targets.shape[1], config.links
    index, strength = np.full(shape, -1, np.int32), np.zeros(shape, np.float32)
    if len(linked):
        targets, sources = targets[:, linked], sources[:, linked]
        rows = _affordable(np.diff(sources.indptr).astype(float) ** 2, config.most_multiplications)
        targets, sources = targets[rows].T.tocsr(), sources[rows]
        for block in blocks.blocks(np.arange(len(linked)), 8 * len(linked)):
            cosines = (targets[block] @ sources).toarray()
            cosines[np.arange(len(block)), block] = 0
            top, values = best(cosines, config.links)
            index[linked[block], : top.shape[1]] = np.where(values > 0, linked[top], -1)
            strength[linked[block], : top.shape[1]] = values**2
    return _in_mean_units(Neighbours(index, strength).matrix())


def _affordable(costs: np.ndarray, budget: int) -> np.ndarray:
    """All rows, or evenly spaced ones where they would cost too much."""
    return np.arange(0, len(costs), max(int(np.ceil(costs.sum() / budget)), 1))


def _factors(matrix: sp.csr_array, rank: int) -> tuple[np.ndarray, np.ndarray]:
    """The leading right singular vectors (items, rank) and values, by subspace iteration."""
    axes = np.random.default_rng(0).standard_normal((matrix.shape[1], min(rank, *matrix.shape)), np.float32)
    for _ in range(3):
        axes = matrix.T @ (matrix @ axes)
        squares, turn = np.linalg.eigh((axes.T @ axes).astype(float))
        axes = axes @ (turn / np.sqrt(squares.clip(squares[-1] * 1e-6 + 1e-30))).astype(np.float32)
    rows = matrix @ axes
    squares, turn = np.linalg.eigh(rows.T @ rows)
    return axes @ turn, np.sqrt(squares.clip(0))


def _unit(rows: np.ndarray, floor: float = 1e-9) -> np.ndarray:
    return rows / np.sqrt(np.einsum("ij,ij->i", rows, rows) + np.float32(floor))[:, None]


def _dense_product(left: Matrix, right: Matrix, users: np.ndarray, items: np.ndarray, out: np.ndarray) -> None:
    for start in range(0, len(users), 2048):
        part = slice(start, start + 2048)
        out[part] = np.einsum("ij,ij->i", left.take(users[part], 0), right.take(items[part], 0))


def _sparse_product(
    left: sp.csr_array, right: sp.csr_array, users: np.ndarray, items: np.ndarray, out: np.ndarray
) -> None:
    wanted = (np.bincount(items, minlength=right.shape[0]) > 0) & (np.diff(right.indptr) > 0)
    column = np.where(wanted, np.cumsum(wanted), 0)[items]  # column 0 stays empty
    side = sp.vstack([sp.csr_array((1, right.shape[1]), dtype=np.float32), right[np.flatnonzero(wanted)]]).T.tocsr()
    for block in blocks.blocks(np.unique(users), 4 * side.shape[1]):
        part = slice(*np.searchsorted(users, [block[0], block[-1] + 1]))
        out[part] = (left[block] @ side).toarray()[np.searchsorted(block, users[part]), column[part]]
