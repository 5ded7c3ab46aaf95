"""A data set's versions: how they are listed, and how each is written, whole or as its changes from an earlier one."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from data import disk
from data.errors import Damaged, NotFound, StoreError
from data.history.dataset import TABLES, Dataset
from data.store import deltas, folders, formats
from data.store.folders import Artifact

DESCRIPTION = ("kind", "like", "generated", "summary", "has_history", "has_guests")
PLACE = ("dataset", "number", "name", "created", "ancestors", "source", "read_differently")
"""The facts that tie a version to its data set. They are written with it, so that adding one is a single step."""

KEPT_AS_BASE = ".base"  # ends the folder name of a deleted version until the later ones no longer rest on it
STRIDE = 8  # every 8th version holds the changes of 8, every 64th those of 64, so that few are read to open one


@dataclass(frozen=True)
class Entry:
    """A stored version or run, as far as its manifest tells. One with a `problem` has no facts."""

    key: str
    facts: dict[str, Any]
    problem: str | None = None

    @property
    def number(self) -> int:
        """Of a version, among those of its data set."""
        return self.facts.get("number", 1)


@dataclass(frozen=True)
class DatasetEntry:
    """
    `versions` has the newest first. `record` holds what people have typed or chosen: a `name`, `settings`, and a
    version that was made `current` when the highest number was `highest`. One that is added later takes over from it.
    """

    id: str
    versions: tuple[Entry, ...]
    record: dict[str, Any]

    @property
    def name(self) -> str:
        return self.record.get("name") or self.versions[0].facts.get("name", "Cannot be opened")

    @property
    def highest(self) -> int:
        return max(self.versions[0].number, self.record.get("highest", 0))

    @property
    def current(self) -> Entry:
        newest = self.versions[0]
        chosen = self.record.get("current") if newest.number <= self.record.get("highest", 0) else None
        return self.version(chosen) or newest

    def version(self, key: str | None) -> Entry | None:
        return next((version for version in self.versions if version.key == key), None)

    def ancestors(self, version: Entry) -> Iterator[Entry]:
        """The version that it was made from, then that one's, and so on. Those that were deleted are passed over."""
        by_key = {each.key: each for each in self.versions}
        while parent := next((by_key[key] for key in version.facts.get("ancestors", ()) if key in by_key), None):
            if parent.number >= version.number:  # it was deleted, and stored again later
                return
            yield (version := parent)

    def parent(self, version: Entry) -> Entry | None:
        return next(self.ancestors(version), None)


class Shelf:
    """The folder of versions. Those that it lacks are looked for on the shelf `behind` it."""

    def __init__(self, folder: Path, behind: "Shelf | None" = None) -> None:
        self.folder, self._behind = folder, behind

    def facts(self, key: str) -> dict[str, Any]:
        folder = self.place(key)
        return formats.version_facts(key, folders.read_manifest(folder))

    def place(self, key: str) -> Path:
        for folder in (self.folder / key, self.folder / f"{key}{KEPT_AS_BASE}"):
            if folder.is_dir():
                return folder
        if self._behind:
            return self._behind.place(key)
        raise NotFound(folders.GONE)

    def place_facts(self, key: str) -> dict[str, Any]:
        return {name: value for name, value in self.facts(key).items() if name in PLACE}

    def deleted(self) -> dict[str, dict[str, Any]]:
        """The facts, by key, of those that are only kept as a base."""
        found = {}
        for folder in self.folder.glob(f"*{KEPT_AS_BASE}"):
            with suppress(StoreError):
                found[folder.stem] = self.facts(folder.stem)
        return found

    def is_only_a_base(self, key: str) -> bool:
        return (self.folder / f"{key}{KEPT_AS_BASE}").is_dir()

    def all_facts(self) -> dict[str, dict[str, Any]]:
        """By key, of every version whose manifest can be read, with those that are only kept as a base."""
        found = {}
        for key in filter(disk.is_key, (path.stem for path in self.folder.iterdir())):
            with suppress(StoreError):
                found[key] = self.facts(key)
        return found

    def read(self, key: str, name: str = "") -> Dataset:
        facts, stored = self.facts(key), folders.read(self.place(key))
        tables: dict[str, Any] = formats.tables(stored.tables, facts["kind"])
        if "base" in facts:
            try:
                tables = deltas.applied(self.read(facts["base"]), stored)
            except NotFound as error:
                raise Damaged(folders.DAMAGED) from error
        return Dataset(name=name, fees=tuple(facts["fees"]), **tables, **{each: facts[each] for each in DESCRIPTION})

    def is_sound(self, key: str) -> bool:
        try:
            base = folders.verify(self.place(key))["facts"].get("base")
        except (Damaged, NotFound):
            return False
        return base is None or self.is_sound(base)

    def artifact(self, dataset: Dataset, place: dict[str, Any], base: str | None, depth: int) -> Artifact:
        """What to store: the changes from the version `base`, unless that saves little."""
        facts = {name: getattr(dataset, name) for name in (*DESCRIPTION, "fees")} | place
        facts |= {"users": len(dataset.users), "items": int(dataset.sold.sum()), "pairs": len(dataset.pairs)}
        facts |= {"period": dataset.dates, "content": dataset.key}
        with suppress(StoreError):
            if base and (changes := deltas.between(self.read(base), dataset)):
                return Artifact(changes.arrays, changes.tables, facts | {"base": base, "depth": depth})
        tables = {name: getattr(dataset, name) for name in TABLES}
        return Artifact(tables=tables, facts=facts)

    def base_after(self, parent: str | None) -> tuple[str | None, int]:
        """The base for a child of this version, and its depth: how many versions it is from one that is whole."""
        if parent is None or not self.is_sound(parent):
            return None, 0
        depth, step = self.facts(parent).get("depth", 0) + 1, 1
        while depth % (step * STRIDE) == 0:
            step *= STRIDE
        while (facts := self.facts(parent)).get("depth", 0) > depth - step:
            parent = str(facts["base"])
        return parent, depth

    def remove(self, key: str, scratch: Path) -> None:
        """Needs no free space. Its files stay, out of sight, for as long as a later version is rebuilt from them."""
        disk.rename(self.folder / key, self.folder / f"{key}{KEPT_AS_BASE}")
        bases = {each: facts.get("base") for each, facts in self.all_facts().items()}
        needed = {each for each in bases if (self.folder / each).is_dir()}
        while more := {bases.get(each) for each in needed} - needed - {None}:
            needed |= {str(each) for each in more}
        for folder in list(self.folder.glob(f"*{KEPT_AS_BASE}")):
            if folder.stem not in needed:
                with suppress(FileNotFoundError):
                    disk.remove(folder, scratch=scratch)
