"""Shading, borders and product families, on points that were planted in known places."""

import numpy as np
import pytest

from components.figures import density, territories
from models.analysis.groups.groups import inside
from models.analysis.items.families import families
from tests import handmade

TOWNS = np.array([[0, 0], [3, 0], [1.5, 2.6]])


def towns(size):
    segment = np.repeat(np.arange(len(TOWNS)), size)
    return np.random.default_rng(0).normal(TOWNS[segment], 0.7), segment


def held(territory, points):
    return np.sum([inside(points, border) for border in territory.borders], axis=0) % 2 == 1


def test_a_territory_holds_its_own_members_and_overlaps_no_other():
    users, segment = towns(400)
    users[:4] = [[60, 60], [-50, 0], *TOWNS[1:]]  # two outliers, and two who live abroad
    found = territories.trace(users, segment, 4)
    for each in range(3):
        assert len(found[each].borders) == 1
        assert held(found[each], users[segment == each]).mean() > 0.9
        assert held(found[each], found[each].anchors).all()
    anywhere = np.random.default_rng(1).uniform(-3, 6, (3000, 2))
    assert sum(held(each, anywhere).astype(int) for each in found[:3]).max() == 1
    assert found[3].borders == [] and not len(found[3].anchors)


@pytest.mark.parametrize(("hermits", "place"), [(9, (6, -2)), (9, (-3.9, -3.9)), (14, (6, -2))])
def test_shared_land_takes_ten_members_who_live_there(hermits, place):
    users, segment = towns(200)
    users, segment = np.r_[users, [place] * hermits], np.r_[segment, [3] * hermits]
    found = territories.trace_shared(users, segment, 4, corner=np.array([-4, -4]), side=12, fewest=10)
    assert all(each.borders for each in found[:3])
    assert bool(found[3].borders) == (hermits >= 10)


def test_a_family_is_a_phrase_whose_items_lie_together(tmp_path):
    rng = np.random.default_rng(0)
    names = [f"Hand warmer {n}" for n in range(6)] + [f"Tea towel {n}" for n in range(12)] + list(map(str, range(182)))
    points = rng.uniform(0, 10, (200, 2))
    points[:5] = rng.normal([2, 8], 0.05, (5, 2))
    points[5] = [9, 1]
    run = handmade.stored(tmp_path, handmade.dataset(np.ones((9, 200)), items={"name": names}), items=points)
    (family,) = families(run, "taste", 2)
    assert (family.name, family.items.tolist()) == ("Hand Warmer", [0, 1, 2, 3, 4])
    assert family.at == pytest.approx([2, 8], abs=0.1)
    assert families(run, "taste", 2, 10) == []


def test_the_evenly_spread_view_flattens_a_normal_cloud():
    users = np.random.default_rng(0).normal([5, -2], [1, 3], (20_000, 2))
    drawn, even = (density.grid(density.in_square(users, even=even), 0.05) for even in (False, True))
    assert even.sum() == pytest.approx(len(users))
    assert 0.99 * len(users) < drawn.sum() < len(users)  # the furthest strays lie outside the square
    assert drawn.max() > 8 * drawn.mean()
    assert even.max() < 1.3 * even.mean()


def test_a_group_is_commoner_where_it_lives():
    points = np.random.default_rng(0).random((20_000, 2))
    lift = density.lift(density.grid(points[points[:, 0] < 0.5], 0.03), density.grid(points, 0.03), 0.03)
    assert lift[28, 10] == pytest.approx(2, abs=0.2)
    assert lift[28, 45] < 0.2
