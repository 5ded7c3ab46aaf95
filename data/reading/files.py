"""The tables at a path: which holds the ratings or orders, and which may describe users or items."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path

from data.choices import ALL, Choices
from data.errors import DataError
from data.outputs import is_output
from data.reading import movielens, selection, vocabulary
from data.reading.sources import CLUTTER, Source, find_sources, stem
from data.reading.table import Table

MOST_SIBLINGS, LARGEST_SIBLING = 12, 200_000_000


class Files:
    """
    Keeps the tables that it has read, so that a change of choices costs no second parse.
    Choices can name no file outside `path` unless they are `local`: given on this machine, not by a browser.
    """

    def __init__(self, path: Path, *, local: bool = False) -> None:
        self.path, self.local = path, local
        own = find_sources(path)
        sources = movielens.recognise(own + (_siblings(path) if local else []))
        self.own, self.beside = sources[: len(own)], sources[len(own) :]
        self.unreadable: dict[str, DataError] = {}
        self._tables: dict[tuple[Source, Choices], Table] = {}

    @property
    def name(self) -> str:
        return self.path.resolve().name if self.path.is_dir() else stem(self.path.name)

    def read(self, source: Source, choices: Choices, main: bool = False) -> Table:
        key = source, Choices(header=choices.header if main else None, encoding=choices.encoding)
        if key not in self._tables:
            self._tables[key] = source.read(key[1])
        return self._tables[key]

    def find(self, name: str) -> Source:
        """By its name, that of its sheet, or its path."""
        for source in self.own:
            if name in (source.name, source.name.rpartition("/")[2], source.name.rpartition(": ")[2]):
                return source
        for path in (Path(name), self.path.parent / name) if self.local else ():
            if path.is_file():
                return find_sources(path)[0]
        raise DataError(f"There is no table “{name}”. Choose from: {', '.join(each.name for each in self.own)}.")

    def main_sources(self, choices: Choices) -> list[Source]:
        if choices.table not in (None, ALL):
            return [self.find(str(choices.table))]
        if len(self.own) == 1:
            return self.own
        heads = {each: head for each, head in self._heads.items() if each.name not in (choices.users, choices.items)}
        if not heads:
            raise next(iter(self.unreadable.values()), DataError("No table is left to hold the ratings or orders."))
        return selection.select(heads, take_all=choices.table == ALL)

    def orders_for(self, lines: Table) -> tuple[Source, str] | None:
        """The table of orders, and its key, where the main table has order lines that name no customer."""
        if len(self.own) == 1 or not selection.merit(lines).order_lines:
            return None
        found = [(source, key) for source, head in self._heads.items() if (key := selection.order_key(head))]
        return found[0] if len(found) == 1 else None

    def may_describe(self, source: Source) -> bool:
        """Whether it is worth reading in full as a table of users or items."""
        return source in self.beside or (source in self._heads and not selection.merit(self._heads[source]).pairs)

    @cached_property
    def _heads(self) -> selection.Heads:
        heads = {}
        for source in self.own:
            try:
                heads[source] = source.read(Choices(), head_only=True)
            except DataError as error:
                self.unreadable[source.name] = error
        return heads


def _siblings(path: Path) -> list[Source]:
    """Tables next to a single file whose names speak of users or items. Among many, none is likely to belong."""
    found: list[Source] = []
    with suppress(OSError):
        if path.is_file() and path.suffix != ".zip":
            beside = sorted(each for each in path.parent.iterdir() if each.name != path.name and _may_be_list(each))
            for each in beside if len(beside) <= MOST_SIBLINGS else ():
                with suppress(DataError):
                    found += find_sources(each)
    return found


def _may_be_list(path: Path) -> bool:
    named = any(vocabulary.file_is_about(path.name, side) for side in ("user", "item"))
    plain = path.suffix != ".zip" and not (CLUTTER.search(path.name) or is_output(path))
    return named and plain and path.is_file() and path.stat().st_size < LARGEST_SIBLING
