"""How thickly users lie on the 2D map, as it is drawn or evenly spread."""

import numpy as np
from scipy.special import ndtr

CELLS = 56  # along each side of the grid
MARGIN = 0.06


def in_square(users: np.ndarray, points: np.ndarray, *, even: bool) -> np.ndarray:
    """
    (points, 2) in the unit square that holds the users. If `even`, each axis passes through the cumulative normal
    distribution with the users' mean and deviation, which opens up the crowded middle.
    """
    if even:
        return ndtr((points - users.mean(0)) / (users.std(0) + 1e-12))
    low, high = users.min(0), users.max(0)
    return 0.5 + (points - (low + high) / 2) / ((high - low).max() * (1 + 2 * MARGIN) + 1e-12)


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
    imagined = 6 / (2 * np.pi * (blur * CELLS) ** 2)
    return (group + imagined) / (everyone * group.sum() / everyone.sum() + imagined)
