"""A run: what training made from one version of a data set under one set of settings."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

from data import disk
from data.errors import NotFound, Rewritten
from data.history.dataset import Dataset
from data.history.ratings import Ratings
from data.store import folders, formats, names
from data.store.folders import Artifact

ARTIFACT_NAME = re.compile(r"\w[\w-]{0,79}", re.ASCII)
SEGMENTS = "segments"
PRUNED = "pruned"  # the file that marks a run whose artifacts were removed to save space, and are rebuilt on request

found_missing: ContextVar[set[str]] = ContextVar("found_missing")
"""Where it is set, `Run.has` adds each artifact that it does not find, so that a cache learns what it rests on."""


def checked(name: str) -> str:
    """An artifact's name may come from a browser, and must not lead out of its run's folder."""
    if not ARTIFACT_NAME.fullmatch(name):
        raise NotFound("There is no such map or result. Choose one from the list.")
    return name


def artifact_folder(run: Path, name: str) -> Path:
    return formats.artifact_folder(run, checked(name))


def artifact_names(run: Path) -> list[str]:
    found = (path for path in run.glob("*") if ARTIFACT_NAME.fullmatch(path.name) and path.is_dir())
    return sorted(map(formats.artifact_name, found))


def original_rows(erased_rows: Sequence[int], rows: np.ndarray) -> np.ndarray:
    """The numbers that these rows of users had before the sorted `erased_rows` were taken out."""
    kept_before = np.array(erased_rows, int) - np.arange(len(erased_rows))
    return rows + np.searchsorted(kept_before, rows, side="right")


@dataclass(eq=False)
class Run:
    """
    Artifacts are added one at a time and never change, so each is read from disk once.

    `parent()` gives the nearest earlier run that this one follows on from and that is still stored whole. If
    `incremental`, that run's map is kept and only what is new is placed. Otherwise the map is drawn anew, facing the
    same way and with its segments matched.

    `typed_names`, `saved_groups`, `campaigns` and `do_not_contact` are what people have typed for the data set.
    """

    key: str
    folder: Path
    scratch: Callable[[], Path]  # asked for only to write, so that a full disk can still be browsed
    dataset: Dataset
    settings: dict[str, Any]
    version: str = ""  # the key under which `dataset` is stored
    parent: Callable[[], "Run | None"] = lambda: None
    incremental: bool = False
    typed_names: dict[str, dict[str, Any]] = field(default_factory=dict)
    saved_groups: dict[str, dict[str, Any]] = field(default_factory=dict)
    campaigns: dict[str, dict[str, Any]] = field(default_factory=dict)
    do_not_contact: dict[str, dict[str, Any]] = field(default_factory=dict)
    current_dataset: Callable[[], Dataset | None] = lambda: None  # the version that is in use now
    earlier_datasets: Callable[[], Iterable[Dataset]] = tuple  # its version's ancestors, nearest first
    damaged_records: Sequence[str] = ()  # the topics of which something typed has been lost
    erased_rows: Sequence[int] = ()  # of users, as the run first numbered them
    opened_as: object = None  # the stamp of its manifest
    _loaded: dict[str, Artifact] = field(default_factory=dict, repr=False)

    @property
    def segment_names(self) -> dict[str, str]:
        """The typed names that have found a segment on this map, by that segment's id."""
        return {id: self.typed_names[key]["name"] for id, key in self.name_records.items()}

    @property
    def name_records(self) -> dict[str, str]:
        """For each segment that has a typed name, by its id, that name's key in `typed_names`."""
        return self._placed_names if self.typed_names and self.has(SEGMENTS) else {}

    @cached_property
    def _placed_names(self) -> dict[str, str]:
        found = self.read(SEGMENTS)
        return names.placed(
            self.typed_names, self.dataset.users["id"], found.arrays["user_segment"], found.facts["ids"]
        )

    @cached_property
    def ratings(self) -> Ratings:
        return self.dataset.ratings(self.settings["like"])

    @cached_property
    def had(self) -> sp.csr_array:
        """(users, items), 1 for whatever the user has rated or bought, even if they sent it back."""
        seen, returned = self.ratings.seen, self.dataset.returned
        return seen.maximum(returned) if returned.nnz else seen

    def artifacts(self) -> list[str]:
        return artifact_names(self.folder)

    def has(self, name: str) -> bool:
        if ARTIFACT_NAME.fullmatch(name) and artifact_folder(self.folder, name).is_dir():
            return True
        found_missing.get(set()).add(name)
        return False

    def read(self, name: str) -> Artifact:
        if name not in self._loaded:
            stored = folders.read(artifact_folder(self.folder, name))
            self._require_unchanged()
            self._loaded[name] = formats.artifact(name, stored, self.key, lambda: self.ratings)
        return self._loaded[name]

    def write(self, name: str, artifact: Artifact) -> None:
        folders.write(
            artifact_folder(self.folder, name), artifact, scratch=self.scratch(), check=self._require_unchanged
        )

    def _require_unchanged(self) -> None:
        now = disk.stamp(self.folder / folders.MANIFEST)
        if self.opened_as and now and now != self.opened_as:
            raise Rewritten("A customer has just been erased from this map. Try again.")
