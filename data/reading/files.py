"""The tables at a path: which holds the ratings or orders, and which may describe users or items."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from data.choices import ALL, Choices
from data.errors import DataError
from data.reading import limits, movielens, vocabulary
from data.reading.column import Column
from data.reading.question import Question
from data.reading.sources import CLUTTER, Source, find_sources, stem
from data.reading.table import Table

MAIN_NAMES = re.compile(f"{vocabulary.ORDER}|rating|review|sales|purchase|interaction|event|bewertung|vente|venta")
PERIOD = re.compile(f"{vocabulary.MONTH}|[qh]?\\d+|q|h")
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
        """Several where the ratings or orders are spread over files with the same headings."""
        if choices.table not in (None, ALL):
            return [self.find(str(choices.table))]
        if len(self.own) == 1:
            return self.own
        heads = {each: head for each, head in self._heads.items() if each.name not in (choices.users, choices.items)}
        if not heads:
            raise next(iter(self.unreadable.values()), DataError("No table is left to hold the ratings or orders."))
        merit = {source: _merit(head) for source, head in heads.items()}
        best = max(heads, key=lambda source: (merit[source], source.size, len(heads[source])))
        alike = [each for each in heads if _headings(heads[each]) == _headings(heads[best])]
        series = [each for each in alike if _series(each.name) == _series(best.name)]
        if choices.table == ALL:
            return alike
        rivals = [each for each in heads if merit[each] == merit[best] or (each in alike and heads[best].named)]
        rivals = [each for each in rivals if each not in series and (merit[best][0] or each.size > best.size / 2)]
        if rivals and not best.name.endswith("u.data"):
            answers = {each.name: each.name for each in (*series, *rivals)}
            answers |= {"All that have the same headings, together": ALL} if len(alike) > 1 else {}
            raise Question("More than one table could hold the ratings or orders. Which does?", "table", answers)
        return series

    def main_table(self, sources: list[Source], choices: Choices) -> Table:
        tables = [self.read(source, choices, main=True) for source in sources]
        return tables[0] if len(tables) == 1 else _stacked(tables)

    @cached_property
    def _heads(self) -> dict[Source, Table]:
        heads = {}
        for source in self.own:
            try:
                heads[source] = source.read(Choices(), head_only=True)
            except DataError as error:
                self.unreadable[source.name] = error
        return heads

    def may_describe(self, source: Source) -> bool:
        """Whether it is worth reading in full as a table of users or items."""
        head = self._heads.get(source) if source in self.own else None
        return source in self.beside or (head is not None and not _merit(head)[0])


def _siblings(path: Path) -> list[Source]:
    """Tables next to a single file whose names speak of users or items."""
    found: list[Source] = []
    with suppress(OSError):
        beside = sorted(path.parent.iterdir()) if path.is_file() and path.suffix != ".zip" else []
        beside = [each for each in beside if each.name != path.name and not CLUTTER.search(each.name)]
        beside = [
            each for each in beside if any(vocabulary.file_is_about(each.name, side) for side in ("user", "item"))
        ]
        for each in beside if len(beside) <= MOST_SIBLINGS else ():
            with suppress(DataError):
                if each.is_file() and each.suffix != ".zip" and each.stat().st_size < LARGEST_SIBLING:
                    found += find_sources(each)
    return found


def _merit(head: Table) -> tuple[bool, bool, bool, bool]:
    """How much a table looks like ratings or orders, the weightiest sign first."""
    user, item, rating, quantity = (
        vocabulary.ranked(head.headings, role) for role in ("user", "item", "rating", "quantity")
    )
    is_list = any(
        named and head.columns[named[0]].variety == len(head) and vocabulary.file_is_about(head.name, side)
        for side, named in (("user", user or head.headings), ("item", item or head.headings))
    ) and not (rating or quantity)
    by_name = MAIN_NAMES.search(vocabulary.squash(head.name.rpartition("/")[2])) is not None
    return (
        bool(user and item) and not is_list,
        bool(rating or quantity) and bool(user),
        by_name,
        len(head.columns) > 1 and not is_list,
    )


def _headings(table: Table) -> list[str]:
    return sorted(map(str.casefold, table.headings))


def _series(name: str) -> list[str]:
    """What is left of a name without its dates and numbers."""
    return [re.sub(r"\d+", "", word) for word in vocabulary.words(name) if not PERIOD.fullmatch(word)]


def _stacked(tables: list[Table]) -> Table:
    first = tables[0]
    starts = np.cumsum([0, *map(len, tables)]).tolist()
    limits.check_shape(starts[-1], len(first.columns), "The files together")
    return replace(
        first,
        name=f"{first.name} and {len(tables) - 1} more",
        columns={
            heading: Column.joined([table.columns[table.find(heading)].chunk() for table in tables])
            for heading in first.headings
        },
        lines=np.concatenate([table.lines for table in tables]),
        skipped=tuple(entry for table in tables for entry in table.skipped),
        starts={table.name: start for table, start in zip(tables, starts, strict=False)},
    )
