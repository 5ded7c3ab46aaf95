"""Databases are read with their types, are never changed, and give away no password."""

import os
import shutil
import socket
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from cli import main
from components.data import values
from data.choices import Choices
from data.errors import DataError
from data.reading import read_dataset
from data.reading.files import Files
from data.store import Store
from models import workflows
from tests.tables import archive, by_id, pairs

PASSWORD = "s3cret-word"
FIRST, SECOND = (f"00000000-0000-0000-0000-00000000000{number}" for number in (1, 2))
SHOP = f"""
    CREATE TABLE orders (id integer, customer_id uuid, order_date date);
    CREATE TABLE "Order lines" (order_id integer, product_id bigint, quantity numeric(9, 3), price numeric(9, 2));
    CREATE TABLE products (product_id bigint, name text);
    CREATE TABLE audit (id integer, remark text);
    INSERT INTO orders VALUES (1, '{FIRST}', '2024-01-02'), (2, '{SECOND}', '2024-02-01');
    INSERT INTO "Order lines" VALUES (1, 7, 1.125, 8), (1, 9007199254740993, 2, 2.5), (2, 7, 1, 8);
    INSERT INTO products VALUES (7, 'Tea'), (9007199254740993, 'Pot');
"""
QUERY = 'SELECT customer_id, product_id FROM orders JOIN "Order lines" ON id = order_id; -- all of them'


@pytest.fixture
def sqlite(tmp_path):
    path = tmp_path / "files" / "shop.db"
    path.parent.mkdir()
    with closing(sqlite3.connect(path)) as database:
        database.executescript("PRAGMA journal_mode = WAL;" + SHOP)
    return path


@pytest.fixture(scope="module")
def postgres():
    """The address of a server of our own, on loopback."""
    found = shutil.which("initdb") or next(Path("/usr/lib/postgresql").glob("*/bin/initdb"), None)
    if not found:
        pytest.skip("PostgreSQL is not installed")
    programs, user = Path(found).resolve().parent, "nobody" if os.name == "posix" and os.geteuid() == 0 else None
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:

        def run(program, *arguments):
            subprocess.run(
                [programs / program, *arguments], user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL
            )

        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)
        run("initdb", "-D", "data", "-U", "shop", "-A", "password", "--pwfile", "password", "--no-sync")
        run("pg_ctl", "start", "-w", "-D", "data", "-l", "log", "-o", f"-p {port} -h 127.0.0.1 -k {folder}")
        try:
            address = f"postgresql://shop:{PASSWORD}@127.0.0.1:{port}/postgres"
            run("psql", address, "-v", "ON_ERROR_STOP=1", "-c", SHOP)
            yield address
        finally:
            run("pg_ctl", "stop", "-D", "data", "-m", "immediate")


@pytest.fixture(params=["sqlite", "postgres"])
def database(request):
    return request.getfixturevalue(request.param)


def test_linked_tables_are_read_with_their_types(database):
    dataset = read_dataset(database)
    assert pairs(dataset, "spend") == {(FIRST, "7"): 9, (FIRST, "9007199254740993"): 5, (SECOND, "7"): 8}
    assert (by_id(dataset.items, "name")["7"], dataset.dates) == ("Tea", ["2024-01-02", "2024-02-01"])
    assert read_dataset(database, Choices(table="Order lines")).key == dataset.key


def test_a_query_is_kept_for_the_next_update(database):
    dataset = read_dataset(database, Choices(query=QUERY))
    assert list(dataset.pairs) == ["user", "item", "value"]
    assert read_dataset(database, following=dataset.summary).key == dataset.key


@pytest.mark.parametrize(
    "query",
    ["DELETE FROM orders RETURNING *", "SELECT 1; DELETE FROM orders", "COMMIT; DELETE FROM orders; COMMIT", "SELEKT"],
)
def test_nothing_is_written(database, query):
    before = read_dataset(database).key
    with pytest.raises(DataError, match="could not be read"):
        read_dataset(database, Choices(query=query))
    assert read_dataset(database).key == before


def test_a_file_leaves_nothing_beside_it(sqlite):
    with pytest.raises(DataError, match="could not be read"):
        read_dataset(sqlite, Choices(query=f"ATTACH '{sqlite.parent / 'other.db'}' AS other"))
    assert len(read_dataset(sqlite.parent).pairs) == 3
    assert list(sqlite.parent.iterdir()) == [sqlite]


def test_a_link_to_a_live_file_has_its_newest_rows(sqlite, tmp_path):
    (tmp_path / "link.db").symlink_to(sqlite)
    with closing(sqlite3.connect(sqlite)) as database:
        database.executescript('INSERT INTO "Order lines" VALUES (2, 8, 1, 3)')
        assert len(read_dataset(tmp_path / "link.db").pairs) == 4


def test_a_view_with_json_and_julian_days_is_read_from_a_zip(sqlite):
    view = """SELECT customer_id, value AS product_id, julianday(order_date) AS date FROM orders, json_each('[7, 8]')"""
    with closing(sqlite3.connect(sqlite)) as database:
        database.executescript(f"CREATE VIEW baskets AS {view}")
    sqlite.with_suffix(".zip").write_bytes(archive({"shop.db": sqlite.read_bytes()}))
    dataset = read_dataset(sqlite.with_suffix(".zip"), Choices(table="baskets"))
    assert (len(dataset.pairs), dataset.dates) == (4, ["2024-01-02", "2024-02-01"])


def test_the_servers_own_types_mean_what_it_says(postgres, monkeypatch):
    monkeypatch.setenv("PGTZ", "America/Los_Angeles")
    query = """SELECT customer, product, 12.5::numeric::money AS price, interval '1 day' AS wait,
        timestamptz '2024-01-31 20:00-08' AS date
        FROM generate_series(1, 2) customer, generate_series(1, 2) product -- end"""
    dataset = read_dataset(postgres, Choices(query=query))
    assert (dataset.interactions["spend"].sum(), dataset.dates) == (50, ["2024-01-31", "2024-01-31"])


def test_a_browser_gives_neither_a_query_nor_an_address(postgres):
    assert values.to_choices({"query": QUERY}) == Choices()
    with pytest.raises(DataError, match="no file or folder"):
        Files.at(postgres)


def test_the_password_is_neither_stored_nor_shown(postgres, monkeypatch, capsys):
    store = Store()
    workflows.import_files(store, postgres, Choices())
    assert not [at for at in store.home.rglob("*") if at.is_file() and PASSWORD.encode() in at.read_bytes()]
    for wrong in (f"{PASSWORD}x", f"{PASSWORD}%zz"):
        with pytest.raises(SystemExit, match="could not be read") as stopped:
            main(["inspect", postgres.replace(PASSWORD, wrong)])
        assert PASSWORD not in str(stopped.value) + "".join(capsys.readouterr())
    settings = f"host=127.0.0.1 port={postgres.split(':')[-1].partition('/')[0]} user=shop dbname=postgres password="
    assert read_dataset(settings + PASSWORD).name == "postgres"
    with pytest.raises(SystemExit, match="could not be read") as stopped:
        main(["inspect", f"{settings}x {PASSWORD}"])
    assert PASSWORD not in str(stopped.value)
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    assert read_dataset(postgres.replace(f":{PASSWORD}", "")).name == "postgres"
