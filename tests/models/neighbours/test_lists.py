import numpy as np
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from models.core.top_k import best, best_of_rows


@settings(max_examples=60, deadline=None, derandomize=True)
@given(width=st.integers(1, 700), count=st.integers(1, 20), filled=st.floats(0, 1))
def test_the_best_of_a_row_are_those_that_sorting_finds(width, count, filled):
    rng = np.random.default_rng(width)
    scores = (rng.integers(1, 50, (4, width)) * (rng.random((4, width)) < filled)).astype(np.float32)
    highest = -np.sort(-scores)[:, :count]
    columns, values = best(scores, count)
    assert np.array_equal(values, highest) and np.array_equal(np.take_along_axis(scores, columns, 1), highest)
    assert all(len(set(row)) == len(row) for row in columns.tolist())
    columns, values = best_of_rows(sp.csr_array(scores), count)
    assert np.array_equal(values[:, :width], highest) and np.array_equal(columns < 0, values == 0)
    assert np.array_equal(np.take_along_axis(scores, columns, 1) * (columns >= 0), values)
