"""Trends and changes on a planted shop: two tastes, of which the first doubles in April."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from components.reports import report
from data.history import interactions
from data.store import Store
from models import labelling
from models.analysis import periods
from models.analysis.groups import groups, moves, saved_groups
from models.analysis.trends import changes, headlines, trends
from models.training.stored import stored_segments
from tests import handmade

MONDAYS = pd.to_datetime(["2024-01-01", "2024-02-05", "2024-03-04", "2024-04-08", "2024-05-06"])


def planted():
    """Users 0 to 119 buy items 0 to 7, and the 60 others items 8 to 15. The shop trades from Monday to Friday."""
    rows = []
    for month, monday in enumerate(MONDAYS):
        for user in range(180):
            if (60 <= user < 120 and month < 3) or (user == 179 and month > 0):
                continue
            day, first = monday + pd.Timedelta(days=user % 5), 8 * (user >= 120)
            items = {first + (user + month + step) % 7 for step in range(3)} | ({15} if month == 3 and first else set())
            rows += [(user, item, day, 1000 * month + user, 1.0, 10.0) for item in items]
    rows += [(1, 2, MONDAYS[3], 9001, -1.0, -10.0)]
    rows += [(2, 7, MONDAYS[0] + pd.Timedelta(days=2), 2, 1.0, 10.0)]
    table = pd.DataFrame(rows, columns=["user", "item", "time", "order", "quantity", "spend"])
    return table.astype(dict.fromkeys(["user", "item", "order"], "int32"))


def stored(home, lines):
    data = handmade.dataset(np.ones((180, 16)), users={"Club": pd.Categorical(["In", "Out"] * 90)})
    data = replace(data, interactions=interactions.arranged({name: each.to_numpy() for name, each in lines.items()}))
    points = [
        np.repeat([[0, 0], [10, 3]], sizes, axis=0) + np.random.default_rng(0).normal(0, 0.5, (sum(sizes), 2))
        for sizes in ((120, 60), (8, 8))
    ]
    return handmade.stored(home, data, *points)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return stored(tmp_path_factory.mktemp("trends"), planted())


def everyone(run, grain="month"):
    return trends.table(run, grain).query("kind == 'everyone'").set_index("period")


def test_each_measure_agrees_with_the_lines(run):
    lines, table = planted(), everyone(run)
    month = lines["time"].dt.strftime("%Y-%m")
    bought = lines[lines["quantity"] > 0].groupby(month)
    assert table["revenue"].to_dict() == lines.groupby(month)["spend"].sum().to_dict()
    assert table["active"].to_dict() == bought["user"].nunique().to_dict()
    assert table["orders"].to_dict() == bought["order"].nunique().to_dict()
    assert table["new"].tolist() == [pd.NA, 0, 0, 60, 0]
    by_segment = trends.table(run, "month").query("kind == 'segment'").groupby("period")["revenue"].sum()
    assert by_segment.to_dict() == table["revenue"].to_dict()
    assert everyone(run, "week")["revenue"].sum() == lines["spend"].sum()


def test_a_customer_lapses_once_after_longer_than_the_usual_gap(run):
    assert trends.lapse_days(run) == 60
    assert everyone(run)["lapsed"].tolist() == [pd.NA, pd.NA, 1, 0, 0]


def test_a_period_is_partial_only_if_a_trading_day_is_missing(run):
    assert [each.label for each in periods.covered(run, "month")[-2:]] == ["Apr 2024", "May 2024 (part)"]
    weeks = periods.covered(run, "week")
    assert (weeks[-1].key, weeks[-1].partial) == ("2024-05-06", False)  # it lacks only the weekend
    assert weeks[-2].partial  # not a line


def test_a_part_period_meets_the_same_days_and_is_no_fall(run):
    compared = periods.comparison(run, ["2024-05", "2024-03"])
    assert (compared.first.name, compared.second.name) == ("1 Mar 2024 to 10 Mar 2024", "1 May 2024 to 10 May 2024")
    assert -1 not in changes.by_segment(run, compared)["change"].tolist()
    assert "Apr 2024" in headlines.sentences(run, trends.table(run, "month"))[0]


def test_what_was_planted_is_found_and_nothing_else(run):
    quiet, april = (periods.comparison(run, keys) for keys in (["2024-01", "2024-02"], ["2024-03", "2024-04"]))
    assert not changes.by_segment(run, quiet)["change"].any() and changes.by_item(run, quiet).empty
    assert changes.by_segment(run, april)[["before", "after", "change"]].to_numpy().tolist() == [
        [60, 120, 1],
        [59, 59, 0],
    ]
    assert changes.by_item(run, april)[["row", "before", "after"]].to_numpy().tolist() == [[15, 0, 59]]
    assert moves.counted(run, april).empty
    assert headlines.sentences(run, trends.table(run, "month")) == [
        "Revenue in Apr 2024 was 5,950, 67% more than in Mar 2024.",
        "179 customers placed 179 orders. 60 of the customers were new, and nobody lapsed.",
        f"Active customers rose most in {stored_segments(run).names[0]}, from 60 to 120.",
    ]


def test_customers_whose_purchases_change_sides_are_seen_to_move(tmp_path):
    lines = planted()
    lines = lines[~lines["user"].between(10, 15) | (lines["time"] < "2024-02")]
    turned = [(user, item, MONDAYS[3], 8000 + user, 1.0, 10.0) for user in range(10, 16) for item in range(8, 16)]
    run = stored(tmp_path, pd.concat([lines, pd.DataFrame(turned, columns=lines.columns).astype(lines.dtypes)]))
    april, found = periods.comparison(run, ["2024-03", "2024-04"]), stored_segments(run)
    source, target = found.users[20], found.users[150]
    assert moves.counted(run, april).to_numpy().tolist() == [[source, target, 6]]
    assert np.flatnonzero(moves.movers(run, april, source, target)).tolist() == list(range(10, 16))
    moved = groups.Moved(moved=(int(source), int(target)), between=["2024-03", "2024-04"])
    assert moved.members(run).tolist() == list(range(10, 16))
    assert moved.name(run) == f"Moved from {found.names[source]} to {found.names[target]}"


def test_saved_groups_keep_their_members_or_their_filters_and_have_trends(tmp_path):
    run, store = stored(tmp_path, planted()), Store(tmp_path)
    lasso = groups.Outline(outline=[[5, -5], [15, -5], [15, 10], [5, 10]])
    club = groups.Filters(filters={"Club": ["In"], "Taste segment": [stored_segments(run).ids[0]]})
    a, b = (labelling.save_group(store, run, *each) for each in ((lasso, "Group a"), (club, "Group b")))
    store.label(run.version, "segments", stored_segments(run).ids[0], "Renamed")
    run = Store(tmp_path).run(run.key)
    assert np.flatnonzero(saved_groups.mask(run, a)).tolist() == list(range(120, 180))
    run.saved_groups[b]["members"] = []
    assert np.flatnonzero(saved_groups.mask(run, b)).tolist() == list(range(0, 120, 2))
    april = trends.table(run, "month").query("period == '2024-04'").set_index("group")["active"]
    assert april[["Renamed", "Group a", "Group b"]].tolist() == [120, 59, 60]


def test_the_report_opens_with_its_period_its_currency_and_three_sentences(run):
    priced = replace(run, dataset=replace(run.dataset, summary={"currency": "EUR"}))
    header = report.page(priced).partition("</header>")[0].rpartition("<header>")[2]
    assert "1 Jan 2024 to 10 May 2024. Amounts are in EUR." in header
    assert header.count("<li>") == 3 and "was 5,950 EUR, 67% more than in Mar 2024" in header


@pytest.mark.parametrize(("left", "verdicts"), [(3, [0, 1]), (40, [-1, 1])])
def test_at_an_update_a_segment_shrinks_only_by_losing_members(run, monkeypatch, left, verdicts):
    old = np.repeat([0, 1, -1], [460, 460, 300])
    new = np.repeat([1, 0, 1], [left, 460 - left, 760])
    monkeypatch.setattr(moves, "memberships", lambda *_: (old, new))
    update = periods.Comparison(*periods.covered(run, "month")[-2:], update=True)
    assert changes.by_segment(run, update)["change"].tolist() == verdicts
