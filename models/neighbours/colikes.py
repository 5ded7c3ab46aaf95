"""Who likes what together: the classifier's inputs, its linear path, and the start of its hidden layer."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from data.history.ratings import Ratings
from models.core import biases
from models.core.config import Config, Count, Positive, Share, Weight


class ColikesConfig(Config):
    tried: Share = 0.7  # what a rating below the threshold counts for: the user still chose the item
    shrink: Positive = 40.0  # likes added to every item before its popularity is divided out, so that flukes stay small
    agreement: Weight = 0.4  # of two items' ratings rising and falling together, in the linear path
    power_steps: Count = 2


@dataclass(frozen=True, eq=False)
class Colikes:
    """
    `profiles` is (users, items). `choices` is the same with long profiles and popular items weighed down, the latter by
    `damping` = 1 / sqrt(`evidence` + shrink). `axes` (items, rank) and `strengths` (rank) are the leading eigenvectors
    and eigenvalues of the co-like matrix `choices.T @ choices`, which is never held whole.

    With ratings, `choices` also has an imaginary part: what the biases leave of each rating. The real part of one
    sparse product then adds the ratings' agreement to the co-likes.
    """

    profiles: sp.csr_array
    choices: sp.csr_array
    evidence: np.ndarray
    damping: np.ndarray
    axes: np.ndarray
    strengths: np.ndarray


def measure(ratings: Ratings, config: ColikesConfig, *, rank: int) -> Colikes:
    from sklearn.utils.extmath import randomized_svd  # slow to import, and browsing never needs it

    profiles = ratings.profiles(config.tried)
    size = profiles.sum(axis=1)
    user_weight = (size + 1) ** -0.5
    user_weight *= size.sum() / (user_weight @ size)
    evidence = user_weight @ profiles.power(2)
    damping = (evidence + config.shrink) ** -0.5
    weights = (np.sqrt(user_weight)[ratings.user] * damping[ratings.item]).astype(np.float32)
    values = weights * np.where(ratings.liked, np.float32(1), np.float32(config.tried))
    choices = scaled = ratings.matrix(values)
    if config.agreement and not ratings.events:
        left = biases.fit(ratings, ratings.value, biases.BiasesConfig()).left / ratings.unit
        choices = ratings.matrix(values + 1j * config.agreement**0.5 * weights * left)
    # The same start for every seed, so that all seeds begin from the same tastes.
    _, stretch, axes = randomized_svd(scaled, rank, n_oversamples=0, n_iter=config.power_steps, random_state=0)
    return Colikes(profiles, choices, evidence, damping, np.ascontiguousarray(axes.T), stretch**2)
