"""The steps from tables to a data set."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from functools import cached_property
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from data.choices import LISTS, NONE, Choices, following
from data.errors import DataError
from data.history import interactions
from data.history.dataset import Dataset, assemble
from data.reading import account, amounts, attributes, baskets, joins, marketing, money, scale, wide
from data.reading.files import Files
from data.reading.roles import CHOSEN, Roles
from data.reading.rows import Rows, read_rows
from data.reading.sides import Directory, gather
from data.sources.finding import Source
from data.sources.table import Table
from data.sources.vocabulary import file_is_about, ranked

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
        products = choices.item or next(iter([*ranked(table.headings, "item"), *table.lists]), "")
        if products in table.columns and (long := baskets.from_lists(table, products)) is not table:
            table, choices = long, replace(choices, item=products)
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
        if self.adding:
            return dataset
        counts = {"user": len(dataset.users), "item": int(dataset.sold.sum())}
        advice = "so there is no map to draw. Export more of the data, or choose other columns."
        for side in NOUNS:
            if counts[side] < 2:
                raise DataError(f"{name} has only one {NOUNS[side]} in “{self.roles[side]}”, {advice}")
        products = dataset.items[dataset.sold]
        has_catalogue = (products["name"] != products["id"]).any() or len(
            products.select_dtypes(["category", "object"], ["str"]).columns
        ) > 0
        for side, other in permutations(NOUNS):
            if counts[side] == len(dataset.pairs) and not has_catalogue:
                raise DataError(f"No two {NOUNS[other]}s in {name} share a {NOUNS[side]}, {advice}")
        return dataset

    @cached_property
    def content(self) -> Dataset:
        choices, rows = self.choices, read_rows(self.roles, self.is_wide, self.adding)
        sides = self._sides(rows)
        contacts, stock = marketing.contacts(sides["user"], rows), marketing.stock(sides["item"], rows)
        tables, refused = _tables(rows, sides, _interactions(rows))
        tables["contacts"] = contacts[contacts["id"].isin(tables["users"]["id"])]
        tables["stock"] = stock[stock["id"].isin(tables["items"]["id"])]
        name, kind = (choices.name or "").strip() or self.files.name, "ratings" if "rating" in rows.values else "events"
        dataset = assemble(fees=self._fees(sides["item"], rows), name=name, kind=kind, like=1.0, **tables)
        if not (len(dataset.users) or self.adding):
            raise DataError(f"Every purchase in {self.table.name} was returned, is a fee, or has a quantity of zero.")
        if kind == "ratings":
            ratings, like = dataset.pairs["value"].to_numpy(), choices.like if self.adding else None
            rows.settled["like"] = like or scale.find_like(ratings, rows.settled["scale"], choices.like)
        rows.notes += account.remarks(rows, sides["user"].naming, refused)
        summary = {"choices": {name: value for name, value in asdict(choices).items() if value is not None}}
        summary |= account.of_choices(rows, self.table, kind, self.is_wide) | account.of_rows(rows, dataset)
        summary |= account.of_tables(self.files, [source.name for source in self.used], rows, sides, dataset)
        return replace(dataset, like=rows.settled.get("like", 1.0), summary=summary)

    def _sides(self, rows: Rows) -> dict[str, Directory]:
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

    def _fees(self, items: Directory, rows: Rows) -> tuple[str, ...]:
        """Only what is sold can be a fee: a film may be called "Delivery"."""
        found = items.marked(self.choices.fees, self.optional)
        if "rating" not in rows.values and self.roles.taken.keys() & {"price", "spend", "order", "item_name"}:
            found |= money.are_fees(items.names)
        found &= ~items.marked(self.choices.not_fees, self.optional)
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


def _tables(rows: Rows, sides: dict[str, Directory], lines: pd.DataFrame) -> tuple[dict[str, Any], list[str]]:
    """The users, items and orders, to whose rows `lines` then refer, and the headings that were not admitted."""
    last = lines["time"].max() if "time" in lines else None
    now, tables, refused = pd.Timestamp.now() if pd.isna(last) else last, {}, []
    of_guest = lines["user"].to_numpy() == 0
    for name, side in sides.items():
        kept = _renumber(lines, name, side.listed, has_blank=name == "user")
        tables[f"{name}s"], out = attributes.describe(side, kept, rows.roles.choices, now if name == "user" else None)
        refused += out
    if "order" in lines:  # the first id is "", for no order
        orders = rows.ids["order"].values
        kept = _renumber(lines, "order", _present(rows.cancelled, np.zeros(len(orders), bool)), has_blank=True)
        tables["orders"] = pd.DataFrame({"id": orders[kept].reset_index(drop=True)})
    tables["guest_lines"] = lines[of_guest].drop(columns="user")
    tables["lines"] = lines[~of_guest].reset_index(drop=True) if of_guest.any() else lines
    return tables, refused


def _present(codes: np.ndarray, listed: np.ndarray) -> np.ndarray:
    present = listed.copy()
    present[codes] = True
    return present


def _renumber(lines: pd.DataFrame, name: str, listed: np.ndarray, has_blank: bool) -> np.ndarray:
    """Numbers the users, items or orders that have a line or are listed without gaps, and returns which they are."""
    present = _present(lines[name].to_numpy(), listed)
    present[0] &= not has_blank  # no id at all, which becomes -1
    lines[name] = (np.cumsum(present, dtype=np.int32) - 1)[lines[name].to_numpy()]
    return present
