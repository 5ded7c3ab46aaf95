"""How far predictions are from held-out ratings."""

import numpy as np


def mae(predicted: np.ndarray, actual: np.ndarray) -> float:
    return float(np.abs(predicted - actual).mean(dtype=np.float64))


def rmse(predicted: np.ndarray, actual: np.ndarray) -> float:
    return float(np.sqrt(np.square(predicted - actual).mean(dtype=np.float64)))
