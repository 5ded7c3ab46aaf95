import shutil

import numpy as np
import pytest

from components.explore import neighbours, readiness
from components.figures.graph import graph
from models.analysis.items import similar
from models.neighbours.lists import Neighbours
from models.training.artifacts import NEIGHBOURS, SEGMENTS
from models.training.stored import stored_map
from tests import handmade
from tests.panels import marks
from tests.tiny import tiny_run


def test_an_item_with_two_likes_says_so_instead_of_listing_neighbours(tmp_path):
    run = tiny_run(likes=[(0, 0), (1, 0), (0, 1), (1, 1), (2, 1)], folder=tmp_path)
    run.write(NEIGHBOURS, Neighbours(np.array([[-1], [0]]), np.float32([[0], [1]])).to_artifact())
    assert "With 2 buyers, a list would be chance" in str(neighbours.why_none(run, 0))
    assert neighbours.why_none(run, 1) is None


def test_the_map_and_the_graph_show_the_neighbours_that_pass(run):
    embedding, whole = stored_map(run), similar.table(run, 7, similar.EVERY)
    nu = whole["strength"].iat[29]
    rows = whole["row"][whole["strength"] >= nu].tolist()
    drawn = marks(run, {"kind": "item", "row": 7}, nu=nu)
    assert drawn["groups"][0]["rows"] == rows
    assert np.array(drawn["groups"][0]["at"]) == pytest.approx(embedding.items[rows], abs=1e-4)
    assert drawn["focus"]["spread"] == embedding.item_spread[7].tolist()
    assert [node["row"] for node in graph(run, 7, nu)["nodes"]] == [7, *rows]


def test_the_graph_keeps_the_item_alone_when_no_neighbour_passes(run):
    found = graph(run, 7, 1e9, grow=True)
    assert [node["row"] for node in found["nodes"] if not node.get("hidden")] == [7]
    assert found["edges"] == []


@pytest.mark.parametrize("count", [2, 3, 13, 31])
def test_the_graph_ties_and_gathers_planted_families(tmp_path, count):
    family = np.arange(count) % 3
    similarity = np.where(family[:, None] == family, 9.0, 0.5) * (1 - np.eye(count))
    similarity[0, 1:] = similarity[1:, 0] = np.linspace(8, 2, count - 1)
    run = handmade.stored(tmp_path, handmade.dataset(np.ones((5, count))), similarity=similarity)
    found = graph(run, 0, similar.EVERY)
    at = np.array([node["at"] for node in found["nodes"]])
    assert len(at) == count and (np.abs(at) <= 1).all()
    assert [edge[2] for edge in found["edges"] if edge[0] == 0] == pytest.approx(similarity[0, 1:], abs=0.01)
    if count > 3:
        ties = [(one, other) for one, other, _ in found["edges"] if one]
        assert len(ties) >= count - 1 and all(family[one] == family[other] for one, other in ties)
        apart, same = np.linalg.norm(at[1:, None] - at[1:], axis=2), family[1:, None] == family[1:]
        assert apart[same].mean() < 0.5 * apart[~same].mean()


def test_a_missing_map_says_whether_to_wait_or_to_train(services, run):
    assert readiness.obstacle(services, run.key, []) is None
    shutil.rmtree(services.run(run.key).folder / SEGMENTS)
    assert "on its way" in str(readiness.obstacle(services, run.key, [SEGMENTS]))
    assert "Train this map" in str(readiness.obstacle(services, run.key, []))
    assert "cannot be opened" in str(readiness.obstacle(services, "0" * 16, []))
