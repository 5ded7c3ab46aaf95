"""A run: what training made from one data set under one set of settings."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from data import folders
from data.dataset import Dataset
from data.errors import NotFound
from data.folders import Part
from data.ratings import Ratings

PART_NAME = re.compile(r"\w[\w-]{0,79}", re.ASCII)


def checked(name: str) -> str:
    """A part's name may come from a browser, and must not lead out of its run's folder."""
    if not PART_NAME.fullmatch(name):
        raise NotFound("There is no such map or result. Choose one from the list.")
    return name


def part_names(folder: Path) -> list[str]:
    return sorted(path.name for path in folder.glob("*") if PART_NAME.fullmatch(path.name) and path.is_dir())


@dataclass(eq=False)
class Run:
    """Parts are added one at a time and never change, so each is read from disk once."""

    key: str
    folder: Path
    scratch: Path
    dataset: Dataset
    settings: dict[str, Any]
    _loaded: dict[str, Part] = field(default_factory=dict, repr=False)

    @cached_property
    def ratings(self) -> Ratings:
        return self.dataset.ratings(self.settings["like"])

    def parts(self) -> list[str]:
        return part_names(self.folder)

    def has(self, name: str) -> bool:
        return PART_NAME.fullmatch(name) is not None and (self.folder / name).is_dir()

    def read(self, name: str) -> Part:
        if name not in self._loaded:
            self._loaded[name] = folders.read(self.folder / checked(name))
        return self._loaded[name]

    def write(self, name: str, part: Part) -> None:
        folders.write(self.folder / checked(name), part, scratch=self.scratch)
