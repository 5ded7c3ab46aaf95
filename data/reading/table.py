"""A table of text, whatever file it came from, and the account of the rows left out of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from data.errors import DataError
from data.reading import vocabulary
from data.reading.column import Column, encode
from data.reading.header import Rows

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
    decimal: str | None = None  # what the format suggests, should the numbers not tell
    skipped: tuple[Skipped, ...] = ()
    starts: dict[str, int] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def headings(self) -> list[str]:
        return list(self.columns)

    def find(self, reference: str) -> str:
        """The heading of a column given by its heading or its number from 1."""
        numbers = {str(number): heading for number, heading in enumerate(self.columns, 1)}
        folded = {heading.casefold(): heading for heading in self.columns}
        wanted = reference.strip().casefold()
        if heading := reference if reference in self.columns else folded.get(wanted) or numbers.get(wanted):
            return heading
        raise DataError(f"{self.name} has no column “{reference}”. Choose from: {', '.join(self.headings[:40])}.")

    def head(self, rows: int, columns: int) -> pd.DataFrame:
        return pd.DataFrame({heading: self.columns[heading][:rows].cells() for heading in self.headings[:columns]})

    def account(self, reason: str, rows: np.ndarray) -> list[Skipped]:
        """The entries for leaving out the row numbers `rows`, which ascend."""
        starts = self.starts or {self.name: 0}
        parts = np.split(rows, np.searchsorted(rows, list(starts.values())[1:]))
        return [
            entry for name, part in zip(starts, parts, strict=True) for entry in skip(reason, name, self.lines[part])
        ]

    def without(self, reason: str, unwanted: np.ndarray) -> "Table":
        """For the table of one file."""
        if not unwanted.any():
            return self
        keep = ~unwanted
        return replace(
            self,
            columns={heading: column[keep] for heading, column in self.columns.items()},
            lines=self.lines[keep],
            skipped=(*self.skipped, *self.account(reason, np.flatnonzero(unwanted))),
        )


def skip(reason: str, table: str, lines: Any) -> list[Skipped]:
    first = list(dict.fromkeys(map(int, lines[:1000])))[:LINES_LISTED]
    return [Skipped(reason, table, len(lines), first)] if first else []


def chunks_of(rows: Rows, width: int) -> list[pa.DictionaryArray]:
    """A chunk for each of `width` columns, with short rows padded."""
    padded = (row if len(row) == width else [*row, *[""] * width][:width] for row in rows)
    return [encode(cells) for cells in (zip(*padded, strict=True) if rows else [()] * width)]


def tidy(table: Table) -> Table:
    """Without blank rows, repeats of the headings and a closing totals row."""
    blank, repeated = np.ones(len(table), bool), np.full(len(table), table.named)
    for heading, column in table.columns.items():
        blank &= ~column.filled
        if repeated.any() and not heading.startswith("Column "):
            repeated &= column.holds(heading)
    repeated &= not all(heading.startswith("Column ") for heading in table.columns)
    table = table.without("blank row", blank).without("repeats the headings", repeated[~blank])
    totals = np.zeros(len(table), bool)
    for row in range(max(1, len(table) - 3), len(table)):
        totals[row] = _is_totals(list(table.columns.values()), row)
    return table.without("totals row", totals)


def _is_totals(columns: Sequence[Column], row: int) -> bool:
    first = next(column for column in columns if column.filled[row])
    label = first.values.iloc[first.codes[row]]
    return vocabulary.means(label, vocabulary.TOTAL) and first.holds(label).sum() == 1
