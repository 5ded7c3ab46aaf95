"""The first stage of DGN as published: a network that names the one like that was removed from a binary profile."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from data.history.ratings import Ratings
from models.core.config import Config, Count, Positive, Share
from models.core.progress import Tick
from models.core.tensors import Arrays, Tensors, minimise, tf

GROUP = 8  # samples of one user that share a pass through the first layer


class TrainingConfig(Config):
    batch: Count = 64
    passes: Count = 10
    fewest_steps: Count = 400
    most_steps: Count = 1_000
    rivals: Count = 512
    dropout: Share = 0.2
    rate: Positive = 0.002


def train(ratings: Ratings, config: TrainingConfig, *, hidden: int, seed: int, tick: Tick) -> Arrays:
    """`into` and `out` are (items, hidden), and `bias` and `out_bias` belong to the hidden and the output layer."""
    likes, items, rng = ratings.likes, ratings.shape[1], np.random.default_rng(seed)
    reach = np.sqrt(6 / (items + hidden))
    start = {
        "into": rng.uniform(-reach, reach, (items, hidden)),
        "bias": np.full(hidden, 0.01),
        "out": rng.uniform(-reach, reach, (items, hidden)),
        "out_bias": np.log(ratings.item_likes + 1.0),
    }
    rows, longest = samples(likes, rng), int(ratings.user_likes.max())

    def cross_entropy(weights: Tensors, batch: Tensors, key: Any) -> Any:
        removed, real = tf.maximum(batch["removed"], 0), tf.cast(batch["removed"] >= 0, tf.float32)
        flow = tf.nn.relu(first_layer(weights, binary_inputs(batch, longest, items), removed))
        flow *= tf.cast(tf.random.stateless_uniform(flow.shape[::2], key) >= config.dropout, tf.float32)[:, None]
        return tf.reduce_sum(
            real * _negative_log_likelihood(weights, flow / (1 - config.dropout), removed, key, config.rivals)
        ) / tf.reduce_sum(real)

    steps = int(np.clip(config.passes * len(rows["removed"]) // config.batch, config.fewest_steps, config.most_steps))
    fixed = {"likes": likes.indices.astype(np.int32)}
    return minimise(
        cross_entropy, start, rows, batch=config.batch, steps=steps, rate=config.rate, seed=seed, tick=tick, fixed=fixed
    )


def samples(likes: sp.csr_array, rng: np.random.Generator) -> Arrays:
    """
    One sample for each like, without the dense rows. `removed` is (groups, GROUP): likes of one user, padded with -1.
    That user's profile is the `length` entries of `likes.indices` from `first`.
    """
    lengths = np.diff(likes.indptr)
    groups = -(-lengths // GROUP)
    owner = np.arange(len(lengths)).repeat(lengths)
    slot = np.arange(likes.nnz) + (GROUP * (groups.cumsum() - groups) - likes.indptr[:-1])[owner]
    removed = np.full(GROUP * groups.sum(), -1, np.int32)
    removed[slot] = likes.indices[np.argsort(owner + rng.random(likes.nnz))]
    first, length = (column.repeat(groups).astype(np.int32) for column in (likes.indptr[:-1], lengths))
    return {"removed": removed.reshape(-1, GROUP), "first": first, "length": length}


def binary_inputs(batch: Tensors, longest: int, items: int) -> Any:
    """(groups, items): the whole binary profile of each group's user."""
    places = tf.range(longest)[None]
    held = places < batch["length"][:, None]
    liked = tf.gather(batch["likes"], tf.where(held, batch["first"][:, None] + places, 0))
    groups = batch["first"].shape[0]
    cells = tf.range(groups)[:, None] * items + liked
    return tf.reshape(tf.math.unsorted_segment_sum(tf.cast(held, tf.float32), cells, groups * items), [groups, items])


def first_layer(weights: Tensors, inputs: Any, removed: Any) -> Any:
    """(groups, GROUP, hidden). The layer is linear, so removing a like subtracts its weights from the profile's sum."""
    return (inputs @ weights["into"] + weights["bias"])[:, None] - tf.gather(weights["into"], removed)


def _negative_log_likelihood(weights: Tensors, flow: Any, removed: Any, key: Any, most_rivals: int) -> Any:
    """Softmax cross-entropy. In a large catalogue, the sum over the wrong answers is estimated from a sample."""
    items = weights["out"].shape[0]
    count = min(items, most_rivals)
    rivals = tf.range(items) if count == items else tf.random.stateless_uniform([count], -key - 1, 0, items, tf.int32)
    right = tf.reduce_sum(flow * tf.gather(weights["out"], removed), 2) + tf.gather(weights["out_bias"], removed)
    wrong = tf.einsum("gsh,rh->gsr", flow, tf.gather(weights["out"], rivals)) + tf.gather(weights["out_bias"], rivals)
    wrong = tf.reduce_logsumexp(tf.where(removed[..., None] == rivals, -1e9, wrong), 2) + np.log(items / count)
    return tf.nn.softplus(wrong - right)
