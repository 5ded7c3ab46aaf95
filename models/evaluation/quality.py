"""Q_user and Q_item, the DGN paper's measures of a similarity method."""

from collections.abc import Mapping

import numpy as np

from data.history.ratings import Ratings
from models.core.blocks import blocks
from models.core.progress import Tick, silent
from models.evaluation.ranking import at_most
from models.neighbours.lists import Rows, standardised

NU = (0, 1, 2, 3)
MOST_ITEMS, MOST_RATINGS = 2_500, 400_000


class Quality:
    """
    A user agrees with an item when their ratings have a positive dot product with the item's similarities, taken as
    z-scores and kept only where they lie at least ν from zero. Q_user is the share of (user, item) pairs that agree,
    and Q_item the share of items that most users agree with.

    `users` and `items` are those that are counted: all, or on large data a sample.
    """

    def __init__(self, ratings: Ratings) -> None:
        users, items = ratings.shape
        self.users = at_most(np.arange(users), max(1, users * MOST_RATINGS // len(ratings)))
        self.items = at_most(np.arange(items), MOST_ITEMS)
        self.counts = {"q_users": len(self.users), "q_items": len(self.items)}
        self._ratings = ratings.matrix(ratings.value)[self.users]

    def measure(self, methods: Mapping[str, Rows], tick: Tick = silent) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """Each method's Q_user and Q_item, at each of NU."""
        shares: dict[str, list[np.ndarray]] = {name: [] for name in methods}
        for items in blocks(self.items, max(self._ratings.shape)):
            for name, rows in methods.items():
                shares[name].append(self._agreeing(standardised(rows(items), items)))
            tick((items[-1] + 1) / self._ratings.shape[1], None)
        joined = {name: np.hstack(parts) for name, parts in shares.items()}
        return {name: (share.mean(1), (share > 0.5).mean(1)) for name, share in joined.items()}

    def _agreeing(self, scores: np.ndarray) -> np.ndarray:
        """(NU, items in the block): the share of users who agree."""
        columns = np.ascontiguousarray(scores.T)
        return np.array([(self._ratings @ np.where(np.abs(columns) >= nu, columns, 0) > 0).mean(0) for nu in NU])
