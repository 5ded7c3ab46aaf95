"""The offsets and the slope with which a finished map predicts best."""

import numpy as np

from data.ratings import Ratings
from models.tensors import Arrays

SHRINK = 4.0  # ratings at the mean that are added to each user and item
ROUNDS = 6
HUBER = 1.2


def fit(ratings: Ratings, remoteness: np.ndarray, slope: float) -> Arrays:
    """For `value ≈ user_offset + item_offset - slope * remoteness`, by alternating robust means."""
    target = ratings.value + slope * remoteness
    mean, limit = target.mean(), HUBER * ratings.value.std() + 1e-9
    left = target - mean
    offsets = {"item_offset": np.zeros(ratings.shape[1]), "user_offset": np.zeros(ratings.shape[0])}
    for _ in range(ROUNDS):
        weight = limit / np.maximum(np.abs(left), limit)
        for rows, offset in zip((ratings.item, ratings.user), offsets.values(), strict=True):
            step = np.bincount(rows, weight * left, len(offset)) - SHRINK * offset
            step /= np.bincount(rows, weight, len(offset)) + SHRINK
            offset += step
            left -= step[rows]
    offsets["user_offset"] += mean
    return offsets
