"""A small network with one hidden layer beside a linear path, trained and asked in NumPy."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import partial
from typing import Literal

import numpy as np
from scipy.special import expit

from models.forecast.config import NetworkConfig

Loss = Literal["logistic", "poisson"]
NEVER = -20.0  # the output where there was nothing to learn from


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


def examples(user: np.ndarray, inputs: np.ndarray, *columns: np.ndarray | float) -> Examples:
    """`columns` are the target, the offset and the weight, each for every example or one for all."""
    target, offset, weight = (np.broadcast_to(column, len(inputs)).astype(np.float32) for column in columns)
    return Examples(inputs, target, offset, weight, user)


def joined(parts: Sequence[Examples]) -> Examples:
    return Examples(*(np.concatenate([getattr(part, each.name) for part in parts]) for each in fields(Examples)))


def as_inputs(features: dict[str, np.ndarray]) -> np.ndarray:
    """(rows, features)."""
    return np.array(list(features.values()), np.float32).T.copy()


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


def fit(examples: Examples, loss: Loss, config: NetworkConfig, seeds: Sequence[int]) -> list[Network]:
    """A network for each seed. Few hits invite flukes, so the decay then rises while that serves held-out customers."""
    hits = np.count_nonzero(examples.target)
    config = config.model_copy(update={"decay": config.decay + min(2000 / (hits + 1), 1)})
    is_held = examples.user % 3 == 0
    if hits < config.few_hits and 0 < is_held.sum() < len(is_held):
        tried = config.model_copy(update={"steps": min(config.steps, config.few_steps)})
        shown, held, lowest = examples.where(~is_held), examples.where(is_held), np.inf
        while tried.decay < config.most_decay:
            output = _train(shown, loss, tried, seeds[0])(held.inputs) + held.offset
            held_loss = held.weight @ losses(output.astype(float), held.target, loss)
            if not held_loss < lowest:
                break
            config, lowest, tried = tried, held_loss, tried.model_copy(update={"decay": 3 * tried.decay})
    return [_train(examples, loss, config, seed) for seed in seeds]


def losses(output: np.ndarray, target: np.ndarray, loss: Loss) -> np.ndarray:
    """Each example's negative log-likelihood, where the output is its log odds or its log mean."""
    return (np.logaddexp(0, output) if loss == "logistic" else np.exp(output)) - target * output


def gradients(
    parameters: np.ndarray, inputs: np.ndarray, offset: np.ndarray, target: np.ndarray, loss: Loss
) -> np.ndarray:
    """Of the mean of `losses`, by each of the `parameters`, which are laid out as `unpacked` describes."""
    weights, bias, out = unpacked(parameters)
    layer = inputs @ weights + bias
    active = np.maximum(layer[:, :-1], 0)
    output = active @ out + layer[:, -1] + offset
    expected = expit(output) if loss == "logistic" else np.exp(output.clip(max=4))  # a wild start must not overflow
    by_output = (expected - target) / len(target)
    by_layer = np.column_stack([np.outer(by_output, out) * (active > 0), by_output])
    found = np.zeros_like(parameters)
    by_weights, by_bias, by_out = unpacked(found)
    by_weights[:], by_bias[:], by_out[:] = inputs.T @ by_layer, by_layer.sum(0), by_output @ active
    return found


def unpacked(parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The weights, the bias and the output weights, as views of one (features + 2, hidden + 1) array."""
    return parameters[:-2], parameters[-2], parameters[-1, :-1]


def _train(examples: Examples, loss: Loss, config: NetworkConfig, seed: int) -> Network:
    """By AdamW, on standardised inputs. The network that it gives takes them as they are."""
    rng, inputs, target = np.random.default_rng(seed), examples.inputs, examples.target.astype(np.float32)
    offset, features = examples.offset.astype(np.float32), inputs.shape[1]
    if not len(target):
        zeros = partial(np.zeros, dtype=np.float32)
        return Network(zeros((features, 1)), np.array([NEVER], np.float32), zeros(0), zeros(features), zeros(features))
    batches = _batches(examples.weight, config, rng)
    sample = inputs[batches[:40].ravel()].astype(float)
    mean, scale = sample.mean(0).astype(np.float32), (sample.std(0) + 0.01).astype(np.float32)
    noise = rng.standard_normal((16 * config.batch, features), np.float32) * np.float32(config.noise) - mean / scale

    parameters, first_moment, second_moment, decays = np.zeros((4, features + 2, config.hidden + 1), np.float32)
    weights, bias, out = unpacked(parameters)
    weights[:, :-1] = rng.normal(0, 0.5 / np.sqrt(features), (features, config.hidden))
    out[:] = rng.normal(0, 0.05, config.hidden)
    usual = (np.average(target, weights=examples.weight) * len(target) + 0.5) / (len(target) + 1)
    bias[-1] = np.log(usual / (1 - usual) if loss == "logistic" else usual) - offset.mean()
    weight_decays, _, out_decays = unpacked(decays)
    weight_decays[:, :-1], weight_decays[:, -1], out_decays[:] = config.decay, config.decay / 4, config.decay

    for step, batch in enumerate(batches):
        shift = step * 37 % (len(noise) - config.batch)  # one table of noise serves every step
        standardised = inputs.take(batch, 0) / scale + noise[shift : shift + config.batch]
        gradient = gradients(parameters, standardised, offset[batch], target[batch], loss)
        first_moment += 0.1 * (gradient - first_moment)
        second_moment += 0.01 * (gradient**2 - second_moment)
        rate = config.rate * min((step + 1) / config.warm_up, 1 - step / len(batches))
        usual_size = np.sqrt(second_moment / (1 - 0.99 ** (step + 1))) + 1e-8
        parameters -= rate * (first_moment / usual_size + decays * parameters)

    weights = weights / scale[:, None]
    return Network(weights, bias - mean @ weights, out.copy(), inputs.min(0), inputs.max(0))


def _batches(weight: np.ndarray, config: NetworkConfig, rng: np.random.Generator) -> np.ndarray:
    """(steps, batch): examples in random order, each as often as its weight says."""
    steps = int(np.clip(config.most_passes * len(weight) // config.batch, min(config.steps, 200), config.steps))
    draws = steps * config.batch
    evenly_spaced = (np.arange(draws) + 0.5) / draws * weight.sum(dtype=float)
    return rng.permutation(np.searchsorted(weight.cumsum(dtype=float), evenly_spaced)).reshape(steps, config.batch)
