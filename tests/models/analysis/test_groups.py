import numpy as np
import pytest

from models.analysis.groups import facets, groups
from models.training.stored import stored_segments

YOUNG_WOMEN = {"filters": {"Gender": ["Female"], "Age": ["18–24", "25–34"]}}


def test_filters_are_any_label_of_every_attribute(run):
    users = run.dataset.users
    expected = np.flatnonzero((users["Gender"] == "Female") & (users["Age"] < 35))
    assert groups.members(run, YOUNG_WOMEN).tolist() == expected.tolist()
    assert groups.name(run, YOUNG_WOMEN) == "Gender: Female, Age: 18–24 or 25–34"


def test_a_segment_can_be_a_filter(run):
    men = {"Gender": ["Male"], facets.SEGMENT: [stored_segments(run).ids[2]]}
    expected = np.intersect1d(groups.members(run, {"segment": 2}), np.flatnonzero(run.dataset.users.Gender == "Male"))
    assert groups.members(run, {"filters": men}).tolist() == expected.tolist()


@pytest.mark.parametrize("group", [{"segment": 99}, {"filters": {"Shoe": ["9"]}}, {"filters": {"Gender": ["?"]}}])
def test_nobody_has_what_the_run_lacks(run, group):
    assert not len(groups.members(run, group))


def test_an_outline_may_be_concave():
    points = np.random.default_rng(0).uniform(-1, 4, (2000, 2))
    x, y = points.T
    letter_u = [[0, 0], [3, 0], [3, 3], [2, 3], [2, 1], [1, 1], [1, 3], [0, 3]]
    expected = (x > 0) & (x < 3) & (y > 0) & (y < 3) & ~((x > 1) & (x < 2) & (y > 1))
    assert (groups.inside(points, letter_u) == expected).all()
    assert (groups.inside(points, [[0, 0], [3, 0], [0, 3]]) == ((x > 0) & (y > 0) & (x + y < 3))).all()
