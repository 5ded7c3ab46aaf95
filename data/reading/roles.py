"""Which column holds what: as chosen, as a known export has it, or by a heading that the content bears out."""

import numpy as np
import pandas as pd

from data.choices import NONE, Choices
from data.errors import DataError
from data.questions import Question
from data.reading import exports
from data.reading.contents import JUDGED_ROWS, Contents, as_scores
from data.reading.ids import spread
from data.sources.column import Column
from data.sources.table import Table
from data.sources.vocabulary import ITEM, MONEY, MONTH, SURELY_RATING, TRAIT, is_code, is_known, means, rank, ranked

CHOSEN = ("user", "item", "rating", "quantity", "price", "spend", "discount", "order", "date", "item_name")
AMOUNTS = ("quantity", "price", "spend", "discount", "order_discount", "refund", "order_refund", "returned")
HOLDS = {"user": "customers or users", "item": "products or items"}
NO_RATING = {"None: count every row as a like": NONE}
PLAIN_WIDTH = 4  # user, item, value and time
MONTHS = 12  # so few values under an unknown heading are likelier periods or departments than people
IDS_PER_NAME = 1.5  # from here on, names are the steadier
NEW = 0.98  # of the lines or orders have a value of their own, in a column that does not recur
ID_TIER, MAIL_TIER, NAME_TIER = 1, 3, 4  # among the headings for users


class Roles:
    """`found` holds the heading for each role that is settled, with None for those that no column has."""

    def __init__(self, table: Table, choices: Choices) -> None:
        self.table, self.choices, self.export = table, choices, exports.recognise(table)
        self.of = {heading: Contents(column) for heading, column in table.columns.items()}
        self.notes: list[str] = []
        self.discount_as = choices.discount_as or ("line" if self.export and not choices.discount else None)
        chosen = {role: reference for role in CHOSEN if (reference := getattr(choices, role))}
        self.found = {role: None if each == NONE else table.find(each) for role, each in chosen.items()}
        if NONE in (choices.user, choices.item) or len(set(self.taken.values())) < len(self.taken):
            raise DataError("Customers, products and values each need a column of their own. Choose different ones.")
        if choices.kind == "events":
            self.found["rating"] = None
        elif choices.kind is None and (self["quantity"] or self.export):
            self.found.setdefault("rating", None)
        if self["price"] or self["spend"]:  # a chosen one is not overruled by a guess at the other
            self.found = {"price": None, "spend": None} | self.found
        if choices.discount:
            self.found["order_discount"] = None
        if self.export:
            for role, headings in self.export.roles.items():
                self.settle(role, self.free(exports.present(table, headings)))

    def __getitem__(self, role: str) -> str | None:
        return self.found.get(role)

    @property
    def taken(self) -> dict[str, str]:
        return {role: heading for role, heading in self.found.items() if heading}

    def column(self, role: str) -> Column:
        return self.table.columns[self.taken[role]]

    def free(self, among: list[str] | None = None) -> list[str]:
        taken, columns = set(self.found.values()), self.table.columns
        return [each for each in (columns if among is None else among) if each not in taken and columns[each].variety]

    def named(self, role: str) -> list[str]:
        return [] if role in self.found else self.free(ranked(self.table.headings, role))

    def settle(self, role: str, candidates: list[str]) -> None:
        if candidates:
            self.found.setdefault(role, candidates[0])

    def guests(self) -> list[str]:
        """The columns that may tell apart customers who have no id."""
        named = [each for each in ranked(self.table.headings, "user") if rank(each, "user") in (MAIL_TIER, NAME_TIER)]
        found = exports.present(self.table, self.export.guests) if self.export else named
        return [each for each in found if each != self["user"]]

    def orders(self, rows: slice) -> np.ndarray:
        """A number for each row's order. Without order numbers, an order is what one customer bought at one time."""
        parts = [self.column(role)[rows] for role in (("order",) if self["order"] else ("user", "date")) if self[role]]
        keys = sum((part.codes.astype(np.int64) << 32 * place for place, part in enumerate(parts)), np.zeros(1, int))
        return pd.factorize(np.where(parts[0].filled, keys, -1 - np.arange(len(keys))) if parts else keys)[0]

    def ids_by_heading(self) -> None:
        self.settle("order", [each for each in self.named("order") if not self.of[each].is_date])
        # Guests lack a customer number as a matter of course, but a product code that is often missing is no key.
        for side, enough in (("user", 0.5), ("item", 0.9)):
            named = [each for each in self.named(side) if not self._counts_lines(each)]
            named = [each for each in named if self.of[each].column.variety > 1] or named
            filled = {each: self._by_order(each).filled.mean() for each in named}
            named = [each for each in named if filled[each] >= enough * max(filled.values())]
            recurring = [each for each in named if not self._is_new(each, side)]
            by_order = side == "user" and self["order"]
            self.settle(side, self._people(named, recurring) if by_order else recurring or named)
        self.settle("user_name", [each for each in self.named("user_name") if not self.of[each].is_numeric])
        self.settle("item_name", list(filter(self._names_items, self.named("item_name"))))
        if self["item"] and self["item_name"] and not (self.choices.item or self.choices.item_name or self.export):
            ids, names = self.column("item"), self.column("item_name")
            if 1 < names.variety <= ids.variety / IDS_PER_NAME and names.filled.sum() >= ids.filled.sum():
                self.notes.append(f"Products go by name, since “{self['item']}” has several values for each.")
                self.found |= {"line": self["item"], "item": self["item_name"], "item_name": None}
        self.settle("date", [each for each in self.named("date") if self.of[each].may_be_date])
        is_vague = self["user"] and not self.choices.user and int(rank(self.taken["user"], "user") or 0) > NAME_TIER
        if is_vague and self["item"] and self._is_grid([]):  # such as accounts by items of expense
            del self.found["user"]

    def rating_by_heading(self) -> None:
        named = self.named("rating")
        scores = [each for each in named if Contents(as_scores(self.table.columns[each])).is_numeric]
        if not scores and (wordy := [each for each in named if means(each, SURELY_RATING)]):
            text = f"Too few values in “{wordy[0]}” are numbers. Use just those, or do without ratings?"
            raise Question(text, "rating", {"Use the rows that have a number": wordy[0]} | NO_RATING)
        self._settle_rating([each for each in scores if rank(each, "rating") == rank(scores[0], "rating")])

    def ids_by_content(self) -> None:
        """The first that fit, in a plain table. Among many headings that name no id, the user must say."""
        if not (wanted := [side for side in HOLDS if side not in self.found]):
            return
        for side in HOLDS.keys() - wanted:
            if not getattr(self.choices, side) and self.column(side).variety == len(self.table):
                raise DataError(f"{self.table.name} looks like a list of {HOLDS[side]}. Add the ratings or orders too.")
        candidates, side = self._id_candidates(len(wanted)), wanted[0]
        crowded = self.table.named and len(self.of) > PLAIN_WIDTH and len(candidates) > len(wanted)
        if side == "user" and self.table.named and candidates:
            crowded |= self.of[candidates[0]].column.variety <= MONTHS
        if len(candidates) >= len(wanted) and not (crowded or self["order"] or self._is_grid(candidates)):
            self.found |= dict(zip(wanted, candidates, strict=False))
            return
        if not (others := [*self.free(), *filter(None, [self["order"]])]):
            raise DataError(f"{self.table.name} has no column of {HOLDS[side]}. Export it again with one.")
        text = f"Which column of {self.table.name} holds the {HOLDS[side]}? Neither headings nor values say so."
        if len(wanted) > 1:
            text += " It may be a budget or a report, with no customers and products to map."
        raise Question(text, side, dict(zip(others, others, strict=True)))

    def date_and_value_by_content(self) -> None:
        has_values = any(self[role] for role in ("rating", "quantity", "price", "spend", "order"))
        if has_values and "date" in self.found and self.choices.kind != "ratings":
            return
        unknown = [each for each in self.free()[:100] if not (is_known(each) or means(each, MONEY) or is_code(each))]
        dates = [each for each in unknown if self.of[each].is_date]
        self.settle("date", list(filter(self._belongs_to_row, dates)))
        if has_values and self.choices.kind != "ratings":
            return
        values = [each for each in unknown if self.of[each].is_numeric and not self.of[each].is_row_number]
        values = [each for each in values if each not in dates and self._belongs_to_row(each)]
        self._settle_rating([each for each in values if self.choices.kind == "ratings" or self.of[each].may_be_ratings])
        if not self["rating"] and len(values) == 1 and not self.of[values[0]].may_be_ratings:
            self.settle("quantity", values)
        if self.choices.kind == "ratings" and not self["rating"]:
            raise DataError(f"No column of {self.table.name} looks like ratings. Choose one, or read events.")

    def _names_items(self, heading: str) -> bool:
        """A bare "title" may be that of a review, so it must go with the product."""
        names, ids = self.of[heading], self.of[self["item"] or heading]
        is_plain = means(heading, f".*{ITEM}.*") or names.distinct_with(ids) <= 1.5 * ids.distinct_with(ids)
        return is_plain and not names.is_numeric

    def _people(self, named: list[str], recurring: list[str]) -> list[str]:
        """Where nothing better recurs, an id that is new in every order is doubted, and a name or an email is not."""
        if personal := [each for each in recurring if int(rank(each, "user") or 0) <= NAME_TIER]:
            return personal
        if named and rank(named[0], "user") == ID_TIER and 20 < self.column("order").variety < len(self.table):
            text = f"“{named[0]}” is different in every order, so it may not stand for a person. Which column does?"
            raise Question(text, "user", {each: each for each in [named[0], *self.free()]})
        return named

    def _by_order(self, heading: str) -> Column:
        column = self.table.columns[heading][:JUDGED_ROWS]
        return spread(column, self.column("order")[:JUDGED_ROWS]) if self["order"] else column

    def _is_new(self, heading: str, side: str) -> bool:
        """Whether it hardly ever recurs: a user from order to order, and an item from line to line."""
        column = self.table.columns[heading]
        if side == "user" and self["order"]:
            return rank(heading, side) != 0 and column.variety >= NEW * self.column("order")[column.filled].variety > 5
        return column.variety >= NEW * column.filled.sum() > 10

    def _counts_lines(self, heading: str) -> bool:
        if not (self["order"] and self.of[heading].is_numeric):
            return False
        orders = self.orders(slice(JUDGED_ROWS))
        lines = pd.Series(self.of[heading].judged).groupby(orders).agg(["min", "max", "nunique"])
        return bool(((lines["min"] <= 1) & (lines["max"] - lines["min"] < lines["nunique"])).mean() > 0.95)

    def _is_grid(self, candidates: list[str]) -> bool:
        """Whether the rows cross every value of one column with every value of the other, to give an amount."""
        first, second, *_ = (self.of[at].column.variety for at in (self["user"], self["item"], *candidates) if at)
        is_rated = any(contents.is_small for contents in self.of.values())
        return self.table.named and not is_rated and len(self.table) == first * second

    def _id_candidates(self, wanted: int) -> list[str]:
        def preferring(likely: list[str]) -> list[str]:
            return likely if len(likely) >= wanted else candidates

        candidates = [at for at in self.free()[:100] if self.of[at].may_be_id and not means(at, f"{TRAIT}|{MONEY}")]
        candidates = [at for at in candidates if not self.of[at].column.sample.matches(f"(?i){MONTH}").all()]
        candidates = preferring([at for at in candidates if not (self.of[at].is_date and self.of[at].is_unique)])
        if len(candidates) > wanted and self.of[candidates[0]].is_row_number and len(self.of) > wanted + 1:
            candidates = candidates[1:]
        # Ids of one digit look like ratings, but a rating and an id repeat together far more often than two ids.
        if len(candidates) > wanted and self.of[candidates[0]].distinct_with(self.of[candidates[1]]) < 0.8:
            candidates = preferring([each for each in candidates if not self.of[each].is_small])
        return candidates

    def _settle_rating(self, candidates: list[str]) -> None:
        if "rating" in self.found or not candidates:
            return
        first, answers = candidates[0], dict(zip(candidates, candidates, strict=True)) | NO_RATING
        if len(candidates) > 1:
            listed = " and ".join(f"“{each}”" for each in candidates[:4])
            raise Question(f"{listed} could each be the rating. Which is it?", "rating", answers)
        is_sure = means(first, SURELY_RATING) and self.of[first].column.filled.mean() >= 0.5
        if self["quantity"] and not is_sure and self.choices.kind != "ratings":
            text = f"These rows look like purchases, and “{first}” may be a rating of some. Which column is the rating?"
            raise Question(text, "rating", answers)
        self.settle("rating", candidates)

    def _belongs_to_row(self, heading: str) -> bool:
        """As opposed to its user or item. With no headings there are no attributes."""
        return not (self.table.named and any(self.of[heading].is_fixed_by(self.of[self.taken[side]]) for side in HOLDS))
