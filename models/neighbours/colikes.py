"""Who likes what together: the classifier's inputs, its linear path, and the start of its hidden layer."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from data.ratings import Ratings
from models.progress import Tick

TRIED = 0.5  # what a rating below the threshold counts for: the user still chose the item
SHRINK = 40.0  # likes added to every item before its popularity is divided out, so that flukes stay small
POWER_STEPS = 3


@dataclass(frozen=True, eq=False)
class Colikes:
    """
    `profiles` is (users, items). `scaled` is the same with long profiles and popular items weighed down, the latter by
    `damping` = 1 / sqrt(`evidence` + SHRINK). `axes` (items, rank) and `strengths` (rank) are the leading eigenvectors
    and eigenvalues of the co-like matrix `scaled.T @ scaled`, which is never held whole.
    """

    profiles: sp.csr_array
    scaled: sp.csr_array
    evidence: np.ndarray
    damping: np.ndarray
    axes: np.ndarray
    strengths: np.ndarray


def measure(ratings: Ratings, *, rank: int, tick: Tick) -> Colikes:
    profiles = ratings.profiles(TRIED)
    size = profiles.sum(axis=1)
    say = (size + 1) ** -0.5
    say *= size.sum() / (say @ size)
    evidence = say @ profiles.power(2)
    damping = (evidence + SHRINK) ** -0.5
    scaled = sp.csr_array(sp.diags_array(np.sqrt(say)) @ profiles @ sp.diags_array(damping))
    return Colikes(profiles, scaled, evidence, damping, *_leading(scaled, rank, tick))


def _leading(scaled: sp.csr_array, rank: int, tick: Tick) -> tuple[np.ndarray, np.ndarray]:
    """Subspace iteration. Its start is the same for every seed, so that all seeds begin from the same tastes."""
    basis = np.random.default_rng(0).standard_normal((scaled.shape[1], min(rank, *scaled.shape)), np.float32)
    for step in range(POWER_STEPS):
        basis, stretch = _orthonormal(scaled.T @ (scaled @ basis))
        tick((step + 1) / POWER_STEPS, None)
    return basis, stretch


def _orthonormal(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Left singular vectors and singular values, largest first, less those lost in rounding."""
    wide = columns.astype(np.float64)
    squares, turn = np.linalg.eigh(wide.T @ wide)
    kept = np.flatnonzero(squares > squares[-1] * 1e-12)[::-1]
    values = np.sqrt(squares[kept])
    return (wide @ (turn[:, kept] / values)).astype(np.float32), values.astype(np.float32)
