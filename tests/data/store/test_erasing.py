"""An erased customer is in no file of the store, their money stays, and they do not come back."""

import itertools
import os
import shutil

import numpy as np
import pandas as pd
import pytest

from data import disk
from data.choices import Choices
from data.errors import DataError, Rewritten
from data.store import Store
from data.store.folders import Artifact
from data.store.runs import original_rows
from models import labelling, workflows
from models.training.stored import stored_segments
from tests.shop_files import as_stored, current, customer, days, drawn, revenue, store_files, stored_lines

GONE = customer(3)
TRACES = (GONE, "Wilhelmina", "w3@example.com", "Valletta")
PEOPLE = {
    "customer_id": [customer(number) for number in range(12)],
    "name": ["Wilhelmina" if number == 3 else f"Person {chr(65 + number)}" for number in range(12)],
    "email": [f"w{number}@example.com" for number in range(12)],
    "city": ["Valletta" if number == 3 else "Leeds" for number in range(12)],
}
KEEPING = {"tables": {"customers": PEOPLE}, "keep_names": True, "keep_emails": True}


def holders(home):
    """The files that hold any trace of them. Tables are compressed, so they are read, with their unused labels."""
    found = []
    for path in (path for path in home.rglob("*") if path.is_file()):
        text = path.read_bytes().decode(errors="replace")
        if path.suffix == ".parquet":
            table = pd.read_parquet(path)
            text += table.to_csv() + str([list(table[name].cat.categories) for name in table.select_dtypes("category")])
        if any(trace in text for trace in TRACES):
            found.append(path.relative_to(home).as_posix())
    return found


def as_guests(lines):
    return as_stored([line._replace(customer_id="") if line.customer_id == GONE else line for line in lines])


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """Three versions, with all that can name a customer."""
    folder = tmp_path_factory.mktemp("erasing")
    store = Store(folder / "home")
    id = store_files(store, folder, days(0, 6), name="Shop", **KEEPING).version
    run = drawn(store, id)
    run.write("forecast", Artifact({"inputs": np.arange(12)}))
    cancelled = [line._replace(status="cancelled") for line in days(0, 1) if line.customer_id == GONE]
    store_files(store, folder, cancelled + days(6, 7), to=id)
    drawn(store, store_files(store, folder, days(7, 8), to=id).version)
    labelling.rename_segment(store, run, 1, "Odd ones")
    store.label(id, "groups", "a", {"name": "Wilhelmina and friend", "members": [GONE, customer(4)]})
    store.label(id, "campaigns", "b", {"name": "May", "members": [GONE, customer(5)], "control": [GONE]})
    store.label(id, "do-not-contact", "members", [GONE])
    (store.home / "records" / f"{id}-groups.1234.damaged").write_text(f'{{"members": ["{GONE}')
    (store.home / "server" / "server.log").write_text(f"KeyError: '{GONE}'\n")
    return store.home


@pytest.fixture
def store(original, tmp_path):
    return Store(shutil.copytree(original, tmp_path / "home", ignore=shutil.ignore_patterns("scratch")))


@pytest.fixture
def id(store):
    return store.dataset_named("Shop").id


def test_they_go_from_everything_and_all_else_stays(store, id):
    (store.scratch / "uploads" / "waiting").mkdir(parents=True)
    (store.scratch / "uploads" / "waiting" / "orders.csv").write_text(GONE)
    server = Store(store.home)
    before = {entry.key: server.run(entry.key) for entry in store.runs()}
    assert len(holders(store.home)) >= 10
    workflows.erase(store, id, workflows.customers_to_erase(store, id, ["W3@example.com"]))
    assert holders(store.home) == []
    for key, old in before.items():
        run = server.run(key)
        assert revenue(run.dataset) == revenue(old.dataset)
        assert run.read("map-taste-2").arrays["users"].tolist() == [0, 1, 2, *range(4, 12)]
        assert original_rows(run.erased_rows, np.arange(11)).tolist() == [0, 1, 2, *range(4, 12)]
        assert (stored_segments(run).names, run.has("forecast")) == (["Given 0", "Odd ones"], False)
        assert (run.saved_groups["a"]["members"], run.campaigns["b"]["control"]) == ([customer(4)], [])
        with pytest.raises(Rewritten):
            old.write("late", Artifact())
    assert workflows.customers_to_erase(store, id, [GONE]) == []
    with pytest.raises(DataError, match="Nobody was erased"):
        workflows.customers_to_erase(store, id, [customer(4), "nobody"])


def test_no_later_import_brings_them_back(store, id, tmp_path):
    workflows.erase(store, id, [GONE])
    assert store_files(store, tmp_path, days(0, 6), **KEEPING).holder.id == id
    told = store_files(store, tmp_path, days(0, 9), to=id, **KEEPING).message
    assert stored_lines(current(store, id)) == as_guests(days(0, 9))
    assert "Erased earlier, and so not stored: 1 customer." in told
    store.delete_dataset(id)
    again = store_files(store, tmp_path, days(0, 10), **KEEPING).version
    store_files(store, tmp_path, days(10, 11), to=again)
    assert (stored_lines(current(store, again)), holders(store.home)) == (as_guests(days(0, 11)), [])


def test_another_shop_s_customer_with_the_same_id_is_left_alone(store, id, tmp_path):
    workflows.erase(store, id, [GONE])
    other = store_files(store, tmp_path, days(40, 46)).version
    assert GONE in store.dataset(other).users["id"].tolist()


def test_one_who_was_left_out_is_erased_too(store, id):
    workflows.revise(store, id, Choices(exclude_users=[GONE]))
    workflows.erase(store, id, workflows.customers_to_erase(store, id, [GONE]))
    assert holders(store.home) == []


class Killed(BaseException):
    pass


def test_an_erasure_that_is_cut_short_at_any_move_is_finished_at_the_next_start(original, tmp_path, monkeypatch):
    def cut_short(move, left):
        def moved(*paths):
            if next(left) == 0:
                raise Killed
            move(*paths)

        return moved

    monkeypatch.setattr(os, "fsync", lambda _: None)
    for moves in itertools.count(1, 6):
        store = Store(shutil.copytree(original, tmp_path / str(moves), ignore=shutil.ignore_patterns("scratch")))
        id, left = store.dataset_named("Shop").id, itertools.count(moves, -1)
        with monkeypatch.context() as patch:
            patch.setattr(disk, "rename", cut_short(disk.rename, left))
            patch.setattr(disk, "replace", cut_short(disk.replace, left))
            try:
                workflows.erase(store, id, [GONE])
                break
            except Killed:
                pass
        restarted = Store(store.home)
        assert holders(store.home) == []
        assert [len(stored_segments(restarted.run(run.key)).users) for run in restarted.runs()] == [11, 11]
    assert moves > 20


def test_every_trained_artifact_that_stays_has_lost_their_row(home, run):
    store, users = Store(home), len(run.dataset.users)
    workflows.erase(store, run.version, [run.dataset.users["id"][5]])
    erased = store.run(run.key)
    sizes = {size for name in erased.artifacts() for array in erased.read(name).arrays.values() for size in array.shape}
    assert users not in sizes and users - 1 in sizes
    kept = np.delete(run.read("map-taste-3").arrays["users"], 5, axis=0)
    assert (erased.read("map-taste-3").arrays["users"] == kept).all()
