"""A layout of an item's neighbours in which those that are like each other lie together."""

import numpy as np

from data.store.runs import Run
from models.analysis.items import similar
from models.core.cache import per_run

TIES = 2  # of each neighbour to the others: with all of them the graph would be a blur
SPOKE, SLACK = 1.3, 1.6  # lengths: from the centre, and of the weakest tie. The strongest is shorter by 1
STEPS = 40
PLANE = np.array([1, 1j])


def ties(strength: np.ndarray) -> np.ndarray:
    """`similar.strengths`, keeping only the pairs that are among the strongest few of either end."""
    kept = np.argsort(np.argsort(-strength, axis=1, kind="stable"), axis=1) < TIES
    return np.where(kept | kept.T, strength, 0)


def layout(run: Run, row: int, count: int) -> np.ndarray:
    """
    Places from -1 to 1 for the item and then at least `count` of its neighbours, the same whatever the count. Those
    that show at first are laid out alone and fill the square. The others then settle round them.
    """
    near = _opening_layout(run, row)
    return near if count < len(near) else _whole_layout(run, row)


@per_run
def _opening_layout(run: Run, row: int) -> np.ndarray:
    apart = _apart(similar.strengths(run, similar.passing(run, row, None)[0]))
    squares = apart**2 - (apart**2).mean(axis=0)
    sizes, axes = np.linalg.eigh((squares.mean(axis=1, keepdims=True) - squares) / 2)  # classical scaling
    near = _relaxed(np.empty(0), (axes * np.sqrt(sizes.clip(0)))[:, [-1, len(sizes) - 2]] @ PLANE, apart)
    near = near @ np.linalg.svd(near - near.mean(axis=0))[2].T  # the longer way lies across
    return ((2 * near - near.min(axis=0) - near.max(axis=0)) / np.maximum(np.ptp(near, axis=0), 1e-9)).clip(-1, 1)


@per_run
def _whole_layout(run: Run, row: int) -> np.ndarray:
    near = _opening_layout(run, row) @ PLANE
    apart = _apart(similar.strengths(run, similar.passing(run, row, similar.EVERY)[0]))
    apart *= np.abs(near[1:] - near[0]).mean() / SPOKE
    pulls = apart[len(near) :, : len(near)] ** -4  # each starts among those that it is tied to
    return _relaxed(near, pulls @ near / pulls.sum(axis=1), apart).clip(-1, 1)


def _apart(strength: np.ndarray) -> np.ndarray:
    """The shortest ways along ties and spokes between a centre, which comes first, and its neighbours."""
    from scipy.sparse.csgraph import floyd_warshall  # kept out of the start-up

    tied = np.sqrt(ties(strength).clip(0) / strength.max(initial=1e-9))
    return floyd_warshall(np.pad(np.where(tied > 0, SLACK - tied, 0), (1, 0), constant_values=SPOKE))


def _relaxed(fixed: np.ndarray, start: np.ndarray, apart: np.ndarray) -> np.ndarray:
    """
    (points, 2): the `fixed` points, then the others after stress majorisation, whose even spacing leaves room for
    names. Both are given as complex numbers. NetworkX reaches the same stress, but would take much of a click's time.
    """
    first, points = len(fixed), np.r_[fixed, start + 0.05 * np.exp(1j * np.arange(len(start)))]  # no two at one spot
    weights = np.where(apart > 0, apart, SPOKE)[first:] ** -2  # a point's weight for its own place damps the steps
    weights /= weights.sum(axis=1, keepdims=True)
    pushes = weights * apart[first:]
    for _ in range(STEPS):
        points[first:] = (weights * points + pushes * np.sign(points[first:, None] - points)).sum(axis=1)
    return np.c_[points.real, points.imag]
