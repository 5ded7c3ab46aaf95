"""The ring round a point: where other likes of the same user, or other fans of the same item, would put it."""

from collections.abc import Callable

import numpy as np
import scipy.sparse as sp

from models.core.blocks import CELLS
from models.core.config import Config, Count, Share

DEVIATIONS = 2  # the ring's radius, in spreads
FEWEST = 30  # pairs of halves from which a trend is believed

Place = Callable[[np.ndarray, sp.csr_array], np.ndarray]
"""From some points, and likes that stand in for theirs, to positions."""


class RingsConfig(Config):
    holds: Share = 0.5  # how often the ring holds the other position
    leak: Share = 0.1  # added to that in the trials, whose users helped to draw the map and so agree with themselves
    trials: Count = 400


def halves(likes: sp.csr_array, rng: np.random.Generator) -> tuple[sp.csr_array, sp.csr_array]:
    """Each row's entries, dealt at random into two."""
    row = np.repeat(np.arange(likes.shape[0]), np.diff(likes.indptr))
    first = np.argsort(np.argsort(row + rng.random(likes.nnz))) % 2 == 0
    one, other = (
        sp.csr_array((likes.data[side], (row[side], likes.indices[side])), likes.shape) for side in (first, ~first)
    )
    return one, other


def calibrate(
    likes: sp.csr_array, partners: np.ndarray, place: Place, config: RingsConfig, rng: np.random.Generator
) -> np.ndarray:
    """
    The weights of `_evidence` in the logarithm of the spread. `likes` is (points, partners), and `partners` are their
    positions. Some points are placed twice, from either half of their likes, and the ring is fitted to the gaps.
    """
    rows = np.sort(rng.permutation(np.flatnonzero(likes.sum(axis=1) >= 2))[: config.trials])
    if not len(rows):
        return np.array([np.log(partners.std() + 1), 0, 0])
    both = sp.csr_array(sp.vstack(halves(likes[rows], rng)))
    at = place(np.tile(rows, 2), both)
    gaps = np.log(np.linalg.norm(at - np.roll(at, len(rows), axis=0), axis=1) / DEVIATIONS + 1e-3)
    evidence = _evidence(at, both, partners)
    centred = evidence - evidence.mean(axis=0)
    weights = np.linalg.solve(centred.T @ centred + FEWEST / 10 * np.eye(3), centred.T @ gaps)
    weights[1] = min(weights[1], 0)
    weights[0] = np.quantile(gaps - evidence @ weights, min(config.holds + config.leak, 1))
    return weights


def spreads(at: np.ndarray, likes: sp.csr_array, partners: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(points, dims), by the weights that `calibrate` found."""
    step = max(1, CELLS * len(at) // max(likes.nnz, 1))
    parts = [_evidence(at[row : row + step], likes[row : row + step], partners) for row in range(0, len(at), step)]
    return np.exp(np.vstack(parts) @ weights).astype(np.float32)[:, None].repeat(at.shape[1], axis=1)


def _evidence(at: np.ndarray, likes: sp.csr_array, partners: np.ndarray) -> np.ndarray:
    """(points, 3): 1, the logarithm of the number of likes, and that of their typical distance."""
    count = np.diff(likes.indptr)
    gaps = at.repeat(count, axis=0) - partners[likes.indices]
    logs = sp.csr_array((np.log1p(np.einsum("pd,pd->p", gaps, gaps)) / 2, likes.indices, likes.indptr), likes.shape)
    anywhere = np.log1p(2 * partners.var(axis=0).sum()) / 2  # counted as one more like
    return np.column_stack([np.ones(len(at)), np.log1p(count), (logs.sum(axis=1) + anywhere) / (count + 1)])
