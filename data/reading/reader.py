"""The steps from tables to a data set."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from data import interactions
from data.choices import LISTS, NONE, Choices, following
from data.dataset import Dataset, assemble
from data.errors import DataError
from data.reading import amounts, attributes, baskets, ids, joins, money, scale, wide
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
        wanted = {getattr(choices, role) for role in CHOSEN} - {None, NONE} if self.adding else ()
        if lacking := sorted(
            each for each in wanted if each.casefold() not in map(str.casefold, self.headings) and not each.isdigit()
        ):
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
        chosen: dict[str, Any]
        table, chosen = self.table, {role: getattr(self.choices, role) for role in CHOSEN}
        chosen |= {role: table.find(each) for role, each in chosen.items() if each not in (None, NONE)}
        choices = replace(self.choices, **chosen)
        columns = dict(table.columns)
        for each in choices.ignore or ():
            with suppress(DataError):
                if table.find(each) not in (getattr(choices, role) for role in CHOSEN):
                    columns.pop(table.find(each), None)
        table = replace(table, columns=columns)
        if self.is_wide:
            return wide.lengthen(table, choices)
        if choices.baskets and columns:
            table, choices = baskets.from_across(table), replace(choices, **dict.fromkeys(CHOSEN))
        for heading in [*filter(None, [choices.item]), *ranked(table.headings, "item"), *table.lists][:1]:
            table = baskets.from_lists(table, heading) if heading in table.columns else table
            choices = replace(choices, item=heading) if table.lines is not self.table.lines else choices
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
        sides = gather(self.files, [each for each in self.files.own + self.files.beside if each not in self.used], rows)
        self.headings = list(
            dict.fromkeys(
                self.headings + [at for each in sides.values() for found in each.tables for at in found.table.headings]
            )
        )
        known = {*map(str.casefold, self.headings), *map(str, range(1, len(self.table.columns) + 1))}
        for each in set(choices.ignore or ()) - self.optional:
            if each.strip().casefold() not in known:
                raise DataError(f"No table has a column “{each}”. Choose from: {', '.join(self.headings[:40])}.")
        for name, side in sides.items():
            unwanted = self._marked(side, getattr(choices, f"exclude_{name}s"), NOUNS[name], rows)
            rows.drop(f"excluded {NOUNS[name]}", unwanted[rows.ids[name].codes] if unwanted.any() else unwanted[:1])
            side.listed &= ~unwanted
        lines, last = (
            _interactions(rows),
            np.fmax.reduce(rows.values["time"]) if "time" in rows.values else None,
        )
        tables, refused, now = {}, [], pd.Timestamp.now() if last is None or np.isnat(last) else pd.Timestamp(last)
        for name, side in sides.items():
            kept, moment = _renumber(lines, name, side.listed), now if name == "user" else None
            columns = {heading: column[kept] for heading, column in side.columns.items()}
            tables[f"{name}s"], out = attributes.describe(
                side.ids[kept].reset_index(drop=True), side.names[kept], columns, choices, moment
            )
            refused += out
        if "order" in lines:
            orders = rows.ids["order"].values[_renumber(lines, "order", rows.mentioned)]
            tables["orders"], lines["order"] = (
                pd.DataFrame({"id": orders[1:].reset_index(drop=True)}),
                lines["order"] - 1,
            )
        facts: dict[str, Any] = {
            "name": (choices.name or "").strip() or self.files.name,
            "fees": self._fees(sides["item"], rows),
        }
        dataset = assemble(lines=lines, kind="ratings" if "rating" in lines else "events", like=1.0, **tables, **facts)
        if not (len(dataset.users) or self.adding):
            raise DataError(f"Every purchase in {self.table.name} was returned, is a fee, or has a quantity of zero.")
        like = (
            choices.like
            if self.adding and choices.like is not None
            else scale.find_like(dataset.pairs["value"].to_numpy(), rows.settled["scale"], choices.like)
            if "rating" in lines
            else 1.0
        )
        rows.notes += _remarks(rows, dataset, refused)
        return replace(dataset, like=like, summary=self._summary(rows, dataset, sides, like))

    def _marked(self, side: Side, wanted: Sequence[str] | None, noun: str, rows: Rows) -> np.ndarray:
        """Those that are given, by id or else by name."""
        marked = np.zeros(len(side.ids), bool)
        for text in ids.clean_ids(pd.Series([each.strip() for each in wanted or () if each.strip()], dtype="str")):
            found = side.ids == text
            found = (
                found
                if found.any()
                else side.names.cells().mask(~side.names.filled, side.ids).str.lower() == text.lower()
            )
            if not found.any() and text not in self.optional:
                raise DataError(f"There is no {noun} “{text}”. Give its id or its full name.")
            rows.notes += [] if found.any() else [f"These files have no {noun} “{text}”."]
            marked |= found.to_numpy()
        return marked

    def _fees(self, items: Side, rows: Rows) -> tuple[str, ...]:
        """Only what is sold can be a fee: a film may be called "Delivery"."""
        is_sold = "rating" not in rows.values and any(
            self.roles[role] for role in ("price", "spend", "order", "item_name")
        )
        found = money.are_fees(items.names.cells().mask(~items.names.filled, items.ids)) if is_sold else False
        found = found | self._marked(items, self.choices.fees, "product", rows)
        found &= ~self._marked(items, self.choices.not_fees, "product", rows)
        sold = np.bincount(rows.ids["item"].codes[rows.keep], minlength=len(found)) > 0 if found.any() else found
        return tuple(items.ids[found & (sold | items.listed)])

    def _summary(self, rows: Rows, dataset: Dataset, sides: dict[str, Side], like: float) -> dict[str, Any]:
        skipped, kept, roles = sum(entry.rows for entry in rows.skipped), int(rows.keep.sum()), self.roles
        lookups = [
            (name, found, getattr(dataset, f"{name}s")["id"]) for name, side in sides.items() for found in side.tables
        ]
        matches = [
            {"table": found.table.name, "describes": f"{name}s", "key": found.key, "of": len(mapped)}
            | {"matched": int(mapped.isin(sides[name].ids[: len(found.places)][found.places > 0]).sum())}
            for name, found, mapped in lookups
        ]
        used = {source.name for source in self.used} | {match["table"] for match in matches}
        unused = [source.name for source in self.files.own if source.name not in used]
        encodings = [each.encoding for each in (self.table, *(found.table for _, found, _ in lookups))]
        plain = not (self.is_wide or self.choices.baskets)
        settled: dict[str, Any] = {
            role: roles[role] or NONE
            for role in CHOSEN
            if plain and (role in NOUNS or not roles.export) and roles[role] in (None, *self.headings)
        }
        settled |= rows.settled | {
            "kind": dataset.kind,
            "header": "yes" if self.table.named else "no",
            "like": like if "scale" in rows.settled else None,
            "discount_as": roles.discount_as,
        }
        return {
            "tables": [source.name for source in self.used],
            "export": roles.export and roles.export.name,
            "wide": self.is_wide,
            "columns": roles.taken if plain else {},
            "choices": {name: value for name, value in asdict(self.choices).items() if value is not None},
            "settled": {name: value for name, value in settled.items() if value},
            "encoding": next((each for each in encodings if each and not each.lower().startswith("utf")), None),
            "currency": rows.settled.get("currency"),
            "scale": rows.settled.get("scale"),
            "dates": dataset.dates,
            "rows_read": kept + skipped,
            "rows_merged": kept - len(dataset.pairs),
            "rows_skipped": skipped,
            "skipped": [asdict(entry) for entry in rows.skipped],
            "matches": matches,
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


def _renumber(lines: pd.DataFrame, name: str, listed: np.ndarray) -> np.ndarray:
    """Numbers the users, items or orders that have a line or are listed without gaps, and returns which they are."""
    present = listed.copy()
    present[lines[name].to_numpy()] = True
    lines[name] = (np.cumsum(present, dtype=np.int32) - 1)[lines[name].to_numpy()]
    return present


def _remarks(rows: Rows, dataset: Dataset, refused: list[str]) -> list[str]:
    roles, counts = rows.roles, np.bincount(rows.ids["user"].codes[rows.keep], minlength=1)
    share, busiest = counts.max() / max(1, counts.sum()), rows.ids["user"].values[counts.argmax()]
    idle = [at for at in roles.free() if means(at, MONEY) and not is_code(at) and roles.of[at].numbers.any()]
    remarks = {
        f"Customer {busiest} has {share:.0%} of the rows. If that id stands for guests, leave it out.": share
        >= DOMINANT
        and len(dataset.users) >= 50,
        f"These look like money, and are not counted in the spend: {', '.join(idle)}.": idle,
        f"Not kept, being empty, personal or different for nearly all: {', '.join(refused)}.": refused,
    }
    return [text for text, applies in remarks.items() if applies]
