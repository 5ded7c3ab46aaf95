"""Which column holds what: as chosen, or else by its heading, or else by its content."""

from dataclasses import asdict, dataclass

import numpy as np

from data.choices import NONE, Choices
from data.errors import DataError
from data.reading import vocabulary
from data.reading.column import Column
from data.reading.dates import are_timestamps, are_written_dates
from data.reading.numbers import sampled_numbers
from data.reading.question import Question
from data.reading.table import Table

CHOSEN = ("user", "item", "rating", "quantity", "price", "spend", "date", "item_name")
HOLDS = {"user": "customers or users", "item": "products or items"}
JUDGED_ROWS = 200_000


@dataclass(frozen=True)
class Roles:
    """Headings."""

    user: str
    item: str
    rating: str | None = None
    quantity: str | None = None
    price: str | None = None
    spend: str | None = None
    date: str | None = None
    item_name: str | None = None
    user_name: str | None = None
    order: str | None = None

    def taken(self) -> dict[str, str]:
        return {role: heading for role, heading in asdict(self).items() if heading}


def find_roles(table: Table, choices: Choices) -> Roles:
    if len(table.columns) < 2 or not len(table):
        lack = "only one column" if len(table) else "no rows of data"
        raise DataError(
            f"{table.name} has {lack}. It needs a row for each rating or purchase, with a customer and a product."
        )
    guess = _Guess(table, choices)
    guess.ids_by_heading()
    guess.values_by_heading()
    guess.ids_by_content()
    guess.values_by_content()
    for role in ("item_name", "user_name"):
        guess.settle(role, [heading for heading in guess.named(role) if not len(guess.numbers(heading))])
    found = guess.found
    return Roles(str(found.pop("user")), str(found.pop("item")), **found)


def are_counts(numbers: np.ndarray) -> bool:
    """Quantities and play counts crowd at the bottom of their range, as ratings do not."""
    positive = numbers[numbers > 0]
    if not len(positive) or (numbers % 1).any():
        return False
    top = positive.max()
    return bool(top > 100 or (top > 10 and np.median(positive) < top / 5) or (top > 1 and (positive == 1).mean() > 0.5))


class _Guess:
    """`found` holds the roles that are settled, with None for those that no column has."""

    def __init__(self, table: Table, choices: Choices) -> None:
        self.table, self.kind = table, choices.kind
        chosen = {role: reference for role in CHOSEN if (reference := getattr(choices, role))}
        self.found = {role: None if each == NONE else table.find(each) for role, each in chosen.items()}
        self.ignored = {table.find(each) for each in choices.ignore or ()}
        self._numbers: dict[str, np.ndarray] = {}
        ids = [self.found[side] for side in HOLDS if side in self.found]
        if None in ids or len(set(ids)) < len(ids):
            raise DataError("Customers and products each need a column of their own. Choose two different columns.")
        if self.kind == "events" or (self.found.get("quantity") and self.kind is None):
            self.found.setdefault("rating", None)

    def free(self) -> list[str]:
        taken = self.ignored | set(self.found.values())
        return [heading for heading, column in self.table.columns.items() if heading not in taken and column.variety]

    def named(self, role: str) -> list[str]:
        return [] if role in self.found else vocabulary.ranked(self.free(), role)

    def numbers(self, heading: str) -> np.ndarray:
        if heading not in self._numbers:
            self._numbers[heading] = sampled_numbers(self.table.columns[heading])
        return self._numbers[heading]

    def filled(self, heading: str) -> float:
        return float(self.table.columns[heading].filled.mean())

    def settle(self, role: str, candidates: list[str]) -> None:
        if candidates:
            self.found.setdefault(role, candidates[0])

    def ids_by_heading(self) -> None:
        # Guests lack a customer number as a matter of course, but a product code that is often missing is no key.
        for side, enough in (("user", 0.5), ("item", 0.9)):
            named = self.named(side)
            named = [each for each in named if 1 < self.table.columns[each].variety < len(self.table)] or named
            fullest = max(map(self.filled, named), default=0)
            self.settle(side, [heading for heading in named if self.filled(heading) >= enough * fullest])
        self.settle("order", self.named("order"))

    def values_by_heading(self) -> None:
        for role in ("quantity", "price", "spend"):
            self.settle(role, [heading for heading in self.named(role) if len(self.numbers(heading))])
        dated = [heading for heading in self.named("date") if self._is_date(heading, named=True)]
        self.settle("date", sorted(dated, key=lambda heading: self.filled(heading) < 0.5))
        ratings = [heading for heading in self.named("rating") if len(self.numbers(heading))]
        self._settle_rating(
            [h for h in ratings if vocabulary.rank(h, "rating") == vocabulary.rank(ratings[0], "rating")]
        )

    def ids_by_content(self) -> None:
        wanted = [side for side in HOLDS if side not in self.found]
        if not wanted:
            return
        candidates = [heading for heading in self.free() if self._may_be_id(heading)]
        if self.table.named:
            candidates = [each for each in candidates if not vocabulary.means(each, vocabulary.TRAIT)]
        for unlikely in (self._is_serial, self._is_scale):
            likely = [heading for heading in candidates if not unlikely(heading)]
            if len(likely) >= len(wanted) and not self._pairs_are_distinct(candidates[:2], unlikely == self._is_scale):
                candidates = likely
        # Under known headings, a column that none of them names is taken only when there is no other.
        doubtful = len(wanted) == 1 and sum(not len(self.numbers(h)) or not self._is_scale(h) for h in candidates) > 1
        if len(candidates) < len(wanted) or doubtful:
            others = [heading for heading in (*self.free(), self.found.get("order")) if heading]
            if not others:
                raise DataError(f"{self.table.name} has no column of {HOLDS[wanted[0]]}. Export it again with one.")
            text = f"Which column of {self.table.name} holds the {HOLDS[wanted[0]]}? No heading says so."
            raise Question(text, wanted[0], {heading: heading for heading in others})
        self.found |= dict(zip(wanted, candidates, strict=False))

    def values_by_content(self) -> None:
        unknown = [each for each in self.free() if not vocabulary.means(each, vocabulary.KNOWN)]
        unknown = [each for each in unknown if not vocabulary.is_code(each)]
        if "date" not in self.found:
            self.settle("date", [each for each in unknown if self._is_date(each, named=False) and self._varies(each)])
        if not any(self.found.get(role) for role in ("rating", "quantity", "price", "spend")) or self.kind == "ratings":
            values = [
                each for each in unknown if each in self.free() and len(self.numbers(each)) and self._varies(each)
            ]
            values = [
                each
                for each in values
                if not self._is_serial(each) or len(values) == 1 and each == self.table.headings[-1]
            ]
            counts = [each for each in values if self.kind != "ratings" and are_counts(self.numbers(each))]
            self._settle_rating(
                [each for each in values if each not in counts and abs(self.numbers(each)).max() <= 100]
            )
            if not self.found.get("rating") and len(values) == 1:
                self.settle("quantity", values if self.kind == "events" else counts)
        if self.kind == "ratings" and not self.found.get("rating"):
            raise DataError(
                f"No column of {self.table.name} looks like ratings. Choose one, or read the rows as events."
            )

    def _settle_rating(self, candidates: list[str]) -> None:
        if "rating" in self.found or not candidates:
            return
        answers = {heading: heading for heading in candidates} | {"None: count every row as a like": NONE}
        if len(candidates) > 1:
            listed = " and ".join(f"“{heading}”" for heading in candidates[:4])
            raise Question(f"{listed} could each be the rating. Which is it?", "rating", answers)
        if self.found.get("quantity") and self.filled(candidates[0]) < 0.5 and self.kind is None:
            raise Question(f"Most purchases have no “{candidates[0]}”. Use only those that do?", "rating", answers)
        self.settle("rating", candidates)

    def _is_date(self, heading: str, named: bool) -> bool:
        numbers = self.numbers(heading)
        if len(numbers):
            return are_timestamps(numbers) or (named and 10_000 < np.median(numbers) < 75_000)
        return are_written_dates(self.table.columns[heading].sample)

    def _may_be_id(self, heading: str) -> bool:
        numbers = self.numbers(heading)
        return bool((numbers % 1 != 0).mean() < 0.02) if len(numbers) else not self._is_date(heading, named=False)

    def _is_serial(self, heading: str) -> bool:
        """Row numbers, or times."""
        column = self.table.columns[heading]
        return len(column) > 20 and column.variety > 0.95 * len(column)

    def _is_scale(self, heading: str) -> bool:
        numbers = self.numbers(heading)
        return len(numbers) > 0 and abs(numbers).max() <= 10

    def _pairs_are_distinct(self, headings: list[str], matters: bool) -> bool:
        if not matters or len(headings) < 2:
            return False
        first, second = (self.table.columns[heading][:JUDGED_ROWS] for heading in headings)
        return _distinct_pairs(first, second) > 0.8 * len(first)

    def _varies(self, heading: str) -> bool:
        """Whether it belongs to the row, as opposed to its user or item."""
        column = self.table.columns[heading][:JUDGED_ROWS]
        sides = [self.table.columns[str(self.found[side])][:JUDGED_ROWS] for side in HOLDS]
        fixed = any(_distinct_pairs(side, column) == side.variety < len(side) / 2 for side in sides)
        return not (fixed and self.table.named)


def _distinct_pairs(first: Column, second: Column) -> int:
    return len(np.unique(first.codes.astype(np.int64) * len(second.values) + second.codes))
