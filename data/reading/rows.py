"""From a table's rows to lines that can be merged, with a reason for every row left out."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from data.choices import NONE
from data.errors import DataError
from data.questions import Question
from data.reading import dates, ids, money, scale
from data.reading.contents import as_scores
from data.reading.numbers import read_numbers
from data.reading.overlaps import superseded
from data.reading.roles import AMOUNTS, Roles
from data.sources.column import Column
from data.sources.table import Skipped
from data.sources.vocabulary import A_RETURN, CANCELLED, REFUNDED, ROW_TYPE, means, ranked

PLACEHOLDER = r"0+|-1|9{4,}"
FAR_BUSIER, MOST_STATUSES = 3, 100


@dataclass(eq=False)
class Rows:
    """
    Arrays with an entry for each row of the table. `values` are as `data.interactions` names them, `keep` marks the
    rows still in, and `back` is the share of each that was sent back. `settled` are the choices that were worked out.
    """

    roles: Roles
    keep: np.ndarray
    skipped: list[Skipped]
    adding: bool = False
    may_be_empty: bool = False
    cancelled: np.ndarray = field(default_factory=lambda: np.zeros(0, int))  # the codes of such orders
    ids: dict[str, Column] = field(default_factory=dict)  # for "user", "item" and perhaps "order"
    values: dict[str, np.ndarray] = field(default_factory=dict)
    back: np.ndarray = field(default_factory=lambda: np.zeros(1))
    settled: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def of_customers(self) -> np.ndarray:
        """The rows still in, less those of guests."""
        return self.keep & self.ids["user"].filled

    def drop(self, reason: str, unwanted: np.ndarray) -> None:
        rows = np.flatnonzero(unwanted & self.keep)
        self.skipped += self.roles.table.account(reason, rows)
        self.keep[rows] = False
        if not (self.keep.any() or self.may_be_empty):
            reasons = "; ".join(f"{each.reason} ({each.rows:,}, from line {each.lines[0]})" for each in self.skipped)
            raise DataError(f"No row of {self.roles.table.name} is left: {reasons}. Check the columns and choices.")

    def note(self, what: str, rows: np.ndarray) -> None:
        for entry in self.roles.table.account(what, np.flatnonzero(rows & self.keep)):
            self.notes.append(f"Rows {what}: {entry.rows:,}, from line {entry.lines[0]} of {entry.table}.")

    def of_order(self, heading: str) -> Column:
        """What stands on one line of an order holds for all. A line with no order, customer or date goes on one."""
        column, heads = self.roles.table.columns[heading], [at for at in ("user", "order", "date") if self.roles[at]]
        if column.filled.all():
            return column
        if len(heads) > 1 and not self.roles["rating"]:
            begins = np.logical_or.reduce([self.roles.column(role).filled for role in heads])
            above = np.maximum.accumulate(np.where(begins, np.arange(len(column)), 0))
            column = column[np.where(column.filled | ~self.roles.column("item").filled, np.arange(len(column)), above)]
        if "order" not in self.ids:
            return column
        files = np.split(np.arange(len(column)), list(self.roles.table.starts.values())[1:])
        codes = np.concatenate([ids.spread(column[rows], self.ids["order"][rows]).codes for rows in files])
        return Column(column.values, codes, column.typed)


def read_rows(roles: Roles, wide: bool, adding: bool) -> Rows:
    table = roles.table
    rows = Rows(roles, np.ones(len(table), bool), list(table.skipped), adding, notes=[*table.notes, *roles.notes])
    _set_ids(rows, adding)
    if heading := roles["date"]:
        order = roles.choices.date_order or (roles.export.date_order if roles.export else None)
        rows.values["time"], rows.settled["date_order"] = dates.read_dates(heading, rows.of_order(heading), order)
    cancelled, refunded = _statuses(rows)
    if len(table.starts) > 1:
        rows.drop("also in a newer file", superseded(table, rows.ids, rows.values.get("time"), cancelled | refunded))
    if roles["rating"]:
        rows.drop("no customer", ~rows.ids["user"].filled)
    elif roles["user"] in table.of_order and not table.lists:
        is_found = np.logical_or.reduce([table.columns[at].filled for at in table.of_order if at in table.columns])
        rows.drop("its order is not listed", ~is_found)
    rows.may_be_empty = adding and bool(cancelled.any())
    if "order" in rows.ids:
        rows.cancelled = rows.ids["order"].codes[cancelled & rows.keep]
    rows.drop("cancelled or failed", cancelled)
    if roles["part_of"]:
        rows.drop("a part of another line", roles.column("part_of").matches(r"[1-9][\d.]*"))
    _set_values(rows, refunded, wide)
    for side, what in (("user", "customer"), ("item", "product")):
        rows.drop(f"a spreadsheet rounded the {what} id: export ids as text", ids.are_rounded(rows.ids[side]))
    _keep_period(rows)
    if "spend" in rows.values:
        _keep_currency(rows)
    return rows


def _set_ids(rows: Rows, adding: bool) -> None:
    """A product with no code goes by its name, and a guest by their email or name."""
    roles = rows.roles
    if roles["order"]:
        rows.ids["order"] = ids.read_ids(rows.of_order(roles.taken["order"]), "order")
    item = ids.read_ids(roles.column("item"), "item")
    if roles["item_name"] and not item.filled.all():
        item = ids.read_ids(ids.completed(item, roles.column("item_name")), "item")
    user = ids.read_ids(rows.of_order(roles.taken["user"]), "user")
    others = {heading: ids.read_ids(rows.of_order(heading), "user") for heading in roles.guests()}
    guest = roles.choices.guest or (roles.export and roles.export.guest) or _guest_id(user, others, ask=not adding)
    if guest and guest != NONE:
        user, rows.settled["guest"] = Column(user.values, user.codes * ~user.holds(guest)), guest
    for heading, other in others.items():
        if (gaps := ~user.filled & other.filled).any():
            rows.note(f"of guests, who go by “{heading}”", gaps)
            user = ids.read_ids(ids.completed(user, other), "user")
    rows.ids |= {"user": user, "item": item}


def _guest_id(user: Column, others: dict[str, Column], ask: bool) -> str | None:
    """An id such as 0 is any guest's if it has several emails or names, and is doubted if it is far the busiest."""
    for suspect in user.values[user.used & user.values.str.fullmatch(PLACEHOLDER)]:
        theirs = user.holds(suspect)
        if any(each[theirs].variety > 1 for each in others.values()):
            return suspect
        if ask and theirs.sum() > FAR_BUSIER * np.bincount(user.codes[user.filled & ~theirs]).max(initial=3):
            text = f"Customer {suspect} has {theirs.mean():.0%} of the rows. Does that id stand for any guest?"
            raise Question(text, "guest", {"Yes, for any guest": suspect, "No, it is one customer": NONE})
    return None


def _statuses(rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    """The rows that any column calls cancelled, and refunded."""
    roles, cancelled, refunded = rows.roles, np.zeros(1, bool), np.zeros(1, bool)
    for heading in roles.free(ranked(roles.table.headings, "status")):
        if not roles["rating"] and (column := rows.of_order(heading)).variety < MOST_STATUSES:
            cancelled, refunded = cancelled | _says(column, CANCELLED), refunded | _says(column, REFUNDED)
    if roles["cancelled"]:
        cancelled = cancelled | rows.of_order(roles.taken["cancelled"]).filled
    return cancelled, refunded


def _set_values(rows: Rows, refunded: np.ndarray, wide: bool) -> None:
    roles = rows.roles
    columns = {role: roles.column(role) for role in (*AMOUNTS, "rating") if roles[role]}
    given = {roles.taken[role]: as_scores(each) if role == "rating" else each for role, each in columns.items()}
    read, rows.settled["decimal"] = read_numbers(given, roles.choices.decimal, roles.table.decimal)
    numbers = {role: read.pop(roles.taken[role]) for role in columns}
    if "rating" not in numbers and (flagged := _typed_as_returns(roles)).any():
        units = numbers.get("quantity", np.ones(len(flagged)))
        numbers["quantity"] = np.where(flagged, -np.abs(units), units)
    if roles["price"] or roles["spend"]:
        refunded = refunded | _set_spend(rows, numbers)
    rows.drop("no product", ~rows.ids["item"].filled)
    if "rating" in numbers:
        _set_ratings(rows, numbers["rating"], wide)
    if "quantity" in numbers:
        rows.values["quantity"] = np.nan_to_num(numbers["quantity"])
    if "rating" in rows.values:
        return
    credit = rows.values.get("spend", np.zeros(1)) < 0
    if "quantity" in columns:
        rows.drop("no quantity", ~columns["quantity"].filled & ~credit)
        rows.drop("the quantity is not a number", np.isnan(numbers["quantity"]) & ~credit)
    if refunded.any() or "returned" in numbers:
        rows.values.setdefault("quantity", np.where(credit, -1.0, np.ones(len(rows.keep))))
        _set_returns(rows, refunded, numbers.get("returned", np.zeros(1)))


def _typed_as_returns(roles: Roles) -> np.ndarray:
    """Some tills write a return with no minus, and say what it is in a column of its own."""
    flagged = np.zeros(1, bool)
    for heading, column in roles.table.columns.items():
        if means(heading, ROW_TYPE) and column.variety < MOST_STATUSES:
            flagged = flagged | _says(column, A_RETURN)
    return flagged


def _says(column: Column, pattern: str) -> np.ndarray:
    return np.array([means(text, pattern) for text in column.values])[column.codes]


def _set_spend(rows: Rows, numbers: dict[str, np.ndarray]) -> np.ndarray:
    """Gives the rows that were refunded in full. A credit with no product gets one, so that it counts."""
    spend, in_full = money.paid(rows.roles, numbers, rows.keep)
    rows.values["spend"], item = np.nan_to_num(spend).round(6) + 0.0, rows.ids["item"]  # never -0.0
    rows.note("kept with no price, and so no spend", np.isnan(spend) & item.filled)
    if (bare := (spend < 0) & ~item.filled).any():
        stand_in = Column.from_cells([money.NO_PRODUCT]).take(np.where(bare, 0, -1))
        rows.ids["item"] = ids.read_ids(item.filled_from(stand_in), "item")
    return in_full


def _set_returns(rows: Rows, refunded: np.ndarray, returned: np.ndarray) -> None:
    """Where a pair's return has a row of its own, that row does the subtracting."""
    units = rows.values["quantity"]
    pair = rows.ids["user"].codes.astype(np.int64) << 32 | rows.ids["item"].codes
    refunded = refunded & ~np.isin(pair, pair[(units < 0) & rows.keep])
    share = np.nan_to_num(np.abs(returned)) / np.where(units > 0, units, 1)
    rows.back = np.where(refunded, 1, share.clip(0, 1)) * (units > 0)
    rows.note("refunded, and so counted as bought and sent back", rows.back > 0)


def _set_ratings(rows: Rows, rating: np.ndarray, wide: bool) -> None:
    rows.drop("no rating, or not a number", np.isnan(rating))
    if (blank := scale.not_rated(rating[rows.keep], rows.roles.choices, wide)) is not None:
        rows.drop(f"{blank:g} means not rated", rating == blank)
    low, high = scale.find_scale(rating[rows.keep], rows.roles.choices)
    rows.drop(f"the rating is outside {low:g} to {high:g}", (rating < low) | (rating > high))
    kept = rating[rows.keep]
    if kept.min() < kept.max() or (rows.roles.choices.scale and rows.roles.choices.kind == "ratings"):
        rows.values["rating"], rows.settled["scale"] = rating.astype(np.float32), [low, high]
    else:
        rows.notes.append(f"Every rating is {kept[0]:g}, so the rows count as events and every pair is a like.")


def _keep_period(rows: Rows) -> None:
    since, until, time = rows.roles.choices.since, rows.roles.choices.until, rows.values.get("time")
    if time is None or np.isnat(time).all():
        if since or until:
            raise DataError("There are no dates to choose a period by. Choose a date column, or no period.")
        rows.values.pop("time", None)
        return
    rows.drop("no date", np.isnat(time) & bool(since or until))
    if since:
        rows.drop(f"before {since}", time < dates.day(since))
    if until:
        rows.drop(f"after {until}", time >= dates.day(until) + np.timedelta64(1, "D"))
    rows.note("kept with no readable date", np.isnat(time))


def _keep_currency(rows: Rows) -> None:
    """A choice picks one of several, or names what the file shows only by a sign such as $."""
    heading, choice = rows.roles["currency"], (rows.roles.choices.currency or "").strip().upper()
    column = money.currencies(rows.roles, rows.of_order(heading) if heading else None)
    counts = np.bincount(column.codes[rows.keep & column.filled], minlength=1)
    found = {column.values[code]: counts[code] for code in np.argsort(-counts, kind="stable") if counts[code]}
    wanted = money.CODES.get(choice, choice)
    if len(found) > 1 and wanted not in found:
        text = f"The amounts are in {len(found)} currencies, which cannot be added up. Whose rows are to be kept?"
        raise Question(text, "currency", {f"{code} ({count:,} rows)": code for code, count in found.items()})
    if len(found) > 1 or (wanted and any(len(code) == 3 and code != wanted for code in found)):
        rows.drop(f"not in {wanted}", ~column.holds(wanted))
    rows.settled["currency"] = wanted or next(iter(found), None)
