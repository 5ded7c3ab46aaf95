"""Which column holds what: as chosen, or else by its heading, or else by its content."""

from dataclasses import asdict, dataclass

from data.choices import NONE, Choices
from data.errors import DataError
from data.reading.contents import Contents, as_scores
from data.reading.question import Question
from data.reading.table import Table
from data.reading.vocabulary import KNOWN, SURELY_RATING, TRAIT, is_code, means, rank, ranked

CHOSEN = ("user", "item", "rating", "quantity", "price", "spend", "date", "item_name")
AMOUNTS = ("quantity", "price", "spend")
HOLDS = {"user": "customers or users", "item": "products or items"}
NO_RATING = {"None: count every row as a like": NONE}
PLAIN_WIDTH = 4  # user, item, value and time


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
    status: str | None = None

    def taken(self) -> dict[str, str]:
        return {role: heading for role, heading in asdict(self).items() if heading}


def find_roles(table: Table, choices: Choices) -> Roles:
    guess = _Guess(table, choices)
    guess.ids_by_heading()
    guess.amounts_and_date_by_heading()
    guess.rating_by_heading()
    guess.ids_by_content()
    guess.date_and_value_by_content()
    for role in ("item_name", "user_name"):
        guess.settle(role, [each for each in guess.named(role) if not guess.of[each].is_numeric])
    if not guess.found.get("rating"):
        guess.settle("status", [each for each in guess.named("status") if guess.of[each].is_void.any()])
    found = guess.found
    if choices.kind == "ratings" and not found.get("rating"):
        raise DataError(f"No column of {table.name} looks like ratings. Choose one, or read the rows as events.")
    return Roles(str(found.pop("user")), str(found.pop("item")), **found)


class _Guess:
    """`found` holds the roles that are settled, with None for those that no column has."""

    def __init__(self, table: Table, choices: Choices) -> None:
        self.table, self.choices, self.kind = table, choices, choices.kind
        self.of = {heading: Contents(column) for heading, column in table.columns.items()}
        self.ignored = {table.find(each) for each in choices.ignore or ()}
        chosen = {role: reference for role in CHOSEN if (reference := getattr(choices, role))}
        self.found = {role: None if each == NONE else table.find(each) for role, each in chosen.items()}
        taken = list(filter(None, self.found.values()))
        if NONE in (choices.user, choices.item) or len(set(taken)) < len(taken):
            raise DataError("Customers, products and values each need a column of their own. Choose different ones.")
        if self.kind == "events":
            self.found["rating"] = None
        elif self.found.get("quantity") and self.kind is None:
            self.found.setdefault("rating", None)

    def free(self) -> list[str]:
        taken = self.ignored | set(self.found.values())
        return [heading for heading, column in self.table.columns.items() if heading not in taken and column.variety]

    def named(self, role: str) -> list[str]:
        return [] if role in self.found else ranked(self.free(), role)

    def settle(self, role: str, candidates: list[str]) -> None:
        if candidates:
            self.found.setdefault(role, candidates[0])

    def ids_by_heading(self) -> None:
        # Guests lack a customer number as a matter of course, but a product code that is often missing is no key.
        for side, enough in (("user", 0.5), ("item", 0.9)):
            named = [each for each in self.named(side) if self.table.columns[each].variety > 1] or self.named(side)
            fullest = max((self.of[each].filled for each in named), default=0)
            self.settle(side, [each for each in named if self.of[each].filled >= enough * fullest])
        self.settle("order", self.named("order"))

    def amounts_and_date_by_heading(self) -> None:
        for role in AMOUNTS:
            self.settle(role, [each for each in self.named(role) if self.of[each].is_numeric])
        if self.found.get("spend") and not self.choices.spend and not self._is_line_total(str(self.found["spend"])):
            self.found["spend"] = None
        self.settle("date", [each for each in self.named("date") if self.of[each].may_be_date])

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
            if not getattr(self.choices, side) and self.table.columns[str(self.found[side])].variety == len(self.table):
                raise DataError(f"{self.table.name} looks like a list of {HOLDS[side]}. Add the ratings or orders too.")
        candidates = self._id_candidates(len(wanted))
        crowded = self.table.named and len(self.of) > PLAIN_WIDTH and len(candidates) > len(wanted)
        if len(candidates) >= len(wanted) and not crowded and "order" not in self.found:
            self.found |= dict(zip(wanted, candidates, strict=False))
            return
        side = wanted[0]
        if not (others := list(filter(None, [*self.free(), self.found.get("order")]))):
            raise DataError(f"{self.table.name} has no column of {HOLDS[side]}. Export it again with one.")
        text = f"Which column of {self.table.name} holds the {HOLDS[side]}? No heading says so."
        raise Question(text, side, dict(zip(others, others, strict=True)))

    def date_and_value_by_content(self) -> None:
        has_values = any(self.found.get(role) for role in ("rating", *AMOUNTS))
        if has_values and "date" in self.found and self.kind != "ratings":
            return
        unknown = [each for each in self.free() if not means(each, KNOWN) and not is_code(each)]
        dates = [each for each in unknown if self.of[each].is_date]
        self.settle("date", list(filter(self._belongs_to_row, dates)))
        if has_values and self.kind != "ratings":
            return
        values = [each for each in unknown if self.of[each].is_numeric and not self.of[each].is_row_number]
        values = [each for each in values if each not in dates and self._belongs_to_row(each)]
        self._settle_rating([each for each in values if self.kind == "ratings" or self.of[each].may_be_ratings])
        if not self.found.get("rating") and len(values) == 1 and not self.of[values[0]].may_be_ratings:
            self.settle("quantity", values)

    def _is_line_total(self, heading: str) -> bool:
        """A column called just "Total" may be that of the whole order, so a unit price goes before it."""
        if rank(heading, "spend") == 0:
            return not self.choices.price or self.choices.price == NONE
        order = self.found.get("order")
        return not self.found.get("price") and not (order and self.of[heading].is_fixed_by(self.of[order]))

    def _id_candidates(self, wanted: int) -> list[str]:
        def preferring(likely: list[str]) -> list[str]:
            return likely if len(likely) >= wanted else candidates

        candidates = [each for each in self.free() if self.of[each].may_be_id and not means(each, TRAIT)]
        candidates = preferring(
            [each for each in candidates if not (self.of[each].is_date and self.of[each].is_unique)]
        )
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
        is_sure = self.kind == "ratings" or (means(first, SURELY_RATING) and self.of[first].filled >= 0.5)
        if self.found.get("quantity") and not is_sure:
            text = f"These rows look like purchases, and “{first}” may be a rating of some. Which column is the rating?"
            raise Question(text, "rating", answers)
        self.settle("rating", candidates)

    def _belongs_to_row(self, heading: str) -> bool:
        """As opposed to its user or item. With no headings there are no attributes."""
        sides = (self.of[str(self.found[side])] for side in HOLDS)
        return not (self.table.named and any(map(self.of[heading].is_fixed_by, sides)))
