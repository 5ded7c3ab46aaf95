"""Where items start on the taste map: near their neighbours, and clear of the rest."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from models.embeddings.forces import apart, crowding
from models.neighbours.lists import Neighbours
from models.progress import Tick
from models.tensors import Arrays, Tensors, minimise, tf

LINKS, SHARPNESS = 16, 2.0  # an item's strongest neighbours pull it, by this power of their strength
LANDMARKS = 128
STEPS, RATE = 200, 0.15
START = 3.9  # the standard deviation of the first positions
PUSH = 1.4  # at 1 the layout_loss is t-SNE's divergence; more spreads each region out
GRAVITY = 0.0033  # closes the gaps between tastes that have nothing in common, in a catalogue of TYPICAL items
TYPICAL = 3000
WIDE = 1.6  # gravity is this much weaker sideways, because screens are wide
SMOOTHING = 30


def links(nearest: Neighbours, likes: np.ndarray) -> Arrays:
    """Each item's `link`s, (items, LINKS), their `pull`s, which sum to 1 or to 0, and the item's `mass`."""
    pull = nearest.strength[:, :LINKS] ** SHARPNESS
    mass = (likes + 0.5) / (likes + 3)
    return {
        "link": nearest.index[:, :LINKS].clip(0),
        "pull": (pull / (pull.sum(axis=1, keepdims=True) + 1e-20)).astype(np.float32),
        "mass": (mass / mass.mean()).astype(np.float32),
    }


def diffusion_init(graph: Arrays, anchors: np.ndarray) -> np.ndarray:
    """
    `anchors`, (items, dims), averaged along the links until only the broadest contrasts are left. Eigenvectors would
    show the same contrasts, but they flip and swap at the slightest change in the data.
    """
    count, width = graph["link"].shape
    walk = sp.csr_array((graph["pull"].ravel(), graph["link"].ravel(), np.arange(count + 1) * width), (count, count))
    points = anchors
    for _ in range(SMOOTHING):
        points = whitened(0.1 * points + 0.9 * (walk @ points), graph["mass"]).clip(-3, 3)
    return points + 0.01 * anchors


def whitened(points: np.ndarray, mass: np.ndarray) -> np.ndarray:
    """Centred, and equally wide in all directions, with the least turning."""
    points = points - np.average(points, axis=0, weights=mass)
    variances, axes = np.linalg.eigh((points.T * mass) @ points / mass.sum())
    return points @ (axes / np.sqrt(variances.clip(0) + 1e-9)) @ axes.T


def arrange(graph: Arrays, start: np.ndarray, *, seed: int, tick: Tick) -> np.ndarray:
    """(items, dims): a neighbour embedding, begun from `start`."""
    fitted = minimise(
        _loss,
        {"items": START * (start / start.std()).clip(-3, 3)},
        {"landmark": np.arange(len(start), dtype=np.int32)},
        fixed=graph,
        batch=LANDMARKS,
        steps=STEPS,
        rate=RATE,
        seed=seed,
        tick=tick,
    )
    return fitted["items"]


def layout_loss(items: Any, batch: Tensors) -> Any:
    """How badly the map fits the links: neighbours that are apart, and others that are close."""
    count, dims = items.shape
    stretch = tf.reduce_sum(batch["pull"] * tf.math.log1p(apart(items, tf.gather(items, batch["link"]))), 1)
    gravity = np.array([1 / WIDE] + [1] * (dims - 1), np.float32) * (TYPICAL / count) ** 0.5
    sag = GRAVITY * tf.reduce_mean(gravity * tf.square(items), 1)
    crowd = tf.reduce_mean(batch["mass"] * crowding(items, tf.gather(items, batch["landmark"])))
    return tf.reduce_mean(batch["mass"] * (stretch + sag)) + PUSH * tf.math.log(crowd)


def _loss(weights: Tensors, batch: Tensors, _: Any) -> Any:
    return layout_loss(weights["items"], batch)
