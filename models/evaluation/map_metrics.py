"""The metrics of a map: how well it keeps its points apart, and how well it predicts held-out ratings."""

import numpy as np

from data.history.ratings import Ratings
from data.store.folders import Artifact
from models.embeddings.embedding import Embedding
from models.evaluation.ranking import Mean, Ranking

CELLS_A_POINT = 16
OUTLIERS = 0.005  # the share of points at each edge that the grid leaves out
FRAMED = 0.99  # the share of a map's points that lie within its frame


def evaluate(embedding: Embedding, train: Ratings, held: Ratings) -> Artifact:
    """
    Every metric of a model that was fitted to `train`, as facts. One that `held` cannot give is None. The arrays have
    the residuals of the metrics that are means over users.
    """
    ranking = Ranking(train, held)
    means = ranking.by_user(embedding)
    facts: dict[str, float | None] = {"mae": None, "rmse": None}
    if not held.events and len(held):
        predicted = embedding.predict(held.user, held.item)
        means["mae"] = Mean(np.bincount(held.user, np.abs(predicted - held.value)), np.bincount(held.user))
        facts["rmse"] = rmse(predicted, held.value)
    facts |= {name: mean.value for name, mean in means.items()} | spreads(embedding, train) | ranking.counts
    return Artifact(arrays={name: mean.residuals for name, mean in means.items()}, facts=facts)


def spreads(embedding: Embedding, ratings: Ratings) -> dict[str, float]:
    """Of the users and items that it was fitted to. Some models leave the others in a heap."""
    sides = {"users": embedding.users[np.unique(ratings.user)], "items": embedding.items[np.unique(ratings.item)]}
    whole_map = np.vstack(list(sides.values()))
    found = {"frame": frame_radius(whole_map)}
    for side, points in sides.items():
        found[f"unpacking_{side}"] = unpacking(points)
        found[f"legible_{side}"] = legibility(points, whole_map)
    return found


def frame_radius(whole_map: np.ndarray) -> float:
    """Of the circle around the centroid that holds nearly all points. Dividing by it puts every map in one frame."""
    return float(np.quantile(_from_centroid(whole_map), FRAMED)) or 1.0


def unpacking(points: np.ndarray) -> float:
    """The paper's measure: the mean distance from the centroid. It doubles when the coordinates do."""
    return float(_from_centroid(points).mean())


def legibility(points: np.ndarray, whole_map: np.ndarray) -> float:
    """
    Occupied cells for each point, on a grid over the first two axes of the map: 1 when no two points share a cell.

    The grid is fitted to `whole_map`, which holds users and items, so rescaling the map changes nothing.
    """
    corners = np.quantile(whole_map[:, :2], [OUTLIERS, 1 - OUTLIERS], axis=0)
    side = float(np.ptp(corners, axis=0).max()) or 1.0
    cell_size = side / np.sqrt(CELLS_A_POINT * len(points))
    column, row = np.floor((points[:, :2] - corners[0]) / cell_size).T
    return len(np.unique(column + 1j * row)) / len(points)


def mae(predicted: np.ndarray, actual: np.ndarray) -> float:
    return float(np.abs(predicted - actual).mean(dtype=np.float64))


def rmse(predicted: np.ndarray, actual: np.ndarray) -> float:
    return float(np.sqrt(np.square(predicted - actual).mean(dtype=np.float64)))


def _from_centroid(points: np.ndarray) -> np.ndarray:
    return np.linalg.norm(points - points.mean(0, dtype=np.float64), axis=1)
