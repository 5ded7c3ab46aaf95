"""The folder that holds data sets and runs."""

import hashlib
import json
import os
import re
import shutil
import tempfile
import time
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import platformdirs

from data import folders
from data.dataset import Dataset
from data.errors import NotFound
from data.folders import Part
from data.runs import Run


@dataclass(frozen=True)
class Entry:
    """A stored data set or run, as far as its manifest tells."""

    key: str
    facts: dict[str, Any]
    problem: str | None = None


class Store:
    def __init__(self, home: Path | None = None) -> None:
        self.home = home or Path(os.environ.get("TASTEMAP_HOME") or platformdirs.user_data_dir("tastemap"))
        self.scratch = self.home / "scratch"
        for folder in (self.home, self.scratch, self.home / "datasets", self.home / "runs"):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._dataset = lru_cache(4)(self._read_dataset)
        self._run = lru_cache(4)(self._read_run)

    def save_dataset(self, dataset: Dataset) -> str:
        tables = {"users": dataset.users, "items": dataset.items, "pairs": dataset.pairs}
        facts = {name: getattr(dataset, name) for name in ("name", "kind", "like", "generated", "summary")}
        facts |= {name: len(table) for name, table in tables.items()} | {"created": time.time()}
        folders.write(self.home / "datasets" / dataset.key, Part(tables=tables, facts=facts), scratch=self.scratch)
        return dataset.key

    def dataset(self, key: str) -> Dataset:
        return self._dataset(self._folder("datasets", key))

    def datasets(self) -> list[Entry]:
        """Newest first."""
        return self._entries("datasets")

    def rename_dataset(self, key: str, name: str) -> None:
        folder = self._folder("datasets", key)
        manifest = folders.read_manifest(folder)
        manifest["facts"]["name"] = name
        with tempfile.NamedTemporaryFile("w", dir=self.scratch, delete=False) as aside:
            json.dump(manifest, aside)
        Path(aside.name).replace(folder / folders.MANIFEST)
        self._dataset.cache_clear()
        self._run.cache_clear()

    def delete_dataset(self, key: str) -> None:
        """Its runs go with it."""
        for entry in self.runs(key):
            self.delete_run(entry.key)
        shutil.rmtree(self._folder("datasets", key))

    def open_run(self, dataset: str, settings: dict[str, Any]) -> Run:
        """The run of this data set under these settings, begun with no parts if there is none."""
        key = hashlib.sha256(json.dumps([dataset, settings], sort_keys=True).encode()).hexdigest()[:16]
        facts = {"dataset": dataset, "settings": settings, "created": time.time()}
        folders.write(self.home / "runs" / key, Part(facts=facts), scratch=self.scratch)
        return self.run(key)

    def run(self, key: str) -> Run:
        return self._run(self._folder("runs", key))

    def runs(self, dataset: str | None = None) -> list[Entry]:
        """Newest first."""
        return [entry for entry in self._entries("runs") if dataset in (None, entry.facts.get("dataset"))]

    def delete_run(self, key: str) -> None:
        shutil.rmtree(self._folder("runs", key))
        self._run.cache_clear()

    def _folder(self, shelf: str, key: str) -> Path:
        if not (isinstance(key, str) and re.fullmatch("[0-9a-f]{16}", key) and (self.home / shelf / key).is_dir()):
            raise NotFound("This is no longer stored. Choose a data set on the Data view.")
        return self.home / shelf / key

    def _entries(self, shelf: str) -> list[Entry]:
        found = [Entry(path.name, folders.read_manifest(path)["facts"]) for path in (self.home / shelf).iterdir()]
        return sorted(found, key=lambda entry: -entry.facts.get("created", 0))

    def _read_dataset(self, folder: Path) -> Dataset:
        part = folders.read(folder)
        facts = {name: part.facts[name] for name in ("name", "kind", "like", "generated", "summary")}
        return Dataset(users=part.tables["users"], items=part.tables["items"], pairs=part.tables["pairs"], **facts)

    def _read_run(self, folder: Path) -> Run:
        facts = folders.read_manifest(folder)["facts"]
        return Run(folder.name, folder, self.scratch, self.dataset(facts["dataset"]), facts["settings"])
