"""A fitted forecast, which is stored as arrays and asked with NumPy."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.special import expit

from data.history.dataset import Dataset
from data.store.folders import Artifact
from models.core import blocks
from models.core.top_k import best, best_of_rows
from models.forecast.affinity import Affinity, Matrix
from models.forecast.config import IntervalConfig, SearchConfig
from models.forecast.intervals import Prospects, any_of, as_rate
from models.forecast.network import Network

Search = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]
"""For some users, new products and the chance of each within an order: (users, candidates) each, or 0 for none."""

BY_USER = ("ordering", "spend", "own", "user_value", "user_inputs")
SPARSE = ("data", "indices", "indptr")
FACTS = ("money", "features", "clumping", "dispersion")
UNNAMED: dict[str, Any] = {
    "features": {},
    "signals": [
        ["owned", "neighbours"],
        ["owned", "bought next"],
        ["latest", "bought next"],
        ["latest", "same order"],
        ["taste", "factors"],
        ["latest taste", "factors"],
        ["leaning", "recent buyers"],
        ["place", "position"],
    ],
    "floor": 0.05,
    "search": {},
    "intervals": {},
}
"""The facts of a forecast that was stored without them, as 0.2 did. They never change."""


@dataclass(frozen=True, eq=False)
class Forecast:
    """
    Of the 30 days that begin on `since`. A customer's chance of buying a product is `ordering`, their chance of any
    order, times the chance that the product is in it. That comes from `own` where they have had the product, and from
    the `network` where it is new to them. `rough` is a linear stand-in for the network, which picks shortlists.

    `own` is (users, items), with a 0 for what was sent back or cannot be had twice. `own_value` has the spend to expect
    on each of its entries if it is bought. For a new product that is `user_value` times `item_value`.

    `clumping` is how far one customer's purchases of several products go together, and `dispersion` is the squared
    relative error to expect in one product's sales.

    Where the data cannot tell what comes next, `since` is None: the chances then only rank, and none is to be shown.
    `stopped` marks what is not offered, which includes products that have never sold unless they are new.

    `features` names the columns of `user_inputs` and `item_inputs`, and `affinity` names the signals that follow them.
    All are stored with the weights, so a stored forecast answers as it did whatever has been added since.
    """

    since: pd.Timestamp | None
    money: bool
    ordering: np.ndarray
    spend: np.ndarray
    stopped: np.ndarray
    demand: np.ndarray
    own: sp.csr_array
    own_value: np.ndarray
    user_value: np.ndarray
    item_value: np.ndarray
    user_inputs: np.ndarray
    item_inputs: np.ndarray
    affinity: Affinity
    network: Network
    rough: Network
    features: dict[str, list[str]]
    search: SearchConfig
    intervals: IntervalConfig
    clumping: float = 1.0
    dispersion: float = 0.0

    def chances(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """(users, items): the chance that each buys each."""
        within, own = self._new(users, items), self.own[users][:, items].tocoo()
        within[own.row, own.col] = own.data
        return within * self.ordering[users, None]

    def best_again(self, users: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The likeliest reorders that still sell, and their chances: (users, count), padded with -1 and 0."""
        own = self.own[users]
        own.data *= ~self.stopped[own.indices]
        items, within = best_of_rows(own, count)
        return items, within * self.ordering[users, None]

    def best_new(self, users: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """
        As `best_again`, of products that they have not had. A large shop offers from those most in demand, and of the
        rest only what the customer's own products lead to.
        """
        selling = self.pool(len(self.demand))
        pool_size = max(self.search.smallest_pool, self.search.pool_cells // len(self.ordering), count)
        pool, tail = selling[:pool_size], selling[pool_size:]
        items, chances = np.full((len(users), count), -1, np.int32), np.zeros((len(users), count), np.float32)
        if not len(pool) or not len(users):
            return items, chances
        searches = [self._pool_search(pool, count), *([self._tail_search(tail, count)] if len(tail) else [])]

        def work(block: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            candidates, within = map(np.hstack, zip(*(search(users[block]) for search in searches), strict=True))
            top, within = best(within, count)
            return np.where(within > 0, np.take_along_axis(candidates, top, 1), -1), within

        found, within = blocks.stack(work, len(users), width=len(pool))
        items[:, : found.shape[1]], chances[:, : found.shape[1]] = found, within * self.ordering[users, None]
        return items, chances

    def best_of_either(self, users: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """As `best_again`, of reorders and new products together, and which are reorders."""
        items, chances = map(np.hstack, zip(self.best_new(users, count), self.best_again(users, count), strict=True))
        top, chances = best(chances, count)
        return np.take_along_axis(items, top, 1), chances, top >= count

    def pool(self, most: int) -> np.ndarray:
        """The products that still sell, those most in demand first."""
        selling = np.flatnonzero(~self.stopped)
        return selling[np.argsort(-self.demand[selling], kind="stable")[:most]]

    def prospects(self, campaigns: Sequence[np.ndarray]) -> Iterator[Prospects]:
        """For each set of distinct products, every customer's chance of buying any of them."""
        everyone = np.arange(len(self.ordering))
        samples = [self._sample(items) for items in campaigns]
        batch = np.cumsum([len(items) for items, _ in samples]) * len(everyone) // self.search.batch_cells
        for numbers in (np.flatnonzero(batch == each).tolist() for each in np.unique(batch)):
            scored = np.unique(np.concatenate([samples[number][0] for number in numbers]))
            within = np.ascontiguousarray(self._new(everyone, scored).T)
            had = self._by_item[scored].tocoo()
            within[had.row, had.col] = 0
            for number in numbers:
                items, weights = samples[number]
                yield self._prospects(campaigns[number], items, weights, within[np.searchsorted(scored, items)])

    def with_all_had(self, dataset: Dataset) -> "Forecast":
        """With zeros in `own` for what was sent back, rated low or not dated."""
        own = self.own
        if len(dataset.pairs) == own.nnz and not dataset.returned.nnz:
            return self
        marked = sp.csr_array((np.full(own.nnz, 4, np.float32), own.indices, own.indptr), own.shape)
        had = marked + dataset.ratings().seen + dataset.returned
        had.sort_indices()
        chance, value = np.zeros((2, had.nnz), np.float32)
        chance[had.data >= 4], value[had.data >= 4] = own.data, self.own_value
        return replace(self, own=sp.csr_array((chance, had.indices, had.indptr), own.shape), own_value=value)

    def to_artifact(self) -> Artifact:
        arrays = {name: value for name, value in vars(self).items() if name in _ARRAYS}
        for name in ("network", "rough"):
            arrays |= {f"{name}-{part}": value for part, value in vars(getattr(self, name)).items()}
        matrices = {"own": self.own}
        for side in ("users", "items"):
            matrices |= {f"{side}-{name}": matrix for name, matrix in getattr(self.affinity, side).items()}
        facts = {name: getattr(self, name) for name in FACTS} | {
            "since": self.since and str(self.since.date()),
            "signals": [list(signal) for signal in self.affinity.signals],
            "floor": self.affinity.floor,
            "search": self.search.model_dump(exclude_defaults=True),
            "intervals": self.intervals.model_dump(exclude_defaults=True),
        }
        return Artifact(arrays=arrays | as_arrays(matrices), facts=facts)

    @classmethod
    def from_artifact(cls, artifact: Artifact) -> "Forecast":
        found, facts = from_arrays(artifact.arrays, len(artifact.arrays["stopped"])), UNNAMED | artifact.facts

        def under(prefix: str) -> dict[str, Any]:
            return {name.partition("-")[2]: each for name, each in found.items() if name.startswith(f"{prefix}-")}

        return cls(
            since=facts["since"] and pd.Timestamp(facts["since"]),
            affinity=Affinity(under("users"), under("items"), tuple(map(tuple, facts["signals"])), facts["floor"]),
            search=SearchConfig(**facts["search"]),
            intervals=IntervalConfig(**facts["intervals"]),
            network=Network(**under("network")),
            rough=Network(**under("rough")),
            **{name: found[name] for name in (*_ARRAYS, "own")},
            **{name: facts[name] for name in FACTS},
        )

    @property
    def _signals_start(self) -> int:
        return self.user_inputs.shape[1] + self.item_inputs.shape[1]

    @cached_property
    def _parts(self) -> tuple[np.ndarray, np.ndarray]:
        return self.network.part(self.user_inputs), self.network.part(self.item_inputs, self.user_inputs.shape[1])

    @cached_property
    def _by_item(self) -> sp.csr_array:
        """(items, users): the place of each entry in `own`."""
        places = np.arange(self.own.nnz, dtype=np.int32)
        return sp.csr_array((places, self.own.indices, self.own.indptr), self.own.shape).T.tocsr()

    def _pool_search(self, pool: np.ndarray, count: int) -> Search:
        """Every product is scored roughly, and each user's shortlist by the network."""
        towards, signal_weights = self.affinity.towards(pool), self.rough.weights[self._signals_start :, 0]
        appeal = self.rough.part(self.item_inputs[pool], self.user_inputs.shape[1])[:, 0]

        def search(users: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            signals, had = self.affinity.grid(users, towards), self.own[users][:, pool].tocoo()
            guess = np.tensordot(signal_weights, signals, 1) + appeal
            guess[had.row, had.col] = -np.inf
            short, guess = best(guess, self.search.shortlist + 2 * count)
            within = self._within(users, pool[short], signals[:, np.arange(len(users))[:, None], short])
            return pool[short], within * np.isfinite(guess)

        return search

    def _tail_search(self, tail: np.ndarray, count: int) -> Search:
        """Only the products with each user's strongest first signal are scored."""
        profile, links = self.affinity.signals[0]
        towards = sp.csr_array(self.affinity.items[links][tail].T)

        def search(users: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            led_to, had = self.affinity.users[profile][users] @ towards, self.own[users][:, tail]
            had.data[:] = 1
            place = best_of_rows(sp.csr_array(led_to - led_to.multiply(had)), count)[0]
            pairs = replace(self.affinity, users={name: rows[users] for name, rows in self.affinity.users.items()})
            signals = np.zeros((*place.shape, len(pairs.signals)), np.float32)
            signals[place >= 0] = pairs.features(np.nonzero(place >= 0)[0], tail[place[place >= 0]], pairs.signals)
            return tail[place], self._within(users, tail[place], np.moveaxis(signals, 2, 0)) * (place >= 0)

        return search

    def _within(self, users: np.ndarray, items: np.ndarray, signals: np.ndarray) -> np.ndarray:
        """(users, n): the chance that a new product is in an order. `items` is (n,) or (users, n)."""
        layer = self.network.part(signals.reshape(len(signals), -1).T, self._signals_start)
        layer = layer.reshape(*signals.shape[1:], layer.shape[1])
        layer += self._parts[0][users, None]
        layer += self._parts[1][items]
        return expit(self.network.finish(layer))

    def _new(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        towards = self.affinity.towards(items)

        def work(block: np.ndarray) -> tuple[np.ndarray]:
            return (self._within(users[block], items, self.affinity.grid(users[block], towards)),)

        return blocks.stack(work, len(users), width=16 * len(items) + 64)[0]

    def _sample(self, items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The products to score and their weights. Of very many, a sample by demand stands in for all."""
        most = max(self.search.fewest_scored, self.search.campaign_cells // len(self.ordering))
        if len(items) <= most:
            return items, np.ones(len(items), np.float32)
        items = items[np.argsort(-self.demand[items], kind="stable")]
        share = self.demand[items] + 1e-9
        share /= share.sum()
        places, times = np.unique(np.searchsorted(share.cumsum(), (np.arange(most) + 0.5) / most), return_counts=True)
        return items[places], (times / most / share[places]).astype(np.float32)

    def _prospects(self, items: np.ndarray, scored: np.ndarray, weights: np.ndarray, new: np.ndarray) -> Prospects:
        """`new` is (scored, users), and 0 where the customer has had the product."""
        entries = self._by_item[items]
        users, again, count = entries.indices, self.own.data[entries.data], len(self.ordering)
        rate = weights @ as_rate(new, self.clumping) + np.bincount(users, as_rate(again, self.clumping), count)
        revenue = (weights * self.item_value[scored]) @ new * self.user_value
        revenue = revenue + np.bincount(users, again * self.own_value[entries.data], count)
        chance, shares = self.ordering * any_of(rate, self.clumping), self.demand[items] + 1e-9
        had = np.bincount(users, minlength=count) > 0
        if self.since is None:  # past buyers come first
            return Prospects(chance + (np.bincount(users, again, count) > 0), had)
        shares /= shares.sum()
        unsold_share = shares[np.diff(entries.indptr) == 0].sum()
        return Prospects(
            score=chance,
            had=had,
            chance=chance,
            revenue=self.ordering * revenue if self.money else None,
            dispersion=float(self.dispersion * np.sum(shares**2) + (self.intervals.launch_error * unsold_share) ** 2),
            intervals=self.intervals,
        )


_ARRAYS = tuple(each.name for each in fields(Forecast) if each.type is np.ndarray)


def as_arrays(matrices: dict[str, Matrix]) -> dict[str, np.ndarray]:
    """For an artifact, in which a sparse matrix is three arrays."""
    arrays: dict[str, np.ndarray] = {}
    for name, matrix in matrices.items():
        arrays |= {f"{name}.{at}": getattr(matrix, at) for at in SPARSE} if sp.issparse(matrix) else {name: matrix}
    return arrays


def from_arrays(arrays: dict[str, np.ndarray], items: int) -> dict[str, Any]:
    """The reverse, where each sparse matrix has a column for each item."""
    found: dict[str, Any] = {name: array for name, array in arrays.items() if "." not in name}
    for name in (name.removesuffix(".data") for name in arrays if name.endswith(".data")):
        data, indices, indptr = (arrays[f"{name}.{part}"] for part in SPARSE)
        found[name] = sp.csr_array((data, indices, indptr), (len(indptr) - 1, items))
    return found


def interleaved(parts: list[Forecast]) -> Forecast:
    """One forecast from those of the customers `number::len(parts)`, which it uses up."""
    users = np.arange(sum(len(part.ordering) for part in parts))
    order = np.argsort(np.concatenate([users[number :: len(parts)] for number in range(len(parts))]))

    sizes = np.concatenate([np.diff(part.own.indptr) for part in parts])
    indptr = np.r_[0, np.cumsum(sizes[order])].astype(np.int32)
    entries = np.repeat(((np.cumsum(sizes) - sizes)[order] - indptr[:-1]).astype(np.int32), sizes[order])
    entries += np.arange(len(entries), dtype=np.int32)
    indices = np.concatenate([part.own.indices for part in parts])[entries]

    def joined(pieces: list[Any]) -> Any:
        """Every sparse matrix has the entries of `own`, so all share its indices."""
        if not sp.issparse(pieces[0]):
            return np.concatenate(pieces)[order]
        data = np.concatenate([piece.data for piece in pieces])[entries]
        return sp.csr_array((data, indices, indptr), (len(users), pieces[0].shape[1]))

    profiles = {name: joined([part.affinity.users.pop(name) for part in parts]) for name in [*parts[0].affinity.users]}
    return replace(
        parts[0],
        own_value=np.concatenate([part.own_value for part in parts])[entries],
        affinity=replace(parts[0].affinity, users=profiles),
        **{name: joined([getattr(part, name) for part in parts]) for name in BY_USER},
    )
