"""What the store lists, as far as manifests tell. No table is read."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Entry:
    """A stored version or run. One with a `problem` has no facts."""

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
    `versions` has the newest first. `record` holds what people have typed or chosen: a `name`, and a version that was
    made `current` when the highest number was `highest`. A version that is added later takes over from that one.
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
        return next((version for version in self.versions if version.key == chosen), newest)
