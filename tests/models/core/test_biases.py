import numpy as np

from models.core import biases
from tests.planted import from_rows


def test_planted_biases_are_recovered():
    rng = np.random.default_rng(0)
    users, items = rng.normal(3, 0.5, 200), rng.normal(0, 0.5, 100)
    table = users[:, None] + items + rng.normal(0, 0.3, (200, 100))
    ratings = from_rows(np.where(rng.random(table.shape) < 0.5, table, np.nan))
    fitted = biases.fit(ratings, ratings.value, biases.BiasesConfig())
    assert np.abs(fitted.user[:, None] + fitted.item - users[:, None] - items).mean() < 0.06
    left = ratings.value - fitted.user[ratings.user] - fitted.item[ratings.item]
    np.testing.assert_allclose(fitted.left, left, atol=1e-5)
