"""The table of segments and the tables of who buys what, on generated shops with planted answers."""

import numpy as np
import pandas as pd
import pytest

from components.answers import demographics, overview
from models.analysis.groups import crosstabs
from models.analysis.trends import segment_table
from tests import handmade, shops
from tests.panels import text


def test_a_segment_has_its_share_its_median_its_few_large_customers_and_its_trend(tmp_path):
    """The first segment's orders double in the last 13 weeks, and two of the second's customers are wholesalers."""
    lines = shops.steady(300, "2024-01-01", "2024-06-30", 30, guests=0.1)
    lines = lines[(lines["user"] % 3 != 0) | (lines["time"] >= "2024-04-01") | (lines["order"] % 2 == 0)]
    lines.loc[lines["user"].isin([1, 4]), "spend"] *= 200
    run = shops.run_of(tmp_path, lines)
    table, spend = segment_table.table(run), lines[lines["user"] >= 0].groupby("user")["spend"].sum()
    by_segment = spend.groupby(spend.index % 3)
    assert table["revenue_share"].tolist() == pytest.approx([*(by_segment.sum() / spend.sum()), 1])
    assert table["median_spend"].tolist() == [*by_segment.median(), spend.median()]
    assert table["top_spenders"][:3].fillna(0).tolist() == [0, 2, 0]
    assert table["trend_direction"][:3].tolist() == [1, 0, 0] and table.at[0, "trend"] == pytest.approx(1, abs=0.3)
    shown = text(overview.sheet(run))
    assert "over half from\\n2 customers" in shown and "from guests" in shown


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Rowers are 80% of the first island and 20% of the second. Regions are drawn at random."""
    club = np.repeat(["Rowing", "Chess", "Rowing", "Chess"], [160, 40, 40, 160])
    region = np.random.default_rng(0).choice(list("ABCDEF"), 400)
    users = {"Club": pd.Categorical(club), "Region": pd.Categorical(region)}
    items = {"Aisle": pd.Categorical(np.repeat(["Boats", "Boards"], 8))}
    return handmade.islands(tmp_path_factory.mktemp("clubs"), [200, 200], users=users, items=items)


def test_who_buys_what_has_each_groups_share_beside_everyones(run):
    found = crosstabs.by_kind(run, "Club").findings().set_index(["group", "column"])
    assert found.loc["Rowing", "Boats"].tolist() == pytest.approx([0.8, 0.5]) and len(found) == 4
    assert sorted(crosstabs.by_segment(run, "Club").lift.ravel()) == pytest.approx([0.4, 0.4, 1.6, 1.6])
    assert "×1.6" in text(demographics.sheet(run))


def test_chance_is_left_blank(run):
    assert not crosstabs.by_segment(run, "Region").real.any() and not crosstabs.by_kind(run, "Region").real.any()
    assert crosstabs.verdict(run, "Region").startswith("No real difference")
