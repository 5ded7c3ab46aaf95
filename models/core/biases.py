"""How much higher than usual each user rates, and each item is rated."""

from dataclasses import dataclass

import numpy as np

from data.history.ratings import Ratings
from models.core.blocks import CELLS
from models.core.config import Config, Count, Positive


class BiasesConfig(Config):
    rounds: Count = 3
    huber: Positive = 1.6  # in standard deviations: a rating that is farther off counts for less


@dataclass(frozen=True, eq=False)
class Biases:
    """`left` has what the two biases leave unexplained, for each pair."""

    user: np.ndarray
    item: np.ndarray
    left: np.ndarray


def fit(ratings: Ratings, target: np.ndarray, config: BiasesConfig) -> Biases:
    """For `target ≈ user + item`. Biases with little evidence shrink as far as the data's noise asks."""
    mean, limit = float(target.mean(dtype=float)), config.huber * ratings.unit
    left = (target - mean).astype(np.float32, copy=False)
    user, item = np.zeros(ratings.shape[0]), np.zeros(ratings.shape[1])
    sides = (ratings.item, item), (ratings.user, user)
    shrinks = [_noise_ratio(rows, left, len(bias)) for rows, bias in sides]
    for _ in range(config.rounds):
        weight = limit / np.maximum(np.abs(left), limit)
        for (rows, bias), shrink in zip(sides, shrinks, strict=True):
            step = _sums(rows, weight * left, len(bias)) - shrink * bias
            step /= _sums(rows, weight, len(bias)) + shrink
            bias += step
            left -= step.astype(np.float32)[rows]
    return Biases(user + mean, item, left)


def _sums(rows: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """In stretches, because `bincount` makes double-width copies of both its arguments."""
    starts = range(0, len(rows), CELLS)
    return np.sum([np.bincount(rows[at : at + CELLS], values[at : at + CELLS], count) for at in starts], axis=0)


def _noise_ratio(rows: np.ndarray, centred: np.ndarray, size: int) -> float:
    """The variance within rows over the variance between them, by one-way analysis of variance."""
    count, total = _sums(rows, np.ones_like(centred), size), _sums(rows, centred, size)
    count, total = count[count > 0], total[count > 0]
    within = (np.square(centred).sum(dtype=float) - (total**2 / count).sum()) / max(len(rows) - len(count), 1)
    between = np.average((total / count) ** 2 - within / count, weights=count / (count + 5))
    return float(np.clip(0.8 * within / max(between, 1e-9), 1, 50))  # the other side's biases explain part of `within`
