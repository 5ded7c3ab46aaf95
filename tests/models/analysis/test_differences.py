import numpy as np
import pandas as pd

from models.analysis import sales
from models.analysis.groups import contrasts, differences
from models.analysis.groups.groups import Filters
from tests import handmade


def anything(contrast):
    return bool(contrast.kinds or any(contrast.favourites) or contrast.marks)


def test_regions_do_not_differ_in_taste_but_genders_do(run):
    for region in run.dataset.users["Region"].cat.categories:
        assert not anything(contrasts.compare(run, Filters(filters={"Region": [region]})))
    women = contrasts.compare(run, Filters(filters={"Gender": ["Female"]}), Filters(filters={"Gender": ["Male"]}))
    assert {"Skincare", "Bath"} <= {each.label for each in women.kinds if each.more}
    assert {"Tools", "Motoring"} <= {each.label for each in women.kinds if not each.more}
    assert "Gender" not in women.traits


def test_groups_drawn_at_random_seldom_differ(run):
    rng, alarms = np.random.default_rng(0), np.zeros(3)
    for share in np.geomspace(0.005, 0.5, 200):
        group = rng.random(len(run.dataset.users)) < share
        traits = differences.traits(run, group, ~group).values()
        alarms += [
            any(each.real for found in traits for each in found),
            bool(differences.kinds(run, group, ~group)),
            any(differences.favourites(run, group, ~group, 5)),
        ]
    assert alarms.max() <= 5


def test_tiny_counts_do_not_win(tmp_path):
    first = np.arange(400) < 200
    likes = np.zeros((400, 4), bool)
    likes[:, 0], likes[:3, 1], likes[:120, 2], likes[200:240, 2], likes[240:330, 3] = (True,) * 5
    ours, theirs = differences.favourites(handmade.stored(tmp_path, handmade.dataset(likes)), first, ~first, 5)
    assert [(each.label, each.counts, each.shares) for each in ours] == [("i2", (120, 40), (0.6, 0.2))]
    assert [(each.label, each.counts) for each in theirs] == [("i3", (0, 90))]


def test_a_group_that_merely_buys_more_prefers_nothing(tmp_path):
    busy = np.arange(600) < 300
    likes = np.random.default_rng(0).random((600, 40)) < np.where(busy, 0.6, 0.2)[:, None]
    assert differences.favourites(handmade.stored(tmp_path, handmade.dataset(likes)), busy, ~busy, 5) == ([], [])


def test_missing_values_are_not_a_difference(tmp_path):
    gender = pd.Categorical(["F", "M"] * 120 + [None] * 160)
    run, first = (
        handmade.stored(tmp_path, handmade.dataset(np.ones((400, 1)), {"Gender": gender})),
        np.arange(400) < 200,
    )
    found = differences.traits(run, first, ~first)["Gender"]
    assert [(each.totals, each.shares, each.real) for each in found] == [((200, 40), (0.5, 0.5), False)] * 2


def test_a_group_within_another_meets_the_rest_of_it(run):
    women = {"Gender": ["Female"]}
    contrast = contrasts.compare(run, Filters(filters=women | {"Age": ["18–24"]}), Filters(filters=women))
    young, everyone = contrast.sizes
    assert contrast.shared == young
    assert contrast.traits["Region"][0].totals == (young, everyone - young)


def test_sales_are_summed_and_the_last_purchase_is_the_median(tmp_path):
    days = pd.to_datetime(["2024-01-01", "2024-01-09", "2024-01-05", "2024-01-02", "2024-01-30"])
    data = handmade.dataset([[1, 1], [1, 0], [0, 1], [1, 0]], spend=[1.0, 2, 3, np.nan, 4], last=days)
    sold = sales.totals(handmade.stored(tmp_path, data), "users", np.arange(3))
    assert sold == sales.Sales(6.0, 0.6, pd.Timestamp("2024-01-05"))
