"""The joint fit of the taste map: every user and item is a Gaussian, and every term is scored on samples of them."""

from functools import partial
from typing import Any

import numpy as np

from data.ratings import ESTABLISHED, Ratings
from models import ragged
from models.config import Config, Count, Positive, Weight
from models.embeddings import layout
from models.embeddings.forces import apart, closeness, crowding
from models.progress import Tick
from models.tensors import Arrays, Tensors, minimise, tf


class VariationalConfig(Config):
    steps: Count = 120
    rate: Weight = 0.5
    landmarks: Count = 64  # the points that stand for the crowd at each step
    rated: Count = 24  # the ratings of each user that are read at each step
    candidates: Weight = 0.82  # the weight of users being near their candidates
    clear: Weight = 0.8  # and within it, of being clear of other items
    elbow: Weight = 0.36  # the weight of users keeping apart
    room: Positive = 0.28  # and from what distance
    rating: Weight = 23.0  # the weight of the squared error
    bias_pace: Weight = 0.05  # biases are small beside positions, so their steps are too
    prior: Positive = 1.5  # the spread of a point about which nothing is known
    doubt: Weight = 0.5  # the weight of the KL term
    reach: Positive = 4.4  # beyond this distance predictions flatten: far is hardly better than very far


def fit(
    ratings: Ratings,
    start: np.ndarray,
    known: Arrays,
    config: VariationalConfig,
    item_layout: layout.LayoutConfig,
    *,
    seed: int,
    tick: Tick,
) -> tuple[np.ndarray, np.ndarray]:
    """
    The means and standard deviations, (users + items, dims), from means at `start`.

    `known` has the items' links, the users' `candidate` and `weight`, and unless there are only events, a `slope` and
    the shuffled rows of what the biases leave of the standardised ratings.
    """
    users, items = ratings.shape
    evidence = np.concatenate([ratings.user_likes, ratings.item_likes], dtype=np.float32)[:, None] + 1
    established = np.flatnonzero(ratings.item_likes >= min(ESTABLISHED, np.median(ratings.item_likes)))
    pools = {"landmark": np.arange(items), "rival": established, "crowd": np.arange(users)}
    noise = np.random.default_rng(seed).standard_normal((2 * len(start), start.shape[1]), np.float32)
    fitted = minimise(
        partial(_loss, config, item_layout),
        {"mean": start, "spread": np.log(0.5 / np.sqrt(evidence)) + 0 * start, "bias": np.zeros(len(start))},
        {name: np.resize(pool, max(users, items)).astype(np.int32) for name, pool in pools.items()},
        fixed=known | {"evidence": evidence, "noise": noise},
        batch=config.landmarks,
        steps=config.steps,
        rate=config.rate,
        seed=seed,
        tick=tick,
    )
    return fitted["mean"], np.exp(fitted["spread"])


def _loss(
    config: VariationalConfig, item_layout: layout.LayoutConfig, weights: Tensors, batch: Tensors, key: Any
) -> Any:
    (count, dims), user_count, step = weights["mean"].shape, batch["candidate"].shape[0], key[1]
    # A moving window on noise drawn beforehand: a random generator would double the time that compiling takes.
    noise = tf.slice(batch["noise"], [tf.truncatemod(step * 7919, count), 0], [count, dims])
    spread = tf.exp(weights["spread"])
    users, items = tf.split(weights["mean"] + spread * noise, [user_count, count - user_count])

    # Each term below is a mean over a point's evidence, so the KL term is divided by that evidence.
    divergence = tf.reduce_mean((tf.square(spread / config.prior) / 2 - weights["spread"]) / batch["evidence"], 1)
    total = layout.layout_loss(items, batch, item_layout) + config.doubt * tf.reduce_mean(divergence[user_count:])
    total += config.candidates * tf.reduce_mean(
        _negative_log_likelihood(users, items, batch, config) + config.doubt * divergence[:user_count]
    )
    flat = users[:, :2] / config.room  # on a screen, depth does not keep users from hiding each other
    total += config.elbow * tf.math.log(tf.reduce_mean(crowding(flat, tf.gather(flat, batch["crowd"]))))
    if "slope" in batch:
        total += config.rating * _squared_error(users, items, config.bias_pace * weights["bias"], batch, step, config)
    return total


def _negative_log_likelihood(users: Any, items: Any, batch: Tensors, config: VariationalConfig) -> Any:
    """How unlikely each user is to come upon a candidate by picking an item for its closeness."""
    near = tf.reduce_sum(batch["weight"] * closeness(users, tf.gather(items, batch["candidate"])), 1)
    around = tf.reduce_mean(closeness(users, tf.gather(items, batch["rival"])[None]), 1)
    return config.clear * tf.math.log(around) - tf.math.log(near)


def _squared_error(users: Any, items: Any, biases: Any, batch: Tensors, step: Any, config: VariationalConfig) -> Any:
    rated, left, real = ragged.window(batch, config.rated, step * config.rated)
    remote = tf.math.log1p(apart(users, tf.gather(items, rated)) / config.reach**2)
    count, size = users.shape[0], tf.cast(batch["size"], tf.float32)
    guess = biases[:count, None] + tf.gather(biases[count:], rated) - batch["slope"] * remote
    by_user = tf.reduce_sum(real * tf.square(left - guess), 1) * tf.maximum(size / config.rated, 1)
    return tf.reduce_sum(by_user) / tf.reduce_sum(size)
