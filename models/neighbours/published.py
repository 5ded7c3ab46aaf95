"""DGN as published: 50 normalised steps of descent on the classifier's input, whose absolute values are similarity."""

from functools import partial
from typing import Any

import numpy as np

from data.errors import TrainingError
from data.history.ratings import Ratings
from models.core.blocks import blocks
from models.core.config import Config, Count, Positive
from models.core.progress import Tick, silent, span
from models.core.tensors import Arrays, tf
from models.neighbours import published_classifier
from models.neighbours.lists import Similarity, standardised
from models.neighbours.published_classifier import TrainingConfig


class PublishedDGNConfig(Config):
    training: TrainingConfig = TrainingConfig()
    steps: Count = 50
    stride: Positive = 0.05  # η, which the paper leaves open. Longer steps list worse
    most_rivals: Count = 4_096


def fit(ratings: Ratings, config: PublishedDGNConfig, *, hidden: int, seed: int, tick: Tick = silent) -> Similarity:
    """Similarities are z-scores within each item's row, so that ν counts standard deviations."""
    if not ratings.likes.nnz:
        raise TrainingError("No rating counts as a like. Choose a lower threshold for likes.")
    weights = published_classifier.train(ratings, config.training, hidden=hidden, seed=seed, tick=span(tick, 0, 0.5))
    rivals = np.sort(np.argsort(-ratings.item_likes, kind="stable")[: config.most_rivals])
    mixes = localise(weights, rivals, config, span(tick, 0.5, 1))
    return Similarity(lambda items: standardised(np.abs(mixes[items] @ weights["into"].T), items), ratings.item_likes)


def localise(weights: Arrays, rivals: np.ndarray, config: PublishedDGNConfig, tick: Tick = silent) -> np.ndarray:
    """
    (items, hidden). The input that the descent finds for item j, from zero, is `mixes[j] @ weights["into"].T`.

    Every gradient is a mix of the first layer's columns, so the descent needs only the weights of that mix. The
    softmax runs over `rivals`: all items, or in a large catalogue the most liked.
    """
    into, out, bias = weights["into"], weights["out"], weights["bias"]
    shared = [tf.constant(array) for array in (into.T @ into, bias, out[rivals], weights["out_bias"][rivals])]
    parts = blocks(np.arange(len(out)), len(rivals))
    descend = tf.function(partial(_descend, config), jit_compile=True, autograph=False, reduce_retracing=True)
    mixes = []
    for done, items in enumerate(parts, 1):
        mixes.append(descend(out[items], items[:, None] == rivals, *shared).numpy())
        tick(done / len(parts), None)
    return np.vstack(mixes)


def _descend(config: PublishedDGNConfig, own: Any, itself: Any, gram: Any, bias: Any, out: Any, out_bias: Any) -> Any:
    def step(mix: Any, before: Any) -> tuple[Any, Any]:
        # The cost's gradient is a multiple of the item's output weights less its rivals', which are averaged by their
        # softmax. Normalising cancels the multiple, which would underflow as soon as the network is sure.
        logits = tf.where(itself, -1e30, tf.matmul(tf.nn.relu(before), out, transpose_b=True) + out_bias)
        gradient = tf.where(before > 0, own - tf.nn.softmax(logits) @ out, 0.0)
        change = gradient @ gram
        size = config.stride * tf.math.rsqrt(tf.maximum(tf.reduce_sum(gradient * change, 1, keepdims=True), 1e-24))
        return mix + size * gradient, before + size * change

    start = tf.zeros_like(own)
    return tf.while_loop(lambda *_: True, step, (start, start + bias), maximum_iterations=config.steps)[0]
