"""Where users start on the taste map: amid the items that they are likeliest to like."""

import numpy as np
import scipy.sparse as sp

from data.ratings import Ratings
from models import blocks
from models.neighbours.lists import Neighbours, best
from models.tensors import Arrays

WISHES = 24
SHARPNESS = 2.0
WIDTH = 1.0
OWN = 0.0
TRIED = 0.1


def wishes(ratings: Ratings, nearest: Neighbours) -> Arrays:
    """Each user's `wish`es, (users, WISHES): what the neighbours of their likes point to. Their `hope`s sum to 1."""
    profiles = ratings.matrix(np.where(ratings.liked, 1, TRIED).astype(np.float32))
    similar = nearest.matrix()

    def of(users: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        own = profiles[users]
        scores = own @ similar
        scores = scores - scores.multiply(ratings.seen[users]) + OWN * scores.multiply(ratings.likes[users]) + 1e-3 * own
        return _top(scores, WISHES)

    wish, score = blocks.stack(of, ratings.shape[0], width=min(ratings.shape[1], 4096))
    hope = score**SHARPNESS
    return {"wish": wish, "hope": hope / (hope.sum(axis=1, keepdims=True) + 1e-20)}


def settle(wanted: Arrays, items: np.ndarray) -> np.ndarray:
    """(users, dims): the densest spot of each user's wishes. Their mean would often lie between two tastes."""

    def of(users: np.ndarray) -> tuple[np.ndarray]:
        spots, hope = items[wanted["wish"][users]], wanted["hope"][users]
        apart = sum((axis[:, :, None] - axis[:, None]) ** 2 for axis in np.moveaxis(spots, 2, 0))
        near = hope[:, None] / (1 + apart / WIDTH**2)
        around = near[np.arange(len(users)), (near.sum(axis=2) * (hope > 0)).argmax(axis=1)]
        return (np.einsum("uw,uwd->ud", around, spots) / (around.sum(axis=1, keepdims=True) + 1e-20),)

    return blocks.stack(of, len(wanted["wish"]), width=WISHES**2)[0]


def _top(scores: sp.csr_array, count: int) -> tuple[np.ndarray, np.ndarray]:
    """`best` of each sparse row, padded with zeros."""
    size = np.diff(scores.indptr)
    filled = np.arange(max(size.max(), count)) < size[:, None]
    values, columns = np.zeros(filled.shape, np.float32), np.zeros(filled.shape, np.int32)
    values[filled], columns[filled] = scores.data, scores.indices
    place, top = best(values, count)
    return np.take_along_axis(columns, place, 1), top
