"""Where the bulk of a map's points lies, and how thickly they lie on a grid."""

import numpy as np
from scipy.special import ndtr

STRAYS = 0.01  # the share of the points at each end of an axis that may lie outside the bulk
NEARBY = 0.05  # of the bulk's size: points this close to it are taken in after all
CELLS = 56  # along each side of a shading's grid
MARGIN = 0.06
PRIOR_MEMBERS = 6


def bulk(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and the highest corner of a box round (points, dims), which a few far outliers do not stretch."""
    low = np.quantile(points, STRAYS, axis=0, method="lower")
    high = np.quantile(points, 1 - STRAYS, axis=0, method="higher")
    reach = NEARBY * (high - low).max()
    near = points[((points >= low - reach) & (points <= high + reach)).all(axis=1)]
    return near.min(axis=0), near.max(axis=0)


def square(points: np.ndarray, margin: float = MARGIN) -> tuple[np.ndarray, float]:
    """The lower left corner and the side of a square round all of the points."""
    low, high = points.min(axis=0), points.max(axis=0)
    side = float((high - low).max() * (1 + 2 * margin)) or 1.0
    return (low + high - side) / 2, side


def in_square(users: np.ndarray, *, even: bool) -> np.ndarray:
    """
    (users, 2) positions, with the bulk of them in the unit square. If `even`, each axis passes through the cumulative
    normal distribution with the users' mean and deviation, which opens up the crowded middle.
    """
    if even:
        return ndtr((users - users.mean(axis=0)) / (users.std(axis=0) + 1e-12))
    corner, side = square(np.vstack(bulk(users)))
    return (users - corner) / side


def grid(points: np.ndarray, blur: float, cells: int = CELLS) -> np.ndarray:
    """
    (cells, cells), bottom row first: how many of these points lie in each cell of the unit square, smoothed over `blur`
    of its side. Points outside the square are left out.
    """
    kernel = _kernel(blur, cells)
    kernel /= kernel.sum(axis=0)
    return kernel @ _counts(points, cells) @ kernel.T


def people_near(points: np.ndarray, blur: float, cells: int = CELLS) -> np.ndarray:
    """As `grid`, but a point counts as one in its own cell and as less further off. So n takes at least n people."""
    kernel = _kernel(blur, cells)
    return kernel @ _counts(points, cells) @ kernel.T


def lift(group: np.ndarray, everyone: np.ndarray, blur: float) -> np.ndarray:
    """
    How many times commoner a group is in each cell than overall, from the grids of the group and of everyone.

    A prior of a few members pulls it towards 1 where there are too few users to tell.
    """
    cells_covered = 2 * np.pi * (blur * CELLS) ** 2
    prior = PRIOR_MEMBERS / cells_covered
    expected = everyone * group.sum() / everyone.sum()
    return (group + prior) / (expected + prior)


def _counts(points: np.ndarray, cells: int) -> np.ndarray:
    inside = points[((points >= 0) & (points <= 1)).all(axis=1)]
    x, y = np.minimum((inside * cells).astype(int), cells - 1).T
    return np.bincount(y * cells + x, minlength=cells**2).reshape(cells, cells)


def _kernel(blur: float, cells: int) -> np.ndarray:
    steps = np.arange(cells)
    return np.exp(-0.5 * ((steps - steps[:, None]) / (blur * cells)) ** 2).round(9)  # denormal numbers are slow
