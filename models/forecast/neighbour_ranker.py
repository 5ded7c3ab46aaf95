"""Offers and audiences where nothing can be forecast: in order, by the neighbours, and with no chance claimed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import scipy.sparse as sp

from data.history.ratings import Ratings
from models.core import blocks
from models.core.top_k import best, best_of_rows
from models.forecast.config import IntervalConfig


@dataclass(frozen=True, eq=False)
class Prospects:
    """
    Every user, as a buyer of any of some items. `score` ranks them, and is 0 for those who are no prospect. `had` marks
    those who have had any. `chance` and the `revenue` to expect are None where they are not known.
    """

    score: np.ndarray
    had: np.ndarray
    chance: np.ndarray | None = None
    revenue: np.ndarray | None = None
    dispersion: float = 0.0  # the squared relative error of their sum that is particular to these items
    intervals: IntervalConfig = field(default_factory=IntervalConfig)

    def order(self, new_only: bool, most: int | None = None) -> np.ndarray:
        """The rows of the prospects, best first."""
        rows = np.flatnonzero((self.score > 0) & ~(self.had & new_only))
        if most is not None and 0 < most < len(rows):
            rows = rows[self.score[rows] >= np.partition(self.score[rows], -most)[-most]]
        return rows[np.argsort(-self.score[rows], kind="stable")[:most]]


@dataclass(frozen=True, eq=False)
class NeighbourRanker:
    """`leads` is (items, items): how strongly a like of each row's item speaks for each column's."""

    ratings: Ratings
    had: sp.csr_array
    leads: sp.csr_array

    def scores(self, users: np.ndarray) -> sp.csr_array:
        """(users, items), of what they have not had."""
        scores = self.ratings.likes[users] @ self.leads
        return sp.csr_array(scores - scores.multiply(self.had[users]))

    def totals(self, users: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The `count` items whose `scores` promise the largest sums over these users, and those sums."""
        likes, had = self.ratings.likes[users], self.had[users]
        promise = likes.sum(axis=0) @ self.leads * (len(users) - had.sum(axis=0))
        items = best(promise[None], count)[0][0]
        return items, ((likes @ self.leads[:, items]).toarray() * (had[:, items].toarray() == 0)).sum(axis=0)

    def best_new(self, users: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The best items that they have not had, and their scores: (users, count), padded with -1 and 0."""

        def work(block: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            return best_of_rows(self.scores(users[block]), count)

        if not len(users):
            return work(users)
        items, scores = blocks.stack(work, len(users), width=min(self.had.shape[1], 4000))
        return items, scores

    def prospects(self, campaigns: Sequence[np.ndarray]) -> Iterator[Prospects]:
        """
        An item's own list counts as well as the lists that it is on, since a niche item may be on none. Past buyers
        come first, and whoever has rated an item is no prospect for it.
        """
        for items in campaigns:
            score = self.ratings.likes @ self._led_by[items].maximum(self.leads[items]).sum(axis=0)
            had = np.bincount(self._had_by[items].indices, minlength=len(score))
            if self.ratings.events:
                kept = np.bincount(self.ratings.fans[items].indices, minlength=len(score)) > 0
                score = np.where(kept, score + score.max() + 1, score * (had < len(items)))
            else:
                score *= had < len(items)
            yield Prospects(score, had > 0)

    @cached_property
    def _led_by(self) -> sp.csr_array:
        return self.leads.T.tocsr()

    @cached_property
    def _had_by(self) -> sp.csr_array:
        return self.had.T.tocsr()
