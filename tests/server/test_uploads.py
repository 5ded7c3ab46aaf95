import io
import os

import pytest
from flask import Flask

from components.data import preview, values
from data.choices import Choices
from data.errors import DataError, NotFound
from data.sources import limits
from data.store import Store
from server import faults, uploads
from server.services import Services
from tests.tables import pairs

RATINGS = b"user,item,rating\n1,a,5\n2,b,3\n2,a,1\n"


@pytest.fixture
def store():
    return Store()


@pytest.fixture
def client(store):
    server = Flask(__name__)
    faults.register(server, store)
    uploads.register(server, Services(store))
    return server.test_client()


def send(client, content, name="ratings.csv", upload=None):
    upload = upload or client.post("/uploads").json["upload"]
    return upload, client.put(f"/uploads/{upload}", query_string={"name": name}, data=content)


@pytest.mark.parametrize(
    ("name", "kept"),
    [
        ("Aufträge 2024 (1).csv", "Aufträge 2024 (1).csv"),
        ("../../datasets/x.csv", "x.csv"),
        ("C:\\Users\\x.csv", "x.csv"),
        ("..", "file"),
        ("", "file"),
        (".hidden\0.csv", "hidden_.csv"),
        ("<b>x</b>.csv", "b_.csv"),
        ("NUL.csv", "_NUL.csv"),
        pytest.param("é" * 300 + ".csv", "é" * 98 + ".csv", id="long"),
    ],
)
def test_any_file_name_stays_inside_its_upload(client, store, tmp_path, name, kept):
    upload, _ = send(client, RATINGS, name)
    written = [path for path in tmp_path.rglob("*") if path.is_file() and path.read_bytes() == RATINGS]
    assert written == [store.scratch / "uploads" / upload / kept]
    assert pairs(uploads.reading(store, upload, Choices()).dataset) == {("1", "a"): 5, ("2", "b"): 3, ("2", "a"): 1}


@pytest.mark.parametrize("upload", ["..", "0123456789abcdef"])
def test_an_unknown_upload_is_not_found(client, upload):
    assert send(client, RATINGS, upload=upload)[1].status_code == 404


@pytest.mark.parametrize("choice", ["table", "users", "items"])
def test_choices_from_a_browser_reach_no_other_file(client, store, tmp_path, choice):
    (tmp_path / "other.csv").write_bytes(RATINGS)
    upload, _ = send(client, RATINGS)
    with pytest.raises(DataError, match="There is no table"):
        _ = uploads.reading(store, upload, values.to_choices({choice: str(tmp_path / "other.csv")})).dataset


def test_files_over_the_limit_together_are_refused(client, store, monkeypatch):
    monkeypatch.setattr(limits, "SIZE", limits.Limit(50, "bytes"))
    upload, _ = send(client, RATINGS)
    _, answer = send(client, RATINGS, "more.csv", upload)
    assert "over the limit of 50 bytes" in answer.json["error"]
    assert uploads.names(store, upload) == ["ratings.csv"]


def test_a_file_that_is_cut_off_is_not_kept(store):
    upload = uploads.begin(store)
    with pytest.raises(DataError, match="did not arrive whole"):
        uploads.receive(store, upload, "ratings.csv", io.BytesIO(RATINGS), len(RATINGS) + 1)
    assert uploads.names(store, upload) == []


def test_a_file_added_later_is_read_too(client, store):
    upload, _ = send(client, RATINGS)
    assert "age" not in uploads.reading(store, upload, Choices()).dataset.users
    send(client, b"user,age\n1,30\n2,40\n", "people.csv", upload)
    assert list(uploads.reading(store, upload, Choices()).dataset.users["age"]) == [30, 40]


def test_abandoned_uploads_are_cleared(client, store):
    upload, _ = send(client, RATINGS)
    os.utime(store.scratch / "uploads" / upload, (0, 0))
    uploads.begin(store)
    with pytest.raises(NotFound):
        uploads.names(store, upload)


def test_a_failed_replacement_leaves_the_old_data_set(client, store, shop):
    old = store.save_dataset(shop.dataset)
    upload, _ = send(client, b"%PDF-1.7")
    with pytest.raises(DataError, match="is a PDF"):
        preview.accept(Services(store), {"id": upload, "replaces": old}, {}, "New")
    assert [(entry.id, entry.name) for entry in store.datasets()] == [(old, shop.dataset.name)]


def test_a_file_of_the_same_name_replaces_nothing_and_either_can_be_removed(client, store):
    upload, _ = send(client, RATINGS)
    assert send(client, b"%PDF-1.7", upload=upload)[1].json["name"] == "ratings (2).csv"
    for name in ("ratings (2).csv", "../" + upload):
        uploads.remove(store, upload, name)
    assert uploads.names(store, upload) == ["ratings.csv"]


def test_an_earlier_exclusion_need_not_be_in_newer_files_but_a_new_one_must(client, store):
    upload, _ = send(client, RATINGS)
    earlier = {"choices": {"exclude_items": ["gone"], "ignore": ["Old column"]}}
    incremental = values.carried_over(earlier["choices"])
    assert len(uploads.reading(store, upload, values.to_choices(incremental), earlier).dataset.pairs) == 3
    with pytest.raises(DataError, match="called “gnoe”"):
        _ = uploads.reading(store, upload, Choices(exclude_items=("gnoe",)), earlier).dataset
