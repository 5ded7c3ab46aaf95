"""Tells the files that Tastemap wrote from the data around them."""

import json
from contextlib import suppress
from pathlib import Path

from data import disk

RECEIPT = ".tastemap-output.json"
"""In a folder of output: for each kind, its files and the checksums that they were written with."""
HEAD = 1024  # bytes at the start of a file, in which its mark lies
EXPORT_MARKS = {
    "users.csv": b'"id","x","y",',
    "items.csv": b'"id","x","y",',
    "neighbours.csv": b'"item","neighbour","score"',
    "rule.csv": b'"slope","reach",',
    "predictions.csv": b'"user","item","prediction"',
}
TABLE_MARKS = (b'"user","item","chance","kind",', b'"campaign","user","chance",', b'"user","segment","chance",')
Receipt = dict[str, dict[str, list[int]]]


def is_output(path: Path) -> bool:
    """Whether Tastemap wrote it, so that it is no part of the data around it."""
    return is_export(path) or head(path).startswith(TABLE_MARKS) or is_listed(path)


def is_export(path: Path) -> bool:
    return path.name in EXPORT_MARKS and head(path).startswith(EXPORT_MARKS[path.name])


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
