"""Tries to work out what a report hides from the figures that it shows."""

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import null_space

from models.analysis.sharing import disclosure, opening, suppression
from models.training.stored import stored_segments
from tests import shops
from tests.shops import GUEST


def solvable(equations, people):
    """
    The sets of cells, with under ten people between them, of which some weighted sum follows from the `equations`:
    rows of weights, one for each cell, whose totals are known. `people` has each cell's set.
    """
    unknown = null_space(np.vstack([np.zeros(len(people)), *equations]))  # the ways in which cells can change unseen
    small = [cell for cell, members in enumerate(people) if 0 < len(members) < 10]
    found, sets = [], [(cell,) for cell in small]
    while sets:
        found += [cells for cells in sets if np.linalg.matrix_rank(unknown[list(cells)], tol=1e-8) < len(cells)]
        grown = ((*cells, cell) for cells in sets for cell in small if cell > cells[-1])
        sets = [cells for cells in grown if len(set().union(*(people[cell] for cell in cells))) < 10]
    return found


def test_the_attack_finds_a_cell_that_is_only_blanked():
    people = [set(range(40)), {40, 41, 42}]
    assert solvable([[1, 1], [1, 0]], people) == [(1,)] and solvable([[1, 1]], people) == []


@pytest.mark.parametrize("seed", range(25))
def test_no_small_sum_follows_from_a_suppressed_table(seed):
    rng = np.random.default_rng(seed)
    sizes = rng.choice([0, 3, 6, 15, 40], (4, 4), p=rng.dirichlet(np.ones(5)))
    cells = {
        (row, f"column {column}"): pd.Series(1.0, 100 * row + rng.choice(max(size, 8), size, replace=False))
        for (row, column), size in np.ndenumerate(sizes)
        if size
    }
    shown = suppression.suppress(cells, {name for cell in cells for name in cell})
    equations = [[cell == each for each in cells] for cell in shown.cells]
    equations += [[name in each for each in cells] for name in shown.totals]
    assert solvable(equations, [set(each.index) for each in cells.values()]) == []


def test_one_small_cell_costs_three_more_and_no_total():
    cells = {(row, column): pd.Series(1.0, range(100 * row, 100 * row + 30)) for row in range(4) for column in "abcd"}
    cells[0, "a"] = cells[0, "a"][:3]
    shown = suppression.suppress(cells, [*range(4), *"abcd"])
    assert (len(shown.cells), len(shown.totals), shown.totals["a"]) == (12, 8, 93)


def segment_of(ids):
    return np.searchsorted([150, 250, 290, 304], ids, side="right")


@pytest.fixture(scope="module", params=[0.0, 0.1], ids=["no guests", "guests"])
def shared(request, tmp_path_factory):
    """Segments of 150, 100, 40, 14 and 4. In February, three of the third are active."""
    lines = shops.steady(308, "2024-01-01", "2024-04-30", 12, guests=request.param)
    lines = lines[~(lines["user"].between(253, 303) & (lines["time"].dt.month == 2))]
    run = shops.run_of(tmp_path_factory.mktemp("shared"), lines, segment_of)
    run.saved_groups["a"] = {"name": "Ours", "members": list(run.dataset.users["id"][:50])}
    summaries = disclosure.summaries(run)
    lines = lines.assign(period=lines["time"].dt.strftime("%Y-%m"), segment=segment_of(lines["user"]))
    lines.loc[lines["user"] == GUEST, ["segment", "user"]] = np.c_[[5] * len(lines), -lines["order"]][lines["user"] < 0]
    return run, lines, summaries, opening.trends_table(run, summaries)


def test_no_revenue_of_a_few_people_can_be_worked_out(shared):
    run, lines, summaries, table = shared
    cells = lines.groupby(["segment", "period"]).agg(people=("user", set), revenue=("spend", "sum")).reset_index()
    figures = [(cells["segment"] == each.segment, each.revenue) for each in summaries if each.revenue]
    figures += [(cells["segment"] > 2, None)] if "It leaves out" in opening.scope(run) else []
    for row in table.dropna(subset="revenue").itertuples():
        rows = {"everyone": True, "rest": cells["segment"] > 2}.get(row.kind, cells["segment"].astype(str) == row.id)
        figures.append((rows & (cells["period"] == row.period), row.revenue))
    assert all(value in (None, cells["revenue"][rows].sum()) for rows, value in figures)
    assert solvable([rows for rows, _ in figures], cells["people"].tolist()) == []
    assert table.query("kind == 'everyone'")["revenue"].notna().all() and len(figures) >= 12
    assert "saved" not in set(table["kind"])


def test_no_count_of_a_few_people_can_be_worked_out(shared):
    run, lines, summaries, table = shared
    ids = run.dataset.users["id"].astype(int)
    for key, rows in table.groupby("period"):
        users = pd.DataFrame({"id": ids, "segment": stored_segments(run).users})
        users["active"] = ids.isin(lines["user"][lines["period"] == key])
        cells = users.groupby(["segment", "active"])["id"].agg(set).reset_index()
        equations = [cells["segment"] == each.segment for each in summaries]
        for row in rows.dropna(subset="active").itertuples():
            equations.append(cells["active"] & ((cells["segment"].astype(str) == row.id) | (row.kind == "everyone")))
        assert solvable(equations, cells["id"].tolist()) == []
    assert table.query("id == '2' and period == '2024-02'")["active"].isna().tolist() == [True]
    assert table.query("kind == 'everyone'")["active"].notna().all()


def test_a_sum_that_is_nearly_all_one_customers_is_not_shown(tmp_path):
    lines = shops.steady(300, "2024-01-01", "2024-04-30", 12)
    lines = pd.concat([lines, shops.lines_of([(0, 0, "2024-03-05", 9000, 1, 1e7)])])
    run = shops.run_of(tmp_path, lines)
    summaries = disclosure.summaries(run)
    assert opening.trends_table(run, summaries)["revenue"].max() < 1e6 and summaries[0].revenue is None


def test_shares_of_several_segments_do_not_give_away_the_rest(tmp_path):
    """The rowers of the first two segments, taken from all rowers, would leave the three of the third."""
    rowers = np.r_[:70, 100:170, 200:203]
    club = pd.Categorical(np.where(np.isin(np.arange(300), rowers), "Rowing", "Chess"))
    lines = shops.lines_of([(user, 0, "2024-01-01", user, 1, 5) for user in range(300)])
    run = shops.run_of(tmp_path, lines, lambda ids: ids // 100, users={"Club": club})
    told = [each.traits for each in disclosure.summaries(run)]
    assert told == [["70% Rowing (others 36%)"], ["More often Rowing"], ["More often Chess"]]
