"""
The one registry of exported tables. A table is a function of a run, declared with `on_page` or `in_file`.

Its other parameters say what it needs. For the page they are fields of the address, such as `selection` and `period`,
and for the command line they are a command's options.
"""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import UnionType
from typing import Any, TypeVar

import pandas as pd

from data.errors import NotFound
from data.sources.own_output import Heading
from data.store.runs import Run

CHANGED = "The selection has changed. Select it again, then export."


@dataclass(frozen=True, eq=False)
class Export:
    """The page names its file by the `title`. The `notes` are for whoever asked, and say what was left out."""

    rows: pd.DataFrame
    title: str = ""
    notes: Sequence[str] = ()


Maker = TypeVar("Maker", bound=Callable[..., Export])


@dataclass(frozen=True)
class Table:
    """`of` is the kind of selection that it is about, if any. `columns` come first, in this order, for all data."""

    make: Callable[..., Export]
    of: type | UnionType | None = None
    columns: tuple[str, ...] = ()

    def export(self, run: Run, options: Mapping[str, Any]) -> Export:
        """Of the `options`, the table gets those that it names."""
        if self.of and not isinstance(options["selection"], self.of):
            raise NotFound(CHANGED)
        _, *wanted = inspect.signature(self.make).parameters
        made = self.make(run, **{name: value for name, value in options.items() if name in wanted})
        ordered = made.rows[[*self.columns, *made.rows.columns.drop(list(self.columns))]]
        return Export(ordered, made.title, [note for note in made.notes if note])


ON_PAGE: dict[str, Table] = {}
IN_FILES: dict[str, Table] = {}


def on_page(name: str, *, of: type | UnionType | None = None) -> Callable[[Maker], Maker]:
    """Declares a table for people, in the data's own words. `tables.buttons(name)` puts it on the page."""

    def declare(make: Maker) -> Maker:
        ON_PAGE[name] = Table(make, of)
        return make

    return declare


def in_file(name: str, *columns: str) -> Callable[[Maker], Maker]:
    """
    Declares a table for programs, which may rely on these first `columns`. Its `name` is that of the command that
    writes it, or else of its file in the folder of `train --export`.
    """

    def declare(make: Maker) -> Maker:
        IN_FILES[name] = Table(make, columns=columns)
        return make

    return declare


def map_files() -> list[str]:
    """The files that `train --export` may write."""
    return [name for name in IN_FILES if name.endswith(".csv")]


def headings() -> list[Heading]:
    """How the files for programs begin, for the reader to pass them over."""
    return [Heading(table.columns, name if name in map_files() else None) for name, table in IN_FILES.items()]
