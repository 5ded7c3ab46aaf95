import errno
import shutil
import subprocess
import sys
from dataclasses import replace
from functools import wraps

import numpy as np
import pandas as pd
import pytest

import cli
from data import disk
from data.reading import read_dataset
from data.store import Store
from models import workflows
from models.tables import files
from server.jobs.queue import JobQueue
from tests.serving import ROOT

ODD_IDS = ["007", "NA", "@ann", 'é, "x"']


def read(path):
    return pd.read_csv(path, dtype=dict.fromkeys(["id", "user", "item", "neighbour", "name"], str), na_filter=False)


@pytest.fixture(scope="module")
def exported(shop, tmp_path_factory):
    """The folder with the shop's ratings, the pairs to predict, and in `out` the export."""
    folder, dataset = tmp_path_factory.mktemp("train"), shop.dataset
    items = np.array([*ODD_IDS, "=1+1", *dataset.items["id"][len(ODD_IDS) + 1 :]])
    pairs = dataset.pairs
    table = pd.DataFrame({"user": dataset.users["id"].array[pairs.user], "item": items[pairs.item]})
    table.assign(rating=pairs.value).to_csv(folder / "ratings.csv", index=False)
    asked = table[table.item != "=1+1"].sample(500, random_state=0).assign(user=table.user[:500].array)
    pd.concat([asked, pd.DataFrame([{"user": "nobody", "item": "007"}])]).to_csv(folder / "pairs.csv", index=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TASTEMAP_HOME", str(folder / "home"))
        patch.chdir(folder)
        cli.main(["train", "ratings.csv", "--like", "4", "--export", "out", "--predict", "pairs.csv"])
    return folder


def test_predictions_follow_from_the_exported_positions_and_offsets(exported):
    out = exported / "out"
    predicted = read(out / "predictions.csv")[:-1].astype({"prediction": float})
    users = read(out / "users.csv").set_index("id").loc[predicted.user]
    items = read(out / "items.csv").set_index("id").loc[predicted.item]
    rule = read(out / "rule.csv").iloc[0]
    distance = np.hypot(users.x.array - items.x.array, users.y.array - items.y.array)
    rating = users.offset.array + items.offset.array - rule.slope * np.log1p((distance / rule.reach) ** 2)
    assert rule.slope > 0
    np.testing.assert_allclose(predicted.prediction, np.clip(rating, rule.lowest, rule.highest), atol=1e-5)


def test_pairs_keep_their_order_and_a_stranger_gets_no_prediction(exported):
    predicted = read(exported / "out/predictions.csv")
    assert predicted[["user", "item"]].equals(read(exported / "pairs.csv"))
    assert list(predicted.prediction == "") == [False] * 500 + [True]


def test_ids_survive_and_none_is_a_formula(exported):
    ids = set(read(exported / "out/items.csv").id)
    assert ids >= {*ODD_IDS, "'=1+1"}
    assert set(read(exported / "out/neighbours.csv").neighbour) <= ids


def test_neighbours_come_strongest_first(exported):
    lists = read(exported / "out/neighbours.csv").groupby("item").score
    assert lists.size().max() == 50
    assert lists.is_monotonic_decreasing.all()


@pytest.mark.parametrize(
    ("words", "advice"),
    [(["train", "missing.csv"], "missing.csv"), (["train", "missing.csv", "--predict", "pairs.csv"], "--export")],
)
def test_a_refusal_is_a_message(words, advice):
    with pytest.raises(SystemExit, match=advice):
        cli.main(words)


def test_an_export_never_overwrites_a_file_of_the_users(exported, tmp_path):
    own = tmp_path / "users.csv"
    own.write_text("id,age\n1,30\n")
    with pytest.raises(SystemExit, match="would overwrite"):
        cli.main(["train", str(exported / "ratings.csv"), "--export", str(tmp_path)])
    assert own.read_text() == "id,age\n1,30\n"


def test_an_export_may_be_repeated_and_is_not_read_back_as_data(exported, tmp_path):
    folder = shutil.copytree(exported / "out", tmp_path / "shop")
    ratings = shutil.copy(exported / "ratings.csv", folder)
    files.map_folder(folder, predicting=True)
    assert read_dataset(folder).key == read_dataset(ratings).key == read_dataset(exported / "ratings.csv").key


def test_a_flag_may_stand_before_an_updates_files(monkeypatch):
    paths = []
    monkeypatch.setattr(cli, "update", wraps(cli.update)(lambda args: paths.append(args.path)))
    for words in ("shop --redraw june.csv", "--redraw shop june.csv", "shop --exclude-item 7"):
        cli.main(["update", *words.split()])
    assert paths == ["june.csv", "june.csv", None]


def test_help_loads_no_heavy_library():
    loaded = subprocess.run(
        [sys.executable, "-X", "importtime", ROOT / "cli.py", "--help"], capture_output=True, text=True, check=True
    )
    assert "train" in loaded.stdout
    assert "numpy" not in loaded.stderr


def test_data_that_is_already_stored_says_so_and_keeps_its_name(exported, monkeypatch, capsys):
    monkeypatch.setenv("TASTEMAP_HOME", str(exported / "home"))
    cli.main(["train", str(exported / "ratings.csv"), "--name", "Another"])
    assert "already stored, as “ratings”" in capsys.readouterr().err
    assert [entry.name for entry in Store().datasets()] == ["ratings"]


def test_a_data_set_is_listed_and_deleted_by_name_even_on_a_full_disk(store, shop, monkeypatch, capsys):
    other = store.save_dataset(replace(shop.dataset, name="Other", like=3.0))

    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(disk, "own_scratch", full)
    cli.main(["list"])
    listed = capsys.readouterr().out.splitlines()
    assert listed[1].split()[:4] == ["Other", other, "1,200", "240"] and shop.dataset.name in listed[2]
    with pytest.raises(SystemExit, match="No stored data set is called “Demo”"):
        cli.main(["delete", "Demo"])
    cli.main(["delete", shop.dataset.name])
    assert "with its 1 version and 1 map" in capsys.readouterr().out
    assert ([entry.id for entry in store.datasets()], store.runs()) == ([other], [])


def test_delete_asks_on_a_terminal_and_never_guesses_between_namesakes(store, shop, monkeypatch):
    other = store.save_dataset(replace(shop.dataset, like=3.0))
    with pytest.raises(SystemExit, match=f"Give an id: {other}"):
        cli.main(["delete", shop.dataset.name])
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr("builtins.input", lambda _: "")
    with pytest.raises(SystemExit, match="Nothing was deleted"):
        cli.main(["delete", other])
    assert len(store.datasets()) == 2


@pytest.mark.parametrize(
    ("command", "out", "harmed"),
    [
        ("report", "o.csv", "o.csv"),
        ("report", "site/index.html", "index.html"),
        ("evaluate", "site", "index.html"),
        ("evaluate", "out", "neighbours.csv"),
        ("evaluate", "o.csv", "o.csv"),
    ],
)
def test_no_command_overwrites_what_is_not_its_own(exported, tmp_path, monkeypatch, command, out, harmed):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(exported / "out", "out")
    shutil.copy(exported / "ratings.csv", "o.csv")
    (tmp_path / "site").mkdir()
    (tmp_path / "site/index.html").write_text("<h1>Ours</h1>")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    with pytest.raises(SystemExit, match=harmed):
        cli.main([command, "o.csv", "--out", out])
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before


def test_a_stored_name_serves_as_the_path_and_a_new_export_leaves_no_stale_predictions(exported, home, shop, tmp_path):
    out = shutil.copytree(exported / "out", tmp_path / "out")
    cli.main(["train", shop.dataset.name, "--export", str(out)])
    assert not (out / "predictions.csv").exists()
    assert list(read(out / "items.csv").id) == list(shop.dataset.items["id"])
    assert {path.stat().st_mode & 0o077 for path in out.glob("*.csv")} == {0}
    for _ in range(2):
        cli.main(["report", shop.dataset.name, "--out", str(out / "report.html")])
    assert shop.dataset.items["name"][0] in (out / "report.html").read_text()
    with pytest.raises(SystemExit, match="already been read"):
        cli.main(["inspect", shop.dataset.name, "--since", "2024-01-01"])


def test_an_update_keeps_the_map_leaves_the_rest_to_a_dashboard_and_is_done_once(exported, tmp_path, capsys):
    store = Store(shutil.copytree(exported / "home", tmp_path / "home", ignore=shutil.ignore_patterns("scratch")))
    (tmp_path / "more.csv").write_text("user,item,rating\nnewcomer,007,5\nnewcomer,NA,4\n")
    for _ in range(2):
        cli.main(["update", "ratings", str(tmp_path / "more.csv")])
    said = capsys.readouterr()
    assert "The map still fits" in said.out and "already stored, as version 2" in said.err
    assert [(job.run, job.is_follow_up) for job in JobQueue(store).jobs()] == [(workflows.newest_run(store), True)]
    cli.main(["train", "ratings", "--export", str(tmp_path / "out")])
    before, after = (read(folder / "out/users.csv").set_index("id") for folder in (exported, tmp_path))
    assert after.drop("newcomer")[["x", "y", "segment"]].equals(before[["x", "y", "segment"]])


def test_a_name_that_is_not_unicode_is_listed(store, shop, capsys):
    version = store.save_dataset(replace(shop.dataset, name="caf\udce9", like=3.0))
    store.rename_dataset(store.dataset_of(shop.dataset.key).id, "half \ud83d")
    cli.main(["list"])
    assert store.dataset(version).name == "caf?"
    assert [line[:6].strip() for line in capsys.readouterr().out.splitlines()[1:]] == ["caf?", "half ?"]
