"""Tables from a SQLite file or a PostgreSQL server, as Arrow. Nothing is ever written, and no password is kept."""

import os
import re
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa

from data.errors import DataError
from data.sources.own_output import head
from data.sources.typed import as_array

Fetch = Callable[[int | None], Iterator[pa.Table]]
"""Gives a table in parts: this many of its rows, or all."""

BATCH, LONGEST_QUERY = 200_000, 600  # rows, and seconds
SQLITE_MARK = b"SQLite format 3\0"
SQLITE_TABLES = """
    SELECT name FROM sqlite_master WHERE name NOT LIKE 'sqlite%' AND (type = 'view' OR type = 'table' AND rootpage > 0)
"""
SQLITE_MAY = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}
POSTGRES_TABLES = """
    SELECT oid::regclass::text FROM pg_class
    WHERE relkind IN ('r', 'p', 'v', 'm') AND NOT relispartition AND has_table_privilege(oid, 'SELECT')
        AND relnamespace::regnamespace::text NOT IN ('pg_catalog', 'information_schema')
"""
POSTGRES_CASTS = {"money": "::numeric", "timestamp with time zone": "::timestamp"}  # in the session's zone
POSTGRES_PLAIN = r"(?:bigint|integer|real|double precision|text|character varying)(?:\[\])?|numeric|date|timestamp.*"
SETTING = r"\b({})\s*=\s*('(?:\\.|[^'\\])*'|[^\s&]*)"  # in libpq's other form of address


def is_address(source: Path | str) -> bool:
    """As postgresql://host/shop, or as host=… dbname=shop."""
    has_settings = re.search(SETTING.format("host|hostaddr|dbname|password|service"), str(source))
    return "://" in str(source) or bool(has_settings and not os.path.lexists(source))


def is_sqlite(path: Path) -> bool:
    return head(path).startswith(SQLITE_MARK)


def name_of(source: Path | str) -> str:
    """The database's own name, with nothing else of its address."""
    if not is_address(source):
        return Path(source).stem
    if not re.match(r"[\w+]+://", str(source)):
        return next((value.strip("'") for _, value in re.findall(SETTING.format("dbname"), str(source))), "Database")
    return unquote(str(source).rpartition("@")[2].partition("?")[0].rpartition("//")[2].partition("/")[2]) or "Database"


def tables(source: Path | str | bytes, query: str | None = None) -> dict[str, Fetch]:
    """Those that may be read, by name, or else the result of the `query` alone. Bytes are a SQLite file's."""
    is_server = not isinstance(source, bytes) and is_address(source)
    if is_server and re.match(r"(?!postgres(ql)?:)[\w+]+://", str(source)):
        raise DataError("Only an address that starts with postgresql:// can be read. Give a SQLite file by its path.")
    run = partial(_postgres, str(source)) if is_server else partial(_sqlite, source)
    if query:
        return {"the query": partial(_fetch, run, re.sub(r"(?s);(?:\s|;|--[^\n]*|/\*.*?\*/)*$", "", query))}
    names = sorted(
        name for part in run(POSTGRES_TABLES if is_server else SQLITE_TABLES) for name in part[0].to_pylist()
    )
    if not names:
        raise DataError("The database has no table that may be read.")
    quoted = {name.replace('"', ""): name if is_server else '"' + name.replace('"', '""') + '"' for name in names}
    return {name: partial(_fetch, run, f"SELECT * FROM {each}") for name, each in quoted.items()}


def _fetch(run: Callable[[str], Iterator[pa.Table]], sql: str, rows: int | None) -> Iterator[pa.Table]:
    return run(f"SELECT * FROM ({sql}\n) AS given LIMIT {rows}" if rows else sql)


def _opened(source: Path | str | bytes) -> sqlite3.Connection:
    if isinstance(source, bytes):
        database = sqlite3.connect(":memory:")
        database.deserialize(source[:18] + b"\1\1" + source[20:])  # marked as keeping no write-ahead log
        return database
    path = Path(source).resolve()  # the log lies beside the file itself, and not beside a link to it
    # Even to read, SQLite would leave files beside an idle database that keeps such a log.
    idle = head(path)[18:19] == b"\2" and not path.with_name(f"{path.name}-wal").exists()
    return sqlite3.connect(f"{path.as_uri()}?mode=ro&immutable={idle:d}", uri=True)


def _sqlite(source: Path | str | bytes, sql: str) -> Iterator[pa.Table]:
    def authorise(action: int, table: str | None, *_: Any) -> int:
        is_setup = action == sqlite3.SQLITE_UPDATE and table == "sqlite_master"  # of a function such as json_each
        return sqlite3.SQLITE_OK if action in SQLITE_MAY or is_setup else sqlite3.SQLITE_DENY

    deadline = time.monotonic() + LONGEST_QUERY  # a view may never end
    try:
        with closing(_opened(source)) as database:
            database.execute("PRAGMA trusted_schema = OFF")
            database.set_authorizer(authorise)
            database.set_progress_handler(lambda: time.monotonic() > deadline, 1_000_000)
            cursor = database.execute(sql)
            while rows := cursor.fetchmany(BATCH):
                yield pa.table(list(map(as_array, zip(*rows, strict=True))), [each[0] for each in cursor.description])
    except sqlite3.Error as error:
        raise DataError(f"The database could not be read: {error}.") from error


def _postgres(address: str, sql: str) -> Iterator[pa.Table]:
    try:
        from adbc_driver_postgresql import dbapi
    except ImportError:
        raise DataError("Reading PostgreSQL needs its driver. Install Tastemap with the extra `postgres`.") from None
    try:
        with dbapi.connect(address) as database, database.cursor() as cursor:
            cursor.execute("SET TRANSACTION READ ONLY")
            cursor.execute(f"SELECT * FROM ({sql}\n) AS given LIMIT 0")
            headings = cursor.fetch_arrow_table().schema.names
            cursor.execute(_with_plain_types(cursor, sql, [f"c{place}" for place in range(len(headings))]))
            for batch in cursor.fetch_record_batch():
                yield pa.table(list(map(_plain, batch.columns)), headings)
    except (dbapi.Error, OSError, pa.ArrowException) as error:
        raise DataError(f"The database could not be read: {_without_password(str(error), address)}") from None


def _with_plain_types(cursor: Any, sql: str, names: list[str]) -> str:
    """The server converts what the driver would misread, such as money, which it gives in cents."""
    given = f"({sql}\n) AS given ({', '.join(names)})"
    kinds = ", ".join(f"pg_typeof({name})::text" for name in names)
    cursor.execute(f"SELECT {kinds} FROM (SELECT) AS one LEFT JOIN (SELECT * FROM {given} LIMIT 0) AS none ON true")
    casts = (
        POSTGRES_CASTS.get(at, "" if re.fullmatch(POSTGRES_PLAIN, at) else "::text") for at in cursor.fetchall()[0]
    )
    return f"SELECT {', '.join(name + cast for name, cast in zip(names, casts, strict=True))} FROM {given}"


def _plain(cells: pa.Array) -> pa.Array:
    """The driver gives numerics as text. Whole ones stay so, as they may be ids that are too long for a float."""
    if getattr(cells.type, "type_name", None) != "numeric":
        return cells
    has_fractions = cells.storage.to_pandas().str.contains(".", regex=False).any()
    return cells.storage.cast(pa.float64()) if has_fractions else cells.storage


def _without_password(message: str, address: str) -> str:
    """The driver quotes the parts of an address that it cannot parse, so any piece of the password may turn up."""
    given = [*re.findall(r"://[^:/]*:(.*)@", address), *re.findall(r"password\s*=\s*(.*?)(?=[\s&]\w+\s*=|$)", address)]
    pieces = {at for each in given for text in (each, unquote(each)) for at in (text, *re.split(r"[@/:?#&'\s]", text))}
    for piece in sorted(filter(None, pieces | {os.environ.get("PGPASSWORD", "")}), key=len, reverse=True):
        message = message.replace(piece, "…")
    return " ".join(message.split())
