"""The network that names likes removed from a profile."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import scipy.sparse as sp

from models.core.config import Config, Count, Positive, Weight
from models.core.progress import Tick
from models.core.tensors import Arrays, Tensors, minimise, tf
from models.neighbours.colikes import Colikes


class ClassifierConfig(Config):
    ridge: Positive = 8.0  # a pattern of this strength is trusted by half
    direct: Weight = 0.65  # the linear path's weight, against that of the weakest pattern in the hidden layer
    steepness: Positive = 0.2  # the scale of the hidden layer's input
    gain: Positive = 2.0  # and of its output
    shown: Count = 32  # the likes that a sample shows
    removed: Count = 8  # the likes that it removes
    negatives: Count = 512  # the items that those must outscore
    batch: Count = 256
    rate: Weight = 0.009  # at 0, the closed form is kept and TensorFlow is not needed
    fewest_steps: Count = 64
    most_trained: Count = 4000  # items, since each step moves them all. The rarer ones keep their start


@dataclass(frozen=True, eq=False)
class Classifier:
    """
    For a damped profile x over the `inputs`, item j's score rises with

        tanh(x @ encoder) @ decoder[j] + x @ direct([j])

    `encoder` is (inputs, hidden) and `decoder` is (items, hidden). The linear path is the co-likes times `direct_gain`,
    with `spectrum` (rank,) added along their axes. Beside a hidden layer that takes the axes out, and leaves the
    co-likes that are too particular for it, which in a sparse catalogue is most of them.
    The closed form is the linear path alone, and has no hidden units.
    """

    colikes: Colikes
    inputs: np.ndarray
    encoder: np.ndarray
    decoder: np.ndarray
    direct_gain: float
    spectrum: np.ndarray

    @property
    def is_closed_form(self) -> bool:
        return not self.encoder.shape[1]

    def direct(self, items: np.ndarray) -> np.ndarray:
        """(items, inputs): the weights of the linear path."""
        by_item, by_user, axes = self._operands
        shared = by_item[items] @ by_user
        shared = sp.csr_array((shared.data.real * self.direct_gain, shared.indices, shared.indptr), shared.shape)
        weights = shared.toarray()
        weights += (self.colikes.axes[items] * self.spectrum) @ axes.T
        return weights

    @cached_property
    def gram(self) -> np.ndarray:
        return self.encoder.T @ self.encoder

    @cached_property
    def _operands(self) -> tuple[sp.csr_array, sp.csr_array, np.ndarray]:
        choices = self.colikes.choices
        return choices.T.conj().tocsr(), choices[:, self.inputs], self.colikes.axes[self.inputs]


def train(colikes: Colikes, inputs: np.ndarray, config: ClassifierConfig, *, seed: int, tick: Tick) -> Classifier:
    """Starts from the ridge regression of each item on the others, which has a closed form in the co-likes' axes."""
    trust = colikes.strengths / (colikes.strengths + config.ridge)
    start, direct = colikes.axes * np.sqrt(trust), float(config.direct / (config.ridge + colikes.strengths[-1]))
    if not config.rate:
        return Classifier(colikes, inputs, start[inputs, :0], start[:, :0], direct, trust - direct * colikes.strengths)
    unit, hidden = float(np.sqrt(np.mean(start**2))), start.shape[1]
    common = np.sort(np.argsort(-colikes.evidence, kind="stable")[: config.most_trained])
    weights = {"in": start[common] / unit, "out": start[common] / unit, "gain": np.zeros(hidden)}
    weights = _trained(weights | {"bias": np.zeros(len(common))}, colikes, common, config, seed, tick)
    encoder, decoder = start / unit, start / unit
    encoder[common], decoder[common] = weights["in"], weights["out"]
    gain = np.exp(weights["gain"]) * config.gain / hidden
    direct *= float(gain.mean()) / unit**2
    encoder, decoder = encoder[inputs] * config.steepness, decoder * gain / config.steepness
    return Classifier(colikes, inputs, encoder, decoder, direct, -direct * colikes.strengths)


def _trained(
    start: Arrays, colikes: Colikes, items: np.ndarray, config: ClassifierConfig, seed: int, tick: Tick
) -> Arrays:
    profiles, damping = colikes.profiles[:, items], colikes.damping[items]
    rows, popularity = shuffled_rows(profiles, seed), profiles.sum(axis=0)
    users = np.repeat(np.arange(len(rows["size"])), np.ceil(np.sqrt(rows["size"] / config.removed)).astype(int))
    steps = int(np.clip(len(users) // config.batch, config.fewest_steps, 5 * config.fewest_steps))
    rng = np.random.default_rng(seed)
    users = np.resize(rng.permutation(users), steps * config.batch)
    samples = {
        "start": rows["start"][users],
        "size": rows["size"][users],
        "turn": rng.integers(2**30, size=(len(users), 1), dtype=np.int32),
        "negatives": rng.choice(rows["column"], (len(users), -(-config.negatives // config.batch))),
    }
    return minimise(
        partial(_loss, config),
        start,
        samples,
        fixed={
            "column": rows["column"],
            "value": rows["value"],
            "damping": damping[:, None] / np.average(damping, weights=popularity),
        },
        batch=config.batch,
        steps=steps,
        rate=config.rate,
        seed=seed,
        tick=tick,
    )


def _loss(config: ClassifierConfig, weights: Tensors, batch: Tensors, _: Any) -> Any:
    """Cross-entropy of each removed like against negatives drawn by popularity, so that being a hit earns nothing."""
    items, values, real = row_window(batch, config.shown + config.removed, batch["turn"])
    removed = tf.cast(
        tf.range(config.shown + config.removed) < tf.minimum(config.removed, (batch["size"][:, None] + 3) // 4),
        tf.float32,
    )
    shown, wanted = values * real * (1 - removed), (values * removed)[:, : config.removed]
    shown *= tf.math.rsqrt(tf.reduce_sum(shown, 1, keepdims=True) + 1e-6)

    def damped(name: str, rows: Any) -> Any:
        return tf.gather(weights[name], rows) * tf.gather(batch["damping"], rows)

    hidden = tf.tanh(config.steepness * tf.einsum("bi,bih->bh", shown, damped("in", items)))
    hidden *= tf.exp(weights["gain"]) * config.gain / config.steepness / hidden.shape[1]
    targets = items[:, : config.removed]
    negatives = tf.reshape(batch["negatives"], [-1])
    right = tf.einsum("bh,bih->bi", hidden, damped("out", targets)) + tf.gather(weights["bias"], targets)
    wrong = tf.matmul(hidden, damped("out", negatives), transpose_b=True) + tf.gather(weights["bias"], negatives)
    negative_log_likelihood = tf.nn.softplus(tf.reduce_logsumexp(wrong, 1, keepdims=True) - right)
    return tf.reduce_sum(wanted * negative_log_likelihood) / tf.reduce_sum(wanted)


def shuffled_rows(matrix: sp.csr_array, seed: int) -> Arrays:
    """Each row's `column`s and `value`s in random order, end to end, with the `start` and `size` of each row."""
    places = np.arange(matrix.nnz, dtype=np.int32)
    order = np.random.default_rng(seed).permutation(places)
    size = np.diff(matrix.indptr)
    row = np.repeat(np.arange(len(size), dtype=np.int32), size)[order]
    order = sp.csr_array((order, (row, places))).data  # a counting sort by row
    return {
        "column": matrix.indices[order].astype(np.int32),
        "value": matrix.data[order].astype(np.float32),
        "start": matrix.indptr[:-1].clip(max=matrix.nnz - 1).astype(np.int32),
        "size": size.astype(np.int32),
    }


def row_window(rows: Tensors, width: int, turn: Any) -> tuple[Any, Any, Any]:
    """
    A stretch of each row of `shuffled_rows`, from place `turn` and wrapping round: its columns, its values, and 1
    where the entry is no repeat from a row shorter than `width`. Each is (rows, width).
    """
    size, place = tf.maximum(rows["size"][:, None], 1), tf.range(width)[None]
    at = tf.truncatemod(turn, size) + place
    at = rows["start"][:, None] + tf.minimum(tf.where(at < size, at, at - size), size - 1)
    return (
        tf.gather(rows["column"], at),
        tf.gather(rows["value"], at),
        tf.cast(place < rows["size"][:, None], tf.float32),
    )
