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
from data.reading.evidence import Profile, steadiness
from data.sources.column import Column
from data.sources.table import Table
from data.sources.vocabulary import rank, ranked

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
MAIL_TIER, NAME_TIER = 3, 4  # among the headings for users


class Claim(NamedTuple):
    """With no `basis`, the column merely could have the role, and `doubt` may say why that is not sure."""

    role: str
    heading: str
    basis: str | None = None
    doubt: str = ""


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

    def decide(self, topic: str, claims: Iterable[Claim]) -> None:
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
        return [] if role in self.found else self.free(ranked(self.table.headings, role))

    def is_fixed_by(self, heading: str, role: str, fewest: int = 1) -> bool:
        """Whether it keeps one value for each customer, product or order."""
        return bool(self[role]) and steadiness(self.table.columns[heading], self.column(role), fewest) >= STEADY

    def guests(self) -> list[str]:
        """The columns that may tell apart customers who have no id."""
        named = [each for each in ranked(self.table.headings, "user") if rank(each, "user") in (MAIL_TIER, NAME_TIER)]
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
        keys = self.table.files.astype(np.int64) << 32 | key.codes
        if self["date"] and (dates := self.column("date")[self.first_lines]).filled[key.filled].all():
            dated = pd.factorize(keys)[0] << 32 | dates.codes
            is_afresh = not self["order"] or len(pd.unique(dated)) > (1 + REUSED) * len(pd.unique(keys))
            keys = dated if is_afresh else keys
        return pd.factorize(np.where(key.filled, keys, -1 - np.arange(len(keys))))[0] + 1
