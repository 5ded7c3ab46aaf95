"""Neural collaborative filtering: two embeddings, joined end to end and read by a small network."""

from itertools import pairwise
from typing import Any

import numpy as np

from data.history.ratings import Ratings
from models.core.config import Count
from models.core.progress import Tick, silent
from models.core.tensors import Tensors, tf
from models.embeddings import pairs
from models.embeddings.embedding import Embedding


class NCFConfig(pairs.PairsConfig):
    layers: tuple[Count, ...] = (32, 16)


def fit(ratings: Ratings, config: NCFConfig, *, dims: int, seed: int, tick: Tick = silent) -> Embedding:
    rng = np.random.default_rng(seed)
    start = pairs.tables(ratings, dims, rng)
    for layer, shape in enumerate(pairwise((2 * dims, *config.layers, 1))):
        start[f"kernel{layer}"] = rng.normal(0, np.sqrt(2 / shape[0]), shape)
        start[f"bias{layer}"] = np.full(shape[1], 0.1)  # every unit starts alive
    mean, unit = float(ratings.value.mean()), pairs.unit_of(ratings)
    weights = pairs.train(_network, start, ratings, (ratings.value - mean) / unit, config, seed=seed, tick=tick)
    last = len(config.layers)
    weights[f"kernel{last}"] = weights[f"kernel{last}"] * unit
    weights[f"bias{last}"] = weights[f"bias{last}"] * unit + mean
    return pairs.embedding("ncf", ratings, **weights)


def score(embedding: Embedding, users: np.ndarray, items: np.ndarray) -> np.ndarray:
    flow, weights = np.hstack([embedding.users[users], embedding.items[items]]), embedding.weights
    for layer in range(_depth(weights)):
        flow = (np.maximum(flow, 0) if layer else flow) @ weights[f"kernel{layer}"] + weights[f"bias{layer}"]
    return flow[:, 0]


def _depth(weights: Tensors) -> int:
    return sum(name.startswith("kernel") for name in weights)


def _network(weights: Tensors, users: Any, items: Any, key: Any) -> Any:
    flow = tf.concat([tf.gather(weights["users"], users), tf.gather(weights["items"], items)], 1)
    for layer in range(_depth(weights)):
        flow = (tf.nn.relu(flow) if layer else flow) @ weights[f"kernel{layer}"] + weights[f"bias{layer}"]
    return flow[:, 0]
