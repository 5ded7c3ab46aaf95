"""`format-1` is a generated shop as format 1 stored it. Never write it anew: users' stores look like this."""

import shutil
from pathlib import Path

import pytest

from components.figures.map import map_figure
from components.reports import report
from components.reports.evidence import STUDIES
from data.store import Store
from models.embeddings.embedding import Embedding
from models.neighbours.lists import Neighbours
from tests.panels import panel

DATASET, RUN = "9b1008056c336fd3", "afe0e0554cab1399"


@pytest.fixture
def store(tmp_path):
    return Store(shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "home"))


@pytest.fixture
def run(store):
    return store.run(RUN)


def test_every_artifact_opens_with_its_content(run):
    assert len([run.read(name) for name in run.artifacts()]) == 12
    assert run.dataset.items.loc[0, ["name", "Category"]].tolist() == ["Classic Frying Pan", "Cookware"]
    assert Neighbours.from_artifact(run.read("neighbours")).listed(0)[0][:3].tolist() == [32, 1, 33]
    assert Embedding.from_artifact(run.read("map-taste-2")).users[0] == pytest.approx([7.108801, -0.783582])


@pytest.mark.parametrize("name", ["map-taste-2", "map-taste-3", "map-deepmf-2"])
def test_each_map_is_drawn_and_predicts(run, name):
    embedding, ratings = Embedding.from_artifact(run.read(name)), run.ratings
    assert map_figure(run, embedding)["data"]
    error = abs(embedding.predict(ratings.user, ratings.item) - ratings.value).mean()
    assert error < abs(ratings.value.mean() - ratings.value).mean()


def test_the_panels_the_studies_and_the_report_read_it(run):
    assert "Garden & Plants" in str(panel(run, None))
    assert run.dataset.users["name"][0] in str(panel(run, {"kind": "user", "row": 0}))
    assert sum(study.find(run, 2) is not None for study in STUDIES) >= 4
    assert "Garden &amp; Plants" in report.page(run)
