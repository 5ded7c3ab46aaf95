"""The steps from files to a data set."""

from dataclasses import asdict, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from data import interactions
from data.choices import Choices
from data.dataset import Dataset, assemble
from data.errors import DataError
from data.reading import scale, selection, wide
from data.reading.column import Column
from data.reading.files import Files
from data.reading.roles import Roles, find_roles
from data.reading.rows import Rows, exclude, read_rows
from data.reading.sides import Side, gather
from data.reading.sources import Source
from data.reading.table import Table

DOMINANT = 0.25
NEEDS = "It needs a row for each rating or purchase, with a customer and a product."


class Reading:
    """Files under one set of choices. Any step may raise a DataError; a preview shows those that came before it."""

    def __init__(self, files: Files, choices: Choices) -> None:
        self.files, self.choices = files, choices

    @cached_property
    def sources(self) -> list[Source]:
        return self.files.main_sources(self.choices)

    @cached_property
    def table(self) -> Table:
        """The ratings or orders as the file has them."""
        table = selection.stacked([self.files.read(each, self.choices, main=True) for each in self.sources])
        if len(table.columns) < 2 or not len(table):
            lack = "only one column" if len(table) else "no rows of data"
            raise DataError(f"{table.name} has {lack}. {NEEDS}")
        if self.orders:
            return selection.with_orders(table, self.files.read(self.orders[0], self.choices), self.orders[1])
        return table

    @cached_property
    def orders(self) -> tuple[Source, str] | None:
        return self.files.orders_for(self.files.read(self.sources[0], self.choices, main=True))

    @property
    def used(self) -> list[Source]:
        return [*self.sources, self.orders[0]] if self.orders else self.sources

    @cached_property
    def is_wide(self) -> bool:
        return wide.is_wide(self.table, self.choices)

    @cached_property
    def layout(self) -> tuple[Table, Roles, list[str]]:
        """A table with a row for each rating or purchase, what its columns hold, and notes."""
        if self.is_wide:
            return wide.lengthen(self.table, self.choices)
        return self.table, find_roles(self.table, self.choices), []

    @cached_property
    def dataset(self) -> Dataset:
        choices, (table, roles, notes) = self.choices, self.layout
        rows = read_rows(table, roles, choices, self.is_wide)
        others = [source for source in self.files.own + self.files.beside if source not in self.used]
        sides = gather(self.files, others, rows, roles, choices)
        for side, unwanted in (("user", choices.exclude_users), ("item", choices.exclude_items)):
            if unwanted:
                exclude(rows, side, sides[side].names, unwanted)
        lines = _interactions(rows)
        present = {name: _renumber(lines, name, len(side.ids)) for name, side in sides.items()}
        users, items = (side.frame(present[name], choices) for name, side in sides.items())
        rows.notes += notes + _dominant_user(rows) + _unused_attributes(sides, users, items)
        orders = {"orders": _orders(rows.order, lines)} if rows.order else {}
        name, kind = (choices.name or "").strip() or self.files.name, "ratings" if rows.scale else "events"
        dataset = assemble(users, items, lines, name=name, kind=kind, like=1.0, **orders)
        self._require_many(dataset)
        pairs, matches = dataset.pairs, [m for name in sides for m in sides[name].matches(present[name])]
        like = scale.find_like(pairs["value"].to_numpy(), rows.scale, choices.like) if rows.scale else 1.0
        return replace(dataset, like=like, summary=self._summary(rows, len(pairs), matches))

    def _require_many(self, dataset: Dataset) -> None:
        if not len(dataset.users):
            raise DataError(f"Every purchase in {self.table.name} was returned, or has a quantity of zero.")
        for side, what in (("user", "customer or user"), ("item", "product or item")):
            if len(getattr(dataset, f"{side}s")) < 2:
                raise DataError(
                    f"{self.table.name} has only one {what} in “{getattr(self.layout[1], side)}”, and a map compares "
                    "many. Export the data for all of them, or choose another column."
                )

    def _summary(self, rows: Rows, pairs: int, matches: list[dict[str, Any]]) -> dict[str, Any]:
        skipped, kept = sum(entry.rows for entry in rows.skipped), int(rows.keep.sum())
        used = {source.name for source in self.used} | {match["table"] for match in matches}
        unused = [source.name for source in self.files.own if source.name not in used]
        return {
            "tables": [source.name for source in self.used],
            "wide": self.is_wide,
            "columns": {} if self.is_wide else self.layout[1].taken(),
            "choices": {name: value for name, value in asdict(self.choices).items() if value is not None},
            "scale": rows.scale and list(rows.scale),
            "dates": _period(rows),
            "rows_read": kept + skipped,
            "rows_merged": kept - pairs,
            "rows_skipped": skipped,
            "skipped": [asdict(entry) for entry in rows.skipped],
            "matches": matches,
            "unused_tables": unused,
            "notes": rows.notes
            + [str(self.files.unreadable[name]) for name in unused if name in self.files.unreadable],
        }


def _interactions(rows: Rows) -> pd.DataFrame:
    columns = {"user": rows.user.codes, "item": rows.item.codes, "time": rows.date, "spend": rows.spend}
    columns |= {"quantity": rows.quantity, "rating": rows.rating, "order": rows.order.codes if rows.order else None}
    return interactions.arranged({name: values for name, values in columns.items() if values is not None}, rows.keep)


def _renumber(lines: pd.DataFrame, name: str, ids: int) -> np.ndarray:
    """Numbers the users, items or orders of the lines without gaps, and returns which of the ids remain."""
    present = np.zeros(ids, bool)
    present[lines[name].to_numpy()] = True
    lines[name] = (np.cumsum(present, dtype=np.int32) - 1)[lines[name].to_numpy()]
    return present


def _orders(order: Column, lines: pd.DataFrame) -> pd.DataFrame:
    ids = order.values[_renumber(lines, "order", len(order.values))]
    if ids.iat[0] == "":  # no id sorts first
        lines["order"] -= 1
    return pd.DataFrame({"id": ids[ids != ""].reset_index(drop=True)})


def _period(rows: Rows) -> list[str] | None:
    if rows.date is None:
        return None
    ends = [end.reduce(rows.date[rows.keep]) for end in (np.fmin, np.fmax)]
    return None if np.isnat(ends[0]) else np.datetime_as_string(ends, "D").tolist()


def _dominant_user(rows: Rows) -> list[str]:
    counts = np.bincount(rows.user.codes[rows.keep])
    share = counts.max() / counts.sum()
    if share < DOMINANT or np.count_nonzero(counts) < 50:
        return []
    busiest = rows.user.values[counts.argmax()]
    return [f"Customer {busiest} has {share:.0%} of the rows. If that id stands for guests, leave it out."]


def _unused_attributes(sides: dict[str, Side], *frames: pd.DataFrame) -> list[str]:
    unused = [
        heading
        for side, frame in zip(sides.values(), frames, strict=True)
        for heading in side.text
        if heading not in frame
    ]
    return (
        [f"Not kept, being empty, contact details or different for nearly all: {', '.join(unused)}."] if unused else []
    )
