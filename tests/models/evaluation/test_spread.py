import numpy as np
import pytest

from models.evaluation.map_metrics import frame_radius, legibility, unpacking

SQUARE = np.array([[0, 0], [6, 0], [0, 8], [6, 8]], float)


def test_unpacking_is_the_mean_distance_to_the_centroid_and_grows_with_scale():
    assert unpacking(SQUARE) == 5
    assert unpacking(2 * SQUARE + 7) == 10


def test_legibility_counts_cells_and_ignores_scale():
    piled = SQUARE.repeat(2, axis=0)
    assert legibility(SQUARE, SQUARE) == 1
    assert legibility(piled, piled) == legibility(100 * piled, 100 * piled) == 0.5
    assert legibility(0 * SQUARE, 0 * SQUARE) == pytest.approx(0.25)


def test_the_frame_grows_with_the_map_and_ignores_an_outlier():
    rng = np.random.default_rng(0)
    angle, radius = rng.uniform(0, 2 * np.pi, 4000), np.sqrt(rng.random(4000))
    disc = np.c_[np.cos(angle), np.sin(angle)] * radius[:, None]
    assert unpacking(30 * disc) / frame_radius(np.r_[30 * disc, [[300, 0]]]) == pytest.approx(0.67, abs=0.01)
