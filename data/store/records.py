"""What people type or choose, kept apart from versions and runs: small JSON files, by a data set's id."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from data import disk

Topic = Literal["dataset", "segments", "groups", "campaigns", "do-not-contact"]
"""A data set's name and chosen version; segments' names by their ids; saved groups by theirs."""


class Records:
    """The folder is made at the first change, so that a store on a full disk opens without it."""

    def __init__(self, folder: Path, scratch: Callable[[], Path]) -> None:
        self.folder, self._scratch = folder, scratch

    def read(self, id: str, topic: Topic) -> dict[str, Any]:
        with suppress(FileNotFoundError, ValueError, TypeError):
            return dict(disk.showable(json.loads(disk.read(self._path(id, topic)))))
        return {}

    def amend(self, id: str, topic: Topic, changes: dict[str, Any]) -> None:
        """In one step. None removes an entry."""
        scratch = self._scratch()
        self.folder.mkdir(mode=0o700, exist_ok=True)
        with disk.lock(self.folder / "records.lock"):
            content = {name: value for name, value in (self.read(id, topic) | changes).items() if value is not None}
            disk.replace_json(self._path(id, topic), content, scratch=scratch)

    def delete(self, id: str) -> None:
        for path in self.folder.glob(f"{id}-*.json"):
            disk.unlink(path)

    def stamp(self) -> list[Any]:
        """Differs after any change, since each puts a new file in place."""
        found = []
        for path in sorted(self.folder.glob("*.json")):
            with suppress(OSError):
                state = path.stat()
                found.append([path.name, state.st_ino, state.st_mtime_ns, state.st_size])
        return found

    def _path(self, id: str, topic: Topic) -> Path:
        return self.folder / f"{id}-{topic}.json"
