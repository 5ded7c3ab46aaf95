"""The folder that holds data sets, their versions and their runs."""

import hashlib
import json
import os
import secrets
import threading
import time
from collections import defaultdict
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

import platformdirs

from data import disk
from data.errors import NotFound, StoreError, explain
from data.history.dataset import TABLES, Dataset
from data.store import folders, formats
from data.store.entries import DatasetEntry, Entry
from data.store.folders import Artifact
from data.store.records import Records, Topic
from data.store.runs import Run, artifact_folder, artifact_names

VERSIONS, RUNS, RECORDS = "datasets", "runs", "records"
SHELVES = (VERSIONS, RUNS, "jobs", "server", "scratch")
DESCRIPTION = ("kind", "like", "generated", "summary", "has_history", "has_guests")


def key_of(*content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]


class Store:
    """A data set goes by its `id`, and a version or a run by its `key`. Reading and deleting need no free space."""

    def __init__(self, home: Path | None = None) -> None:
        chosen = home or os.environ.get("TASTEMAP_HOME") or platformdirs.user_data_dir("tastemap")
        self.home = Path(chosen).expanduser().resolve()
        try:
            _make_private(self.home)
        except OSError as error:
            raise StoreError(
                f"Cannot keep data in {self.home}: {error.strerror}. Mend that, or set TASTEMAP_HOME to another folder."
            ) from error
        with suppress(OSError):
            disk.clear_leftovers(self.home / "scratch")
        self.records = Records(self.home / RECORDS, lambda: self.scratch)
        self._dataset = lru_cache(4)(self._read_dataset)
        self._run = lru_cache(4)(self._read_run)
        self._opening = threading.RLock()  # a page's callbacks arrive together, and must share one copy

    @cached_property
    def scratch(self) -> Path:
        try:
            with self._opening:
                return disk.own_scratch(self.home / "scratch")
        except OSError as error:
            raise StoreError(explain(error)) from error

    def stamp(self) -> str:
        """Changes whenever a data set, a version or a run is added, renamed, chosen or deleted."""
        keys = [sorted(path.name for path in (self.home / shelf).iterdir()) for shelf in (VERSIONS, RUNS)]
        return key_of(keys, self.records.stamp())

    # Data sets and their versions

    def save_dataset(self, dataset: Dataset, *, into: str | None = None) -> str:
        """
        Stores a new data set, or the next version of the one with the id `into`, and gives the version's key.

        Content that is already stored stays where it is, under its name, and is mended if it is damaged.
        """
        facts = {name: getattr(dataset, name) for name in (*DESCRIPTION, "fees")}
        facts |= {name: len(getattr(dataset, name)) for name in ("users", "pairs")}
        facts |= {"items": int(dataset.sold.sum()), "period": dataset.dates}
        tables = {name: getattr(dataset, name) for name in TABLES}
        artifact = Artifact(tables=tables, facts=facts | self._place_for(dataset, into))
        folders.write(self.home / VERSIONS / dataset.key, artifact, scratch=self.scratch)
        return dataset.key

    def dataset(self, version: str) -> Dataset:
        with self._opening:
            return self._dataset(self._folder(VERSIONS, version))

    def datasets(self) -> list[DatasetEntry]:
        """The one that was last added to comes first. A version that cannot be read stands under its own key."""
        grouped: dict[str, list[Entry]] = defaultdict(list)
        for version in self._entries(VERSIONS):
            grouped[version.facts.get("dataset", version.key)].append(version)
        return [
            DatasetEntry(
                id, tuple(sorted(versions, key=lambda version: -version.number)), self.records.read(id, "dataset")
            )
            for id, versions in grouped.items()
        ]

    def dataset_entry(self, id: str) -> DatasetEntry:
        return _found([entry for entry in self.datasets() if entry.id == id])

    def dataset_of(self, version: str) -> DatasetEntry:
        return _found([entry for entry in self.datasets() if any(each.key == version for each in entry.versions)])

    def dataset_named(self, name: str) -> DatasetEntry:
        """By its id, or by its name if no other has the same."""
        entries = self.datasets()
        found = [entry for entry in entries if entry.id == name] or [entry for entry in entries if entry.name == name]
        if len(found) > 1:
            raise StoreError(f"Several data sets are called “{name}”. Give an id: {', '.join(e.id for e in found)}.")
        if not found:
            raise NotFound(f"No stored data set is called “{name}”. `tastemap list` shows them.")
        return found[0]

    def has_version(self, key: str) -> bool:
        return disk.is_key(key) and (self.home / VERSIONS / key).is_dir()

    def size(self, entry: DatasetEntry) -> int:
        """The bytes that its versions and their runs take."""
        places = [self.home / VERSIONS / version.key for version in entry.versions]
        places += [self.home / RUNS / run.key for run in self.runs_of(entry)]
        return sum(path.stat().st_size for place in places for path in place.rglob("*") if path.is_file())

    def version_facts(self, key: str) -> dict[str, Any]:
        return _facts(self._folder(VERSIONS, key))

    def rename_dataset(self, id: str, name: str) -> None:
        self.records.amend(self.dataset_entry(id).id, "dataset", {"name": name})
        self._forget()

    def use_version(self, key: str) -> None:
        """Makes it the current one of its data set. Nothing is removed, so this can be undone in turn."""
        entry = self.dataset_of(key)
        self.records.amend(entry.id, "dataset", {"current": key, "highest": entry.highest})

    def label(self, version: str, topic: Topic, id: str, value: Any) -> None:
        """Keeps a segment's name or a saved group for all versions of this one's data set. None removes it."""
        self.records.amend(self.dataset_of(version).id, topic, {id: value})
        self._run.cache_clear()  # and with each run goes all that was worked out under the old names

    def delete_version(self, key: str) -> None:
        """Its runs go first, so that none is ever left without its data."""
        folder = self._folder(VERSIONS, key)
        for run in self.runs(key):
            self.delete_run(run.key)
        self._remove(folder)
        self._forget()

    def delete_dataset(self, id: str) -> None:
        entry = self.dataset_entry(id)
        self.records.delete(entry.id)
        for version in reversed(entry.versions):
            self.delete_version(version.key)

    # Runs and their artifacts

    def open_run(
        self,
        version: str,
        settings: dict[str, Any],
        identity: Any = None,
        *,
        base: str | None = None,
        incremental: bool = False,
    ) -> Run:
        """
        The version's run that has this `identity`, or else these settings. A new one begins with no artifacts, and
        follows on from the run `base` as `Run` describes.
        """
        key = self.run_key(version, settings if identity is None else identity)
        if not self.has_run(key) or folders.is_damaged(self.home / RUNS / key):
            facts = {"version": self._folder(VERSIONS, version).name, "settings": settings, "created": time.time()}
            facts |= {"base": base, "carried": incremental} if base else {}
            folders.write(self.home / RUNS / key, Artifact(facts=facts), scratch=self.scratch)
        return self.run(key)

    def run_key(self, version: str, identity: Any) -> str:
        return key_of(version, identity)

    def run(self, key: str) -> Run:
        with self._opening:
            return self._run(self._folder(RUNS, key))

    def runs(self, version: str | None = None) -> list[Entry]:
        """Newest first."""
        return [entry for entry in self._entries(RUNS) if version in (None, entry.facts.get("version"))]

    def runs_of(self, entry: DatasetEntry) -> list[Entry]:
        keys = {version.key for version in entry.versions}
        return [run for run in self.runs() if run.facts.get("version") in keys]

    def has_run(self, key: str, *artifacts: str) -> bool:
        """Whether it is stored with these artifacts. Nothing is read."""
        run = self.home / RUNS / str(key)
        return disk.is_key(key) and run.is_dir() and all(artifact_folder(run, name).is_dir() for name in artifacts)

    def run_facts(self, key: str) -> dict[str, Any]:
        return _facts(self._folder(RUNS, key))

    def artifacts(self, key: str) -> list[str]:
        return artifact_names(self._folder(RUNS, key))

    def damaged_artifacts(self, key: str) -> list[str]:
        """Those whose files are not what was written. A run that cannot be opened at all raises instead."""
        self.run_facts(key)
        run = self._folder(RUNS, key)
        return [name for name in self.artifacts(key) if folders.is_damaged(artifact_folder(run, name))]

    def discard_damaged_artifacts(self, key: str) -> None:
        """Training then makes them anew."""
        for name in self.damaged_artifacts(key):
            self._remove(artifact_folder(self._folder(RUNS, key), name))

    def delete_run(self, key: str) -> None:
        self._remove(self._folder(RUNS, key))
        self._run.cache_clear()

    def _place_for(self, dataset: Dataset, into: str | None) -> dict[str, Any]:
        """The facts that tie a version to its data set. They are written with it, so adding one is a single step."""
        with suppress(StoreError):
            stored = self.version_facts(dataset.key)
            return {name: stored[name] for name in ("dataset", "number", "name", "created")}
        if into:
            entry = self.dataset_entry(into)
            return {"dataset": entry.id, "number": entry.highest + 1, "name": entry.name, "created": time.time()}
        taken = any(version.facts.get("dataset") == dataset.key for version in self._entries(VERSIONS))
        id = secrets.token_hex(8) if taken else dataset.key
        return {"dataset": id, "number": 1, "name": dataset.name, "created": time.time()}

    def _remove(self, folder: Path) -> None:
        disk.remove(folder, scratch=self.home / "scratch")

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
        tables, facts = folders.read(folder).tables, _facts(folder)
        given: dict[str, Any] = formats.tables(tables, facts["kind"]) if "pairs" in tables else tables
        given |= {name: facts[name] for name in DESCRIPTION}
        return Dataset(name=self.dataset_of(folder.name).name, fees=tuple(facts["fees"]), **given)

    def _read_run(self, folder: Path) -> Run:
        facts = _facts(folder)
        version, id = facts["version"], self.dataset_of(facts["version"]).id
        return Run(
            folder.name,
            folder,
            lambda: self.scratch,
            self.dataset(version),
            facts["settings"],
            version,
            parent=partial(self._base, facts.get("base", "")),
            incremental=facts.get("carried", False),
            segment_names=self.records.read(id, "segments"),
            saved_groups=self.records.read(id, "groups"),
            campaigns=self.records.read(id, "campaigns"),
            do_not_contact=self.records.read(id, "do-not-contact"),
            current_dataset=lambda: self.dataset(self.dataset_entry(id).current.key),
        )

    def _base(self, key: str) -> Run | None:
        try:
            return self.run(key)
        except StoreError:
            return None


def _facts(folder: Path) -> dict[str, Any]:
    manifest = folders.read_manifest(folder)
    facts = disk.showable(manifest["facts"])
    if manifest["format"] > 1:
        return {"has_guests": False} | facts if folder.parent.name == VERSIONS else facts
    return formats.version_facts(folder.name, facts) if folder.parent.name == VERSIONS else formats.run_facts(facts)


def _entry(folder: Path) -> Entry:
    try:
        return Entry(folder.name, _facts(folder))
    except StoreError as error:
        return Entry(folder.name, {}, str(error))


def _found(entries: list[DatasetEntry]) -> DatasetEntry:
    if not entries:
        raise NotFound(folders.GONE)
    return entries[0]


def _make_private(home: Path) -> None:
    """The shelves are always closed to others. So is `home`, unless it is a folder with other uses."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    if all(path.name in (*SHELVES, RECORDS) for path in home.iterdir()):
        home.chmod(0o700)
    for name in SHELVES:
        (home / name).mkdir(mode=0o700, exist_ok=True)
        (home / name).chmod(0o700)
