"""DeepMF, the papers' baseline: two embeddings and their dot product, with no biases."""

from typing import Any

import numpy as np

from data.history.ratings import Ratings
from models.core.progress import Tick, silent
from models.core.tensors import Tensors, tf
from models.embeddings import pairs
from models.embeddings.embedding import Embedding


class DeepMFConfig(pairs.PairsConfig):
    """It has only the shared recipe."""


def fit(ratings: Ratings, config: DeepMFConfig, *, dims: int, seed: int, tick: Tick = silent) -> Embedding:
    unit = pairs.unit_of(ratings)
    target = ratings.value / unit
    start = pairs.tables(ratings, dims, np.random.default_rng(seed))
    # The mean rating starts on one axis alone. Shared among all axes, it drowns the others and the fit stays rank one.
    mean = target.mean(dtype=np.float64)
    start["users"][:, 0] += np.sqrt(abs(mean))
    start["items"][:, 0] += np.sqrt(abs(mean)) * np.sign(mean)
    weights = pairs.train(_dot, start, ratings, target, config, seed=seed, tick=tick)
    return pairs.embedding("deepmf", ratings, weights["users"] * np.sqrt(unit), weights["items"] * np.sqrt(unit))


def score(embedding: Embedding, users: np.ndarray, items: np.ndarray) -> np.ndarray:
    return np.einsum("pd,pd->p", embedding.users[users], embedding.items[items])


def _dot(weights: Tensors, users: Any, items: Any, key: Any) -> Any:
    return tf.reduce_sum(tf.gather(weights["users"], users) * tf.gather(weights["items"], items), 1)
