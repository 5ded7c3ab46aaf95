"""From a table's rows to lines that can be merged, with a reason for every row left out."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from data.choices import NONE
from data.errors import DataError
from data.reading import dates, ids, money, scale
from data.reading.column import Column
from data.reading.contents import as_scores
from data.reading.numbers import read_numbers
from data.reading.question import Question
from data.reading.roles import AMOUNTS, Roles
from data.reading.table import Skipped
from data.reading.vocabulary import CANCELLED, REFUNDED, means, ranked

PLACEHOLDER = r"0+|-1|9{4,}"


@dataclass(eq=False)
class Rows:
    """
    Arrays with an entry for each row of the table. `values` are as `data.interactions` names them, `keep` marks the
    rows still in, and `back` is the share of each that was sent back. `settled` are the choices that were worked out.
    """

    roles: Roles
    keep: np.ndarray
    skipped: list[Skipped]
    may_be_empty: bool = False
    cancelled: np.ndarray = field(default_factory=lambda: np.zeros(0, int))  # the codes of such orders
    ids: dict[str, Column] = field(default_factory=dict)  # for "user", "item" and perhaps "order"
    values: dict[str, np.ndarray] = field(default_factory=dict)
    back: np.ndarray = field(default_factory=lambda: np.zeros(1))
    settled: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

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
    table, choices = roles.table, roles.choices
    rows = Rows(roles, np.ones(len(table), bool), list(table.skipped), notes=[*table.notes, *roles.notes])
    if roles["order"]:
        rows.ids["order"] = ids.read_ids(rows.of_order(roles.taken["order"]), "order")
    rows.ids |= {"user": _users(rows, adding), "item": ids.read_ids(roles.column("item"), "item")}
    if roles["item_name"] and not rows.ids["item"].filled.all():
        rows.ids["item"] = ids.read_ids(ids.completed(rows.ids["item"], roles.column("item_name")), "item")
    if heading := roles["date"]:
        order = choices.date_order or (roles.export.date_order if roles.export else None)
        rows.values["time"], rows.settled["date_order"] = dates.read_dates(heading, rows.of_order(heading), order)
    statuses = [] if roles["rating"] else [rows.of_order(each) for each in roles.free(ranked(table.headings, "status"))]
    cancelled, refunded = (_says(statuses, pattern) for pattern in (CANCELLED, REFUNDED))
    cancelled = cancelled | rows.of_order(roles.taken["cancelled"]).filled if roles["cancelled"] else cancelled
    if len(table.starts) > 1:
        rows.drop("also in a newer file", _superseded(rows, cancelled | refunded))
    rows.drop("no customer", ~rows.ids["user"].filled)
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


def _users(rows: Rows, adding: bool) -> Column:
    """Guests go by their email or name. An id such as 0 is a guest's if it has several, and is doubted if too busy."""
    roles, guest = rows.roles, rows.roles.choices.guest or (rows.roles.export and rows.roles.export.guest)
    users = ids.read_ids(rows.of_order(roles.taken["user"]), "user")
    others = [ids.read_ids(rows.of_order(each), "user") for each in roles.guests()]
    for suspect in () if guest else users.values[users.used & users.values.str.fullmatch(PLACEHOLDER)]:
        theirs = users.holds(suspect)
        busiest = np.bincount(users.codes[users.filled & ~theirs]).max(initial=3)
        if any(each[theirs].variety > 1 for each in others):
            guest = suspect
        elif theirs.sum() > 3 * busiest and not adding:
            text = f"Customer {suspect} has {theirs.mean():.0%} of the rows. Does that id stand for any guest?"
            raise Question(text, "guest", {"Yes, for any guest": suspect, "No, it is one customer": NONE})
    if guest and guest != NONE:
        users, rows.settled["guest"] = Column(users.values, users.codes * ~users.holds(guest)), guest
    for heading, other in zip(roles.guests(), others, strict=True):
        if (gaps := ~users.filled & other.filled).any():
            rows.note(f"of guests, who go by “{heading}”", gaps)
            users = ids.read_ids(ids.completed(users, other), "user")
    return users


def _says(statuses: list[Column], pattern: str) -> np.ndarray:
    found = [np.array([means(at, pattern) for at in each.values])[each.codes] for each in statuses if each.variety < 99]
    return np.logical_or.reduce(found or [np.zeros(1, bool)])


def _superseded(rows: Rows, void: np.ndarray) -> np.ndarray:
    """
    The rows of which a newer file has a version: the one that reaches later, or else knows of more refunds, or has the
    higher number. With no orders or dates to tell repeat purchases apart, only a whole copied file counts as one.
    """
    table, time = rows.roles.table, rows.values.get("time", np.zeros(len(rows.keep), "datetime64[us]"))
    starts = np.array([*table.starts.values(), len(table)])
    file, void = np.repeat(np.arange(len(starts) - 1), np.diff(starts)), np.broadcast_to(void, len(table))
    ages = [
        (time[a:b].view(np.int64).max(initial=0), void[a:b].sum(), [*map(int, re.findall(r"\d+", name))], a)
        for name, a, b in zip(table.starts, starts, starts[1:], strict=False)
    ]
    newness = pd.Series(np.argsort(sorted(range(len(ages)), key=ages.__getitem__))[file])
    alike = {at: each.codes for at, each in table.columns.items() if at not in ranked(table.headings, "status")}
    keys = pd.util.hash_pandas_object(pd.DataFrame(alike), index=False).to_numpy()
    if "order" not in rows.ids:
        old = newness < newness.groupby(keys).transform("max")
        return (old if rows.roles["date"] else old.groupby(file).transform("all")).to_numpy()
    order = {"order": rows.ids["order"].codes, "day": time.astype("datetime64[D]").view(np.int64)}
    order |= {} if rows.roles["date"] else {"user": rows.ids["user"].codes}
    keys = np.where(rows.ids["order"].filled, pd.util.hash_pandas_object(pd.DataFrame(order), index=False), keys)
    # An order that runs on from the end of one file into the next has no product in both.
    cut = np.isin(keys, np.intersect1d(keys[starts[1:] - 1], keys[starts[:-1].clip(max=len(table) - 1)]))
    shared = newness.groupby([keys, rows.ids["item"].codes]).transform("nunique").gt(1).groupby(keys).transform("any")
    return ((newness < newness.groupby(keys).transform("max")) & (shared | ~cut)).to_numpy()


def _set_values(rows: Rows, refunded: np.ndarray, wide: bool) -> None:
    roles, values, item = rows.roles, rows.values, rows.ids["item"]
    columns = {role: roles.column(role) for role in (*AMOUNTS, "rating") if roles[role]}
    given = {roles.taken[role]: as_scores(each) if role == "rating" else each for role, each in columns.items()}
    read, rows.settled["decimal"] = read_numbers(given, roles.choices.decimal, roles.table.decimal)
    numbers, credit = {role: read.pop(roles.taken[role]) for role in columns}, np.zeros(1, bool)
    if roles["price"] or roles["spend"]:
        spend, in_full = money.paid(roles, numbers, rows.keep)
        values["spend"], credit, refunded = np.nan_to_num(spend).round(6) + 0.0, spend < 0, refunded | in_full
        if (bare := credit & ~item.filled).any():
            named = item.filled_from(Column.of([money.NO_PRODUCT]).take(bare - 1))
            item = rows.ids["item"] = ids.read_ids(named, "item")
    rows.drop("no product", ~item.filled)
    if "rating" in numbers:
        _set_ratings(rows, numbers["rating"], wide)
    if "quantity" in numbers and "rating" not in values:
        rows.drop("no quantity", ~columns["quantity"].filled & ~credit)
        rows.drop("the quantity is not a number", np.isnan(numbers["quantity"]) & ~credit)
    if "quantity" in numbers:
        values["quantity"] = np.nan_to_num(numbers["quantity"])
    if "spend" in values:
        rows.note("kept with no price, and so no spend", np.isnan(spend))
    if "rating" not in values and (refunded.any() or "returned" in numbers):
        units = values.setdefault("quantity", np.where(credit, -1.0, np.ones(len(item))))
        pair = rows.ids["user"].codes.astype(np.int64) << 32 | item.codes
        refunded = refunded & ~np.isin(pair, pair[(units < 0) & rows.keep])  # a row of its own does the subtracting
        some = np.nan_to_num(np.abs(numbers.get("returned", 0))) / np.where(units > 0, units, 1)
        rows.back = np.where(refunded, 1, some.clip(0, 1)) * (units > 0)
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
    heading, choice = rows.roles["currency"], (rows.roles.choices.currency or "").strip().upper()
    column = money.currencies(rows.roles, rows.of_order(heading) if heading else None)
    counts = np.bincount(column.codes[rows.keep & column.filled], minlength=1)
    found = {column.values[code]: counts[code] for code in np.argsort(-counts, kind="stable") if counts[code]}
    wanted = money.CODES.get(choice, choice)
    if len(found) > 1 and wanted not in found:
        text = f"The amounts are in {len(found)} currencies, which cannot be added up. Whose rows are to be kept?"
        raise Question(text, "currency", {f"{code} ({count:,} rows)": code for code, count in found.items()})
    if len(found) > 1 or (wanted and any(len(code) == 3 and code != wanted for code in found)):  # a bare $ may be named
        rows.drop(f"not in {wanted}", ~column.holds(wanted))
    rows.settled["currency"] = wanted or next(iter(found), None)
