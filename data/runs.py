"""A run: what training made from one data set under one set of settings."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from data import folders
from data.dataset import Dataset
from data.folders import Part
from data.ratings import Ratings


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
        return sorted(path.name for path in self.folder.iterdir() if path.is_dir())

    def has(self, name: str) -> bool:
        return (self.folder / name).is_dir()

    def read(self, name: str) -> Part:
        if name not in self._loaded:
            self._loaded[name] = folders.read(self.folder / name)
        return self._loaded[name]

    def write(self, name: str, part: Part) -> None:
        folders.write(self.folder / name, part, scratch=self.scratch)
