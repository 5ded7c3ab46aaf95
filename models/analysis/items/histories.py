"""What one user has liked, and how one item was rated."""

import numpy as np
import pandas as pd
import scipy.sparse as sp

from data.store.runs import Run


def row_of(matrix: sp.csr_array, row: int) -> np.ndarray:
    """The columns that this row holds."""
    return matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]


def likes(run: Run, user: int) -> pd.DataFrame:
    """The user's liked pairs, by falling rating or quantity, and then the best known first."""
    places = np.flatnonzero(run.ratings.user == user)
    liked = run.dataset.pairs.iloc[places[run.ratings.liked[places]]]
    return liked.iloc[np.lexsort((-run.ratings.item_likes[liked["item"]], -liked["value"]))]


def ratings_of(run: Run, item: int) -> np.ndarray:
    return run.ratings.value[run.ratings.item == item]
