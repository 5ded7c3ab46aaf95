"""The folder that holds data sets and runs."""

import hashlib
import json
import os
import threading
import time
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import platformdirs

from data import disk, folders
from data.dataset import Dataset
from data.errors import NotFound, StoreError
from data.folders import Artifact
from data.runs import Run, artifact_folder, artifact_names

SHELVES = ("datasets", "runs", "jobs", "server", "scratch")
DESCRIPTION = ("name", "kind", "like", "generated", "summary")


@dataclass(frozen=True)
class Entry:
    """A stored data set or run, as far as its manifest tells. One with a `problem` has no facts."""

    key: str
    facts: dict[str, Any]
    problem: str | None = None


def key_of(*content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]


class Store:
    def __init__(self, home: Path | None = None) -> None:
        chosen = home or os.environ.get("TASTEMAP_HOME") or platformdirs.user_data_dir("tastemap")
        self.home = Path(chosen).expanduser().resolve()
        try:
            _make_private(self.home)
            disk.clear_leftovers(self.home / "scratch")
            self.scratch = disk.own_scratch(self.home / "scratch")
        except OSError as error:
            raise StoreError(
                f"Cannot keep data in {self.home}: {error.strerror}. Mend that, or set TASTEMAP_HOME to another folder."
            ) from error
        self._dataset = lru_cache(4)(self._read_dataset)
        self._run = lru_cache(4)(self._read_run)
        self._opening = threading.RLock()  # a page's callbacks arrive together, and must share one copy

    def save_dataset(self, dataset: Dataset) -> str:
        tables = {"users": dataset.users, "items": dataset.items, "pairs": dataset.pairs}
        facts = {name: getattr(dataset, name) for name in DESCRIPTION}
        facts |= {name: len(table) for name, table in tables.items()} | {"created": time.time()}
        folders.write(self.home / "datasets" / dataset.key, Artifact(tables=tables, facts=facts), scratch=self.scratch)
        return dataset.key

    def dataset(self, key: str) -> Dataset:
        with self._opening:
            return self._dataset(self._folder("datasets", key))

    def datasets(self) -> list[Entry]:
        """Newest first."""
        return self._entries("datasets")

    def dataset_facts(self, key: str) -> dict[str, Any]:
        return folders.read_manifest(self._folder("datasets", key))["facts"]

    def rename_dataset(self, key: str, name: str) -> None:
        folders.update_facts(self._folder("datasets", key), {"name": name}, scratch=self.scratch)
        self._forget()

    def delete_dataset(self, key: str) -> None:
        """Its runs go first, so that none is ever left without its data."""
        folder = self._folder("datasets", key)
        for entry in self.runs(key):
            self.delete_run(entry.key)
        disk.remove(folder, scratch=self.scratch)
        self._forget()

    def open_run(self, dataset: str, settings: dict[str, Any]) -> Run:
        """The run of this data set under these settings, begun with no artifacts if there is none."""
        key = key_of(dataset, settings)
        facts = {"dataset": self._folder("datasets", dataset).name, "settings": settings, "created": time.time()}
        folders.write(self.home / "runs" / key, Artifact(facts=facts), scratch=self.scratch)
        return self.run(key)

    def run(self, key: str) -> Run:
        with self._opening:
            return self._run(self._folder("runs", key))

    def runs(self, dataset: str | None = None) -> list[Entry]:
        """Newest first."""
        return [entry for entry in self._entries("runs") if dataset in (None, entry.facts.get("dataset"))]

    def has_run(self, key: str, *artifacts: str) -> bool:
        """Whether it is stored with these artifacts. Nothing is read."""
        run = self.home / "runs" / str(key)
        return disk.is_key(key) and run.is_dir() and all(artifact_folder(run, name).is_dir() for name in artifacts)

    def run_facts(self, key: str) -> dict[str, Any]:
        return folders.read_manifest(self._folder("runs", key))["facts"]

    def artifacts(self, key: str) -> list[str]:
        return artifact_names(self._folder("runs", key))

    def damaged_artifacts(self, key: str) -> list[str]:
        """Those whose files are not what was written. A run that cannot be opened at all raises instead."""
        self.run_facts(key)
        return [
            name for name in self.artifacts(key) if folders.is_damaged(artifact_folder(self._folder("runs", key), name))
        ]

    def discard_damaged_artifacts(self, key: str) -> None:
        """Training then makes them anew."""
        for name in self.damaged_artifacts(key):
            disk.remove(artifact_folder(self._folder("runs", key), name), scratch=self.scratch)

    def delete_run(self, key: str) -> None:
        disk.remove(self._folder("runs", key), scratch=self.scratch)
        self._run.cache_clear()

    def _forget(self) -> None:
        self._dataset.cache_clear()
        self._run.cache_clear()

    def _folder(self, shelf: str, key: str) -> Path:
        if not (disk.is_key(key) and (self.home / shelf / key).is_dir()):
            raise NotFound(folders.GONE)
        return self.home / shelf / key

    def _entries(self, shelf: str) -> list[Entry]:
        found = [_entry(path) for path in (self.home / shelf).iterdir() if disk.is_key(path.name)]
        return sorted(found, key=lambda entry: -entry.facts.get("created", 0))

    def _read_dataset(self, folder: Path) -> Dataset:
        artifact = folders.read(folder)
        facts = {name: artifact.facts[name] for name in DESCRIPTION}
        return Dataset(
            users=artifact.tables["users"], items=artifact.tables["items"], pairs=artifact.tables["pairs"], **facts
        )

    def _read_run(self, folder: Path) -> Run:
        facts = self.run_facts(folder.name)
        return Run(folder.name, folder, self.scratch, self.dataset(facts["dataset"]), facts["settings"])


def _entry(folder: Path) -> Entry:
    try:
        return Entry(folder.name, folders.read_manifest(folder)["facts"])
    except StoreError as error:
        return Entry(folder.name, {}, str(error))


def _make_private(home: Path) -> None:
    """The shelves are always closed to others. So is `home`, unless it is a folder with other uses."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    if all(path.name in SHELVES for path in home.iterdir()):
        home.chmod(0o700)
    for name in SHELVES:
        (home / name).mkdir(mode=0o700, exist_ok=True)
        (home / name).chmod(0o700)
