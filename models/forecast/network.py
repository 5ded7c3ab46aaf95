"""A small network with one hidden layer beside a linear path, trained and asked in NumPy."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from functools import partial
from typing import Literal

import numpy as np
from scipy.special import expit

BATCH, RATE, WARM_UP = 512, 0.01, 30
NEVER = -20.0  # the output where there was nothing to learn from
FEW_HITS, FEW_STEPS, MOST_DECAY = 3000, 400, 90.0
PASSES = 40  # the most over few examples


@dataclass(frozen=True, eq=False)
class Examples:
    """`inputs` is (examples, features). `offset` is added to the output, and `weight` is how often each is drawn."""

    inputs: np.ndarray
    target: np.ndarray
    offset: np.ndarray
    weight: np.ndarray
    user: np.ndarray

    def where(self, keep: np.ndarray) -> "Examples":
        return Examples(*(column[keep] for column in vars(self).values()))


@dataclass(frozen=True)
class Recipe:
    """`noise` is added to the standardised inputs, and `decay` is the least weight decay."""

    loss: Literal["logistic", "poisson"]
    hidden: int
    steps: int
    noise: float
    decay: float


@dataclass(frozen=True, eq=False)
class Network:
    """
    `weights` is (features, hidden + 1), and its last column is the linear path. Inputs are held between `low` and
    `high`, the range seen in training. The first layer is a sum, so a customer's and a product's `part` of it are
    worked out once, however many pairs they are in.
    """

    weights: np.ndarray
    bias: np.ndarray
    out: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        return self.finish(self.part(inputs))

    def part(self, inputs: np.ndarray, start: int = 0) -> np.ndarray:
        """What the features from `start` on add to the first layer. The bias goes with the first of them."""
        at = slice(start, start + inputs.shape[-1])
        part = inputs.clip(self.low[at], self.high[at]) @ self.weights[at]
        return part if start else part + self.bias

    def finish(self, layer: np.ndarray) -> np.ndarray:
        """The output, from the sum of all parts, which it overwrites."""
        linear = layer[..., -1].copy()
        return np.maximum(layer, 0, out=layer) @ np.r_[self.out, np.float32(0)] + linear


def fit(examples: Examples, recipe: Recipe, seeds: Sequence[int]) -> list[Network]:
    """A network for each seed. Few hits invite flukes, so the decay then rises while that serves held-out customers."""
    hits = np.count_nonzero(examples.target)
    recipe = replace(recipe, decay=recipe.decay + min(2000 / (hits + 1), 1))
    held = examples.user % 3 == 0
    if hits < FEW_HITS and 0 < held.sum() < len(held):
        recipe = replace(recipe, steps=min(recipe.steps, FEW_STEPS))
        shown, hidden = examples.where(~held), examples.where(held)
        best, tried = (np.inf, recipe), recipe
        while tried.decay < MOST_DECAY and (loss := _loss(_train(shown, tried, seeds[0]), hidden, tried)) < best[0]:
            best, tried = (loss, tried), replace(tried, decay=3 * tried.decay)
        recipe = best[1]
    return [_train(examples, recipe, seed) for seed in seeds]


def _loss(network: Network, examples: Examples, recipe: Recipe) -> float:
    """The negative log-likelihood."""
    output = (network(examples.inputs) + examples.offset).astype(float)
    expected = np.logaddexp(0, output) if recipe.loss == "logistic" else np.exp(output)
    return float(examples.weight @ (expected - examples.target * output))


def _train(examples: Examples, recipe: Recipe, seed: int) -> Network:
    """By AdamW."""
    loss, hidden, steps, noise, decay = astuple(recipe)
    rng, inputs, target = np.random.default_rng(seed), examples.inputs, examples.target.astype(np.float32)
    offset, count = examples.offset.astype(np.float32), inputs.shape[1]
    if not len(target):
        zeros = partial(np.zeros, dtype=np.float32)
        return Network(zeros((count, 1)), np.array([NEVER], np.float32), zeros(0), zeros(count), zeros(count))
    steps = int(np.clip(PASSES * len(target) // BATCH, min(steps, 200), steps))
    spaced = (np.arange(steps * BATCH) + 0.5) / (steps * BATCH) * examples.weight.sum(dtype=float)
    batches = rng.permutation(np.searchsorted(examples.weight.cumsum(dtype=float), spaced)).reshape(steps, BATCH)
    sample = inputs[batches[:40].ravel()].astype(float)
    mean, spread = sample.mean(0).astype(np.float32), (sample.std(0) + 0.01).astype(np.float32)
    jitter = rng.standard_normal((16 * BATCH, count), np.float32) * np.float32(noise) - mean / spread

    flat = np.zeros((count + 2) * (hidden + 1), np.float32)
    gradient, momentum, square, decays = (np.zeros_like(flat) for _ in range(4))
    (weights, bias, out), slopes = _views(flat, count), _views(gradient, count)
    weights[:, :-1] = rng.normal(0, 0.5 / np.sqrt(count), (count, hidden))
    out[:] = rng.normal(0, 0.05, hidden)
    usual = (np.average(target, weights=examples.weight) * len(target) + 0.5) / (len(target) + 1)
    bias[-1] = np.log(usual / (1 - usual) if loss == "logistic" else usual) - offset.mean()
    _views(decays, count)[0][:] = np.r_[np.full(hidden, decay), decay / 4]
    _views(decays, count)[2][:] = decay

    for step, batch in enumerate(batches):
        shift = step * 37 % (len(jitter) - BATCH)
        x = inputs.take(batch, 0) / spread + jitter[shift : shift + BATCH]
        layer = x @ weights + bias
        active = np.maximum(layer[:, :-1], 0)
        output = active @ out + layer[:, -1] + offset[batch]
        error = ((expit(output) if loss == "logistic" else np.exp(output.clip(max=4))) - target[batch]) / BATCH
        layer[:, :-1], layer[:, -1] = np.outer(error, out) * (active > 0), error
        slopes[0][:], slopes[1][:], slopes[2][:] = x.T @ layer, layer.sum(0), error @ active
        momentum += 0.1 * (gradient - momentum)
        square += 0.01 * (gradient**2 - square)
        rate = RATE * min((step + 1) / WARM_UP, 1 - step / steps)
        flat -= rate * (momentum / (np.sqrt(square / (1 - 0.99 ** (step + 1))) + 1e-8) + decays * flat)

    weights = weights / spread[:, None]
    return Network(weights, bias - mean @ weights, out.copy(), inputs.min(0), inputs.max(0))


def _views(flat: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The weights, the bias and the output weights, which share one array so that a step updates all at once."""
    table = flat.reshape(count + 2, -1)
    return table[:count], table[count], table[count + 1, :-1]
