"""What one user has liked and who else likes it, and how one item was rated and by whom."""

import numpy as np
import pandas as pd
import scipy.sparse as sp

from data.store.runs import Run
from models.core.cache import per_run
from models.neighbours.lists import Neighbours
from models.training.artifacts import USER_NEIGHBOURS
from models.training.stored import stored_segments

MOST_STEPS = 10  # of a scale of ratings, beyond which they are counted in bands


def row_of(matrix: sp.csr_array, row: int) -> np.ndarray:
    """The columns that this row holds."""
    return matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]


def likes(run: Run, user: int) -> pd.DataFrame:
    """The user's liked pairs, by falling rating or quantity, and then the best known first."""
    places = np.flatnonzero(run.ratings.user == user)
    liked = run.dataset.pairs.iloc[places[run.ratings.liked[places]]]
    return liked.iloc[np.lexsort((-run.ratings.item_likes[liked["item"]], -liked["value"]))]


def similar_users(run: Run, user: int, count: int) -> pd.DataFrame:
    """Most similar first: `user`, and the number of liked items `shared`. The run must have its user neighbours."""
    others = Neighbours.from_artifact(run.read(USER_NEIGHBOURS)).listed(user)[0][:count]
    shared = run.ratings.likes[others][:, row_of(run.ratings.likes, user)].sum(1)
    return pd.DataFrame({"user": others, "shared": shared.astype(int)})


def fans_by_segment(run: Run, item: int) -> pd.DataFrame:
    """A row for each segment with any, the keenest first: `segment`, its `fans`, and their `share` of its members."""
    segments = stored_segments(run)
    fans = np.bincount(segments.users[row_of(run.ratings.fans, item)], minlength=len(segments.names))
    table = pd.DataFrame({"segment": np.arange(len(fans)), "fans": fans, "share": fans / segments.sizes})
    return table[fans > 0].sort_values("share", ascending=False, kind="stable")


def ratings_of(run: Run, item: int) -> np.ndarray:
    return run.ratings.value[run.ratings.item == item]


def rating_counts(run: Run, item: int) -> pd.Series:
    """How many users gave the item each step of the scale, indexed by the rating at which the step begins."""
    steps = _steps(run)
    places = np.searchsorted(steps, ratings_of(run, item), "right") - 1
    return pd.Series(np.bincount(places, minlength=len(steps)), steps)


@per_run
def _steps(run: Run) -> np.ndarray:
    given = np.sort(np.unique_values(run.ratings.value))
    if len(given) <= MOST_STEPS + 1:
        return given
    return np.linspace(given[0], given[-1], MOST_STEPS, endpoint=False, dtype=given.dtype)
