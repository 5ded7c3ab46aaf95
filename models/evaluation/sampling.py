"""Keeps a measure's time bounded on large data."""

import numpy as np


def at_most(rows: np.ndarray, most: int) -> np.ndarray:
    """All the rows, or a random sample of them in order. It is always the same sample, so methods meet one test."""
    return rows if len(rows) <= most else np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
