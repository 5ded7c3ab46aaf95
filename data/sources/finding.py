"""The tables in a file, a workbook, an archive or a folder. Archives are read in place, never unpacked to disk."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path, PurePosixPath
from typing import IO

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from data.choices import Choices
from data.errors import DataError
from data.sources import databases, limits, typed, workbooks
from data.sources.delimited import Opener, find_encoding, read_delimited
from data.sources.own_output import Heading, is_output
from data.sources.table import Table, tidy

NOT_TABLES = re.compile(
    rb"(?P<a_PDF>%PDF)|(?P<a_picture>\x89PNG|\xff\xd8\xff|GIF8)|(?P<one_JSON_object>\s*\{\s*\n\s*\")"
    rb"|(?P<a_web_page_or_XML>\s*<(?:\?xml|!doctype|html))|(?P<an_archive_other_than_zip>7z\xbc\xaf|Rar!|.{257}ustar)",
    re.IGNORECASE | re.DOTALL,
)
CLUTTER = re.compile(
    r"(?:^|/)(?:\.[^./]|~\$|__MACOSX/|readme|licen[cs]e(?:\.txt)?$)|\.(?:md|sh|pl|py|ipynb)$|-(?:wal|shm)$",
    re.IGNORECASE,
)
JSON = re.compile(rb'(?:\xef\xbb\xbf)?(?:[#/`].*)?\s*(?:\[\s*)?\{\s*"')  # perhaps after a line that does not belong
FAULTS = (OSError, EOFError, zlib.error, zipfile.BadZipFile, NotImplementedError, pa.ArrowInvalid, CalamineError)


@dataclass(frozen=True, eq=False)
class Source:
    """
    A table not read yet. `load` takes the choices, and whether its first rows will do.
    A database's has no size.
    """

    name: str
    size: int
    load: Callable[[Choices, bool], Table]

    def read(self, choices: Choices, head_only: bool = False) -> Table:
        with _explained(self.name):
            return tidy(self.load(choices, head_only))


def typed_sources(tables: Mapping[str, databases.Fetch]) -> list[Source]:
    def load(name: str, _: Choices, head_only: bool) -> Table:
        return typed.from_arrow(name, tables[name](typed.HEAD_ROWS if head_only else None))

    return [Source(name, 0, partial(load, name)) for name in tables]


def find_sources(path: Path, own_headings: Sequence[Heading] = ()) -> list[Source]:
    """In a folder, tables that Tastemap wrote are passed over. They are known by a receipt, or by `own_headings`."""
    if not path.exists():
        raise DataError(f"There is no file or folder at {path}. Check its spelling.")
    with _explained(path.name):
        found = _in_folder(path, own_headings) if path.is_dir() else _on_disk(path, path.name)
    if not found:
        raise DataError(f"{path.name} holds no table. Give ratings or orders as CSV, xlsx or Parquet.")
    return found


def stem(name: str) -> str:
    return PurePosixPath(name.removesuffix(".gz")).stem


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except PermissionError as error:
        raise DataError(f"{name} may not be read. Check its permissions.") from error
    except (UnicodeError, LookupError) as error:
        if isinstance(error, KeyError | IndexError):
            raise
        raise DataError(f"The text of {name} cannot be decoded ({error}). Save it as CSV UTF-8.") from error
    except FAULTS as error:
        raise DataError(f"{name} is damaged or cannot be read ({error}). Export or copy it again.") from error


def _in_folder(folder: Path, own_headings: Sequence[Heading]) -> list[Source]:
    names = []
    for path in (path for depth in ("*", "*/*", "*/*/*") for path in folder.glob(depth)):
        name = path.relative_to(folder).as_posix()
        if path.is_file() and not (CLUTTER.search(name) or is_output(path, own_headings)):
            names.append(name)
            limits.FILES.check(len(names), folder.name)
    return _gather(names, lambda name: _on_disk(folder / name, name))


def _gather(names: Iterable[str], find: Callable[[str], list[Source]]) -> list[Source]:
    """A file that is no table stands as a source that fails when read, so that the summary can say so."""
    found = []
    for name in sorted(names):
        try:
            with _explained(name):
                found += find(name)
        except DataError as error:
            found.append(Source(name, 0, partial(_fail, error)))
    return found


def _fail(error: DataError, choices: Choices, head_only: bool) -> Table:
    raise error


def _on_disk(path: Path, name: str) -> list[Source]:
    if databases.is_sqlite(path):
        return _in_database(name, path)
    limits.SIZE.check(path.stat().st_size, name)
    return _in_file(name, lambda: path.open("rb"), path.stat().st_size, depth=0)


def _in_database(name: str, source: Path | bytes) -> list[Source]:
    return typed_sources({f"{name}: {table}": fetch for table, fetch in databases.tables(source).items()})


def _in_file(name: str, opener: Opener, size: int, depth: int) -> list[Source]:
    """By content, as extensions often lie. `depth` counts the archives around it."""
    with opener() as stream:
        start = stream.read(512)
    if depth > 2:
        raise DataError(f"{name} is an archive within archives. Unpack it first.")
    if match := NOT_TABLES.match(start):
        kind = str(match.lastgroup).replace("_", " ")
        raise DataError(f"{name} is {kind}, not a table. Export the data as CSV, xlsx, Parquet or JSON Lines.")
    if start.startswith(b"\x1f\x8b"):
        return _in_file(name, partial(_gunzip, opener), size, depth + 1)
    if start.startswith(b"PAR1") or JSON.match(start):
        read = typed.read_parquet if start.startswith(b"PAR1") else typed.read_json
        return [Source(name, size, partial(_streamed, read, name, opener))]
    if start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _in_zip(name, opener, size, depth)
    if start.startswith(databases.SQLITE_MARK):
        with opener() as stream:
            return _in_database(name, stream.read(limits.UNPACKED.most))
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        return _in_workbook(name, opener, size)
    encoding = cache(partial(find_encoding, name, opener))
    return [Source(name, size, lambda how, head: read_delimited(name, opener, encoding(how.encoding), how, head))]


def _in_zip(name: str, opener: Opener, size: int, depth: int) -> list[Source]:
    with opener() as stream, zipfile.ZipFile(stream) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
    unpacked = sum(member.file_size for member in members)  # zipfile reads no more than a member declares
    if any(member.filename in ("[Content_Types].xml", "META-INF/manifest.xml") for member in members):
        limits.WORKBOOK.check(unpacked, name)
        return _in_workbook(name, opener, size)
    limits.UNPACKED.check(unpacked, name)
    limits.FILES.check(len(members), name)
    if any(member.flag_bits & 1 for member in members):
        raise DataError(f"{name} is protected by a password. Unpack it first.")
    if any(member.filename.endswith("-wal") and member.file_size for member in members):
        raise DataError(f"{name} holds a database whose newest rows are in a file of their own. Unpack it first.")
    files = {each.filename: each for each in members if not CLUTTER.search(each.filename)}
    return _gather(files, lambda at: _in_file(at, partial(_unzip, opener, files[at]), files[at].file_size, depth + 1))


def _in_workbook(name: str, opener: Opener, size: int) -> list[Source]:
    with opener() as stream:
        limits.WORKBOOK.check(stream.seek(0, io.SEEK_END), name)
        stream.seek(0)
        content = stream.read()
    content, strays = workbooks.without_strays(content) if content.startswith(b"PK") else (content, [])
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    except CalamineError as error:
        raise DataError(f"{name} is not a workbook that opens without a password. Save it as xlsx or CSV.") from error
    notes = [f"Cells far outside the table in {name} were passed over, such as {each}." for each in strays[:1]]
    read = cache(lambda at, sheet, how: replace(workbooks.read_sheet(at, workbook, sheet, how), notes=(*notes,)))
    shown = SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible
    sheets = [sheet.name for sheet in workbook.sheets_metadata if (sheet.typ, sheet.visible) == shown]
    labels = {f"{name}: {sheet}" if len(sheets) > 1 else name: sheet for sheet in sheets}
    return [Source(at, size, partial(lambda at, how, _: read(at, labels[at], how), at)) for at in labels]


def _streamed(read: Callable[..., Table], name: str, opener: Opener, _: Choices, head_only: bool) -> Table:
    with opener() as stream:
        return read(name, stream, head_only)


@contextmanager
def _gunzip(opener: Opener) -> Iterator[IO[bytes]]:
    with opener() as stream, gzip.open(stream) as unpacked:
        yield unpacked  # type: ignore[misc]


@contextmanager
def _unzip(opener: Opener, member: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
    with opener() as stream, zipfile.ZipFile(stream) as archive, archive.open(member) as unpacked:
        yield unpacked
