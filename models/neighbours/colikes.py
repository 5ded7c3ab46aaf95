"""Who likes what together: the classifier's inputs, its linear path, and the start of its hidden layer."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from data.ratings import Ratings
from models.config import Config, Count, Positive, Share


class ColikesConfig(Config):
    tried: Share = 0.5  # what a rating below the threshold counts for: the user still chose the item
    shrink: Positive = 40.0  # likes added to every item before its popularity is divided out, so that flukes stay small
    power_steps: Count = 2


@dataclass(frozen=True, eq=False)
class Colikes:
    """
    `profiles` is (users, items). `scaled` is the same with long profiles and popular items weighed down, the latter by
    `damping` = 1 / sqrt(`evidence` + shrink). `axes` (items, rank) and `strengths` (rank) are the leading eigenvectors
    and eigenvalues of the co-like matrix `scaled.T @ scaled`, which is never held whole.
    """

    profiles: sp.csr_array
    scaled: sp.csr_array
    evidence: np.ndarray
    damping: np.ndarray
    axes: np.ndarray
    strengths: np.ndarray


def measure(ratings: Ratings, config: ColikesConfig, *, rank: int) -> Colikes:
    from sklearn.utils.extmath import randomized_svd  # slow to import, and browsing never needs it

    profiles = ratings.profiles(config.tried)
    size = profiles.sum(axis=1)
    say = (size + 1) ** -0.5
    say *= size.sum() / (say @ size)
    evidence = say @ profiles.power(2)
    damping = (evidence + config.shrink) ** -0.5
    scaled = sp.csr_array(sp.diags_array(np.sqrt(say)) @ profiles @ sp.diags_array(damping))
    # The same start for every seed, so that all seeds begin from the same tastes.
    _, stretch, axes = randomized_svd(scaled, rank, n_oversamples=0, n_iter=config.power_steps, random_state=0)
    return Colikes(profiles, scaled, evidence, damping, np.ascontiguousarray(axes.T), stretch**2)
