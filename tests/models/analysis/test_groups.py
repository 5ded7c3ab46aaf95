import numpy as np
import pytest

from models.analysis.groups import facets, groups
from models.analysis.groups.groups import Filters, Segment
from models.training.stored import stored_segments

YOUNG_WOMEN = Filters(filters={"Gender": ["Female"], "Age": ["18–24", "25–34"]})


def test_filters_are_any_label_of_every_attribute(run):
    users = run.dataset.users
    expected = np.flatnonzero((users["Gender"] == "Female") & (users["Age"] < 35))
    assert YOUNG_WOMEN.members(run).tolist() == expected.tolist()
    assert YOUNG_WOMEN.name(run) == "Gender: Female, Age: 18–24 or 25–34"


def test_a_segment_can_be_a_filter(run):
    men = {"Gender": ["Male"], facets.SEGMENT: [stored_segments(run).ids[2]]}
    expected = np.intersect1d(Segment(segment=2).members(run), np.flatnonzero(run.dataset.users.Gender == "Male"))
    assert Filters(filters=men).members(run).tolist() == expected.tolist()


@pytest.mark.parametrize(
    "group", [Segment(segment=99), Filters(filters={"Shoe": ["9"]}), Filters(filters={"Gender": ["?"]})]
)
def test_nobody_has_what_the_run_lacks(run, group):
    assert not len(group.members(run))


def test_an_outline_may_be_concave():
    points = np.random.default_rng(0).uniform(-1, 4, (2000, 2))
    x, y = points.T
    letter_u = [[0, 0], [3, 0], [3, 3], [2, 3], [2, 1], [1, 1], [1, 3], [0, 3]]
    expected = (x > 0) & (x < 3) & (y > 0) & (y < 3) & ~((x > 1) & (x < 2) & (y > 1))
    assert (groups.inside(points, letter_u) == expected).all()
    assert (groups.inside(points, [[0, 0], [3, 0], [0, 3]]) == ((x > 0) & (y > 0) & (x + y < 3))).all()
