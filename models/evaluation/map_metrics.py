"""How well a map keeps its points apart, and how far its predictions are from held-out ratings."""

import numpy as np

CELLS_A_POINT = 16
STRAYS = 0.005  # the share of points at each edge that the frame leaves out


def unpacking(points: np.ndarray) -> float:
    """The paper's measure: the mean distance from the centroid. It doubles when the coordinates do."""
    return float(np.linalg.norm(points - points.mean(0, dtype=np.float64), axis=1).mean())


def legibility(points: np.ndarray, whole_map: np.ndarray) -> float:
    """
    Occupied cells for each point, on a grid over the first two axes of the map: 1 when no two points share a cell.

    The grid is fitted to `whole_map`, which holds users and items, so rescaling the map changes nothing.
    """
    corners = np.quantile(whole_map[:, :2], [STRAYS, 1 - STRAYS], axis=0)
    side = float(np.ptp(corners, axis=0).max()) or 1.0
    column, row = np.floor((points[:, :2] - corners[0]) / side * np.sqrt(CELLS_A_POINT * len(points))).T
    return len(np.unique(column + 1j * row)) / len(points)


def mae(predicted: np.ndarray, actual: np.ndarray) -> float:
    return float(np.abs(predicted - actual).mean(dtype=np.float64))


def rmse(predicted: np.ndarray, actual: np.ndarray) -> float:
    return float(np.sqrt(np.square(predicted - actual).mean(dtype=np.float64)))
