"""Ragged rows, such as each user's items, in the fixed shapes that compiled training needs."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from models.tensors import Arrays, Tensors, tf


def shuffled(matrix: sp.csr_array, seed: int) -> Arrays:
    """Each row's `column`s and `value`s in random order, end to end, with the `start` and `size` of each row."""
    places = np.arange(matrix.nnz, dtype=np.int32)
    order = np.random.default_rng(seed).permutation(places)
    size = np.diff(matrix.indptr)
    row = np.repeat(np.arange(len(size), dtype=np.int32), size)[order]
    order = sp.csr_array((order, (row, places))).data  # a counting sort by row
    return {
        "column": matrix.indices[order].astype(np.int32),
        "value": matrix.data[order].astype(np.float32),
        "start": matrix.indptr[:-1].clip(max=matrix.nnz - 1).astype(np.int32),
        "size": size.astype(np.int32),
    }


def window(rows: Tensors, width: int, turn: Any) -> tuple[Any, Any, Any]:
    """
    A stretch of each row of `shuffled`, from place `turn` and wrapping round: its columns, its values, and 1 where the
    entry is no repeat from a row shorter than `width`. Each is (rows, width).
    """
    size, place = tf.maximum(rows["size"][:, None], 1), tf.range(width)[None]
    at = tf.truncatemod(turn, size) + place
    at = rows["start"][:, None] + tf.minimum(tf.where(at < size, at, at - size), size - 1)
    return (
        tf.gather(rows["column"], at),
        tf.gather(rows["value"], at),
        tf.cast(place < rows["size"][:, None], tf.float32),
    )
