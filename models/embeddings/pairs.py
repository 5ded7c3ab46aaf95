"""The one training recipe of the papers' models, so that none is better trained than another."""

from collections.abc import Callable
from typing import Any

import numpy as np

from data.history.ratings import Ratings
from models.core.config import Config, Count, Positive
from models.core.progress import Tick
from models.core.tensors import Arrays, Tensors, minimise, tf
from models.embeddings.embedding import Embedding

Score = Callable[[Tensors, Any, Any, Any], Any]
"""From the weights, user rows, item rows and a random key to one score for each pair."""


class PairsConfig(Config):
    passes: Count = 20
    batches_a_pass: Count = 100
    smallest_batch: Count = 64
    largest_batch: Count = 32_768
    fewest_steps: Count = 400
    most_steps: Count = 2_000
    negatives: Count = 4
    rate: Positive = 0.02
    lowest_rate: Positive = 0.003
    ample: Positive = 15.0  # ratings for each fitted number, from which the full rate does not overfit


def tables(ratings: Ratings, dims: int, rng: np.random.Generator) -> Arrays:
    """Embeddings near zero: `users` is (users, dims) and `items` is (items, dims)."""
    users, items = ratings.shape
    return {"users": rng.normal(0, 0.02, (users, dims)), "items": rng.normal(0, 0.02, (items, dims))}


def unit_of(ratings: Ratings) -> float:
    """Ratings are fitted in this unit, which is one star of five, so that one rate suits every scale."""
    return float(np.ptp(ratings.value)) / 4 or 1.0


def embedding(model: str, ratings: Ratings, users: np.ndarray, items: np.ndarray, **weights: Any) -> Embedding:
    """Points with no spread. `scale` holds the lowest and highest rating, which predictions keep within."""
    if not ratings.events:
        weights["scale"] = [ratings.value.min(), ratings.value.max()]
    users, items = users.astype(np.float32), items.astype(np.float32)
    arrays = {name: np.asarray(weight, np.float32) for name, weight in weights.items()}
    return Embedding(model, users, items, np.zeros_like(users), np.zeros_like(items), arrays)


def train(
    score: Score, start: Arrays, ratings: Ratings, target: np.ndarray, config: PairsConfig, *, seed: int, tick: Tick
) -> Arrays:
    """Scores are fitted to `target` by squared error. An event is instead told apart from items drawn at random."""

    def squared_error(weights: Tensors, batch: Tensors, key: Any) -> Any:
        return tf.reduce_mean(tf.square(score(weights, batch["user"], batch["item"], key) - batch["target"]))

    def sampled_softmax(weights: Tensors, batch: Tensors, key: Any) -> Any:
        drawn = tf.random.stateless_uniform([config.negatives * size], key, 0, ratings.shape[1], tf.int32)
        users, items = tf.tile(batch["user"], [1 + config.negatives]), tf.concat([batch["item"], drawn], 0)
        scores = tf.reshape(score(weights, users, items, key), [1 + config.negatives, size])
        return tf.reduce_mean(tf.reduce_logsumexp(scores, 0) - scores[0])

    size, steps = _schedule(len(ratings), config)
    rows = {"user": ratings.user, "item": ratings.item, "target": target.astype(np.float32)}
    loss = sampled_softmax if ratings.events else squared_error
    return minimise(
        loss, start, rows, batch=size, steps=steps, rate=_rate(ratings, start, config), seed=seed, tick=tick
    )


def _schedule(pairs: int, config: PairsConfig) -> tuple[int, int]:
    """The batch size and the number of steps: the paper's 20 passes, but more for tiny data and fewer for huge."""
    size = min(pairs, int(np.clip(pairs // config.batches_a_pass, config.smallest_batch, config.largest_batch)))
    return size, int(np.clip(config.passes * pairs // size, config.fewest_steps, config.most_steps))


def _rate(ratings: Ratings, start: Arrays, config: PairsConfig) -> float:
    """The papers' models have no penalty, so a lower rate is what stops them from memorising thin ratings."""
    evidence = len(ratings) / (start["users"].size + start["items"].size)
    return (
        config.rate
        if ratings.events
        else float(np.clip(config.rate * evidence / config.ample, config.lowest_rate, config.rate))
    )
