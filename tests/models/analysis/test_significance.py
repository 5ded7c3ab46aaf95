import numpy as np
import pytest
from scipy import stats

from models.analysis import significance


def test_the_bound_on_fishers_test_is_safe_and_tight_where_it_matters():
    rng = np.random.default_rng(0)
    first, second = rng.integers(0, 41, 500), rng.integers(0, 301, 500)
    tail = stats.hypergeom(340, first + second, 40)
    exact = np.minimum(2 * np.minimum(tail.sf(first - 1), tail.cdf(first)), 1)
    ours = np.exp(significance.counts_differ(first, 40, second, 300))
    assert (ours >= exact * (1 - 1e-9)).all()
    assert (ours[exact < 0.001] < 1.1 * exact[exact < 0.001]).all()


def test_an_empty_group_differs_from_nothing():
    assert significance.counts_differ(np.array([0, 0]), 0, np.array([0, 7]), 10).tolist() == [0, 0]


def test_groups_of_one_size_get_students_t():
    a, b = np.random.default_rng(0).normal([[0], [0.8]], 1, (2, 50))
    means, variances = np.array([[a.mean()], [b.mean()]]), np.array([[a.var(ddof=1)], [b.var(ddof=1)]])
    log_p = significance.means_differ(means, variances, np.array([50, 50]))
    assert np.exp(log_p[0]) == pytest.approx(2 * stats.t.sf(abs(stats.ttest_ind(a, b).statistic), 49))


def test_looking_in_more_places_raises_the_bar():
    log_p = np.log([0.001])
    assert significance.real(log_p, 5).all()
    assert not significance.real(log_p, 50).any()
