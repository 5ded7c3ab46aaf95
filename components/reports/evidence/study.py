"""What a study found, in a form that the page and `tastemap evaluate` can both show."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, Literal

import pandas as pd

from components.figures.style import Figure
from data.errors import NotFound
from data.store.runs import Run
from data.words import RATINGS, Words, words_for
from models.tables.registry import Export


@dataclass(frozen=True)
class Field:
    """
    A column of a scoreboard, whose `key` is its name in the frame. Neighbours of one `family` share a heading, and
    the first one's `help`. The texts are templates for `Words.fill`.
    """

    key: str
    title: str
    spec: str = ""  # how numbers are formatted; empty for text
    best: Literal["min", "max", None] = None
    family: str = ""
    help: str = ""

    @property
    def heading(self) -> str:
        return ": ".join(filter(None, (self.family, self.title)))

    def worded(self, words: Words) -> "Field":
        return replace(self, title=words.fill(self.title), family=words.fill(self.family), help=words.fill(self.help))


@dataclass(frozen=True, eq=False)
class Scoreboard:
    frame: pd.DataFrame
    fields: list[Field]

    def export(self, words: Words = RATINGS) -> pd.DataFrame:
        """Unrounded, under headings that stand alone. Files for programs have the same words for all data."""
        return pd.DataFrame({words.fill(each.heading): self.frame[each.key] for each in self.fields})

    def shown(self, words: Words) -> "Scoreboard":
        """In the data's words, and without the fields that no row has."""
        return Scoreboard(self.frame, [each.worded(words) for each in self.fields if self.frame[each.key].count()])

    def families(self) -> list[list[Field]]:
        return [list(same) for _, same in groupby(self.fields, lambda each: each.family or each.key)]

    def cells(self) -> list[tuple[tuple[str, bool], ...]]:
        """Row by row, each cell's text and whether it is the best of its column."""
        return list(zip(*map(self._cells, self.fields), strict=True))

    def _cells(self, column: Field) -> list[tuple[str, bool]]:
        values = self.frame[column.key]
        texts = [spelled(value, column.spec) for value in values]
        best = format(values.agg(column.best), column.spec) if column.best and values.count() > 1 else None
        return [(text, text == best) for text in texts]


@dataclass(frozen=True, eq=False)
class Outcome:
    summary: str
    table: Scoreboard | None  # None where the summary says why there is nothing to show
    note: str
    charts: dict[str, Figure] = field(default_factory=dict)


@dataclass(frozen=True)
class Study:
    """
    `artifacts` and `find` take the run and the dimensions of the maps. `find` gives None until enough exist.
    `title` and `purpose` are templates for `Words.fill`.
    """

    name: str
    title: str
    purpose: str
    artifacts: Callable[[Run, int], list[str]]
    find: Callable[[Run, int], Outcome | None]

    def export(self, run: Run, dims: int) -> Export:
        found = self.find(run, dims)
        if found is None or found.table is None:
            raise NotFound("This test has not been run yet. Run it first.")
        return Export(found.table.export(words_for(run.dataset.kind)), f"{run.dataset.name} {self.name}")


def spelled(value: Any, spec: str) -> str:
    return "–" if pd.isna(value) else format(value, spec)


def judged(facts: Mapping[str, Any] | pd.Series, words: Words) -> str:
    """Whom a ranking was tested on."""
    tested, eligible = int(facts["judged_users"]), int(facts["eligible_users"])
    if not eligible:
        return f"No {words.pair} was held out, so rankings cannot be tested. Add more data."
    if tested < eligible:
        whom = f"{eligible:,} {words.users} with a hidden {words.pair}"
        return f"Rankings are estimated from a random sample: {tested:,} of the {whom}."
    return f"Rankings are tested on every {words.user} with a hidden {words.pair} ({eligible:,})."
