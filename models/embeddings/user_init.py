"""Where users start on the taste map: amid the items that they are likeliest to like."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from scipy.special import softmax

from data.ratings import Ratings
from models import blocks
from models.config import Config, Count, Share, Weight
from models.neighbours.lists import Neighbours, best


class UserInitConfig(Config):
    candidates: Count = 24
    heard: Count = 32  # the neighbours of each of a user's likes that have a say in their candidates
    tried: Share = 0.1  # what a rating below the threshold counts for, so that a user with no likes has a place too
    own: Share = 0.3  # what a like that the user has already had counts for, beside one that is still to come
    sharpness: Weight = 5.0
    modesty: Weight = 0.12  # the power of an item's popularity that is taken off, lest everyone settle beside the hits


@dataclass(frozen=True, eq=False)
class Candidates:
    """Both are (users, candidates): the items that the neighbours of a user's likes point to, and their log weights."""

    item: np.ndarray
    appeal: np.ndarray

    def weights(self, bonus: np.ndarray) -> np.ndarray:
        """Weights that sum to 1 for each user, once `bonus` is added to their logarithms."""
        return softmax(self.appeal + bonus, axis=1).astype(np.float32)


def candidates(ratings: Ratings, nearest: Neighbours, config: UserInitConfig) -> Candidates:
    profiles, similar = (
        ratings.profiles(config.tried),
        Neighbours(nearest.index[:, : config.heard], nearest.strength[:, : config.heard]).matrix(),
    )
    had = ratings.matrix(np.where(ratings.liked, 1 - config.own, 1).astype(np.float32))

    def of(users: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scores = profiles[users] @ similar
        return _top(scores - scores.multiply(had[users]) + 1e-3 * profiles[users], config.candidates)

    item, score = blocks.stack(of, ratings.shape[0], width=min(ratings.shape[1], 4096))
    return Candidates(
        item, config.sharpness * np.log(score + 1e-30) - config.modesty * np.log1p(ratings.item_likes, dtype="f4")[item]
    )


def settle(candidate: np.ndarray, weight: np.ndarray, items: np.ndarray) -> np.ndarray:
    """(users, dims): the densest spot of each user's candidates. Their mean would often lie between two tastes."""

    def of(users: np.ndarray) -> tuple[np.ndarray]:
        spots = items[candidate[users]]
        apart = sum((axis[:, :, None] - axis[:, None]) ** 2 for axis in np.moveaxis(spots, 2, 0))
        near = weight[users, None] / (1 + apart)
        around = near[np.arange(len(users)), near.sum(axis=2).argmax(axis=1)]
        return (np.einsum("uw,uwd->ud", around / around.sum(axis=1, keepdims=True), spots),)

    return blocks.stack(of, len(candidate), width=candidate.shape[1] ** 2)[0]


def _top(scores: sp.csr_array, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The columns and values of each sparse row's highest scores, padded with zeros."""
    size = np.diff(scores.indptr)
    filled = np.arange(max(size.max(), count)) < size[:, None]
    values, columns = np.zeros(filled.shape, np.float32), np.zeros(filled.shape, np.int32)
    values[filled], columns[filled] = scores.data, scores.indices
    place, top = best(values, count)
    return np.take_along_axis(columns, place, 1), top
