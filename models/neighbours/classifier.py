"""The network that names likes removed from a profile."""

from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np
import scipy.sparse as sp

from models.core.config import Config, Count, Positive, Weight
from models.core.progress import Tick, silent
from models.core.tensors import Arrays, Loss, Tensors, minimise, tf
from models.neighbours.colikes import Colikes

SPARSE_COST = 30  # of a multiplication in a sparse product, against one in a dense product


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
    most_steps: Count = 320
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

    def crossed(self, items: np.ndarray, direct: np.ndarray) -> np.ndarray:
        """(items, hidden): `direct(items) @ encoder`. In a large, sparse catalogue the way through users is quicker."""
        by_item, _, _ = self._operands
        if np.iscomplexobj(by_item) or SPARSE_COST * by_item.nnz > len(self.inputs) ** 2:
            return direct @ self.encoder
        of_users, of_axes = self._encoded
        return self.direct_gain * (by_item[items] @ of_users) + (self.colikes.axes[items] * self.spectrum) @ of_axes

    @cached_property
    def _encoded(self) -> tuple[np.ndarray, np.ndarray]:
        _, by_user, axes = self._operands
        return by_user @ self.encoder, axes.T @ self.encoder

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
    trained = min(config.most_trained, int(np.count_nonzero(np.bincount(colikes.profiles.indices))))
    common = np.sort(np.argsort(-colikes.evidence, kind="stable")[:trained])
    samples, steps = _samples(colikes.profiles[:, common], colikes.damping[common], config, seed)
    weights = _trained(start[common] / unit, samples, steps, config, tick)
    encoder, decoder = start / unit, start / unit
    encoder[common], decoder[common] = weights["in"], weights["out"]
    gain = np.exp(weights["gain"]) * config.gain / hidden
    direct *= float(gain.mean()) / unit**2
    encoder, decoder = encoder[inputs] * config.steepness, decoder * gain / config.steepness
    return Classifier(colikes, inputs, encoder, decoder, direct, -direct * colikes.strengths)


def compile_training(items: int, hidden: int, config: ClassifierConfig) -> None:
    """Spares the next `train` on so many rated items the wait for the compiler."""
    items, hidden = min(items, config.most_trained), min(items, hidden)
    _trained(np.zeros((items, hidden)), _blank_samples(items, config), 1, config, compile_only=True)


def _trained(
    start: np.ndarray, samples: Arrays, steps: int, config: ClassifierConfig, tick: Tick = silent, **options: Any
) -> Arrays:
    weights = {"in": start, "out": start, "gain": np.zeros(start.shape[1]), "bias": np.zeros(len(start))}
    return minimise(
        _bound_loss(config), weights, fixed=samples, steps=steps, rate=config.rate, seed=0, tick=tick, **options
    )


def _blank_samples(items: int, config: ClassifierConfig) -> Arrays:
    """A batch for each of the most steps that there can be, so that the shapes do not depend on the ratings."""
    shape = config.most_steps, config.batch, config.shown + config.removed
    return {
        "items": np.zeros(shape, np.int32),
        "values": np.zeros(shape, np.float32),
        "sizes": np.zeros(shape[:2], np.int32),
        "negatives": np.zeros((config.most_steps, config.negatives), np.int32),
        "damping": np.ones((items, 1), np.float32),
    }


def _samples(profiles: sp.csr_array, damping: np.ndarray, config: ClassifierConfig, seed: int) -> tuple[Arrays, int]:
    """The batches, and how many are filled. A user is drawn by the square root of their number of likes."""
    rng, sizes, samples = np.random.default_rng(seed), np.diff(profiles.indptr), _blank_samples(len(damping), config)
    users = np.repeat(np.arange(len(sizes)), np.ceil(np.sqrt(sizes / config.removed)).astype(int))
    steps = int(np.clip(len(users) // config.batch, config.fewest_steps, config.most_steps))
    users = np.resize(rng.permutation(users), (steps, config.batch))
    items, values = row_windows(profiles, users, config.shown + config.removed, rng)
    samples["items"][:steps], samples["values"][:steps], samples["sizes"][:steps] = items, values, sizes[users]
    samples["negatives"][:steps] = rng.choice(profiles.indices, (steps, config.negatives))
    samples["damping"][:, 0] = damping / np.average(damping, weights=profiles.sum(axis=0))
    return samples, steps


@lru_cache(1)
def _bound_loss(config: ClassifierConfig) -> Loss:
    """The same function for the same config, so that `minimise` finds what it has compiled."""
    return partial(_loss, config)


def _loss(config: ClassifierConfig, weights: Tensors, samples: Tensors, key: Any) -> Any:
    """Cross-entropy of each removed like against negatives drawn by popularity, so that being a hit earns nothing."""
    items, values, sizes, negatives = (
        tf.gather(samples[name], key[1]) for name in ("items", "values", "sizes", "negatives")
    )
    removed_count = tf.minimum(config.removed, (sizes[:, None] + 3) // 4)
    removed = tf.cast(tf.range(config.shown + config.removed) < removed_count, tf.float32)
    shown, wanted = values * (1 - removed), (values * removed)[:, : config.removed]
    shown *= tf.math.rsqrt(tf.reduce_sum(shown, 1, keepdims=True) + 1e-6)

    def damped(name: str, rows: Any) -> Any:
        return tf.gather(weights[name], rows) * tf.gather(samples["damping"], rows)

    hidden = tf.tanh(config.steepness * tf.einsum("bi,bih->bh", shown, damped("in", items)))
    hidden *= tf.exp(weights["gain"]) * config.gain / config.steepness / hidden.shape[1]
    targets = items[:, : config.removed]
    right = tf.einsum("bh,bih->bi", hidden, damped("out", targets)) + tf.gather(weights["bias"], targets)
    wrong = tf.matmul(hidden, damped("out", negatives), transpose_b=True) + tf.gather(weights["bias"], negatives)
    negative_log_likelihood = tf.nn.softplus(tf.reduce_logsumexp(wrong, 1, keepdims=True) - right)
    return tf.reduce_sum(wanted * negative_log_likelihood) / tf.reduce_sum(wanted)


def row_windows(
    matrix: sp.csr_array, rows: np.ndarray, width: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The columns and values, (*rows.shape, width), of distinct random entries of rows. A short row ends in zeros."""
    places, sizes = np.arange(matrix.nnz, dtype=np.int32), np.diff(matrix.indptr)
    order = rng.permutation(places)
    row_of = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)[order]
    shuffled = sp.csr_array((order, (row_of, places))).data  # a counting sort by row
    size, place = sizes[rows][..., None].astype(np.int32), np.arange(width, dtype=np.int32)
    turn = rng.integers(size.clip(1), dtype=np.int32)
    at = shuffled.take(matrix.indptr[rows][..., None] + (turn + place) % size.clip(1), mode="clip")
    return matrix.indices[at], matrix.data[at] * (place < size)
