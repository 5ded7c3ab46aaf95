"""How well a product suits a customer, by the neighbours, the map, and what was bought together until some day."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import scipy.sparse as sp

from models.core import blocks
from models.core.top_k import best
from models.forecast.config import AffinityConfig
from models.forecast.history import History
from models.neighbours.lists import FEWEST_LIKES, Neighbours

Signal: TypeAlias = tuple[str, str]
SIGNALS: tuple[Signal, ...] = (
    ("owned", "neighbours"),
    ("owned", "bought next"),
    ("latest", "bought next"),
    ("latest", "same order"),
    ("taste", "factors"),
    ("latest taste", "factors"),
    ("centred taste", "recent buyers"),
    ("place", "position"),
)
"""Each signal is the product of a matrix with a row for each user, and one with a row for each item."""

FOR_REORDERS = SIGNALS[4:]  # the links cost more than they tell of what a customer already buys
TINY = np.float32(1e-12)
Matrix: TypeAlias = np.ndarray | sp.csr_array


@dataclass(frozen=True, eq=False)
class Affinity:
    """`signals` names the matrices in `users` and `items` that are multiplied. Of sparse ones, a signal is the log."""

    users: dict[str, Matrix]
    items: dict[str, Matrix]
    signals: tuple[Signal, ...]
    floor: float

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


class Support:
    """
    The neighbours were fitted to the whole history, so a link may owe itself to the very purchase that is to be
    forecast. On any day it therefore counts only as far as customers had already bought both of its ends.
    """

    def __init__(self, history: History, neighbours: Neighbours) -> None:
        self.index, self.strength = neighbours.index, neighbours.strength.clip(0)
        since = history.matrix(history.day[history.first] + 1)
        width = self.index.shape[1]
        links, days = [], []
        for users in blocks.blocks(np.flatnonzero(history.breadth), history.shape[1]):
            block = since[users].tocoo()
            listed = self.index[block.col]
            other = block.toarray()[block.row[:, None], listed]
            pair, place = np.nonzero((other > 0) & (listed >= 0))
            links.append((block.col[pair] * width + place).astype(np.int32))
            days.append(np.maximum(other[pair, place], block.data[pair]))
        self.link, self.day = np.concatenate(links), np.concatenate(days) - 1

    def before(self, day: int) -> sp.csr_array:
        """(items, items): each row's list."""
        both = np.bincount(self.link[self.day < day], minlength=self.index.size).reshape(self.index.shape)
        unit = self.strength.sum() / max(np.count_nonzero(self.strength), 1) or 1.0
        strength = (self.strength / unit * (both - 1) / (both + 1)).astype(np.float32)
        return Neighbours(np.where(both > 1, self.index, -1), strength).matrix()


def measure(
    past: History, support: Support, positions: np.ndarray, recency: np.ndarray, config: AffinityConfig
) -> Affinity:
    """`positions` is (items, dims), on the map. `recency` is (users,): days since the last visit."""
    bought, in_orders = _damped(past.matrix(np.sqrt(_faded(past, 180)))), _damped(_orders(past))
    axes, strengths = _factors(bought, config.rank)
    items: dict[str, Matrix] = {
        "axes": axes * ((past.buyers + 10) ** -0.5).astype(np.float32)[:, None],
        "position": _waves(positions, config) * (past.buyers >= FEWEST_LIKES)[:, None],
    }
    users, lately = profiles(past, recency, items), past.matrix(_faded(past, 21))
    sold = past.by_item(past.fading(90)) * (past.buyers >= FEWEST_LIKES)
    linked = np.argsort(-sold, kind="stable")[: min(config.linked_products, np.count_nonzero(sold))]
    items |= {
        "neighbours": support.before(past.days),
        "bought next": _links(_damped(lately.sqrt()), bought, linked, config),
        "same order": _links(in_orders, in_orders, linked, config),
        "factors": _unit(axes * strengths, 1e-3),
        "recent buyers": lately.T @ users["centred taste"] / (lately.sum(axis=0)[:, None] + 3),
    }
    return Affinity(users, items, SIGNALS, config.floor)


def profiles(past: History, recency: np.ndarray, items: dict[str, Matrix]) -> dict[str, Matrix]:
    """The users' side of the signals. `items` may have been measured on other users."""
    behind = past.visits_since[past.visit] + (past.age - recency.astype(np.float32)[past.user]) / np.float32(30)
    owned, latest = _unit_rows(past, _faded(past, 180)), _unit_rows(past, past.by_pair(np.exp2(-behind)) + TINY)
    taste = _unit(owned @ items["axes"])
    return {
        "owned": owned,
        "latest": latest,
        "taste": taste,
        "latest taste": _unit(latest @ items["axes"]),
        "centred taste": taste - np.average(taste, axis=0, weights=past.breadth).astype(np.float32),
        "place": owned @ items["position"] / (owned.sum(axis=1)[:, None] + TINY),
    }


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
        strength *= np.count_nonzero(strength) / (strength.sum() + 1e-20)
    return Neighbours(index, strength).matrix()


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


def _waves(positions: np.ndarray, config: AffinityConfig) -> np.ndarray:
    """Random Fourier features: the product of two rows falls with the distance between them on the map."""
    centred = (positions - positions.mean(0)) / (positions.std(0).mean() or 1.0)
    phase = centred @ np.random.default_rng(0).normal(0, config.sharpness, (positions.shape[1], config.waves))
    return (np.hstack([np.cos(phase), np.sin(phase)]) / np.sqrt(config.waves)).astype(np.float32)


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
