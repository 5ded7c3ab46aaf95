"""The steps from tables to a data set."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from data import interactions
from data.choices import LISTS, NONE, Choices, following
from data.dataset import Dataset, assemble
from data.errors import DataError
from data.reading import amounts, attributes, baskets, joins, money, scale, wide
from data.reading.files import Files
from data.reading.roles import CHOSEN, Roles
from data.reading.rows import Rows, read_rows
from data.reading.sides import Side, gather
from data.reading.sources import Source
from data.reading.table import Table
from data.reading.vocabulary import MONEY, file_is_about, is_code, means, ranked

DOMINANT = 0.25
NOUNS = {"user": "customer", "item": "product"}


class Reading:
    """
    Files under one set of choices. Any step may raise a DataError; a preview shows those that came before it.
    What the `earlier` summary excludes need not be in these files. Files for `adding` are read as its own were, and may
    be too few to make a map.
    """

    def __init__(
        self, files: Files, choices: Choices, earlier: Mapping[str, Any] | None = None, *, adding: bool = False
    ) -> None:
        before = (earlier or {}).get("choices", {})
        self.files, self.adding, self.optional = files, adding, {each for at in LISTS for each in before.get(at, ())}
        self.choices = following(earlier or {}, choices, [each.name for each in files.own]) if adding else choices
        self.used: list[Source] = []
        self.headings: list[str] = []  # of every table that has been used so far

    @cached_property
    def table(self) -> Table:
        """The ratings or orders as the file has them, with what other tables say of each order."""
        files, choices = self.files, self.choices
        self.used = list(files.main_sources(choices))
        table = joins.stacked([files.read(each, choices, main=True) for each in self.used])
        if not len(table):
            raise DataError(f"{table.name} has no rows of data. It needs one for each rating or purchase.")
        heads = sorted(files.heads(choices).items(), key=lambda each: not file_is_about(each[0].name, "main"))
        for find in (joins.order_link, joins.person_link):
            if links := [(at, head, link) for at, head in heads if at not in self.used and (link := find(table, head))]:
                series = [source for source, head, _ in links if joins.are_alike(head, links[0][1])]
                table = joins.joined(table, joins.stacked([files.read(each, choices) for each in series]), *links[0][2])
                self.used += series
        self.headings = table.headings
        wanted = {getattr(choices, role) for role in CHOSEN if self.adding} - {None, NONE}
        if lacking := sorted(each for each in wanted if not table.heading(each)):
            raise DataError(f"{table.name} lacks columns that the earlier files had: {', '.join(lacking)}.")
        return table

    @cached_property
    def is_wide(self) -> bool:
        if self.choices.baskets is None and not (self.choices.wide or self.choices.item):
            baskets.ask_if_across(self.table)
        return not self.choices.baskets and wide.is_wide(self.table, self.choices)

    @cached_property
    def roles(self) -> Roles:
        """For a table with a row for each rating or purchase."""
        given = {role: each for role in CHOSEN if (each := getattr(self.choices, role)) not in (None, NONE)}
        chosen: dict[str, Any] = {role: self.table.find(each) for role, each in given.items()}
        ignored = set(map(self.table.heading, self.choices.ignore or ())) - set(chosen.values())
        columns = {heading: column for heading, column in self.table.columns.items() if heading not in ignored}
        table, choices = replace(self.table, columns=columns), replace(self.choices, **chosen)
        if self.is_wide:
            return wide.lengthen(table, choices)
        if choices.baskets and columns:
            table, choices = baskets.from_across(table), replace(choices, **dict.fromkeys(CHOSEN))
        for heading in [*filter(None, [choices.item]), *ranked(table.headings, "item"), *table.lists][:1]:
            if heading in table.columns and (long := baskets.from_lists(table, heading)) is not table:
                table, choices = long, replace(choices, item=heading)
        if len(table.columns) < 2:
            raise DataError(f"{table.name} has only one column. It needs one of customers and one of products.")
        roles = Roles(table, choices)
        roles.ids_by_heading()
        amounts.find_amounts(roles)
        roles.rating_by_heading()
        roles.ids_by_content()
        roles.date_and_value_by_content()
        return roles

    @cached_property
    def dataset(self) -> Dataset:
        """The `content`, if a map can be drawn from it."""
        dataset, name = self.content, self.table.name
        for side, other in () if self.adding else (("user", "item"), ("item", "user")):
            if len(getattr(dataset, f"{side}s")) < 2:
                fault = f"{name} has only one {NOUNS[side]} in “{self.roles[side]}”"
            elif len(getattr(dataset, f"{side}s")) == len(dataset.pairs) and len(getattr(dataset, f"{other}s")) > 1:
                fault = f"No two {NOUNS[other]}s in {name} share a {NOUNS[side]}"
            else:
                continue
            raise DataError(f"{fault}, so there is no map to draw. Export more of the data, or choose other columns.")
        return dataset

    @cached_property
    def content(self) -> Dataset:
        choices, rows = self.choices, read_rows(self.roles, self.is_wide, self.adding)
        sides = self._sides(rows)
        lines = _interactions(rows)
        tables, refused = _tables(rows, sides, lines)
        name, kind = (choices.name or "").strip() or self.files.name, "ratings" if "rating" in lines else "events"
        dataset = assemble(lines=lines, fees=self._fees(sides["item"], rows), name=name, kind=kind, like=1.0, **tables)
        if not (len(dataset.users) or self.adding):
            raise DataError(f"Every purchase in {self.table.name} was returned, is a fee, or has a quantity of zero.")
        if kind == "ratings":
            ratings, like = dataset.pairs["value"].to_numpy(), choices.like if self.adding else None
            rows.settled["like"] = like or scale.find_like(ratings, rows.settled["scale"], choices.like)
        rows.notes += _remarks(rows, len(dataset.users), refused)
        return replace(dataset, like=rows.settled.get("like", 1.0), summary=self._summary(rows, dataset, sides))

    def _sides(self, rows: Rows) -> dict[str, Side]:
        """Less those that are excluded."""
        sides = gather(self.files, [each for each in self.files.own + self.files.beside if each not in self.used], rows)
        tables = [self.table, *(found.table for side in sides.values() for found in side.tables)]
        self.headings = list({heading: None for table in tables for heading in table.headings})
        for each in set(self.choices.ignore or ()) - self.optional:
            if not any(table.heading(each) for table in tables):
                raise DataError(f"No table has a column “{each}”. Choose from: {', '.join(self.headings[:40])}.")
        for name, side in sides.items():
            if (unwanted := side.marked(getattr(self.choices, f"exclude_{name}s"), self.optional)).any():
                rows.drop(f"excluded {NOUNS[name]}", unwanted[rows.ids[name].codes])
                side.listed &= ~unwanted
        return sides

    def _fees(self, items: Side, rows: Rows) -> tuple[str, ...]:
        """Only what is sold can be a fee: a film may be called "Delivery"."""
        found = items.marked(self.choices.fees, self.optional)
        if "rating" not in rows.values and self.roles.taken.keys() & {"price", "spend", "order", "item_name"}:
            found |= money.are_fees(items.names)
        found &= ~items.marked(self.choices.not_fees, self.optional)
        return tuple(items.ids[found & _present(rows.ids["item"].codes[rows.keep], items.listed)])

    def _summary(self, rows: Rows, dataset: Dataset, sides: dict[str, Side]) -> dict[str, Any]:
        skipped, kept, roles = sum(entry.rows for entry in rows.skipped), int(rows.keep.sum()), self.roles
        lookups = [found for side in sides.values() for found in side.tables]
        used = {source.name for source in self.used} | {found.table.name for found in lookups}
        unused = [source.name for source in self.files.own if source.name not in used]
        encodings = [each.encoding or "utf" for each in (self.table, *(found.table for found in lookups))]
        columns = {} if self.is_wide or self.choices.baskets else roles.taken
        # A known export is recognised anew, and a column of discounts may so far have had none.
        settled = {at: roles[at] or NONE for at in (NOUNS if roles.export else CHOSEN) if roles[at] or at != "discount"}
        settled = {at: each for at, each in settled.items() if columns and each in (NONE, *self.headings)}
        facts = {"kind": dataset.kind, "header": "yes" if self.table.named else "no", "discount_as": roles.discount_as}
        return {
            "tables": [source.name for source in self.used],
            "export": roles.export and roles.export.name,
            "wide": self.is_wide,
            "columns": columns,
            "choices": {name: value for name, value in asdict(self.choices).items() if value is not None},
            "settled": {name: value for name, value in (settled | facts | rows.settled).items() if value is not None},
            "encoding": next((each for each in encodings if not each.lower().startswith("utf")), None),
            "currency": rows.settled.get("currency"),
            "scale": rows.settled.get("scale"),
            "dates": dataset.dates,
            "rows_read": kept + skipped,
            "rows_merged": kept - len(dataset.pairs),
            "rows_skipped": skipped,
            "skipped": [asdict(entry) for entry in rows.skipped],
            "matches": [at.summary(sides[at.side].ids, getattr(dataset, f"{at.side}s")["id"]) for at in lookups],
            "unused_tables": unused,
            "notes": rows.notes + [str(error) for name, error in self.files.unreadable.items() if name in unused],
        }


def _interactions(rows: Rows) -> pd.DataFrame:
    """What was sent back gets a second line, which takes it off again."""
    columns, keep = {name: column.codes for name, column in rows.ids.items()} | rows.values, rows.keep
    if rows.back.any():
        back = np.flatnonzero(keep & (rows.back > 0))
        undone: dict[str, np.ndarray] = {
            at: (-columns[at][back] * rows.back[back]).round(6) + 0.0 for at in ("quantity", "spend") if at in columns
        }
        columns = {name: np.r_[values, undone.get(name, values[back])] for name, values in columns.items()}
        keep = np.r_[keep, keep[back]]
    return interactions.arranged(columns, keep)


def _tables(rows: Rows, sides: dict[str, Side], lines: pd.DataFrame) -> tuple[dict[str, Any], list[str]]:
    """The users, items and orders, to whose rows `lines` then refer, and the headings that were not admitted."""
    last = lines["time"].max() if "time" in lines else None
    now, tables, refused = pd.Timestamp.now() if pd.isna(last) else last, {}, []
    for name, side in sides.items():
        kept = _renumber(lines, name, side.listed)
        tables[f"{name}s"], out = attributes.describe(side, kept, rows.roles.choices, now if name == "user" else None)
        refused += out
    if "order" in lines:  # the first id is "", for no order
        kept = _renumber(lines, "order", _present(rows.cancelled, rows.ids["order"].values.eq("").to_numpy()))
        tables["orders"] = pd.DataFrame({"id": rows.ids["order"].values[kept][1:].reset_index(drop=True)})
        lines["order"] -= 1
    return tables, refused


def _present(codes: np.ndarray, listed: np.ndarray) -> np.ndarray:
    present = listed.copy()
    present[codes] = True
    return present


def _renumber(lines: pd.DataFrame, name: str, listed: np.ndarray) -> np.ndarray:
    """Numbers the users, items or orders that have a line or are listed without gaps, and returns which they are."""
    present = _present(lines[name].to_numpy(), listed)
    lines[name] = (np.cumsum(present, dtype=np.int32) - 1)[lines[name].to_numpy()]
    return present


def _remarks(rows: Rows, users: int, refused: list[str]) -> list[str]:
    roles, counts, notes = rows.roles, np.bincount(rows.ids["user"].codes[rows.keep]), []
    if users >= 50 and (share := counts.max() / counts.sum()) >= DOMINANT:
        busiest = rows.ids["user"].values[counts.argmax()]
        notes.append(f"Customer {busiest} has {share:.0%} of the rows. If that id stands for guests, leave it out.")
    if idle := [at for at in roles.free() if means(at, MONEY) and not is_code(at) and roles.of[at].numbers.any()]:
        notes.append(f"These look like money, and are not counted in the spend: {', '.join(idle)}.")
    if refused:
        notes.append(f"Not kept, being empty, personal or different for nearly all: {', '.join(refused)}.")
    return notes
