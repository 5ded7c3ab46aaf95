"""What to offer a user and whom to offer an item, both by the strengths in the neighbour lists of what they like."""

from bisect import bisect
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy.sparse as sp

from data.runs import Run
from models.analysis import significance
from models.analysis.cache import per_run
from models.artifacts import NEIGHBOURS
from models.neighbours.lists import Neighbours

REASONS = 3
SURENESS = ("A guess", "Fairly sure", "Confident")
AGREEING, FOLLOWING = (4, 10), (0.15, 0.3)  # what the second and the third level of sureness take
GROUP_SAMPLE, SHORTLIST = 1000, 30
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
        """0 to 2: the weaker of how many likes agree, and how many of the first reason's fans like the item."""
        followed = significance.at_least(np.array(self.shared), np.array(self.fans))
        return min(bisect(AGREEING, self.support), bisect(FOLLOWING, float(followed)))


def row_of(matrix: sp.csr_array, row: int) -> np.ndarray:
    """The columns that this row holds."""
    return matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]


def offers(run: Run, user: int, most: int) -> list[Offer]:
    """The best items that the user has not had."""
    liked = row_of(run.ratings.likes, user)
    leads = _strengths(run)[liked]
    scores = leads.sum(0)
    scores[row_of(run.had, user)] = 0
    items = _best(scores, most)
    found = []
    for item, parts in zip(items, leads[:, items].toarray().T, strict=True):
        reasons = liked[_best(parts, REASONS)]
        fans = row_of(run.ratings.fans, reasons[0])
        shared = int(np.isin(fans, row_of(run.ratings.fans, item), kind="table").sum())
        found.append(Offer(int(item), float(scores[item]), reasons, int(np.count_nonzero(parts)), shared, len(fans)))
    return found


def because(run: Run, offer: Offer, named: int = REASONS) -> str:
    """The likes that lead to an offer, such as "Alien; Brazil and 4 more"."""
    names = run.dataset.items["name"].iloc[offer.reasons[:named]]
    more = offer.support - len(names)
    return "; ".join(names) + (f" and {more:,} more" if more else "")


def for_group(run: Run, users: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """
    The items with the highest score summed over those of these users who have not had them, and the share of the
    users who have not. A large group is stood in for by a sample.
    """
    if len(users) > GROUP_SAMPLE:
        users = np.random.default_rng(0).choice(users, GROUP_SAMPLE, replace=False)
    likes, seen, strengths = run.ratings.likes[users], run.had[users], _strengths(run)
    untried = 1 - seen.sum(0) / len(users)
    shortlist = _best((likes.sum(0) @ strengths) * untried, SHORTLIST)
    scores = (likes @ _leading(run)[shortlist].T).toarray() * (1 - seen[:, shortlist].toarray())
    items = shortlist[_best(scores.sum(0), most)]
    return items, untried[items]


def audience(run: Run, item: int) -> tuple[np.ndarray, np.ndarray]:
    """
    The rows and scores of the users likeliest to like an item that they have not had: up to a tenth of all users.

    The item's own list counts as well as the lists that it is on, since a niche item may be on none.
    """
    scores = run.ratings.likes @ _leading(run)[[item]].maximum(_strengths(run)[[item]]).toarray()[0]
    scores[row_of(_had_by(run), item)] = 0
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
    return Neighbours.from_artifact(run.read(NEIGHBOURS)).matrix()


@per_run
def _leading(run: Run) -> sp.csr_array:
    """`_strengths`, quick to read by the item that is led to."""
    return _strengths(run).T.tocsr()


@per_run
def _had_by(run: Run) -> sp.csr_array:
    """`run.had`, quick to read by item."""
    return run.had.T.tocsr()


def _best(scores: np.ndarray, most: int) -> np.ndarray:
    """The places of the highest positive scores, highest first."""
    floor = np.partition(scores, -most)[-most] if most < len(scores) else 0
    places = np.flatnonzero((scores > 0) & (scores >= floor))
    return places[np.argsort(-scores[places], kind="stable")[:most]]
