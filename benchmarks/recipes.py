"""Both papers' recipes in plain Keras. A part of each is timed, and the whole is extrapolated from it."""

import time
from collections.abc import Callable

import keras
import numpy as np
import tensorflow as tf

from data.history.ratings import Ratings

EPOCHS, BATCH = 20, 16  # the first paper's; the second gives none, so its classifier is granted one tenth of the epochs
CLASSIFIER_EPOCHS, HIDDEN, DESCENT = 2, 200, 50
TIMED_BATCHES, TIMED_ITEMS = 1000, 20


def seconds(ratings: Ratings) -> dict[str, float]:
    return {"embedding": _embedding(ratings), **_neighbours(ratings)}


def _warm_time(work: Callable[[], object]) -> float:
    work()
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


class _Tower(keras.layers.Layer):
    def __init__(self, rows: int) -> None:
        super().__init__()
        self.table, self.heads = keras.layers.Embedding(rows, 2), keras.layers.Dense(4)

    def call(self, rows):
        mean, spread = tf.split(self.heads(self.table(rows)), 2, axis=-1)
        return mean + tf.exp(spread) * tf.random.normal(tf.shape(mean))


def _embedding(ratings: Ratings) -> float:
    user, item = (keras.Input((), dtype="int32") for _ in range(2))
    gap = _Tower(ratings.shape[0])(user) - _Tower(ratings.shape[1])(item)
    model = keras.Model([user, item], keras.ops.norm(gap, axis=-1))
    model.compile("adam", "mse")
    part = slice(TIMED_BATCHES * BATCH)
    pairs, values = [ratings.user[part], ratings.item[part]], ratings.value[part]
    return _warm_time(lambda: model.fit(pairs, values, BATCH, verbose=0)) * EPOCHS * len(ratings) / len(values)


def _neighbours(ratings: Ratings) -> dict[str, float]:
    items = ratings.shape[1]
    users, liked = (rows[: TIMED_BATCHES * BATCH] for rows in ratings.likes.nonzero())
    samples = ratings.likes[users].toarray()
    samples[np.arange(len(liked)), liked] = 0
    layers = [keras.Input((items,)), keras.layers.Dense(HIDDEN, "relu"), keras.layers.Dense(items, "softmax")]
    model = keras.Sequential(layers)
    model.compile("adam", "sparse_categorical_crossentropy")
    training = _warm_time(lambda: model.fit(samples, liked, verbose=0))

    @tf.function
    def descend(profile, item):
        with tf.GradientTape() as tape:
            tape.watch(profile)
            cost = (1 - model(profile)[0, item]) ** 2 / 2
        return profile - tf.math.l2_normalize(tape.gradient(cost, profile))

    def localise() -> None:
        for item in tf.range(TIMED_ITEMS):
            profile = tf.zeros((1, items))
            for _ in range(DESCENT):
                profile = descend(profile, item)

    return {
        "classifier": training * CLASSIFIER_EPOCHS * ratings.likes.nnz / len(liked),
        "localisation": _warm_time(localise) * items / TIMED_ITEMS,
    }
