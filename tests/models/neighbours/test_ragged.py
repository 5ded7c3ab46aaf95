import numpy as np
import scipy.sparse as sp

from models.neighbours import classifier


def test_a_window_holds_distinct_entries_of_its_own_row():
    table = np.array([[0, 0, 0, 0, 0], [1, 2, 3, 4, 5], [0, 7, 0, 0, 0], [6, 0, 8, 0, 9], [0, 0, 0, 0, 0]])
    rows = np.tile(np.arange(5), 20)
    columns, values = classifier.row_windows(sp.csr_array(table), rows, 3, np.random.default_rng(0))
    for row, taken, found in zip(rows, columns, values, strict=True):
        assert len(set(taken[found > 0])) == np.count_nonzero(found) == [0, 3, 1, 3, 0][row]
        assert (table[row, taken[found > 0]] == found[found > 0]).all()
    assert set(columns[rows == 1].ravel()) == set(range(5))
