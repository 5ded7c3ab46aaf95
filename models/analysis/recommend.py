"""What to offer a user and whom to offer an item, both by the strengths in the neighbour lists of what they like."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy.sparse as sp

from data.runs import Run
from models.analysis import significance
from models.analysis.cache import per_run
from models.neighbours.lists import Neighbours
from models.parts import NEIGHBOURS

REASONS = 3
AUDIENCE_SHARE, SMALL_AUDIENCE = 0.1, 50


@dataclass(frozen=True, eq=False)
class Offer:
    """
    `reasons` are the rows of the likes that add most to `score`, out of `support` that add anything. Of the first
    reason's `fans`, `shared` like the item too.
    """

    item: int
    score: float
    reasons: np.ndarray
    support: int
    shared: int
    fans: int

    @property
    def sureness(self) -> int:
        """0 to 2: one for several likes that agree, one for a lead that many users have followed."""
        followed = significance.at_least(np.array(self.shared), np.array(self.fans))
        return int(self.support >= 5) + int(followed >= 0.3)


def row_of(matrix: sp.csr_array, row: int) -> np.ndarray:
    """The columns that this row holds."""
    return matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]


def offers(run: Run, user: int, most: int) -> list[Offer]:
    """The best items that the user has not had."""
    liked = row_of(run.ratings.likes, user)
    leads = _strengths(run)[liked]
    scores = leads.sum(0)
    scores[row_of(run.ratings.seen, user)] = 0
    items = _best(scores, most)
    found = []
    for item, parts in zip(items, leads[:, items].toarray().T, strict=True):
        reasons = liked[_best(parts, REASONS)]
        fans = row_of(run.ratings.fans, reasons[0])
        shared = int(np.isin(fans, row_of(run.ratings.fans, item), kind="table").sum())
        found.append(Offer(int(item), float(scores[item]), reasons, np.count_nonzero(parts), shared, len(fans)))
    return found


def audience(run: Run, item: int) -> tuple[np.ndarray, np.ndarray]:
    """
    The rows and scores of the users likeliest to like an item that they have not had: up to a tenth of all users.

    The item's own list counts as well as the lists that it is on, since a niche item may be on none.
    """
    strengths = _strengths(run)
    chosen = np.zeros(strengths.shape[0], np.float32)
    chosen[item] = 1
    scores = run.ratings.likes @ np.maximum(strengths @ chosen, chosen @ strengths)
    scores[run.ratings.user[pairs_of(run, item)]] = 0
    users = _best(scores, max(SMALL_AUDIENCE, int(AUDIENCE_SHARE * len(scores))))
    return users, scores[users]


def likes(run: Run, user: int) -> pd.DataFrame:
    """The user's liked pairs, by falling rating or quantity, and then the best known first."""
    places = np.flatnonzero(run.ratings.user == user)
    liked = run.dataset.pairs.iloc[places[run.ratings.liked[places]]]
    return liked.iloc[np.lexsort((-run.ratings.item_likes[liked["item"]], -liked["value"]))]


def pairs_of(run: Run, item: int) -> np.ndarray:
    """The places of the item's ratings among all ratings."""
    return np.flatnonzero(run.ratings.item == item)


@per_run
def _strengths(run: Run) -> sp.csr_array:
    return Neighbours.from_part(run.read(NEIGHBOURS)).matrix()


def _best(scores: np.ndarray, most: int) -> np.ndarray:
    """The places of the highest positive scores, highest first."""
    places = np.flatnonzero(scores > 0)
    return places[np.argsort(-scores[places], kind="stable")[:most]]
