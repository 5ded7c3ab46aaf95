"""Which points to draw when a browser cannot draw them all."""

import numpy as np

from data.runs import Run
from models.analysis.attributes import Side, evidence
from models.analysis.cache import per_run

MOST_POINTS = 16_000
MOST_POINTS_3D = 10_000
MOST_POINTS_WITHOUT_WEBGL = 6_000
LANDMARKS = 300  # the best-known items in view are always drawn, so that they can be named
MARGIN = 0.15  # of the view's size on each side, so that a short drag uncovers no gap


def most_points(dims: int, webgl: bool) -> int:
    if not webgl:
        return MOST_POINTS_WITHOUT_WEBGL
    return MOST_POINTS if dims == 2 else MOST_POINTS_3D


def sample(
    run: Run, points: dict[Side, np.ndarray], limit: int, window: list[float] | None = None
) -> dict[Side, np.ndarray]:
    """
    For each side, a (rows,) mask of what to draw: everything if it fits, else a random sample of what lies in
    `window` (left, right, bottom, top). The draw is fixed, so zooming in only ever adds points.
    """
    if sum(map(len, points.values())) <= limit:
        return {side: np.ones(len(at), bool) for side, at in points.items()}
    inside = {side: _inside(at, window) for side, at in points.items()}
    drawn = {}
    for place, side in enumerate(sorted(inside, key=lambda side: inside[side].sum())):
        drawn[side] = _draw(run, side, inside[side], limit // (len(inside) - place))
        limit -= int(drawn[side].sum())
    return drawn


def _inside(at: np.ndarray, window: list[float] | None) -> np.ndarray:
    if window is None:
        return np.ones(len(at), bool)
    left, right, bottom, top = window
    across = np.abs(at[:, 0] - (left + right) / 2) <= abs(right - left) * (0.5 + MARGIN)
    return across & (np.abs(at[:, 1] - (bottom + top) / 2) <= abs(top - bottom) * (0.5 + MARGIN))


def _draw(run: Run, side: Side, inside: np.ndarray, quota: int) -> np.ndarray:
    drawn = np.zeros(len(inside), bool)
    if side == "items":
        known = _best_known(run)
        drawn[known[inside[known]][: min(LANDMARKS, quota // 10)]] = True
    shuffled = _shuffled(run, side)
    drawn[shuffled[(inside & ~drawn)[shuffled]][: quota - drawn.sum()]] = True
    return drawn


@per_run
def _best_known(run: Run) -> np.ndarray:
    return np.argsort(-evidence(run, "items"), kind="stable")


@per_run
def _shuffled(run: Run, side: Side) -> np.ndarray:
    return np.random.default_rng(0).permutation(len(evidence(run, side)))
