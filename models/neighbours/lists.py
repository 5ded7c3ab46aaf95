"""Each item's (or user's) most similar others, whichever method found them."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from data.folders import Artifact
from models.blocks import blocks

SIEVED = 16  # times as many columns as are wanted, from which a row is sifted first
LISTED = 50
FEWEST_LIKES = 3  # with fewer, a list would be noise


@dataclass(frozen=True, eq=False)
class Neighbours:
    """`index` and `strength` are (rows, at most LISTED), strongest first. A short list is padded with -1 and 0."""

    index: np.ndarray
    strength: np.ndarray

    def of(self, row: int) -> tuple[np.ndarray, np.ndarray]:
        listed = self.index[row] >= 0
        return self.index[row, listed], self.strength[row, listed]

    def first(self, count: int) -> "Neighbours":
        return Neighbours(self.index[:, :count], self.strength[:, :count])

    def matrix(self) -> sp.csr_array:
        """(rows, rows): the strength of each column's place in each row's list."""
        row, place = np.nonzero(self.index >= 0)
        return sp.csr_array((self.strength[row, place], (row, self.index[row, place])), (len(self.index),) * 2)

    def arrays(self, prefix: str = "") -> dict[str, np.ndarray]:
        """Under a prefix, several sets of lists fit in one artifact."""
        return {f"{prefix}index": self.index, f"{prefix}strength": self.strength}

    def to_artifact(self) -> Artifact:
        return Artifact(arrays=self.arrays())

    @classmethod
    def from_artifact(cls, artifact: Artifact, prefix: str = "") -> "Neighbours":
        return cls(artifact.arrays[f"{prefix}index"], artifact.arrays[f"{prefix}strength"])


@dataclass(frozen=True, eq=False)
class Nearest:
    """What the default method finds: `similar` items, and those `offered`, in which a neighbour's likes count too."""

    similar: Neighbours
    offered: Neighbours

    def arrays(self) -> dict[str, np.ndarray]:
        return self.similar.arrays("similar-") | self.offered.arrays("offered-")

    @classmethod
    def from_artifact(cls, artifact: Artifact) -> "Nearest | None":
        """None for an earlier method's artifact."""
        if "offered-index" not in artifact.arrays:
            return None
        return cls(Neighbours.from_artifact(artifact, "similar-"), Neighbours.from_artifact(artifact, "offered-"))


def for_offers(artifact: Artifact) -> Neighbours:
    """From a run's neighbours: the lists whose strengths, summed over a user's likes, rank what to offer them."""
    nearest = Nearest.from_artifact(artifact)
    return nearest.offered if nearest else Neighbours.from_artifact(artifact)  # earlier lists had the weight in them


def best(scores: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The columns and values of each row's `count` highest scores, highest first."""
    count = min(count, scores.shape[1])
    if scores.shape[1] >= SIEVED * count > 0:
        columns = _contenders(scores, count)
        place, values = _best(np.take_along_axis(scores, columns, 1), count)
        return np.take_along_axis(columns, place, 1), values
    return _best(scores, count)


def _best(scores: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    top = np.argpartition(scores, -count, axis=1)[:, -count:]
    values = np.take_along_axis(scores, top, 1)
    order = np.argsort(-values, axis=1, kind="stable")
    return np.take_along_axis(top, order, 1).astype(np.int32), np.take_along_axis(values, order, 1)


def _contenders(scores: np.ndarray, count: int) -> np.ndarray:
    """
    Some columns of each row, which hold its highest scores: those of the `count` groups with the highest maximum.
    That spares `argpartition` most of a long row, on whose many equal scores it is ten times slower.
    """
    (rows, width), size = scores.shape, int(np.sqrt(scores.shape[1] / count))
    groups = width // size
    peaks = scores[:, : size * groups].reshape(rows, size, groups).max(axis=1)
    members = np.argpartition(peaks, -count, axis=1)[:, None, -count:] + groups * np.arange(size)[:, None]
    left_over = np.tile(np.arange(size * groups, width), (rows, 1))
    return np.hstack([members.reshape(rows, size * count), left_over], dtype=np.int32)


def best_of_rows(matrix: sp.csr_array, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The columns and values of each row's highest positive entries: (rows, count), padded with -1 and 0."""
    sizes = np.diff(matrix.indptr)
    columns, values = np.full((len(sizes), count), -1, np.int32), np.zeros((len(sizes), count), np.float32)
    widths = 2 ** np.ceil(np.log2(np.maximum(sizes, count))).astype(int)  # rows of a like length are padded together
    for width in np.unique(widths[sizes > 0]):
        for rows in blocks(np.flatnonzero((widths == width) & (sizes > 0)), width):
            padded = np.zeros((len(rows), width), np.float32)
            padded[np.arange(width) < sizes[rows, None]] = matrix[rows].data
            top, found = best(padded, count)
            at = np.minimum(matrix.indptr[rows, None] + top, matrix.nnz - 1)
            columns[rows], values[rows] = np.where(found > 0, matrix.indices[at], -1), found.clip(0)
    return columns, values


def strongest(scores: np.ndarray) -> Neighbours:
    """Lists from a block of similarities, in which -inf marks what must not be listed."""
    index, strength = best(scores, LISTED)
    listed = np.isfinite(strength)
    return Neighbours(np.where(listed, index, -1), np.where(listed, strength, 0).astype(np.float32))
