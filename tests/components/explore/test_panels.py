import shutil

import numpy as np
import pytest

from components.explore import lighting, neighbours, readiness
from components.figures import graph
from models.analysis import segments, similar
from models.artifacts import NEIGHBOURS, SEGMENTS
from models.neighbours.lists import Neighbours
from tests.tiny import tiny_run


def test_an_item_with_two_likes_says_so_instead_of_listing_neighbours(tmp_path):
    run = tiny_run(likes=[(0, 0), (1, 0), (0, 1), (1, 1), (2, 1)], folder=tmp_path)
    run.write(NEIGHBOURS, Neighbours(np.array([[-1], [0]]), np.float32([[0], [1]])).to_artifact())
    assert "It has 2 likes. With fewer than 3" in str(neighbours.why_none(run, 0))
    assert neighbours.why_none(run, 1) is None


def test_the_map_and_the_graph_show_the_neighbours_that_pass(run):
    embedding, whole = segments.flat_map(run), similar.table(run, 7, None)
    nu = whole["strength"].iat[29]
    rows = whole["row"][whole["strength"] >= nu].tolist()
    marks = lighting.marks(run, embedding, {"kind": "item", "row": 7}, nu=nu)
    assert marks["groups"][0]["rows"] == rows
    assert np.array(marks["groups"][0]["at"]) == pytest.approx(embedding.items[rows], abs=1e-4)
    assert marks["focus"]["spread"] == embedding.item_spread[7].tolist()
    star = graph.star(run.dataset.items["name"], 7, similar.table(run, 7, nu))
    assert [row for trace in star["data"] for row in trace.get("customdata", [])] == [7, *rows]


def test_the_graph_keeps_the_item_alone_when_no_neighbour_passes(run):
    names = run.dataset.items["name"]
    for figure in (
        graph.star(names, 7, similar.table(run, 7, 1e9)),
        graph.tree(names, 7, similar.further(run, 7, 1e9)),
    ):
        assert [row for trace in figure["data"] for row in trace.get("customdata", [])] == [7]


def test_a_missing_map_says_whether_to_wait_or_to_train(services, run):
    assert readiness.obstacle(services, run.key, []) is None
    shutil.rmtree(services.run(run.key).folder / SEGMENTS)
    assert "on its way" in str(readiness.obstacle(services, run.key, [SEGMENTS]))
    assert "Press Train" in str(readiness.obstacle(services, run.key, []))
    assert "cannot be opened" in str(readiness.obstacle(services, "0" * 16, []))
