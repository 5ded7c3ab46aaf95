import numpy as np
import pytest

from models.training.context import Fitter
from models.training.settings import Settings
from tests.planted import from_rows

RATINGS = from_rows(
    [
        [5, 4, None, None],
        [3, 1, 2, None],
        [4, None, 5, None],
        [None, 5, None, 4],
        [1, None, None, None],
    ]
)
# Item 0 against items 1, 2 and 3. Its common ratings differ by (1, 2) and by (1, 1), and with item 3 there are none.
WORKED_OUT = {
    "msd": [1 - (1 + 4) / 2 / 16, 1 - (1 + 1) / 2 / 16, 0],
    "jaccard": [2 / 5, 2 / 4, 0],
    "jmsd": [2 / 5 * 27 / 32, 2 / 4 * 15 / 16, 0],
    "cosine": [(20 + 3) / (51 * 42) ** 0.5, (6 + 20) / (51 * 29) ** 0.5, 0],
    "euclidean": [1 / (1 + 5**0.5), 1 / (1 + 2**0.5), 0],
    "best-sellers": [2, 1, 1],
}


@pytest.mark.parametrize("name", WORKED_OUT)
def test_values_worked_out_on_a_small_matrix(name):
    assert Fitter(RATINGS, Settings()).similarity(name).rows(np.array([2, 0]))[1, 1:] == pytest.approx(WORKED_OUT[name])


def test_a_rating_of_zero_is_a_rating():
    fitter = Fitter(from_rows([[0, 0], [-2, 2], [2, None]], like=1), Settings())
    assert fitter.similarity("jaccard").rows(np.array([0]))[0, 1] == pytest.approx(2 / 3)
    assert fitter.similarity("msd").rows(np.array([0]))[0, 1] == pytest.approx(0.5)
