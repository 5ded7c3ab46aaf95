"""The variational Euclidean model as published: the distance between a user and an item is the rating."""

from dataclasses import replace
from typing import Any

import numpy as np

from data.errors import TrainingError
from data.history.ratings import Ratings
from models.core.progress import Tick, silent
from models.core.tensors import Arrays, Tensors, tf
from models.embeddings import pairs
from models.embeddings.embedding import Embedding


class PublishedConfig(pairs.PairsConfig):
    log_spread: float = -2.0  # at the start


def fit(ratings: Ratings, config: PublishedConfig, *, dims: int, seed: int, tick: Tick = silent) -> Embedding:
    if ratings.events:
        raise TrainingError("The published model needs ratings, and this data has only events. Use the taste map.")
    unit, origin = pairs.unit_of(ratings), _origin(ratings)
    target = (ratings.value - origin) / unit
    start = pairs.tables(ratings, dims, np.random.default_rng(seed))
    apart = np.eye(dims)[0] * target.mean(dtype=np.float64)
    start |= _heads("users", -apart / 2, config.log_spread) | _heads("items", apart / 2, config.log_spread)
    weights = pairs.train(_distance, start, ratings, target, config, seed=seed, tick=tick)
    users, user_spread = (unit * part.numpy() for part in _gaussian(weights, "users", tf.constant(weights["users"])))
    items, item_spread = (unit * part.numpy() for part in _gaussian(weights, "items", tf.constant(weights["items"])))
    points = pairs.embedding("published", ratings, users, items, origin=[origin])
    return replace(points, user_spread=user_spread, item_spread=item_spread)


def score(embedding: Embedding, users: np.ndarray, items: np.ndarray) -> np.ndarray:
    return np.linalg.norm(embedding.users[users] - embedding.items[items], axis=1) + embedding.weights["origin"]


def _origin(ratings: Ratings) -> float:
    """The rating at distance zero. It is zero, unless the scale reaches down to zero or lies far above it."""
    lowest, unit = float(ratings.value.min()), pairs.unit_of(ratings)
    return 0.0 if 0 < lowest <= 4 * unit else lowest - unit


def _heads(side: str, centre: np.ndarray, log_spread: float) -> Arrays:
    """Two linear layers that start by putting the embeddings around `centre`, all with one spread."""
    dims = len(centre)
    return {
        f"{side}_mean_kernel": np.eye(dims),
        f"{side}_mean_bias": centre,
        f"{side}_spread_kernel": np.zeros((dims, dims)),
        f"{side}_spread_bias": np.full(dims, log_spread),
    }


def _gaussian(weights: Tensors, side: str, embedded: Any) -> tuple[Any, Any]:
    """The mean and standard deviation of each point."""
    mean = embedded @ weights[f"{side}_mean_kernel"] + weights[f"{side}_mean_bias"]
    return mean, tf.exp(embedded @ weights[f"{side}_spread_kernel"] + weights[f"{side}_spread_bias"])


def _distance(weights: Tensors, users: Any, items: Any, key: Any) -> Any:
    # As in the paper, each side draws once for the whole batch. So whole tables can be sampled before the look-up.
    noise = tf.random.stateless_normal([2, weights["users"].shape[1]], key)
    user_mean, user_spread = _gaussian(weights, "users", weights["users"])
    item_mean, item_spread = _gaussian(weights, "items", weights["items"])
    gap = tf.gather(user_mean + user_spread * noise[0], users) - tf.gather(item_mean + item_spread * noise[1], items)
    return tf.sqrt(tf.reduce_sum(tf.square(gap), 1) + 1e-9)
