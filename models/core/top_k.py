"""The highest scores in each row of a dense or a sparse matrix."""

import numpy as np
import scipy.sparse as sp

from models.core.blocks import blocks

SIEVED = 16  # times as many columns as are wanted, from which a row is sifted first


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
