"""A run: what training made from one version of a data set under one set of settings."""

import re
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import scipy.sparse as sp

from data.errors import NotFound
from data.history.dataset import Dataset
from data.history.ratings import Ratings
from data.store import folders
from data.store.folders import Artifact

ARTIFACT_NAME = re.compile(r"\w[\w-]{0,79}", re.ASCII)

found_missing: ContextVar[set[str]] = ContextVar("found_missing")
"""Where it is set, `Run.has` adds each artifact that it does not find, so that a cache learns what it rests on."""


def checked(name: str) -> str:
    """An artifact's name may come from a browser, and must not lead out of its run's folder."""
    if not ARTIFACT_NAME.fullmatch(name):
        raise NotFound("There is no such map or result. Choose one from the list.")
    return name


def artifact_folder(run: Path, name: str) -> Path:
    """Format 1 called metrics "figures"."""
    earlier = run / checked(name).replace("metrics-", "figures-")
    return earlier if earlier.is_dir() else run / name


def artifact_names(run: Path) -> list[str]:
    found = (path.name for path in run.glob("*") if ARTIFACT_NAME.fullmatch(path.name) and path.is_dir())
    return sorted(name.replace("figures-", "metrics-") for name in found)


@dataclass(eq=False)
class Run:
    """
    Artifacts are added one at a time and never change, so each is read from disk once.

    `parent()` gives the run that this one follows on from, if it is stored. If `incremental`, its map is kept and only
    what is new is placed. Otherwise the map is drawn anew, facing the same way and with its segments matched.

    `segment_names` and `saved_groups` are what people have typed for the data set, each by its stable id.
    """

    key: str
    folder: Path
    scratch: Callable[[], Path]  # asked for only to write, so that a full disk can still be browsed
    dataset: Dataset
    settings: dict[str, Any]
    version: str = ""  # the key under which `dataset` is stored
    parent: Callable[[], "Run | None"] = lambda: None
    incremental: bool = False
    segment_names: dict[str, str] = field(default_factory=dict)
    saved_groups: dict[str, dict[str, Any]] = field(default_factory=dict)
    campaigns: dict[str, dict[str, Any]] = field(default_factory=dict)
    do_not_contact: dict[str, dict[str, Any]] = field(default_factory=dict)
    current_dataset: Callable[[], Dataset | None] = lambda: None  # the version that is in use now
    _loaded: dict[str, Artifact] = field(default_factory=dict, repr=False)

    def base(self) -> "Run | None":
        return self.parent()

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
            self._loaded[name] = folders.read(artifact_folder(self.folder, name))
        return self._loaded[name]

    def write(self, name: str, artifact: Artifact) -> None:
        folders.write(artifact_folder(self.folder, name), artifact, scratch=self.scratch())
