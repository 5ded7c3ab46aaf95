import errno
import json
import os
import stat
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from data.errors import Damaged, NewerFormat, NotFound, StoreError
from data.samples import demo
from data.store import Store, folders
from data.store.folders import Artifact
from tests.serving import ROOT, environment

ARTIFACT = Artifact(
    {"points": np.arange(600.0).reshape(-1, 2)}, {"names": pd.DataFrame({"name": ["a", "é"]})}, {"size": 2}
)


@pytest.fixture(scope="module")
def dataset():
    return demo.shop(users=40, items=16).dataset


@pytest.fixture
def store():
    return Store()


@pytest.fixture
def run(store, dataset):
    run = store.open_run(store.save_dataset(dataset), {"like": 4.0})
    run.write("map", ARTIFACT)
    return run


def test_what_is_written_is_read_back_after_a_restart(run, dataset):
    again = Store().run(run.key)
    assert again.dataset.key == dataset.key
    assert again.artifacts() == ["map"]
    np.testing.assert_array_equal(again.read("map").arrays["points"], ARTIFACT.arrays["points"])
    pd.testing.assert_frame_equal(again.read("map").tables["names"], ARTIFACT.tables["names"])
    assert again.read("map").facts == ARTIFACT.facts


def test_a_finished_artifact_is_never_overwritten(run):
    run.write("map", replace(ARTIFACT, facts={"size": 3}))
    assert run.read("map").facts == {"size": 2}


def test_renaming_keeps_the_data_set_and_its_runs(store, run, dataset):
    store.rename_dataset(dataset.key, "../<b>x</b>")
    assert store.run(run.key).dataset.name == Store().datasets()[0].name == "../<b>x</b>"


def test_deleting_a_data_set_removes_its_runs_and_nothing_else(store, run, dataset):
    other = store.open_run(store.save_dataset(replace(dataset, like=3.0)), {"like": 3.0})
    store.delete_dataset(dataset.key)
    assert [entry.key for entry in store.runs()] == [other.key]
    assert not list(store.scratch.iterdir())
    with pytest.raises(NotFound):
        store.run(run.key)
    with pytest.raises(NotFound):
        run.write("late", ARTIFACT)


@pytest.mark.parametrize("key", ["..", "../runs", "", "/", "0" * 16, None, 7, ["a"]])
def test_a_key_from_a_browser_reaches_nothing_else(store, run, key):
    for act in (store.run, store.dataset, store.delete_run, store.delete_dataset, store.artifacts):
        with pytest.raises(NotFound):
            act(key)
    assert not store.has_run(key)
    assert store.artifacts(run.key) == ["map"]


def test_an_artifact_name_cannot_leave_its_run(run, dataset):
    outside = f"../../datasets/{dataset.key}"
    assert not run.has(outside)
    with pytest.raises(NotFound):
        run.read(outside)


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) * 2 // 3] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize("file", ["points.npy", "names.parquet", "manifest.json"])
@pytest.mark.parametrize("harm", [flip_a_byte, os.unlink, lambda path: path.write_bytes(b"")])
def test_a_damaged_artifact_is_reported_and_can_be_made_again(store, run, file, harm):
    run.write("sound", ARTIFACT)
    harm(run.folder / "map" / file)
    with pytest.raises(Damaged):
        run.read("map")
    assert store.damaged_artifacts(run.key) == ["map"]
    store.discard_damaged_artifacts(run.key)
    assert run.artifacts() == ["sound"]
    run.write("map", ARTIFACT)
    assert run.read("map").facts == ARTIFACT.facts


def test_a_damaged_run_leaves_the_others_alone_and_can_be_begun_again(store, run, dataset):
    other = store.open_run(dataset.key, {"like": 3.0})
    (run.folder / "manifest.json").write_text("[]")
    assert {entry.key: entry.problem for entry in store.runs()} == {run.key: folders.DAMAGED, other.key: None}
    assert Store().open_run(dataset.key, run.settings).key == run.key
    assert not any(entry.problem for entry in store.runs())


def test_importing_again_mends_a_damaged_data_set(store, run, dataset):
    flip_a_byte(store.home / "datasets" / dataset.key / "interactions.parquet")
    with pytest.raises(Damaged):
        Store().run(run.key)
    store.save_dataset(dataset)
    assert Store().run(run.key).artifacts() == ["map"]


def test_a_newer_format_is_refused_and_left_untouched(store, run, dataset):
    newer = json.dumps({"format": folders.FORMAT + 1})
    (run.folder / "manifest.json").write_text(newer)
    assert "Upgrade Tastemap" in store.runs()[0].problem
    for act in (lambda: Store().run(run.key), lambda: store.open_run(dataset.key, run.settings)):
        with pytest.raises(NewerFormat):
            act()
    assert (run.folder / "manifest.json").read_text() == newer


def test_a_full_disk_is_explained_and_leaves_nothing(store, run, monkeypatch):
    def fsync(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(StoreError, match="disk is full"):
        run.write("another", ARTIFACT)
    assert run.artifacts() == ["map"]
    assert not list(store.scratch.iterdir())


def test_leftovers_are_cleared_once_their_process_has_ended(store):
    program = "from data.store import Store; s = Store().scratch; (s / 'half').touch(); print(s, flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    (store.home / "scratch" / "notes").mkdir()
    with subprocess.Popen([sys.executable, "-c", program], cwd=ROOT, env=environment(store.home), **pipes) as other:
        theirs = other.stdout.readline().strip()
        Store()
        assert Path(theirs, "half").exists()
        other.kill()
    Store()
    assert {path.stem for path in (store.home / "scratch").iterdir()} == {"notes"}


def test_the_store_is_closed_to_other_users(tmp_path):
    (tmp_path / "open").mkdir(mode=0o755)
    home = Store(tmp_path / "open").home
    assert {stat.S_IMODE(path.stat().st_mode) for path in (home, *home.iterdir())} == {0o700}
