"""Work on a matrix that is too large to hold, a block of rows at a time."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from models.core.progress import Tick, silent

CELLS = 2**22
FEWEST_ROWS = 128  # fewer would waste a matrix product
THREADS = min(os.cpu_count() or 1, 8)
_libraries = cache(ThreadpoolController)


def blocks(rows: np.ndarray, width: int, *, fewest: int = 1) -> list[np.ndarray]:
    """The rows in runs that are short enough for a dense block of this width."""
    size = max(fewest, CELLS // width)
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def stack(
    work: Callable[[np.ndarray], tuple[np.ndarray, ...]], rows: int, *, width: int, tick: Tick = silent
) -> list[np.ndarray]:
    """Each of the arrays that `work` gives for a block of row numbers, joined over all rows. Uses every core."""
    parts = blocks(np.arange(rows), 4 * width, fewest=FEWEST_ROWS)  # small enough to stay in the cache
    done = together([partial(work, part) for part in parts], tick)
    return [np.concatenate(arrays) for arrays in zip(*done, strict=True)]


def together(tasks: Sequence[Callable[[], Any]], tick: Tick = silent, *, most: int = THREADS) -> list[Any]:
    """What each task gives. They share the cores, `most` at a time."""
    pool, done = ThreadPoolExecutor(min(THREADS, most)), []
    try:
        with _libraries().limit(limits=1, user_api="blas"):  # each thread has a core already
            for result in pool.map(lambda task: task(), tasks):
                done.append(result)
                tick(len(done) / len(tasks), None)
    finally:
        pool.shutdown(cancel_futures=True)  # a tick raises to cancel
    return done
