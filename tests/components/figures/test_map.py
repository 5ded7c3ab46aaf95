import base64
import re
from itertools import combinations

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from components.figures import colours, marks, sampling
from components.figures.map import SOLID, map_figure
from models.embeddings.embedding import Embedding
from models.training.artifacts import map_name
from models.training.stored import stored_map
from tests import handmade
from tests.tiny import scattered, tiny_run


def drawn(figure):
    """For each point: what a click on it selects, its trace, and its x."""
    return [
        ({"kind": "item", "row": code} if code >= 0 else {"kind": "user", "row": -1 - code}, trace, x)
        for trace in figure["data"]
        if "customdata" in trace
        for code, x in zip(trace["customdata"], np.frombuffer(base64.b64decode(trace["x"]["bdata"]), "f4"), strict=True)
    ]


def legend(figure):
    return [f"{entry['name']}  {entry['size']}" for entry in figure["layout"]["meta"]["legend"]["entries"]]


@pytest.mark.parametrize("dims", [2, 3])
def test_every_colouring_draws_each_point_once_where_the_model_put_it(run, dims):
    embedding = Embedding.from_artifact(run.read(map_name("taste", dims)))
    expected = sorted(
        (kind, row, x) for kind in ("item", "user") for row, x in enumerate(getattr(embedding, f"{kind}s")[:, 0])
    )
    for colour in [each["value"] for option in colours.options(run) for each in option.get("items", [option])]:
        figure = map_figure(run, embedding, colour=colour)
        assert sorted((point["kind"], point["row"], x) for point, _, x in drawn(figure)) == expected
    assert len(go.Figure(figure).data) == len(figure["data"])  # Plotly's own check of every property


def test_many_categories_become_the_largest_few_and_any_one_can_be_highlighted():
    towns = [f"Town {n}" for n in range(12) for _ in range(12 - n)]
    run = tiny_run(users={"Town": pd.Categorical(towns)})
    look = {"colour": "users:Town", "hidden": ["items"]}
    assert legend(map_figure(run, scattered(run), **look)) == [f"Town {n}  {12 - n}" for n in range(8)] + [
        "Other (4 more)  10"
    ]
    points = drawn(map_figure(run, scattered(run), highlight="Town 10", **look))
    assert [towns[point["row"]] for point, trace, _ in points if trace["name"] == "Town 10"] == ["Town 10"] * 2
    assert len(points) == len(towns)


def test_a_label_called_other_joins_the_rest_and_several_labels_are_explained():
    jobs = ["other"] * 30 + [f"Job {n}" for n in range(12) for _ in range(2)]
    run = tiny_run(
        users={"Job": pd.Categorical(jobs)}, items={"Genre": [["Drama", "War"], ["Drama"]]}, likes=[(0, 0), (0, 1)]
    )
    assert legend(map_figure(run, scattered(run), colour="users:Job"))[8:] == ["Other (5 more)  38", "Products  2"]
    figure = map_figure(run, scattered(run), colour="items:Genre")
    assert [trace["name"].split()[0] for point, trace, _ in drawn(figure) if point["kind"] == "item"] == [
        "Drama",
        "War",
    ]
    assert "rarest" in figure["layout"]["meta"]["legend"]["note"]


def test_the_legend_counts_what_the_data_holds_whether_or_not_it_is_highlighted():
    genres = [["Drama", "War"], ["Drama"], ["Drama", "Noir"], ["Drama"], ["War"]]
    run = tiny_run(items={"Genre": genres}, likes=[(0, item) for item in range(5)])
    assert legend(map_figure(run, scattered(run), colour="items:Genre"))[:3] == ["Drama  4", "War  2", "Noir  1"]
    assert legend(map_figure(run, scattered(run), colour="items:Genre", highlight="Drama"))[0] == "Drama  4"


def test_what_has_not_sold_is_drawn_and_counted_only_when_asked_for():
    run = tiny_run(users={"Club": pd.Categorical(["In", "Out"])}, items={"name": list("abcd")}, likes=[(0, 0), (1, 1)])
    for unsold, rows in ((False, [0, 1]), (True, [0, 1, 2, 3])):
        figure = map_figure(run, scattered(run), hidden=["users"], unsold=unsold)
        assert sorted(point["row"] for point, _, _ in drawn(figure)) == rows
        assert legend(figure) == [f"Products  {len(rows)}"]
    by_club = map_figure(run, scattered(run), colour="users:Club", unsold=True)
    assert legend(by_club)[-2:] == ["Products  2", "Unsold  2"]


def test_outliers_do_not_set_the_frame_and_the_best_seller_is_in_it():
    run = tiny_run(likes=[(user, item) for user in range(500) for item in (0, user)])
    embedding = scattered(run)
    embedding.users[:3], embedding.items[1:3], embedding.items[0] = 40, -40, (1.5, 0.5)
    layout = map_figure(run, embedding)["layout"]
    across, up = (layout[axis]["autorangeoptions"] for axis in ("xaxis", "yaxis"))
    assert -0.1 < across["minallowed"] < 0 and 1.5 < across["maxallowed"] < 1.6
    assert -0.1 < up["minallowed"] < 0 and 1 < up["maxallowed"] < 1.1


def test_each_segment_has_its_shares_and_keeps_its_colour_when_selected(tmp_path):
    spend = np.repeat([1.0, 9.0], [8 * 150, 8 * 50])
    run = handmade.islands(tmp_path, [150, 50], users={"Club": pd.Categorical(["In", "Out"] * 100)}, spend=spend)
    embedding = stored_map(run)
    large, small = map_figure(run, embedding)["layout"]["meta"]["regions"]
    assert (large["shares"], small["shares"]) == (
        ["75% of customers", "25% of revenue"],
        ["25% of customers", "75% of revenue"],
    )
    selected = {"focus": None, "groups": [marks.lit(run, embedding, "users", np.arange(150, 200), None, "Small")]}
    assert marks.in_own_colours(run, selected, colours.REGIONS)["groups"][0]["colours"] == [small["colour"]] * 50
    clubs = {
        trace["name"]: trace["marker"]["color"] for trace in map_figure(run, embedding, colour="users:Club")["data"]
    }
    assert marks.in_own_colours(run, selected, "users:Club")["groups"][0]["colours"] == [clubs["In"], clubs["Out"]] * 25


def test_items_lie_quietly_beneath_the_users_and_no_segment_is_always_on_top(run):
    points = drawn(map_figure(run, stored_map(run)))
    items, users = points[: len(run.dataset.items)], points[len(run.dataset.items) :]
    assert {(point["kind"], trace["marker"]["color"]) for point, trace, _ in items} == {("item", colours.QUIET)}
    solid = pd.DataFrame({"name": [trace["name"] for _, trace, _ in users if not trace["meta"]["faint"]]})
    heights = [rows.to_numpy() for rows in solid.groupby("name").groups.values() if len(rows) >= 10]
    assert len(heights) > 1
    assert all(0.35 < (one[:, None] > other).mean() < 0.65 for one, other in combinations(heights, 2))


def test_a_small_highlight_is_marked_even_in_a_sample():
    town = pd.Categorical(np.where(np.arange(50_000) % 7500 == 0, "Small", "Large"))
    run = tiny_run(users={"Town": town}, likes=[(user, 0) for user in range(50_000)])
    figure = map_figure(run, scattered(run), colour="users:Town", highlight="Small")
    assert figure["layout"]["meta"]["beacons"][0]["rows"] == list(range(0, 50_000, 7500))


def test_points_with_few_likes_are_faint():
    run = tiny_run(likes=[(user, item) for user in range(9) for item in (0, 1)] + [(0, 2)])
    points = drawn(map_figure(run, scattered(run), hidden=["users"]))
    assert [point["row"] for point, trace, _ in points if trace["marker"]["opacity"] < SOLID] == [2]


def test_names_stay_text():
    items = {"name": ["<a href=x>y</a>", "z"], "<i>": pd.Categorical(["<b>", "c"])}
    run = tiny_run(items=items, likes=[(0, 0), (0, 1)])
    plotted = str(map_figure(run, scattered(run), colour="items:<i>", highlight="<b>")["data"])
    assert "&lt;a href=x&gt;y&lt;/a&gt;" in plotted
    assert not re.search("<a |<i>|<b>", plotted)


def test_a_crowd_is_sampled_fairly_and_zooming_in_fills_it_in():
    run = tiny_run(likes=[(user, user % 100) for user in range(50_000)])
    embedding = scattered(run)
    whole, near = (map_figure(run, embedding, zoom=zoom) for zoom in (None, [0, 0.3, 0, 0.3]))
    before, after = ({p["row"] for p, _, _ in drawn(figure) if p["kind"] == "user"} for figure in (whole, near))
    assert len(before) == sampling.MOST_POINTS - 100
    assert whole["layout"]["meta"]["shown"] == f"Showing a sample: {len(before):,} of 50,000 customers."
    assert np.mean(list(before)) == pytest.approx(25_000, rel=0.02)
    assert near["layout"]["meta"]["shown"] == ""
    assert after >= set(np.flatnonzero((embedding.users <= 0.3).all(axis=1)))
