"""What people type or choose, kept apart from versions and runs: small JSON files, by a data set's id."""

import json
import secrets
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from data import disk

Topic = Literal["dataset", "segments", "groups", "campaigns", "do-not-contact", "erased"]
TOPICS: dict[Topic, str] = {
    "dataset": "name, settings and choice of version",
    "segments": "segment names",
    "groups": "saved groups",
    "campaigns": "saved campaigns",
    "do-not-contact": "list of people not to contact",
    "erased": "list of erased customers",
}


class Records:
    """
    The folder is made at the first change, so that a store on a full disk opens without it.

    A damaged file reads as empty, and is never overwritten: the next change sets it aside, and `damaged` lists it.
    """

    def __init__(self, folder: Path, scratch: Callable[[], Path]) -> None:
        self.folder, self._scratch = folder, scratch

    def read(self, id: str, topic: Topic) -> dict[str, Any]:
        return self._content(id, topic) or {}

    def amend(self, id: str, topic: Topic, changes: dict[str, Any]) -> None:
        """In one step. None removes an entry."""
        scratch, path = self._scratch(), self._path(id, topic)
        self.folder.mkdir(mode=0o700, exist_ok=True)
        with disk.lock(self.folder / "records.lock"):
            if (content := self._content(id, topic)) is None:
                disk.replace(path, path.with_suffix(f".{secrets.token_hex(2)}.damaged"))
            content = {name: value for name, value in ((content or {}) | changes).items() if value is not None}
            disk.replace_json(path, content, scratch=scratch)

    def damaged(self, id: str) -> list[tuple[Topic, Path]]:
        """The files that cannot be read, until they are mended or deleted."""
        found = [(topic, self._path(id, topic)) for topic in TOPICS if self._content(id, topic) is None]
        return found + [(topic, path) for topic in TOPICS for path in self.folder.glob(f"{id}-{topic}.*.damaged")]

    def ids_with(self, topic: Topic) -> list[str]:
        return [path.name.partition("-")[0] for path in self.folder.glob(f"*-{topic}.json")]

    def delete(self, id: str) -> None:
        """Who was erased is remembered even then, so that importing the old files again does not bring them back."""
        for path in self.folder.glob(f"{id}-*"):
            if path != self._path(id, "erased"):
                disk.unlink(path)

    def stamp(self, topic: str = "*") -> tuple[Any, ...]:
        """Differs after any change, since each puts a new file in place."""
        return tuple((path.name, disk.stamp(path)) for path in sorted(self.folder.glob(f"*-{topic}.*")))

    def _content(self, id: str, topic: Topic) -> dict[str, Any] | None:
        """None if the file is damaged."""
        try:
            text = disk.read(self._path(id, topic))
        except FileNotFoundError:
            return {}
        with suppress(ValueError):
            content = disk.showable(json.loads(text))
            if isinstance(content, dict) and all(_is_whole(topic, entry) for entry in content.values()):
                return content
        return None

    def _path(self, id: str, topic: Topic) -> Path:
        return self.folder / f"{id}-{topic}.json"


def _is_whole(topic: Topic, entry: Any) -> bool:
    if topic == "segments" and isinstance(entry, dict):
        return entry.keys() >= {"name", "members", "share"}
    if topic in ("groups", "campaigns"):
        return isinstance(entry, dict) and "name" in entry
    return topic != "segments" or isinstance(entry, str)
