"""Tells the files that Tastemap wrote from the data around them."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from data import disk

RECEIPT = ".tastemap-output.json"
"""In a folder of output: for each kind, its files and the checksums that they were written with."""
HEAD = 1024  # bytes at the start of a file, in which its mark lies
MARKING_COLUMNS = 4  # a table may gain columns after these, and its earlier files are still known
Receipt = dict[str, dict[str, list[int]]]


@dataclass(frozen=True)
class Heading:
    """
    The first columns of a CSV file that Tastemap writes, by which it is known without a receipt, and the `file`'s name
    if that is always the same. `models.tables.registry.headings` gives them all.
    """

    columns: tuple[str, ...]
    file: str | None = None

    @property
    def mark(self) -> bytes:
        return ",".join(f'"{column}"' for column in self.columns[:MARKING_COLUMNS]).encode()

    def begins(self, path: Path) -> bool:
        return self.file in (None, path.name) and head(path).startswith(self.mark)


def is_output(path: Path, headings: Sequence[Heading] = ()) -> bool:
    """Whether Tastemap wrote it, so that it is no part of the data around it."""
    return any(heading.begins(path) for heading in headings) or is_listed(path)


def is_listed(path: Path) -> bool:
    checksums = [each for files in read_receipt(path.parent).values() for each in files.get(path.name, ())]
    return bool(checksums) and path.is_file() and disk.checksum(path) in checksums


def read_receipt(folder: Path) -> Receipt:
    with suppress(OSError, ValueError, TypeError, AttributeError):
        kinds = json.loads(disk.read(folder / RECEIPT))
        return {kind: {name: list(sums) for name, sums in files.items()} for kind, files in kinds.items()}
    return {}


def head(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(HEAD)
