"""Ragged rows, such as each user's items, in the fixed shapes that compiled training needs."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from models.tensors import Arrays, Tensors, tf


def shuffled(matrix: sp.csr_array, seed: int) -> Arrays:
    """Each row's `column`s and `value`s in random order, end to end, with the `start` and `size` of each row."""
    size = np.diff(matrix.indptr)
    order = np.argsort(np.repeat(np.arange(len(size)), size) + np.random.default_rng(seed).random(matrix.nnz))
    return {
        "column": matrix.indices[order].astype(np.int32),
        "value": matrix.data[order].astype(np.float32),
        "start": matrix.indptr[:-1].clip(max=matrix.nnz - 1).astype(np.int32),
        "size": size.astype(np.int32),
    }


def window(rows: Tensors, width: int, key: Any) -> tuple[Any, Any, Any]:
    """
    A random stretch of each row of `shuffled`: its columns, its values, and 1 where the entry is no repeat from a row
    shorter than `width`. Each is (rows, width).
    """
    size, place = rows["size"][:, None], tf.range(width)[None]
    turn = tf.random.stateless_uniform(size.shape, key, 0, 2**30, tf.int32)
    at = rows["start"][:, None] + (turn + place) % tf.maximum(size, 1)
    return tf.gather(rows["column"], at), tf.gather(rows["value"], at), tf.cast(place < size, tf.float32)
