"""Older stores are used as they stand, and gain their history or their guests when their files are imported again."""

import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from data.errors import DataError
from data.reading import read_dataset
from data.store import Store, folders
from models import workflows
from models.training.stored import stored_segments
from tests.serving import ROOT, environment

FIXTURE = Path(__file__).with_name("format-1")
DATASET, RUN = "9b1008056c336fd3", "afe0e0554cab1399"

KILLS = """
import itertools, os, shutil, signal, sys
from pathlib import Path
from data.reading import read_dataset
from data.store import Store
from models import workflows

fixture, folder, old = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3]
dataset = read_dataset(folder / "ratings.csv")
for steps in range(int(sys.argv[4])):
    store = Store(shutil.copytree(fixture, folder / f"home-{steps}"))
    if not (child := os.fork()):
        left = itertools.count(steps, -1)
        os.fsync = lambda _: next(left) or os.kill(os.getpid(), signal.SIGKILL)
        workflows.import_dataset(store, dataset, into=old, name="Renamed")
        store.use_version(old)
        os._exit(0)
    if (status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])) != -signal.SIGKILL:
        sys.exit(status)
"""


def files(home):
    return {path.relative_to(home): path.read_bytes() for path in home.glob("[dr]*/**/*") if path.is_file()}


@pytest.fixture
def store(tmp_path):
    return Store(shutil.copytree(FIXTURE, tmp_path / "home"))


@pytest.fixture
def rows(store, tmp_path):
    """The stored pairs, which are also in ratings.csv."""
    old = store.dataset(DATASET)
    ids = {side: getattr(old, f"{side}s")["id"].array[old.pairs[side]] for side in ("user", "item")}
    table = old.pairs.assign(**ids).rename(columns={"value": "rating", "last": "date"}).drop(columns="spend")
    table.to_csv(tmp_path / "ratings.csv", index=False)
    return table


def test_it_is_one_data_set_with_one_version_and_opening_it_writes_nothing(store):
    (entry,) = store.datasets()
    assert (entry.id, entry.name, entry.current.key) == (DATASET, "Demo shop (generated)", DATASET)
    assert workflows.newest_run(store) == RUN
    stored = folders.read(FIXTURE / "datasets" / DATASET).tables["pairs"]
    assert store.run(RUN).dataset.pairs.equals(stored)
    assert files(store.home) == files(FIXTURE)


def test_what_needs_the_history_says_to_import_the_files_again(store):
    old = store.dataset(DATASET)
    assert not (old.has_dates or old.has_orders)
    assert "Import the same files again" in replace(old, generated=False).shortfall
    with pytest.raises(DataError, match="Import the same files again"):
        old.pairs_between("2025-01-01")


def test_the_same_files_become_its_newer_version_and_others_do_not(store, rows, tmp_path):
    def imported(table):
        table.to_csv(tmp_path / "ratings.csv", index=False)
        return workflows.import_dataset(store, replace(read_dataset(tmp_path / "ratings.csv"), generated=True))

    assert imported(rows.assign(user=rows["user"].array[::-1])).into is None
    again = imported(rows)
    entry = store.dataset_entry(DATASET)
    assert (again.into.id, entry.current.key, entry.name) == (DATASET, again.version, "Demo shop (generated)")
    assert len(store.dataset(again.version).pairs_between("2025-01-01")) == (rows["date"] >= "2025").sum()
    assert files(FIXTURE).items() <= files(store.home).items()


def test_a_kill_at_any_step_of_its_first_changes_loses_nothing(rows, tmp_path):
    command = [sys.executable, "-c", KILLS, FIXTURE, tmp_path, DATASET, "99"]
    subprocess.run(command, cwd=ROOT, env=environment(tmp_path), check=True, timeout=300)
    states = set()
    for home in tmp_path.glob("home-*"):
        store = Store(home)
        (entry,) = store.datasets()
        assert files(FIXTURE).items() <= files(home).items()
        assert all(len(store.dataset(version.key).pairs) == len(rows) for version in entry.versions)
        assert not any((home / "scratch").glob("*/*"))
        states.add((len(entry.versions), entry.name == "Renamed", entry.current.number))
    assert states == {(1, False, 1), (2, False, 2), (2, True, 2), (2, True, 1)}


def test_a_kill_while_format_2_s_names_gain_their_members_loses_nothing(rows, tmp_path):
    fixture, id, run = FIXTURE.with_name("format-2"), "7e102849e635440e", "c33923fe0fa3900b"
    command = [sys.executable, "-c", KILLS, fixture, tmp_path, id, "4"]
    subprocess.run(command, cwd=ROOT, env=environment(tmp_path), check=True, timeout=300)
    kinds = set()
    for home in tmp_path.glob("home-*"):
        store = Store(home)
        assert sorted(stored_segments(store.run(run)).names) == ["Garden", "Kitchen", "Parents"]
        assert [group["name"] for group in store.run(run).saved_groups.values()] == ["Spring mailing"]
        kinds |= set(map(type, store.records.read(id, "segments").values()))
    assert kinds == {str, dict}
