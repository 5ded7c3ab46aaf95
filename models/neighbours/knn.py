"""The baselines of the DGN paper, which compare the ratings of two items directly, and the best-sellers."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np

from data.history.ratings import Ratings
from models.core.config import Config
from models.neighbours.lists import Similarity


class KNNConfig(Config):
    measure: Literal["msd", "jaccard", "jmsd", "cosine", "euclidean", "best_sellers"]


class Columns:
    """The ratings by item: `powers[n]` is (items, users) and holds each rating to the power n."""

    def __init__(self, ratings: Ratings) -> None:
        values = ratings.value.astype(np.float64)
        self.by_user = [ratings.matrix(values**power) for power in range(3)]
        self.powers = [matrix.T.tocsr() for matrix in self.by_user]
        self.raters = self.powers[0].sum(1)
        self.lengths = np.sqrt(self.powers[2].sum(1))
        self.span = float(np.ptp(values)) or 1.0
        self.likes = ratings.item_likes.astype(np.float32)


class Block:
    """Some items against all items. Each measure is (those items, all items), and 0 where no user rated both."""

    def __init__(self, columns: Columns, items: np.ndarray) -> None:
        self.columns, self.items = columns, items

    def msd(self) -> np.ndarray:
        """One less the mean squared difference of the common ratings, on a scale from 0 to 1."""
        mean = self._squared_gaps / np.maximum(self._common, 1) / self.columns.span**2
        return (self._common > 0) * (1 - mean)

    def jaccard(self) -> np.ndarray:
        """Users who rated both, out of those who rated either."""
        raters = self.columns.raters
        return self._common / np.maximum(raters[self.items, None] + raters - self._common, 1)

    def jmsd(self) -> np.ndarray:
        return self.jaccard() * self.msd()

    def cosine(self) -> np.ndarray:
        """Of the whole columns, in which a missing rating is 0."""
        lengths = self.columns.lengths
        return self._products / np.maximum(lengths[self.items, None] * lengths, 1e-12)

    def euclidean(self) -> np.ndarray:
        """1 / (1 + the distance between the common ratings)."""
        return (self._common > 0) / (1 + np.sqrt(self._squared_gaps))

    def best_sellers(self) -> np.ndarray:
        """Each item's number of likes, whichever item is asked about."""
        return np.tile(self.columns.likes, (len(self.items), 1))

    @cached_property
    def _common(self) -> np.ndarray:
        return self._summed(0, 0)

    @cached_property
    def _products(self) -> np.ndarray:
        return self._summed(1, 1)

    @cached_property
    def _squared_gaps(self) -> np.ndarray:
        return np.maximum(self._summed(2, 0) + self._summed(0, 2) - 2 * self._products, 0)

    def _summed(self, own: int, other: int) -> np.ndarray:
        """Over the users who rated both, this item's rating to one power times the other's to another."""
        return (self.columns.powers[own][self.items] @ self.columns.by_user[other]).toarray()


_shared: WeakKeyDictionary[Ratings, Callable[[tuple[int, ...]], Block]] = WeakKeyDictionary()


def fit(ratings: Ratings, config: KNNConfig, **_: object) -> Similarity:
    """When several measures of the same ratings are asked for the same rows one after another, they share the sums."""
    if ratings not in _shared:
        columns = Columns(ratings)
        _shared[ratings] = lru_cache(1)(lambda items: Block(columns, np.array(items)))
    block = _shared[ratings]
    return Similarity(lambda items: getattr(block(tuple(items)), config.measure)(), ratings.item_likes)
