import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from data.errors import TrainingError
from data.store import Store
from models.training import artifacts, pipeline, registry
from models.training.artifacts import BACKTEST, FIRST, FORECAST, NEIGHBOURS, RECIPES, SEGMENTS, map_name, metrics_name
from models.training.runs import open_run
from models.training.settings import Settings
from tests.serving import ROOT


def test_every_recipe_has_a_builder_and_comes_after_its_needs(run):
    assert all(callable(recipe.builder) for recipe in RECIPES.values())
    assert artifacts.with_needs([SEGMENTS, *FIRST]) == list(FIRST)
    with pytest.raises(TrainingError, match="no artifact called"):
        pipeline.build(run, ["typo"])


def test_the_method_version_follows_a_raised_version_and_not_a_new_model(monkeypatch):
    before = artifacts.method_version()
    monkeypatch.setitem(registry.MODELS, "new", registry.MODELS["ncf"])
    assert artifacts.method_version() == before
    monkeypatch.setitem(registry.MODELS, "ncf", replace(registry.MODELS["ncf"], version=99))
    assert artifacts.method_version() != before


@pytest.mark.parametrize(
    ("register", "name", "remade"),
    [
        (registry.FORECASTS, "default", {FORECAST, BACKTEST}),
        (registry.MODELS, "deepmf", {name("deepmf", dims) for name in (map_name, metrics_name) for dims in (2, 3)}),
        (RECIPES, SEGMENTS, {SEGMENTS}),
        (RECIPES, map_name("taste", 2), {map_name("taste", 2), SEGMENTS}),
    ],
)
def test_a_raised_version_remakes_only_its_artifacts_and_what_needs_them(
    store, run, monkeypatch, register, name, remade
):
    earlier = store.run(run.key)
    before = earlier.artifacts()
    monkeypatch.setitem(register, name, replace(register[name], version=99))
    newer = open_run(store, run.version, Settings())
    assert newer.key != earlier.key and earlier.artifacts() == before
    assert set(before) - set(newer.artifacts()) == remade
    assert np.array_equal(newer.read(NEIGHBOURS).arrays["index"], earlier.read(NEIGHBOURS).arrays["index"])


def test_the_3d_map_is_drawn_from_the_stored_neighbours(store, run, monkeypatch):
    name, copy = map_name("taste", 3), store.run(run.key)
    shutil.rmtree(copy.folder / name)
    monkeypatch.delattr("models.neighbours.dgn.fit")
    pipeline.build(copy, [name])
    assert np.array_equal(copy.read(name).arrays["items"], run.read(name).arrays["items"])


def test_a_format_1_run_is_completed_and_keeps_what_it_had(tmp_path):
    run = Store(shutil.copytree(ROOT / "tests/data/store/format-1", tmp_path / "old")).run("afe0e0554cab1399")
    shutil.rmtree(run.folder / map_name("taste", 3))
    before = {path: path.read_bytes() for path in run.folder.glob("*/*")}
    pipeline.build(run, [*FIRST, map_name("taste", 3)])
    assert run.read(map_name("taste", 3)).arrays["items"].shape == (len(run.dataset.items), 3)
    assert all(path.read_bytes() == content for path, content in before.items())


def test_names_need_no_numpy_and_importing_the_models_changes_nothing():
    program = """
import os, sys
import models.training.artifacts
assert "numpy" not in sys.modules
before = dict(os.environ)
import models.training.pipeline, models.training.settings, models.core.tensors
models.training.settings.Settings().manifest()
assert not {"tensorflow", "keras", "sklearn"} & set(sys.modules) and os.environ == before
models.core.tensors.load()
assert not {"keras"} & set(sys.modules) and not (set(os.environ) - set(before)) & set(models.core.tensors.START_UP)
"""
    subprocess.run([sys.executable, "-c", program], cwd=ROOT, check=True)
