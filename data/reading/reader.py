"""The steps from tables to a data set."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from functools import cached_property
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from data.choices import COLUMNS, LISTS, NONE, Choices, following
from data.errors import DataError
from data.history import interactions
from data.history.dataset import SIDES, Dataset, assemble
from data.questions import Question
from data.reading import account, asking, attributes, baskets, joins, marketing, money, rules, scale, wide
from data.reading.files import Files
from data.reading.roles import Roles
from data.reading.rows import NOUNS, Rows, read_rows
from data.reading.sides import Directory, gather, grouped
from data.sources.finding import Source
from data.sources.table import OVERLONG, Table

NAMING = {"exclude_users": "user", "exclude_items": "item", "fees": "item", "not_fees": "item"}  # choices that list ids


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
        self.given, self.earlier = choices, earlier
        self.choices = following(earlier or {}, choices, [each.name for each in files.own]) if adding else choices
        self.used: list[Source] = []
        self.headings: list[str] = []  # of every table that has been used so far

    @cached_property
    def dataset(self) -> Dataset:
        """The `content`, if a map can be drawn from it. Where there are questions, all are raised together."""

        def read(choices: Choices) -> Dataset:
            return Reading(self.files, choices, self.earlier, adding=self.adding)._mappable()

        try:
            return self._mappable()
        except Question as question:
            rows = 0
            with suppress(DataError):
                rows = len(self.table) * (len(self.table.columns) if question.choice == "wide" or self.is_wide else 1)
            raise asking.gathered(read, self.given, question, rows) from None

    @cached_property
    def table(self) -> Table:
        """The ratings or orders as the file has them, with what other tables say of each order and product."""
        files, choices = self.files, self.choices
        self.used = list(files.main_sources(choices))
        table = joins.stacked([files.read(each, choices, main=True) for each in self.used])
        if not len(table):
            raise DataError(f"{table.name} has no rows of data. It needs one for each rating or purchase.")
        table = files.with_orders(table, choices, self.used)
        chosen = {getattr(choices, role) for role in COLUMNS} - {None, NONE}
        table = files.completed(table, choices, chosen, self.used)
        self.headings = table.headings
        if self.adding and (lacking := sorted(each for each in chosen if not table.heading(each))):
            raise DataError(f"{table.name} lacks columns that the earlier files had: {', '.join(lacking)}.")
        return table

    def linked_headings(self) -> list[str]:
        """Those of other tables that the lines lead to, from which the product, its name or its price may be taken."""
        chain = self.files.chained(self.table.take(np.arange(min(len(self.table), 2000)), ""), self.choices, self.used)
        return [each for each in chain.headings if each not in self.table.columns]

    @cached_property
    def is_wide(self) -> bool:
        if self.choices.baskets is None and not (self.choices.wide or self.choices.item):
            baskets.ask_if_across(self.table)
        return not self.choices.baskets and wide.is_wide(self.table, self.choices)

    @cached_property
    def roles(self) -> Roles:
        """For a table with a row for each rating or purchase."""
        given = {role: each for role in COLUMNS if (each := getattr(self.choices, role)) not in (None, NONE)}
        chosen: dict[str, Any] = {role: self.table.find(each) for role, each in given.items()}
        ignored = set(map(self.table.heading, self.choices.ignore or ())) - set(chosen.values())
        columns = {heading: column for heading, column in self.table.columns.items() if heading not in ignored}
        table, choices = replace(self.table, columns=columns), replace(self.choices, **chosen)
        if self.is_wide:
            return wide.lengthen(table, choices)
        if choices.baskets and columns:
            table, choices = baskets.from_across(table), replace(choices, **dict.fromkeys(COLUMNS))
        products = choices.item or next(iter([*table.headings_for("item"), *table.lists]), "")
        if products in table.columns and (long := baskets.from_lists(table, products)) is not table:
            table, choices = long, replace(choices, item=products)
        if len(table.columns) < 2:
            raise DataError(f"{table.name} has only one column. It needs one of customers and one of products.")
        return rules.assign(Roles(table, choices))

    def _mappable(self) -> Dataset:
        """Where no purchases are shared, products' names or categories can still say what is alike."""
        dataset, name = self.content, self.table.name
        if self.adding:
            return dataset
        counts = {"user": len(dataset.users), "item": int(dataset.sold.sum())}
        advice = "so there is no map to draw. Export more of the data, or choose other columns."
        for side in NOUNS:
            if counts[side] < 2:
                raise DataError(f"{name} has only one {NOUNS[side]} in “{self.roles[side]}”, {advice}")
        products = dataset.items[dataset.sold]
        categories = products.select_dtypes(["category", "object"], exclude="str")
        has_catalogue = (products["name"] != products["id"]).any() or not categories.empty
        for side, other in permutations(NOUNS):
            if counts[side] == len(dataset.pairs) and not has_catalogue:
                raise DataError(f"No two {NOUNS[other]}s in {name} share a {NOUNS[side]}, {advice}")
        return dataset

    @cached_property
    def content(self) -> Dataset:
        choices, rows = self.choices, read_rows(self.roles, self.is_wide, self.adding)
        sides = self._sides(rows)
        contacts, stock = marketing.contacts(sides["user"], rows), marketing.stock(sides["item"], rows)
        fees = self._fees(sides["item"], rows)
        if choices.level:
            sides["item"] = grouped(sides["item"], rows, choices.level, fees)
        tables = _tables(rows, sides)
        tables["contacts"] = contacts[contacts["id"].isin(tables["users"]["id"])]
        tables["stock"] = stock[stock["id"].isin(tables["items"]["id"])]
        lists = {} if self.adding else self._resolved_lists(sides, rows)
        left_out = {side: lists.get(f"exclude_{side}", ()) for side in SIDES}
        name = (choices.name or "").strip() or self.files.name
        kind = "ratings" if "rating" in rows.values else "events"
        dataset = assemble(fees=fees, left_out=left_out, name=name, kind=kind, like=1.0, **tables)
        if not (len(dataset.users) or self.adding):
            raise DataError(f"Every purchase in {self.table.name} was returned, is a fee, or has no customer.")
        if kind == "ratings":
            ratings, like = dataset.pairs["value"].to_numpy(), choices.like if self.adding else None
            rows.settled["like"] = like or scale.find_like(ratings, rows.settled["scale"], choices.like)
        rows.notes += account.remarks(rows, sides["user"])
        given = {choice: value for choice, value in asdict(choices).items() if value is not None}
        summary: dict[str, Any] = {"choices": given | lists}
        summary |= account.of_choices(rows, self.table, kind, self.is_wide) | account.of_rows(rows, dataset)
        summary |= account.of_tables(self.files, [source.name for source in self.used], rows, sides, dataset)
        summary["column_uses"] = account.of_columns(rows, self.table, sides)
        return replace(dataset, like=rows.settled.get("like", 1.0), summary=summary)

    def _sides(self, rows: Rows) -> dict[str, Directory]:
        sides = gather(self.files, [each for each in self.files.own + self.files.beside if each not in self.used], rows)
        tables = [self.table, *(found.table for side in sides.values() for found in side.tables)]
        self.headings = list({heading: None for table in tables for heading in table.headings})
        for each in set(self.choices.ignore or ()) - self.optional:
            if not any(table.heading(each) for table in tables):
                raise DataError(f"No table has a column “{each}”. Choose from: {', '.join(self.headings[:40])}.")
        return sides

    def _resolved_lists(self, sides: dict[str, Directory], rows: Rows) -> dict[str, list[str]]:
        """The choices that name customers or products, as ids. The rows of those left out are accounted for."""
        lists = {}
        for choice, side in NAMING.items():
            if wanted := getattr(self.choices, choice):
                marked = sides[side].marked(wanted, self.optional)
                earlier = [each for each in wanted if each in self.optional]
                lists[choice] = list(dict.fromkeys([*sides[side].ids[marked], *earlier]))
                if choice.startswith("exclude"):
                    rows.drop(f"excluded {NOUNS[side]}", marked[rows.ids[side].codes])
        return lists

    def _fees(self, items: Directory, rows: Rows) -> tuple[str, ...]:
        """Only what is sold can be a fee: a film may be called "Delivery". An update may name a stored product."""
        fees, not_fees = self.choices.fees or (), self.choices.not_fees or ()
        optional = {*fees, *not_fees} if self.adding else self.optional
        found = items.marked(fees, optional)
        if "rating" not in rows.values and (self.roles.has_money or self.roles["order"] or self.roles["item_name"]):
            found |= money.are_fees(items.names)
        found &= ~items.marked(not_fees, optional)
        is_charged = rows.of_customers | (rows.keep & (rows.values.get("spend", 1) != 0))  # not a mere note on stock
        return tuple(items.ids[found & _present(rows.ids["item"].codes[is_charged], items.listed)])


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


def _tables(rows: Rows, sides: dict[str, Directory]) -> dict[str, Any]:
    """As `assemble` takes them: the users, items and orders, the lines that refer to them, and the rows set aside."""
    lines = _interactions(rows)
    last = lines["time"].max() if "time" in lines else None
    now, of_guest = pd.Timestamp.now() if pd.isna(last) else last, lines["user"].to_numpy() == 0
    tables = {"cancelled": _set_aside(rows, rows.cancelled), "unread": _set_aside(rows, rows.unread)}
    if any(entry.reason == OVERLONG for entry in rows.skipped):  # nothing is known of such a row
        unknown = pd.DataFrame(dict.fromkeys(("order", *NOUNS), ("",)))
        tables["unread"] = pd.concat([tables["unread"], unknown], ignore_index=True)
    for name, side in sides.items():
        kept = _renumber(lines, name, side.listed)
        tables[f"{name}s"] = attributes.describe(side, kept, rows, now if name == "user" else None)
    if "order" in lines:
        orders = rows.ids["order"].values
        kept = _renumber(lines, "order", np.zeros(len(orders), bool))
        tables["orders"] = orders[kept].reset_index(drop=True).to_frame("id")
    tables["guest_lines"] = lines[of_guest].drop(columns="user")
    tables["lines"] = lines[~of_guest].reset_index(drop=True) if of_guest.any() else lines
    return tables


def _set_aside(rows: Rows, marked: np.ndarray) -> pd.DataFrame:
    """What an update must know of rows that are no lines: their ids as text, and their time."""
    table = pd.DataFrame({name: column[marked].cells() for name, column in rows.ids.items()})
    times = rows.values["time"][marked] if "time" in rows.values else np.datetime64("NaT", "us")
    return table.reindex(columns=["order", *NOUNS], fill_value="").astype("str").assign(time=times)


def _present(codes: np.ndarray, listed: np.ndarray) -> np.ndarray:
    present = listed.copy()
    present[codes] = True
    return present


def _renumber(lines: pd.DataFrame, name: str, listed: np.ndarray) -> np.ndarray:
    """Numbers the users, items or orders that have a line or are listed without gaps, and returns which they are."""
    present = _present(lines[name].to_numpy(), listed)
    present[0] = False  # no id at all, which becomes -1
    lines[name] = (np.cumsum(present, dtype=np.int32) - 1)[lines[name].to_numpy()]
    return present
