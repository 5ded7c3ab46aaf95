import numpy as np
import scipy.sparse as sp

from models.core.tensors import tf
from models.neighbours import classifier


def test_a_window_holds_distinct_entries_of_its_own_row_whatever_the_turn():
    table = np.array([[0, 0, 0, 0, 0], [1, 2, 3, 4, 5], [0, 7, 0, 0, 0], [6, 0, 8, 0, 9], [0, 0, 0, 0, 0]])
    rows = {name: tf.constant(array) for name, array in classifier.shuffled_rows(sp.csr_array(table), seed=0).items()}
    for turn in range(7):
        columns, values, real = (part.numpy() for part in classifier.row_window(rows, 3, turn))
        for row, size in enumerate([0, 3, 1, 3, 0]):
            kept = real[row] == 1
            assert len(set(columns[row, kept])) == kept.sum() == size
            assert (table[row, columns[row, kept]] == values[row, kept]).all()
