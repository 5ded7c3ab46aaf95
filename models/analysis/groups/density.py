"""How thickly users lie on the 2D map, as it is drawn or evenly spread."""

import numpy as np
from scipy.special import ndtr

CELLS = 56  # along each side of the grid
MARGIN = 0.06
IMAGINED = 6


def in_square(users: np.ndarray, *, even: bool) -> np.ndarray:
    """
    (users, 2) positions in the unit square. If `even`, each axis passes through the cumulative normal distribution
    with the users' mean and deviation, which opens up the crowded middle.
    """
    if even:
        return ndtr((users - users.mean(0)) / (users.std(0) + 1e-12))
    corner, side = square(users)
    return (users - corner) / side


def square(users: np.ndarray) -> tuple[np.ndarray, float]:
    """The lower left corner and the side of a square around the users."""
    low, high = users.min(0), users.max(0)
    side = float((high - low).max() * (1 + 2 * MARGIN)) or 1.0
    return (low + high - side) / 2, side


def reach(blur: float) -> float:
    """Over how many cells, in effect, a user is smoothed."""
    return 2 * np.pi * (blur * CELLS) ** 2


def grid(points: np.ndarray, blur: float) -> np.ndarray:
    """(CELLS, CELLS), bottom row first: how many of these points of the unit square lie in each cell, smoothed."""
    x, y = np.clip((points * CELLS).astype(int), 0, CELLS - 1).T
    counts = np.bincount(y * CELLS + x, minlength=CELLS**2).reshape(CELLS, CELLS)
    kernel = np.exp(-0.5 * ((np.arange(CELLS) - np.arange(CELLS)[:, None]) / (blur * CELLS)) ** 2)
    kernel /= kernel.sum(0)
    return kernel @ counts @ kernel.T


def lift(group: np.ndarray, everyone: np.ndarray, blur: float) -> np.ndarray:
    """
    How many times commoner a group is in each cell than overall, from the grids of the group and of everyone.

    A few imagined members pull it towards 1 where there are too few users to tell.
    """
    imagined = IMAGINED / reach(blur)
    return (group + imagined) / (everyone * group.sum() / everyone.sum() + imagined)
