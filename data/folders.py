"""The one unit of storage: a folder of arrays and tables with a JSON manifest, written aside and renamed into place."""

import json
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from data.errors import NewerFormat, NotFound

FORMAT = 1
MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Part:
    arrays: dict[str, np.ndarray] = field(default_factory=dict)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)


def write(folder: Path, part: Part, *, scratch: Path) -> None:
    aside = Path(tempfile.mkdtemp(dir=scratch))
    try:
        for name, array in part.arrays.items():
            np.save(aside / f"{name}.npy", array, allow_pickle=False)
        for name, table in part.tables.items():
            table.to_parquet(aside / f"{name}.parquet", index=False)
        manifest = {"format": FORMAT, "arrays": list(part.arrays), "tables": list(part.tables), "facts": part.facts}
        (aside / MANIFEST).write_text(json.dumps(manifest))
        if not folder.exists():
            aside.rename(folder)
    finally:
        shutil.rmtree(aside, ignore_errors=True)


def read_manifest(folder: Path) -> dict[str, Any]:
    if not folder.is_dir():
        raise NotFound("This is no longer stored. Choose a data set on the Data view.")
    manifest = json.loads((folder / MANIFEST).read_text())
    if manifest["format"] > FORMAT:
        raise NewerFormat("A newer Tastemap wrote this. Upgrade Tastemap to open it.")
    return manifest


def read(folder: Path) -> Part:
    manifest = read_manifest(folder)
    return Part(
        arrays={name: np.load(folder / f"{name}.npy", allow_pickle=False) for name in manifest["arrays"]},
        tables={name: pd.read_parquet(folder / f"{name}.parquet") for name in manifest["tables"]},
        facts=manifest["facts"],
    )
