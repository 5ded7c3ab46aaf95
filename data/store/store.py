"""The folder that holds data sets, their versions and their runs."""

import hashlib
import json
import os
import secrets
import shutil
import threading
import time
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

import pandas as pd
import platformdirs
from filelock import BaseFileLock

from data import disk
from data.errors import NotFound, StoreError, explain
from data.history.dataset import Dataset
from data.store import erasing, folders, formats, rewriting
from data.store.folders import MANIFEST, RECORDS, REWRITING, RUNS, VERSIONS, Artifact
from data.store.records import Records, Topic
from data.store.runs import PRUNED, SEGMENTS, Run, artifact_folder, artifact_names
from data.store.versions import DatasetEntry, Entry, Shelf

SHELVES = (VERSIONS, RUNS, "jobs", "server", "scratch")
ANCESTORS = 20  # that a version names, so that its line of descent outlasts the deletion of some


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
        self.shelf = Shelf(self.home / VERSIONS)
        self._dataset = lru_cache(4)(self._read_dataset)
        self._run = lru_cache(4)(self._read_run)
        self._opening = threading.RLock()  # a page's callbacks arrive together, and must share one copy
        for id in rewriting.unfinished(self.home):
            self._finish_if_possible(id)

    @cached_property
    def scratch(self) -> Path:
        try:
            with self._opening:
                return disk.own_scratch(self.home / "scratch")
        except OSError as error:
            raise StoreError(explain(error)) from error

    def stamp(self) -> str:
        """Changes whenever a data set, a version or a run is added, renamed, chosen, rewritten or deleted."""
        is_rewriting = sorted(path.name for path in (self.home / REWRITING).glob("*"))
        return key_of(self._keys(VERSIONS), self._keys(RUNS), self.records.stamp(), is_rewriting)

    @contextmanager
    def writing(self, id: str) -> Iterator[None]:
        """Waits until no other thread or process is changing this data set, and finishes what a kill left undone."""
        with (lock := self._lock(id)):
            if lock.lock_counter == 1:
                self._store_members_of_names(id)
                erasing.finish(self, id)
                rewriting.release_deleted(self.home, id, lambda: self.scratch)
            yield

    # Data sets and their versions

    def save_dataset(self, dataset: Dataset, *, into: str | None = None, source: str | None = None) -> str:
        """
        Stores a new data set, or a child of the current version of the one with the id `into`, and gives the version's
        key. `source` is the content key of the files that it was made from, where that is not its own.

        A version that is already stored stays where it is, and is mended if it is damaged.
        """
        with self.writing(into or dataset.key):
            entry = self.dataset_entry(into) if into else None
            key = self.version_key(dataset, entry)
            if not (self.has_version(key) and self.shelf.is_sound(key)):
                place = self._place_for(key, dataset, entry, source or dataset.key)
                base = self.shelf.base_after(entry.current.key if entry and not self.has_version(key) else None)
                artifact = self.shelf.artifact(dataset, place, *base)
                if self.has_version(key):
                    self._remove(self.home / VERSIONS / key)
                folders.write(self.home / VERSIONS / key, artifact, scratch=self.scratch)
            if entry and self.dataset_entry(entry.id).current.key != key:
                self.use_version(key)
            return key

    def version_key(self, dataset: Dataset, into: DatasetEntry | None) -> str:
        """Where this content is stored or would be: as any version, or as the current one of `into` or its child."""
        if into:
            is_current = into.current.facts.get("content", into.current.key) == dataset.key
            key = into.current.key if is_current else key_of(into.id, into.current.key, dataset.key)
        else:
            key = self.version_with(content=dataset.key) or dataset.key
        while self.shelf.is_only_a_base(key):
            key = key_of(key)
        return key

    def version_with(self, **facts: Any) -> str | None:
        """The key of a version that has these facts: one that is in use if there is any, and else the newest."""
        current = [entry.current for entry in self.datasets()]
        alike = (each for each in (*current, *self._entries(VERSIONS)) if facts.items() <= each.facts.items())
        return next((version.key for version in alike), None)

    def dataset(self, version: str) -> Dataset:
        folder = self._folder(VERSIONS, version)
        with self._opening:
            return self._dataset(version, disk.stamp(folder / MANIFEST), self.records.stamp("dataset"))

    def datasets(self) -> list[DatasetEntry]:
        """The one that was last added to comes first. A version that cannot be read stands under its own key."""
        grouped: dict[str, list[Entry]] = defaultdict(list)
        for version in self._entries(VERSIONS):
            grouped[version.facts.get("dataset", version.key)].append(version)
        return [DatasetEntry(id, _linked(found), self.records.read(id, "dataset")) for id, found in grouped.items()]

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
        return self.shelf.facts(self._folder(VERSIONS, key).name)

    def rename_dataset(self, id: str, name: str) -> None:
        self.records.amend(self.dataset_entry(id).id, "dataset", {"name": name})

    def use_version(self, key: str) -> None:
        """Makes it the current one of its data set. Nothing is removed, so this can be undone in turn."""
        with self.writing(id := self.dataset_of(key).id):
            self.records.amend(id, "dataset", {"current": key, "highest": self.dataset_entry(id).highest})

    def label(self, version: str, topic: Topic, id: str, value: Any) -> None:
        """Keeps what someone has typed, for all versions of this one's data set. None removes it."""
        with self.writing(dataset := self.dataset_of(version).id):
            self.records.amend(dataset, topic, {id: value})

    def delete_version(self, key: str) -> None:
        """On a full disk, files on which later versions rest stay out of sight until those can be rewritten."""
        with self._lock(id := self.dataset_of(key).id):
            with suppress(StoreError):
                self._store_members_of_names(id)
            self._drop_staged_erasure(id)
            self.discard_version(key)
        self._finish_if_possible(id)

    def discard_version(self, key: str) -> None:
        """For the one who holds the lock. Its runs go first, so that none is ever left without its data."""
        for run in self.runs(key):
            self._remove(self.home / RUNS / run.key)
        if self.has_version(key):
            self.shelf.remove(key, self.home / "scratch")
        self._dataset.cache_clear()
        self._run.cache_clear()

    def delete_dataset(self, id: str) -> None:
        with self._lock(self.dataset_entry(id).id):
            self._drop_staged_erasure(id)
            self.records.delete(id)
            for version in reversed(self.dataset_entry(id).versions):
                self.discard_version(version.key)

    # Runs and their artifacts

    def open_run(
        self,
        version: str,
        settings: dict[str, Any],
        identity: Any = None,
        *,
        parent: str | None = None,
        incremental: bool = False,
    ) -> Run:
        """
        The version's run that has this `identity`, or else these settings. A new one begins with no artifacts, and
        follows on from the run `parent` as `Run` describes.
        """
        key = self.run_key(version, settings if identity is None else identity)
        if not self.has_run(key) or folders.is_damaged(self.home / RUNS / key):
            facts = {"version": self._folder(VERSIONS, version).name, "settings": settings, "created": time.time()}
            facts |= {"parent": parent, "incremental": incremental} if parent else {}
            with self.writing(self.dataset_of(version).id):
                folders.write(self.home / RUNS / key, Artifact(facts=facts), scratch=self.scratch)
        return self.run(key)

    def run_key(self, version: str, identity: Any) -> str:
        return key_of(version, identity)

    def run(self, key: str) -> Run:
        """The same object, until this or another process changes a record or a version."""
        folder = self._folder(RUNS, key)
        with self._opening:
            return self._run(folder, disk.stamp(folder / MANIFEST), self.records.stamp(), self._keys(VERSIONS))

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
        return formats.run_facts(folders.read_manifest(self._folder(RUNS, key)))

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
        with suppress(StoreError):  # it may be the only one that knows the members of a named segment
            self._store_members_of_names(self.dataset_of(self.run_facts(key)["version"]).id)
        self._remove(self._folder(RUNS, key))
        self._run.cache_clear()

    def prune_run(self, key: str, keep: Collection[str] = ()) -> None:
        """Removes its other artifacts to save space. Its manifest stays, so that its links can rebuild them."""
        run = self._folder(RUNS, key)
        if unwanted := [name for name in artifact_names(run) if name not in keep]:
            (run / PRUNED).touch()
            for name in unwanted:
                self._remove(artifact_folder(run, name))

    def is_pruned(self, key: str) -> bool:
        return (self._folder(RUNS, key) / PRUNED).exists()

    def _lock(self, id: str) -> BaseFileLock:
        if not disk.is_key(id):
            raise NotFound(folders.GONE)
        return disk.reentrant_lock(self.home / "scratch" / f"writing-{id}.lock")

    def _finish_if_possible(self, id: str) -> None:
        """On a full disk it is not, and deleting must still work."""
        with suppress(StoreError, OSError), self.writing(id):
            pass

    def _drop_staged_erasure(self, id: str) -> None:
        """What was rewritten must not bring a deleted version back. If it is not ready, it will be done again."""
        rewriting.swap(self.home, id)
        for shelf in (VERSIONS, RUNS):
            shutil.rmtree(self.home / REWRITING / id / shelf, ignore_errors=True)

    def _place_for(self, key: str, dataset: Dataset, into: DatasetEntry | None, source: str) -> dict[str, Any]:
        with suppress(StoreError):
            return self.shelf.place_facts(key)
        place = {"created": time.time(), "source": source}
        if into:
            ancestors = [each.key for each in (into.current, *into.ancestors(into.current)) if each.key != key]
            place |= {"ancestors": ancestors[:ANCESTORS], "name": into.name}
            return place | {"dataset": into.id, "number": into.highest + 1}
        taken = any(version.facts.get("dataset") == key for version in self._entries(VERSIONS))
        id = secrets.token_hex(8) if taken else key
        return place | {"dataset": id, "number": 1, "name": dataset.name, "ancestors": []}

    def _remove(self, folder: Path) -> None:
        disk.remove(folder, scratch=self.home / "scratch")

    def _folder(self, shelf: str, key: str) -> Path:
        if not (disk.is_key(key) and (self.home / shelf / key).is_dir()):
            raise NotFound(folders.GONE)
        return self.home / shelf / key

    def _keys(self, shelf: str) -> tuple[str, ...]:
        return tuple(sorted(filter(disk.is_key, (path.name for path in (self.home / shelf).iterdir()))))

    def _entries(self, shelf: str) -> list[Entry]:
        found = []
        for key in self._keys(shelf):
            try:
                found.append(Entry(key, self.version_facts(key) if shelf == VERSIONS else self.run_facts(key)))
            except StoreError as error:
                found.append(Entry(key, {}, str(error)))
        return sorted(found, key=lambda entry: -entry.facts.get("created", 0))

    def _read_dataset(self, version: str, *_stamps: object) -> Dataset:
        return self.shelf.read(version, self.dataset_of(version).name)

    def _read_run(self, folder: Path, stamp: object, *_others: object) -> Run:
        run = self._bare_run(folder.name)
        id = self.version_facts(run.version)["dataset"]
        return replace(
            run,
            typed_names=self._typed_names(id),
            saved_groups=self.records.read(id, "groups"),
            campaigns=self.records.read(id, "campaigns"),
            do_not_contact=self.records.read(id, "do-not-contact"),
            current_dataset=lambda: self.dataset(self.dataset_entry(id).current.key),
            earlier_datasets=partial(self._earlier_datasets, run.version),
            damaged_records=[topic for topic, _ in self.records.damaged(id)],
            opened_as=stamp,
        )

    def _bare_run(self, key: str) -> Run:
        """Without what people have typed."""
        facts = self.run_facts(key)
        return Run(
            key,
            self.home / RUNS / key,
            lambda: self.scratch,
            self.dataset(facts["version"]),
            facts["settings"],
            facts["version"],
            parent=partial(self._nearest_whole, facts.get("parent", "")),
            incremental=facts.get("incremental", False),
            erased_rows=facts.get("erased_rows", ()),
        )

    def _earlier_datasets(self, version: str) -> Iterator[Dataset]:
        entry = self.dataset_of(version)
        for ancestor in entry.ancestors(own) if (own := entry.version(version)) else ():
            with suppress(StoreError):
                yield self.shelf.read(ancestor.key)

    def _nearest_whole(self, key: str) -> Run | None:
        """This run, or if it has been pruned the nearest of its ancestors that has not."""
        try:
            while self.is_pruned(key) and not self.has_run(key, SEGMENTS):
                key = self.run_facts(key).get("parent", "")
            return self.run(key)
        except StoreError:
            return None

    def _typed_names(self, id: str) -> dict[str, dict[str, Any]]:
        return formats.typed_names(self.records.read(id, "segments"), partial(self._segments_of, id))

    def _segments_of(self, id: str) -> Iterator[tuple[pd.Series, Artifact]]:
        """The users' ids and the segments of each run that has any, newest first."""
        for entry in self.runs_of(self.dataset_entry(id)):
            with suppress(StoreError):
                run = self._bare_run(entry.key)
                yield run.dataset.users["id"], run.read(SEGMENTS)

    def _store_members_of_names(self, id: str) -> None:
        """Before any change, since the runs that know those members may go. It is a single step."""
        if (typed := self._typed_names(id)) != self.records.read(id, "segments"):
            self.records.amend(id, "segments", typed)


def _linked(versions: list[Entry]) -> tuple[Entry, ...]:
    """The versions of one data set, newest first, each with its `ancestors`."""
    readable = {version.key: version.facts for version in versions if version.facts}
    for facts in readable.values():
        facts["ancestors"] = formats.ancestors(facts, readable)
    return tuple(sorted(versions, key=lambda version: -version.number))


def _found(entries: list[DatasetEntry]) -> DatasetEntry:
    if not entries:
        raise NotFound(folders.GONE)
    return entries[0]


def _make_private(home: Path) -> None:
    """The shelves are always closed to others. So is `home`, unless it is a folder with other uses."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    if all(path.name in (*SHELVES, RECORDS, REWRITING) for path in home.iterdir()):
        home.chmod(0o700)
    for name in SHELVES:
        (home / name).mkdir(mode=0o700, exist_ok=True)
        (home / name).chmod(0o700)
