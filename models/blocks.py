"""Work on a matrix that is too large to hold, a block of rows at a time."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

CELLS = 2**21
FEWEST_ROWS = 256  # fewer would waste a matrix product
THREADS = min(os.cpu_count() or 1, 8)


def stack(work: Callable[[np.ndarray], tuple[np.ndarray, ...]], rows: int, *, width: int) -> list[np.ndarray]:
    """Each of the arrays that `work` gives for a block of row numbers, joined over all rows of `width` cells."""
    size = max(CELLS // width, FEWEST_ROWS)
    with ThreadPoolExecutor(THREADS) as pool:
        done = list(pool.map(work, np.array_split(np.arange(rows), -(-rows // size))))
    return [np.concatenate(arrays) for arrays in zip(*done, strict=True)]
