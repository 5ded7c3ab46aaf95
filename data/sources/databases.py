"""Tables from a SQLite file or a PostgreSQL server, as Arrow. Nothing is ever written, and no password is kept."""

import os
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from uuid import UUID

import pyarrow as pa

from data.errors import DataError

Fetch = Callable[[int | None], Iterator[pa.Table]]
"""Gives a table in parts: this many of its rows, or all."""

BATCH = 200_000
SQLITE_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%' AND rootpage > 0"
SQLITE_MAY = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}
POSTGRES_TABLES = """
    SELECT oid::regclass::text FROM pg_class
    WHERE relkind IN ('r', 'p', 'v', 'm') AND NOT relispartition AND has_table_privilege(oid, 'SELECT')
        AND relnamespace::regnamespace::text NOT IN ('pg_catalog', 'information_schema')
"""


def is_address(source: Path | str) -> bool:
    return "://" in str(source)


def is_sqlite(path: Path) -> bool:
    return _start(path).startswith(b"SQLite format 3\0")


def name_of(source: Path | str) -> str:
    """The database's own name, with nothing else of its address."""
    if not is_address(source):
        return Path(source).stem
    return unquote(str(source).rpartition("@")[2].partition("?")[0].rpartition("//")[2].partition("/")[2]) or "Database"


def tables(source: Path | str, query: str | None = None) -> dict[str, Fetch]:
    """Those that may be read, by name, or else the result of the `query` alone."""
    if is_address(source) and not re.match("postgres(ql)?://", str(source)):
        raise DataError("Only an address that starts with postgresql:// can be read. Give a SQLite file by its path.")
    run = partial(_postgres, str(source)) if is_address(source) else partial(_sqlite, Path(source))
    if query:
        return {"the query": partial(_fetch, run, query.strip().rstrip(";"))}
    listing = run(POSTGRES_TABLES if is_address(source) else SQLITE_TABLES)
    names = sorted(name for part in listing for name in part[0].to_pylist())
    if not names:
        raise DataError(f"{name_of(source)} has no table that may be read.")
    quoted = {
        name.replace('"', ""): name if is_address(source) else '"' + name.replace('"', '""') + '"' for name in names
    }
    return {name: partial(_fetch, run, f"SELECT * FROM {each}") for name, each in quoted.items()}


def _fetch(run: Callable[[str], Iterator[pa.Table]], sql: str, rows: int | None) -> Iterator[pa.Table]:
    return run(f"{sql} LIMIT {rows}" if rows else sql)


def _start(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(20)


def _sqlite(path: Path, sql: str) -> Iterator[pa.Table]:
    # Even to read, SQLite would leave files beside an idle database that keeps a write-ahead log.
    idle = _start(path)[18:19] == b"\2" and not path.with_name(f"{path.name}-wal").exists()
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro&immutable={idle:d}", uri=True)) as database:
            database.execute("PRAGMA trusted_schema = OFF")
            database.set_authorizer(
                lambda action, *_: sqlite3.SQLITE_OK if action in SQLITE_MAY else sqlite3.SQLITE_DENY
            )
            cursor = database.execute(sql)
            while rows := cursor.fetchmany(BATCH):
                yield pa.table(list(map(_array, zip(*rows, strict=True))), [each[0] for each in cursor.description])
    except sqlite3.Error as error:
        raise DataError(f"{path.name} could not be read: {error}.") from error


def _array(cells: tuple[Any, ...]) -> pa.Array:
    """A column may mix numbers with text. Its fractions then get a fourth decimal, so that none looks like 1.125."""
    try:
        return pa.array(cells)
    except (pa.ArrowInvalid, pa.ArrowTypeError):
        texts = (re.sub(r"\.\d{3}$", r"\g<0>0", str(each)) if isinstance(each, float) else each for each in cells)
        return pa.array([None if each is None else str(each) for each in texts], pa.string())


def _postgres(address: str, sql: str) -> Iterator[pa.Table]:
    try:
        from adbc_driver_postgresql import dbapi
    except ImportError:
        raise DataError("Reading PostgreSQL needs its driver. Install Tastemap with the extra `postgres`.") from None
    try:
        with dbapi.connect(address) as database, database.cursor() as cursor:
            cursor.execute("SET TRANSACTION READ ONLY")
            cursor.execute(sql)
            for batch in cursor.fetch_record_batch():
                yield pa.table(list(map(_plain, batch.columns)), batch.schema.names)
    except (dbapi.Error, OSError, pa.ArrowException) as error:
        raise DataError(f"The database could not be read: {_without_password(str(error), address)}") from None


def _plain(cells: pa.Array) -> pa.Array:
    """The driver marks the types that Arrow lacks, and leaves them as the server sent them."""
    kind = getattr(cells.type, "type_name", None)
    if kind == "numeric":
        return cells.storage.cast(pa.float64()) if _has_fractions(cells.storage) else cells.storage
    if kind == "uuid":
        return pa.array([each and str(UUID(bytes=each)) for each in cells.storage.to_pylist()], pa.string())
    return cells


def _has_fractions(text: pa.Array) -> bool:
    """Whole numerics may be ids that are too long for a float."""
    return bool(text.to_pandas().str.contains(".", regex=False).any())


def _without_password(message: str, address: str) -> str:
    """The driver quotes the parts of an address that it cannot parse, so any piece of the password may turn up."""
    given = [*re.findall(r"://[^:/]*:(.*)@", address), *re.findall(r"password=([^&]*)", address)]
    pieces = {piece for each in given for text in (each, unquote(each)) for piece in (text, *re.split("[@/:?#]", text))}
    for piece in sorted(filter(None, pieces | {os.environ.get("PGPASSWORD", "")}), key=len, reverse=True):
        message = message.replace(piece, "…")
    return " ".join(message.split())
