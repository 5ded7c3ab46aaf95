import numpy as np
import pytest

from models.analysis.items import similar
from models.neighbours.lists import Neighbours
from models.training.artifacts import NEIGHBOURS
from tests.tiny import tiny_run


@pytest.fixture
def small(tmp_path):
    run = tiny_run(likes=[(0, 0), (0, 1), (1, 0), (1, 1), (1, 2), (2, 2), (2, 3)], folder=tmp_path)
    index = np.array([[1, 2], [0, 3], [3, 1], [-1, -1]])
    run.write(NEIGHBOURS, Neighbours(index, np.float32([[9, 4.996], [9, 6], [5, 2], [0, 0]])).to_artifact())
    return run


def test_the_table_counts_the_users_who_liked_both(small):
    assert similar.table(small, 0, None)[["row", "strength", "both"]].to_numpy().tolist() == [[1, 9, 2], [2, 5, 1]]


def test_the_threshold_applies_to_the_strength_as_displayed(small):
    assert similar.passing(small, 0, 5)[0].tolist() == [1, 2]
    assert similar.passing(small, 0, 5.01)[0].tolist() == [1]


def test_the_second_step_names_each_item_once(small):
    assert similar.further(small, 0, None) == {1: {3: 6}, 2: {}}
    assert similar.further(small, 0, 7) == {1: {3: 6}}


def test_every_item_opens_with_about_a_dozen_and_its_slider_goes_from_all_to_a_few(run):
    for row in np.argsort(-run.ratings.item_likes)[:100]:
        low, high = similar.nu_range(run, row)
        every, loose, opening, close = (
            len(similar.passing(run, row, nu)[0]) for nu in (similar.EVERY, low, None, high)
        )
        assert every == loose and 12 <= opening <= 15 and close <= 5
