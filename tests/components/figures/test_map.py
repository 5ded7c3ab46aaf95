import base64
import re
from itertools import combinations

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from components.figures import colours, sampling
from components.figures.map import FAINT, map_figure
from models.embeddings.embedding import Embedding
from models.training.artifacts import map_name
from models.training.stored import stored_map, stored_segments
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
    return [re.sub("<span.*?>|</span>", "", trace["name"]) for trace in figure["data"] if trace["showlegend"]]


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
    run = tiny_run(users={"Job": pd.Categorical(jobs)}, items={"Genre": [["Drama", "War"], ["Drama"]]})
    assert legend(map_figure(run, scattered(run), colour="users:Job"))[8:] == ["Other (5 more)  38", "Products  2"]
    figure = map_figure(run, scattered(run), colour="items:Genre")
    assert legend(figure)[:2] == ["Drama  1", "War  1"] and "rarest" in figure["layout"]["legend"]["title"]["text"]


def test_no_segment_and_neither_side_is_always_on_top(run):
    points = drawn(map_figure(run, stored_map(run)))
    solid = pd.DataFrame(
        (point["kind"], trace["name"]) for point, trace, _ in points if trace["marker"]["opacity"] != FAINT
    )
    heights = [rows.to_numpy() for rows in solid.groupby([0, 1]).groups.values() if len(rows) >= 10]
    assert all(0.35 < (one[:, None] > other).mean() < 0.65 for one, other in combinations(heights, 2))


def test_a_small_highlight_is_marked_even_in_a_sample():
    town = pd.Categorical(np.where(np.arange(50_000) % 7500 == 0, "Small", "Large"))
    run = tiny_run(users={"Town": town}, likes=[(user, 0) for user in range(50_000)])
    figure = map_figure(run, scattered(run), colour="users:Town", highlight="Small")
    assert figure["layout"]["meta"]["beacons"][0]["rows"] == list(range(0, 50_000, 7500))


def test_a_map_without_regions_has_a_key_to_each_segment(run):
    figure = map_figure(run, Embedding.from_artifact(run.read(map_name("deepmf", 2))), legend_apart=True)
    assert len(figure["layout"]["meta"]["key"]) == len(stored_segments(run).names) + 1


def test_points_with_few_likes_are_faint():
    run = tiny_run(likes=[(user, item) for user in range(9) for item in (0, 1)] + [(0, 2)])
    points = drawn(map_figure(run, scattered(run), hidden=["users"]))
    assert [point["row"] for point, trace, _ in points if trace["marker"]["opacity"] == FAINT] == [2]


def test_names_stay_text():
    run = tiny_run(items={"name": ["<a href=x>y</a>", "z"], "<i>": pd.Categorical(["<b>", "c"])})
    figure = map_figure(run, scattered(run), colour="items:<i>", highlight="<b>")
    assert "&lt;a href=x&gt;y&lt;/a&gt;" in str(figure)
    assert not re.search("<a |<i>", str(figure)) and "<b>" not in str(legend(figure))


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
