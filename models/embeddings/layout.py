"""Where items start on the taste map: near their neighbours, and clear of the rest."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from models.config import Config, Count, Positive, Weight
from models.embeddings.forces import apart, crowding
from models.neighbours.lists import Neighbours
from models.progress import Tick
from models.tensors import Arrays, Tensors, minimise, tf


class LayoutConfig(Config):
    links: Count = 16  # an item's strongest neighbours pull it
    sharpness: Positive = 2.0  # by this power of their strength
    landmarks: Count = 128
    steps: Count = 200
    rate: Weight = 0.15
    start: Positive = 3.9  # the standard deviation of the first positions
    push: Weight = 1.4  # at 1 the layout loss is t-SNE's divergence; more spreads each region out
    gravity: Weight = 0.0033  # closes the gaps between tastes that have nothing in common
    typical: Count = 3000  # the size of catalogue for which gravity is given
    wide: Positive = 1.6  # gravity is this much weaker sideways, because screens are wide
    smoothing: Count = 30


def links(nearest: Neighbours, likes: np.ndarray, config: LayoutConfig) -> Arrays:
    """Each item's `link`s, (items, links), their `pull`s, which sum to 1 or to 0, and the item's `mass`."""
    pull = nearest.strength[:, : config.links] ** config.sharpness
    mass = (likes + 0.5) / (likes + 3)
    return {
        "link": nearest.index[:, : config.links].clip(0),
        "pull": (pull / (pull.sum(axis=1, keepdims=True) + 1e-20)).astype(np.float32),
        "mass": (mass / mass.mean()).astype(np.float32),
    }


def diffusion_init(graph: Arrays, anchors: np.ndarray, config: LayoutConfig) -> np.ndarray:
    """
    `anchors`, (items, dims), averaged along the links until only the broadest contrasts are left. Eigenvectors would
    show the same contrasts, but they flip and swap at the slightest change in the data.
    """
    count, width = graph["link"].shape
    walk = sp.csr_array((graph["pull"].ravel(), graph["link"].ravel(), np.arange(count + 1) * width), (count, count))
    points = anchors
    for _ in range(config.smoothing):
        points = whitened(0.1 * points + 0.9 * (walk @ points), graph["mass"]).clip(-3, 3)
    return points + 0.01 * anchors


def whitened(points: np.ndarray, mass: np.ndarray) -> np.ndarray:
    """Centred, and equally wide in all directions, with the least turning."""
    points = points - np.average(points, axis=0, weights=mass)
    variances, axes = np.linalg.eigh((points.T * mass) @ points / mass.sum())
    return points @ (axes / np.sqrt(variances.clip(0) + 1e-9)) @ axes.T


def arrange(graph: Arrays, start: np.ndarray, config: LayoutConfig, *, seed: int, tick: Tick) -> np.ndarray:
    """(items, dims): a neighbour embedding, begun from `start`."""
    fitted = minimise(
        lambda weights, batch, _: layout_loss(weights["items"], batch, config),
        {"items": config.start * (start / start.std()).clip(-3, 3)},
        {"landmark": np.arange(len(start), dtype=np.int32)},
        fixed=graph,
        batch=config.landmarks,
        steps=config.steps,
        rate=config.rate,
        seed=seed,
        tick=tick,
    )
    return fitted["items"]


def layout_loss(items: Any, batch: Tensors, config: LayoutConfig) -> Any:
    """How badly the map fits the links: neighbours that are apart, and others that are close."""
    count, dims = items.shape
    stretch = tf.reduce_sum(batch["pull"] * tf.math.log1p(apart(items, tf.gather(items, batch["link"]))), 1)
    gravity = np.array([1 / config.wide] + [1] * (dims - 1), np.float32) * (config.typical / count) ** 0.5
    sag = config.gravity * tf.reduce_mean(gravity * tf.square(items), 1)
    crowd = tf.reduce_mean(batch["mass"] * crowding(items, tf.gather(items, batch["landmark"])))
    return tf.reduce_mean(batch["mass"] * (stretch + sag)) + config.push * tf.math.log(crowd)
