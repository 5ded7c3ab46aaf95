"""What a study found, in a form that the page and `tastemap evaluate` can both show."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, Literal

import pandas as pd

from components.figures.plot import Figure
from data.runs import Run


@dataclass(frozen=True)
class Column:
    """`key` is the column in the table's frame. Neighbouring columns of one `group` share a heading, and its `help`."""

    key: str
    title: str
    spec: str = ""  # how numbers are formatted; empty for text
    best: Literal["min", "max", None] = None
    group: str = ""
    help: str = ""


@dataclass(frozen=True, eq=False)
class Table:
    frame: pd.DataFrame
    columns: list[Column]

    def export(self) -> pd.DataFrame:
        """Unrounded, under headings that stand alone."""
        return pd.DataFrame({": ".join(filter(None, (c.group, c.title))): self.frame[c.key] for c in self.columns})

    def groups(self) -> list[list[Column]]:
        return [list(same) for _, same in groupby(self.columns, lambda column: column.group or column.key)]

    def cells(self) -> list[tuple[tuple[str, bool], ...]]:
        """Row by row, each cell's text and whether it is the best of its column."""
        return list(zip(*map(self._cells, self.columns), strict=True))

    def _cells(self, column: Column) -> list[tuple[str, bool]]:
        values = self.frame[column.key]
        texts = [spelled(value, column.spec) for value in values]
        best = format(values.agg(column.best), column.spec) if column.best and values.count() > 1 else None
        return [(text, text == best) for text in texts]


@dataclass(frozen=True, eq=False)
class Findings:
    summary: str
    table: Table
    note: str
    charts: dict[str, Figure] = field(default_factory=dict)


@dataclass(frozen=True)
class Study:
    """`artifacts` and `find` take the run and the dimensions of the maps. `find` gives None until enough exist."""

    name: str
    title: str
    purpose: str
    artifacts: Callable[[Run, int], list[str]]
    find: Callable[[Run, int], Findings | None]


def spelled(value: Any, spec: str) -> str:
    return "–" if pd.isna(value) else format(value, spec)


def judged(facts: Mapping[str, Any] | pd.Series) -> str:
    """Whom a ranking was tested on."""
    tested, eligible = int(facts["judged_users"]), int(facts["eligible_users"])
    if not eligible:
        return "No like was held out, so rankings cannot be tested. Add more data."
    if tested < eligible:
        return f"Rankings are estimated from a random sample: {tested:,} of the {eligible:,} users with a hidden like."
    return f"Rankings are tested on every user with a hidden like ({eligible:,})."
