"""The one unit of storage: a folder of arrays and tables with a JSON manifest, written aside and renamed into place."""

import json
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from data import disk
from data.disk import checksum
from data.errors import Damaged, NewerFormat, NotFound

FORMAT = 3
VERSIONS, RUNS, RECORDS, REWRITING = "datasets", "runs", "records", "rewriting"
MANIFEST = "manifest.json"
GONE = "This data set or map is no longer stored. Choose another on the Data view."
DAMAGED = "Stored files are damaged. On the Data view, train the map again or import the data set again."


@dataclass(frozen=True)
class Artifact:
    arrays: dict[str, np.ndarray] = field(default_factory=dict)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)


def write(folder: Path, artifact: Artifact, *, scratch: Path, check: Callable[[], None] = lambda: None) -> None:
    """A sound folder that is already there is kept, and a damaged one is replaced. `check` may refuse at the end."""
    if folder.exists():
        if not is_damaged(folder):
            return
        disk.remove(folder, scratch=scratch)
    with disk.aside(scratch) as aside:
        new = aside / folder.name
        _fill(new, artifact)
        check()
        try:
            disk.rename(new, folder)
        except FileNotFoundError as error:
            raise NotFound(GONE) from error
        except OSError:
            if not folder.is_dir():  # else another process has just written the same thing
                raise
        disk.flush(folder.parent)


@contextmanager
def _reading(folder: Path) -> Iterator[None]:
    """Another tab or process may delete the folder at any moment."""
    try:
        yield
    except FileNotFoundError as error:
        raise _fault(folder) from error


def read(folder: Path) -> Artifact:
    manifest = verify(folder)
    with _reading(folder):
        return Artifact(
            arrays={name: np.load(folder / f"{name}.npy", allow_pickle=False) for name in manifest["arrays"]},
            tables={name: pd.read_parquet(folder / f"{name}.parquet") for name in manifest["tables"]},
            facts=manifest["facts"],
        )


def read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest = json.loads(disk.read(folder / MANIFEST))
        if manifest["format"] > FORMAT:
            raise NewerFormat("A newer version of Tastemap wrote this. Upgrade Tastemap to open it.")
        if manifest.pop("checksum") != _manifest_checksum(manifest):
            raise ValueError(f"{folder / MANIFEST} does not match its checksum")
    except (FileNotFoundError, ValueError, KeyError, TypeError) as error:
        raise _fault(folder) from error
    return manifest


def verify(folder: Path) -> dict[str, Any]:
    """The manifest, once every file has been found to be what was written."""
    manifest = read_manifest(folder)
    for name, written in manifest["files"].items():
        with _reading(folder):
            if not (folder / name).is_file() or checksum(folder / name) != written:
                raise _fault(folder) from ValueError(f"{folder / name} is missing or does not match its checksum")
    return manifest


def is_damaged(folder: Path) -> bool:
    try:
        verify(folder)
    except Damaged:
        return True
    return False


def _fill(folder: Path, artifact: Artifact) -> None:
    folder.mkdir(mode=0o700)
    for name, array in artifact.arrays.items():
        with (folder / f"{name}.npy").open("wb") as file:
            np.save(_Writer(file.write), array, allow_pickle=False)
    for name, table in artifact.tables.items():
        table.to_parquet(folder / f"{name}.parquet", index=False, compression="zstd")
    files = {path.name: checksum(path) for path in sorted(folder.iterdir())}
    names = {"arrays": list(artifact.arrays), "tables": list(artifact.tables)}
    manifest = {"format": FORMAT, **names, "files": files, "facts": artifact.facts}
    (folder / MANIFEST).write_text(json.dumps(_sealed(manifest)))
    for path in (*folder.iterdir(), folder):
        disk.flush(path)


@dataclass(frozen=True)
class _Writer:
    """Given a real file, NumPy writes to it in C and loses the reason for a failure, such as a full disk."""

    write: Any


def _fault(folder: Path) -> Damaged | NotFound:
    return Damaged(DAMAGED) if folder.is_dir() else NotFound(GONE)


def _sealed(manifest: dict[str, Any]) -> dict[str, Any]:
    return manifest | {"checksum": _manifest_checksum(manifest)}


def _manifest_checksum(manifest: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(manifest).encode())
