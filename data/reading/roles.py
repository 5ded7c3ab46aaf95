"""
Which column holds what. Rules make claims, and one judge decides them all: a role is sure, or else it is asked.

A claim is sure when the user chose the column, when the export is known, when a plain heading is borne out by the
content, or when arithmetic shows it.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from data.choices import COLUMNS, NONE, Choices
from data.errors import DataError
from data.history.newer import REUSED
from data.questions import Answer, Question
from data.reading import exports
from data.reading.evidence import ENOUGH_ROWS, JUDGED_ROWS, Profile, paired, steadiness, successive
from data.sources.column import Column
from data.sources.table import Table
from data.sources.vocabulary import rank

CHOSEN, EXPORT, HEADING, ARITHMETIC, PLACE = "as chosen", "by the export", "by heading", "by arithmetic", "by content"
ASKED = {  # what each role's question says, and its answer for none
    "user": ("Which column of {table} holds the customers or users?", None),
    "item": ("Which column of {table} holds the products or items?", None),
    "rating": ("Which column is the rating?", "None: count every row as a like"),
    "quantity": ("Which column holds the quantity?", "None: each row is one unit"),
    "price": ("Which column holds the price that was paid?", "None of them"),
    "spend": ("What do these numbers stand for?", "None of these"),
}
STEADY = 0.8
NEW = 0.98  # of the lines or orders have a value of their own, in a column that does not recur
PLAIN_WIDTH = 4  # user, item, value and time
MAIL_TIER, NAME_TIER = 3, 4  # among the headings for users


class Claim(NamedTuple):
    """With no `basis`, the column merely could have the role, and `doubt` may say why that is not sure."""

    role: str
    heading: str
    basis: str | None = None
    doubt: str = ""


Claims = Iterable[Claim]


class Roles:
    """`found` has the heading for each settled role, with None for those that no column has, and `basis` says why."""

    def __init__(self, table: Table, choices: Choices) -> None:
        self.table, self.choices, self.export = table, choices, exports.recognise(table)
        self.profiles = {heading: Profile(column) for heading, column in table.columns.items()}
        self.notes: list[str] = []
        self.discount_as = choices.discount_as or ("line" if self.export and not choices.discount else None)
        chosen = {role: reference for role in COLUMNS if (reference := getattr(choices, role))}
        self.found = {role: None if each == NONE else table.find(each) for role, each in chosen.items()}
        self.basis = dict.fromkeys(self.taken, CHOSEN)
        if NONE in (choices.user, choices.item) or len(set(self.taken.values())) < len(self.taken):
            raise DataError("Customers, products and values each need a column of their own. Choose different ones.")
        if choices.kind == "events":
            self.found["rating"] = None
        elif choices.kind is None and (self["quantity"] or self.export):
            self.found.setdefault("rating", None)
        if self.has_money:  # a chosen column is not overruled by a guess at another
            self.found = {"price": None, "spend": None} | self.found
        if choices.discount:
            self.found["order_discount"] = None
        for role, headings in self.export.roles.items() if self.export else ():
            self.decide(role, [Claim(role, each, EXPORT) for each in exports.present(table, headings)])

    def decide(self, topic: str, claims: Claims) -> None:
        """The first sure claim to each open role is granted. If that leaves the `topic` open, the rest are asked."""
        claims = list(claims)
        for claim in claims:
            if claim.basis and claim.role not in self.found and self.free([claim.heading]):
                self.found[claim.role], self.basis[claim.role] = claim.heading, claim.basis
        doubtful = [claim for claim in claims if not claim.basis and not self[claim.role]]
        if doubtful and topic not in self.found:
            text, none = ASKED[topic]
            text = f"{doubtful[0].doubt} {text.format(table=self.table.name)}".strip()
            is_mixed = any(claim.role != topic for claim in doubtful) or topic == "spend"
            labels = (f"{at.heading} is the {COLUMNS[at.role].lower()}" if is_mixed else at.heading for at in doubtful)
            answers = [Answer(label, at.role, at.heading) for label, at in zip(labels, doubtful, strict=True)]
            raise Question(text, topic, {}, [*answers, Answer(none, topic, NONE)] if none else answers)

    def __getitem__(self, role: str) -> str | None:
        return self.found.get(role)

    @property
    def taken(self) -> dict[str, str]:
        return {role: heading for role, heading in self.found.items() if heading}

    @property
    def has_money(self) -> bool:
        return bool(self["price"] or self["spend"] or self["order_total"])

    def column(self, role: str) -> Column:
        return self.table.columns[self.taken[role]]

    def free(self, among: list[str] | None = None) -> list[str]:
        taken, columns = set(self.found.values()), self.table.columns
        return [each for each in (columns if among is None else among) if each not in taken and columns[each].variety]

    def named(self, role: str) -> list[str]:
        """The free columns whose headings suggest an open role, the surest first."""
        return [] if role in self.found else self.free(self.table.headings_for(role))

    def is_fixed_by(self, heading: str, *sides: str) -> bool:
        """Whether it keeps one value for each "user", or for each "item"."""
        return any(steadiness(self.table.columns[heading], self.column(side), fewest=3) >= STEADY for side in sides)

    def belongs_to_row(self, heading: str) -> bool:
        """As opposed to its user or item."""
        fewest = 3 if self.table.named else max(ENOUGH_ROWS, min(len(self.table), JUDGED_ROWS) // 10)
        column, ids = self.table.columns[heading], (self.column("user"), self.column("item"))
        return column.variety < 2 or not any(steadiness(column, each, fewest) > 0.95 for each in ids)

    def is_of_order(self, heading: str) -> bool:
        """Whether an order's lines for other products repeat its number or leave it blank."""
        earlier, later = successive(self.orders)
        differ = self.column("item").codes[earlier] != self.column("item").codes[later]
        first, second = (self.profiles[heading].sizes[rows[differ]] for rows in (earlier, later))
        repeated = ((first == second) | np.isnan(second))[(first > 0) | (second > 0)]
        varies = self.table.columns[heading].variety > 1 or bool(self.table.headings_for("price"))
        fewest = 1 if self["order"] else 2
        return heading in self.table.of_order or (len(repeated) >= fewest and varies and repeated.mean() > 0.95)

    def counts_lines(self, heading: str) -> bool:
        """Whether it runs 1, 2, 3 within each order."""
        if not (self["order"] and self.profiles[heading].is_whole):
            return False
        numbers = pd.Series(self.profiles[heading].sizes)
        lines = numbers.groupby(self.column("order").codes[:JUDGED_ROWS]).agg(["min", "max", "nunique"])
        return bool(((lines["min"] <= 1) & (lines["max"] - lines["min"] < lines["nunique"])).mean() > 0.95)

    def guests(self) -> list[str]:
        """The columns that may tell apart customers who have no id."""
        named = [each for each in self.table.headings_for("user") if rank(each, "user") in (MAIL_TIER, NAME_TIER)]
        found = exports.present(self.table, self.export.guests) if self.export else named
        return [each for each in found if each != self["user"]]

    @cached_property
    def first_lines(self) -> np.ndarray:
        """
        (rows,): the row that each goes on from, or its own number. Some exports leave the order, the customer and the
        date off an order's later lines. Such lines at the foot alone are no sign of that, and belong to no order.
        """
        own = np.arange(len(self.table))
        heads = [self.column(at) for at in ("order", "user", "date") if self[at] and self[at] not in self.table.origins]
        if len(heads) < 2 or self["rating"]:
            return own
        begins = np.logical_or.reduce([~self.column("item").filled, *(column.filled for column in heads)])
        numbers = heads[0].codes[begins & heads[0].filled]
        repeats_numbers = self["order"] and (numbers[1:] == numbers[:-1]).sum() > (~begins).sum()
        if repeats_numbers or not (begins[1:] > begins[:-1]).any():
            return own
        return np.maximum.accumulate(np.where(begins, own, 0))

    @cached_property
    def orders(self) -> np.ndarray:
        """
        (rows,): a number from 1 for each row's order, within its file. Where numbers begin afresh, the date is part
        of them. Without numbers, an order is what one customer bought at one time.
        """
        key = self.column("order" if self["order"] else "user")[self.first_lines]
        keys = paired(self.table.files, key.codes)
        if self["date"] and (dates := self.column("date")[self.first_lines]).filled[key.filled].all():
            dated = paired(pd.factorize(keys)[0], dates.codes)
            is_afresh = not self["order"] or len(pd.unique(dated)) > (1 + REUSED) * len(pd.unique(keys))
            keys = dated if is_afresh else keys
        return pd.factorize(np.where(key.filled, keys, -1 - np.arange(len(keys))))[0] + 1
