"""Where items start on the taste map: near their neighbours, and clear of the rest."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from models.neighbours.lists import Neighbours, best
from models.progress import Tick
from models.tensors import Arrays, Tensors, minimise, tf

LINKS = 16
SHARPNESS = 2.0
UNTRUST = 0.0
SMOOTHING = 30
LANDMARKS = 256
STEPS, RATE = 200, 0.6
START = 3.0
PUSH = 1.0
MASS = 0.0


def links(nearest: Neighbours, likes: np.ndarray) -> Arrays:
    """Each item's `link`s, (items, LINKS), their `pull`s, which sum to 1 or to 0, and the item's `mass`."""
    place, strength = best(nearest.strength * (1 + likes[nearest.index] / 40) ** -UNTRUST, LINKS)
    pull = strength**SHARPNESS
    mass = likes / (likes + 3) * (likes + 10.0) ** MASS + 0.05
    return {
        "link": np.take_along_axis(nearest.index, place, 1).clip(0),
        "pull": (pull / (pull.sum(axis=1, keepdims=True) + 1e-20)).astype(np.float32),
        "mass": (mass / mass.mean()).astype(np.float32),
    }


def arrange(graph: Arrays, anchors: np.ndarray, *, seed: int, tick: Tick) -> np.ndarray:
    """(items, dims): a neighbour embedding, begun from `anchors` of the same shape."""

    def loss(weights: Tensors, batch: Tensors, _: Any) -> Any:
        return strain(weights["items"], batch, tf.gather(weights["items"], batch["landmark"]))

    start = {"items": START * _smoothed(graph, anchors)}
    rows = {"landmark": np.arange(len(anchors), dtype=np.int32)}
    return minimise(loss, start, rows, fixed=graph, batch=LANDMARKS, steps=STEPS, rate=RATE, seed=seed, tick=tick)[
        "items"
    ]


def strain(items: Any, graph: Tensors, landmarks: Any) -> Any:
    """The t-SNE divergence between the links and the map, with the crowding estimated from a few `landmarks`."""
    stretch = tf.reduce_sum(graph["pull"] * tf.math.log1p(apart(items, tf.gather(items, graph["link"]))), 1)
    crowd = tf.reduce_mean(graph["mass"] * crowding(items, landmarks))
    return tf.reduce_mean(graph["mass"] * stretch) + PUSH * tf.math.log(crowd)


def apart(points: Any, partners: Any) -> Any:
    """Squared distances, (points, partners), from (points, dims) to (points or 1, partners, dims)."""
    return tf.add_n([tf.square(points[:, None, axis] - partners[:, :, axis]) for axis in range(points.shape[1])])


def crowding(points: Any, landmarks: Any) -> Any:
    """Each point's mean closeness to the landmarks. Points move away; landmarks get their turn as points."""
    return tf.reduce_mean(1 / (1 + apart(points, tf.stop_gradient(landmarks)[None])), 1)


def _smoothed(graph: Arrays, anchors: np.ndarray) -> np.ndarray:
    """
    Anchors averaged along the links until only the broadest contrasts are left. Eigenvectors would show the same
    contrasts, but flip and swap at the slightest change in the data; this keeps its bearings.
    """
    count, width = graph["link"].shape
    walk = sp.csr_array((graph["pull"].ravel(), graph["link"].ravel(), np.arange(count + 1) * width), (count, count))
    points = anchors
    for _ in range(SMOOTHING):
        points = 0.1 * points + 0.9 * (walk @ points)
        points = points - np.average(points, axis=0, weights=graph["mass"])
        variances, axes = np.linalg.eigh(np.cov(points.T, aweights=graph["mass"], ddof=0))
        points = (points @ (axes / np.sqrt(variances.clip(0) + 1e-9)) @ axes.T).clip(-3, 3)
    return points + 0.01 * anchors
