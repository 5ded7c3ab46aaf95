"""Which points to draw when a browser cannot draw them all."""

from dataclasses import dataclass

import numpy as np

from data.history.dataset import Side
from data.store.runs import Run
from data.words import words_for
from models.core.attributes import evidence
from models.core.cache import per_run

MOST_POINTS = 16_000
MOST_POINTS_3D = 10_000
MOST_POINTS_WITHOUT_WEBGL = 6_000
LANDMARKS = 300  # the best-known items in view are always drawn, so that they can be named
MARGIN = 0.15  # of the view's size on each side, so that a short drag uncovers no gap

Points = dict[Side, np.ndarray]


@dataclass(frozen=True)
class Sample:
    drawn: dict[Side, np.ndarray]  # (rows,) masks
    crowd: int
    shown: str  # how many of those in view are drawn, if not all


def most_points(dims: int, webgl: bool) -> int:
    if not webgl:
        return MOST_POINTS_WITHOUT_WEBGL
    return MOST_POINTS if dims == 2 else MOST_POINTS_3D


def sample(run: Run, points: Points, wanted: dict[Side, np.ndarray], limit: int, window: list[float] | None) -> Sample:
    """
    All that the `wanted` masks hold if it fits, else a random sample of what lies in `window` (left, right, bottom,
    top). The draw is fixed, so zooming in keeps the points that were there and adds more.
    """
    drawn = dict(wanted)
    if sum(mask.sum() for mask in wanted.values()) > limit:
        near, left = {side: wanted[side] & _inside(at, window, MARGIN) for side, at in points.items()}, limit
        for place, side in enumerate(sorted(near, key=lambda side: near[side].sum())):
            drawn[side] = _draw(run, side, near[side], left // (len(near) - place))
            left -= int(drawn[side].sum())
    in_view = {side: drawn[side][wanted[side] & _inside(at, window)] for side, at in points.items()}
    words = words_for(run.dataset.kind)
    short = [
        f"{mask.sum():,} of {len(mask):,} {getattr(words, side)}" for side, mask in in_view.items() if not mask.all()
    ]
    shown = f"Showing a sample: {' and '.join(short)}." if short else ""
    return Sample(drawn, crowd({side: at[wanted[side]] for side, at in points.items()}, limit, window), shown)


def crowd(points: Points, limit: int, window: list[float] | None) -> int:
    """Roughly how many points are in view. It falls in steps of four, so that most zooms need no new figure."""
    whole = max(min(sum(map(len, points.values())), limit), 1)
    in_view = sum(int(_inside(at, window).sum()) for at in points.values())
    return whole // 4 ** int(np.log2(whole / np.clip(in_view, 1, whole)) / 2)


def _inside(at: np.ndarray, window: list[float] | None, margin: float = 0) -> np.ndarray:
    if window is None:
        return np.ones(len(at), bool)
    left, right, bottom, top = window
    across = np.abs(at[:, 0] - (left + right) / 2) <= abs(right - left) * (0.5 + margin)
    return across & (np.abs(at[:, 1] - (bottom + top) / 2) <= abs(top - bottom) * (0.5 + margin))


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
