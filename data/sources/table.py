"""A table, whatever source it came from, and the account of the rows left out of it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from data.errors import DataError
from data.sources import vocabulary
from data.sources.column import Column

LINES_LISTED = 10
OVERLONG = "more cells than the table has columns"


@dataclass(frozen=True)
class Skipped:
    reason: str
    table: str
    rows: int
    lines: list[int]  # the first few


@dataclass(frozen=True, eq=False)
class Table:
    """`lines` (rows,) gives each row's line in its file, and `starts` the first row of each file."""

    name: str
    columns: dict[str, Column]
    lines: np.ndarray
    named: bool = True
    decimal: str | None = "point"  # what the format suggests, should the numbers not tell
    encoding: str | None = None
    skipped: tuple[Skipped, ...] = ()
    notes: tuple[str, ...] = ()
    lists: tuple[str, ...] = ()  # the headings of typed lists, which show as a|b
    of_order: tuple[str, ...] = ()  # the headings that came from a row for the whole order
    origins: dict[str, str] = field(default_factory=dict)  # the table that each joined column came from
    starts: dict[str, int] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def headings(self) -> list[str]:
        return list(self.columns)

    @property
    def files(self) -> np.ndarray:
        """(rows,): the place of each row's file among `starts`."""
        return np.searchsorted(list(self.starts.values())[1:], np.arange(len(self)), side="right")

    def headings_for(self, role: str) -> list[str]:
        """Those that may name the role, the surest first."""
        return vocabulary.ranked(self.headings, role)

    def is_key(self, heading: str) -> bool:
        """Whether nearly every row has a value of its own there. Rows that are repeated whole count once."""
        return self.columns[heading].variety > 0.9 * self._distinct_rows

    @cached_property
    def _distinct_rows(self) -> int:
        codes = {heading: self.columns[heading].codes for heading in self.headings[:20]}
        return pd.util.hash_pandas_object(pd.DataFrame(codes), index=False).nunique()

    def heading(self, reference: str) -> str | None:
        """That of a column given by its heading or its number from 1."""
        numbers = {str(number): heading for number, heading in enumerate(self.columns, 1)}
        known = numbers | {heading.casefold(): heading for heading in self.columns}
        return reference if reference in self.columns else known.get(reference.strip().casefold())

    def find(self, reference: str) -> str:
        if heading := self.heading(reference):
            return heading
        raise DataError(f"{self.name} has no column “{reference}”. Choose from: {', '.join(self.headings[:40])}.")

    def account(self, reason: str, rows: np.ndarray) -> list[Skipped]:
        """The entries for leaving out the row numbers `rows`, which ascend."""
        starts = self.starts or {self.name: 0}
        parts = zip(starts, np.split(rows, np.searchsorted(rows, list(starts.values())[1:])), strict=True)
        return [entry for name, part in parts for entry in skip(reason, name, self.lines[part])]

    def take(self, rows: np.ndarray, reason: str) -> "Table":
        """These row numbers, which ascend and may repeat. The others are skipped for this reason."""
        return replace(
            self,
            columns={heading: column[rows] for heading, column in self.columns.items()},
            lines=self.lines[rows],
            skipped=(*self.skipped, *self.account(reason, np.delete(np.arange(len(self)), rows))),
            starts={name: int(np.searchsorted(rows, start)) for name, start in self.starts.items()},
        )

    def without(self, reason: str, unwanted: np.ndarray) -> "Table":
        return self.take(np.flatnonzero(~unwanted), reason) if unwanted.any() else self

    def losses(self) -> list[str]:
        """The notes on a table that is joined to another."""
        lost = [each for each in self.skipped if each.reason == OVERLONG]
        told = "Rows of {0.table} skipped for having {0.reason}: {0.rows:,}, from line {0.lines[0]}."
        return [*self.notes, *map(told.format, lost)]


def skip(reason: str, table: str, lines: Any) -> list[Skipped]:
    first = list(dict.fromkeys(map(int, lines[:1000])))[:LINES_LISTED]
    return [Skipped(reason, table, len(lines), first)] if first else []


def tidy(table: Table) -> Table:
    """Without blank rows, repeats of the headings and a closing totals row."""
    written = [heading for heading in table.columns if table.named and not heading.startswith("Column ")]
    blank, repeated = np.ones(len(table), bool), np.full(len(table), bool(written))
    for heading, column in table.columns.items():
        blank &= blank.any() and ~column.filled
        repeated &= repeated.any() and (heading not in written or column.holds(heading))
    table = table.without("blank row", blank).without("repeats the headings", repeated[~blank])
    totals = np.zeros(len(table), bool)
    for row in range(max(1, len(table) - 3), len(table)):
        first = next(column for column in table.columns.values() if column.filled[row])
        label = first.values.iloc[first.codes[row]]
        totals[row] = vocabulary.means(label, vocabulary.TOTAL) and first.holds(label).sum() == 1
    return table.without("totals row", totals)
