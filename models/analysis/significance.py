"""Whether two groups differ by more than chance. Everything is a natural log of a two-sided p-value."""

import numpy as np
from scipy.special import gammaln, log_ndtr, stdtr

Totals = float | np.ndarray

FALSE_ALARMS = 0.01
"""The chance that a list of differences shows any at all where there is none."""


def real(log_p: np.ndarray | float, tests: int) -> np.ndarray:
    """Which findings survive Bonferroni's correction for having looked in `tests` places."""
    return np.less(log_p, np.log(FALSE_ALARMS / max(tests, 1)))


def counts_differ(first: np.ndarray, first_total: Totals, second: np.ndarray, second_total: Totals) -> np.ndarray:
    """
    Fisher's exact test of `first` in `first_total` against `second` in `second_total`, for many counts at once.

    The terms of the tail fall ever faster, so a geometric series bounds their sum from above, and tightly wherever
    it is small. Summing them, as SciPy does, takes too long for a whole catalogue.
    """
    first, second = first.astype(float), second.astype(float)
    ahead = first * second_total >= second * first_total
    high, high_total = np.where(ahead, first, second), np.where(ahead, first_total, second_total)
    low, low_total = np.where(ahead, second, first), np.where(ahead, second_total, first_total)
    observed = _ways(high_total, high) + _ways(low_total, low) - _ways(high_total + low_total, high + low)
    fall = (high_total - high) * low / ((high + 1) * (low_total - low + 1))
    return np.minimum(np.log(2) + observed - np.log1p(-fall), 0)


def means_differ(means: np.ndarray, variances: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """
    A t-test for each column of (2, columns) means and variances, of groups of (2,) sizes.

    It takes the larger of Welch's and the pooled standard error: Welch's alone is fooled by a small group that
    happens to be all zeros, and the pooled one by a small group that varies more.
    """
    welch = (variances / sizes[:, None]).sum(0)
    pooled = np.average(variances, axis=0, weights=sizes) * (1 / sizes).sum()
    score = np.abs(means[0] - means[1]) / np.sqrt(np.maximum(welch, pooled) + 1e-12)
    return np.log(np.maximum(2 * stdtr(max(sizes.min() - 1, 1), -score), np.finfo(float).tiny))


def pairs_differ(total: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """
    For people who were each measured twice, from the `total` of their differences and the sum of their `squares`.

    It asks whether each difference could as well have had the other sign. So one large order is no trend, and where the
    measure is yes or no it is McNemar's test.
    """
    score = np.abs(total) / np.sqrt(squares + 1e-12)
    return np.log(2) + log_ndtr(-score)


def _ways(total: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    return gammaln(total + 1) - gammaln(chosen + 1) - gammaln(total - chosen + 1)
