import numpy as np

from models.evaluation.map_metrics import mae, rmse


def test_errors_worked_out_by_hand():
    predicted, actual = np.array([1.0, 9.0]), np.array([2.0, 2.0])
    assert (mae(predicted, actual), rmse(predicted, actual)) == (4, 5)
