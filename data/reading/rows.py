"""From a table's rows to lines that can be merged, with a reason for every row left out."""

import re
from typing import Any

import numpy as np
import pandas as pd

from data.choices import NONE
from data.errors import DataError
from data.history import newer
from data.questions import Question
from data.reading import dates, ids, money, scale
from data.reading.evidence import as_scores, paired
from data.reading.numbers import read_numbers
from data.reading.roles import Roles
from data.reading.statuses import Statuses, read_statuses
from data.sources.column import Column
from data.sources.table import Skipped
from data.sources.vocabulary import is_in_cents

PLACEHOLDER = r"0+|-1|9{4,}"
FAR_BUSIER = 3
NOUNS = {"user": "customer", "item": "product"}


class Rows:
    """
    Arrays with an entry for each row of the table. `values` are as `data.history.interactions` names them, and `keep`
    marks the rows still in. `settled` are the choices that were worked out.
    """

    def __init__(self, roles: Roles, adding: bool) -> None:
        self.roles, self.adding, table = roles, adding, roles.table
        self.ids: dict[str, Column] = {}  # for "user", "item" and perhaps "order"
        self.values: dict[str, np.ndarray] = {}
        self.settled: dict[str, Any] = {}
        self.paid: money.Payment | None = None
        self.keep, self.back = np.ones(len(table), bool), np.zeros(1)  # `back` is the share that was sent back
        self.cancelled, self.unread = np.zeros(len(table), bool), np.zeros(len(table), bool)
        self.skipped: list[Skipped] = list(table.skipped)
        self.dropped: dict[str, np.ndarray] = {}  # the row numbers for each reason
        self.notes = [*table.notes, *self.roles.notes]
        self.status_headings: list[str] = []

    @property
    def of_customers(self) -> np.ndarray:
        """The rows still in, less those of guests."""
        return self.keep & self.ids["user"].filled

    def drop(self, reason: str, unwanted: np.ndarray) -> None:
        if not len(rows := np.flatnonzero(unwanted & self.keep)):
            return
        self.skipped += self.roles.table.account(reason, rows)
        self.keep[rows], self.dropped[reason] = False, rows
        if not (self.keep.any() or (self.adding and (self.cancelled | self.unread).any())):
            reasons = "; ".join(f"{each.reason} ({each.rows:,}, from line {each.lines[0]})" for each in self.skipped)
            raise DataError(f"No row of {self.roles.table.name} is left: {reasons}. Check the columns and choices.")

    def note(self, what: str, rows: np.ndarray) -> None:
        for entry in self.roles.table.account(what, np.flatnonzero(rows & self.keep)):
            self.notes.append(f"Rows {what}: {entry.rows:,}, from line {entry.lines[0]} of {entry.table}.")

    def of_order(self, heading: str) -> Column:
        """What stands on one line of an order holds for all its lines."""
        column = self.roles.table.columns[heading]
        if column.filled.all() or heading in self.roles.table.origins:
            return column
        column = column[np.where(column.filled, np.arange(len(column)), self.roles.first_lines)]
        return ids.spread(column, self.roles.orders) if self.roles["order"] else column


def read_rows(roles: Roles, wide: bool, adding: bool) -> Rows:
    rows = Rows(roles, adding)
    _set_ids(rows)
    if heading := roles["date"]:
        order = roles.choices.date_order or (roles.export.date_order if roles.export else None)
        rows.values["time"], rows.settled["date_order"] = dates.read_dates(heading, rows.of_order(heading), order)
    statuses = read_statuses(roles, rows.of_order, adding)
    rows.status_headings = statuses.headings
    numbers = _numbers(rows, statuses)
    unreadable = _unreadable(rows, numbers)
    rows.unread = np.logical_or.reduce(list(unreadable.values()))
    rows.cancelled = (statuses.rows["cancelled"] | statuses.rows["unpaid"]) & ~rows.unread
    if len(roles.table.starts) > 1:
        rows.drop("also in a newer file", ~_are_newest(rows, numbers, statuses))
    # An order may yet be paid. Like a row that could not be read, it removes no stored line and bars no later one.
    awaited = statuses.rows["unpaid"] & ~statuses.rows["cancelled"]
    rows.cancelled &= rows.keep & ~awaited
    rows.unread = (rows.unread | awaited) & rows.keep
    unwanted = {"cancelled or failed": statuses.rows["cancelled"], "unpaid": statuses.rows["unpaid"]}
    for reason, marked in (unwanted | statuses.unwanted | _no_purchases(roles) | unreadable).items():
        rows.drop(reason, marked)
    if "rating" in numbers:
        _set_ratings(rows, numbers["rating"], wide)
    if "rating" not in rows.values:
        _set_returns(rows, statuses.rows["refunded"], numbers.get("returned"))
    _keep_period(rows)
    if rows.paid:
        unpriced = np.isnan(rows.paid.net) & rows.keep
        rows.note("kept with no price, and so no spend", unpriced)
        rows.unread |= unpriced
        _keep_currency(rows)
    return rows


def _set_ids(rows: Rows) -> None:
    """A product with no code goes by its name, and a guest by their email or name."""
    roles = rows.roles
    if roles["order"]:
        rows.ids["order"] = ids.read_ids(rows.of_order(roles.taken["order"]), "order")
    item = ids.read_ids(roles.column("item"), "item")
    if roles["item_name"] and not item.filled.all():
        item = ids.read_ids(ids.completed(item, roles.column("item_name")), "item")
    user = ids.read_ids(rows.of_order(roles.taken["user"]), "user")
    others = {heading: ids.read_ids(rows.of_order(heading), "user") for heading in roles.guests()}
    guest = roles.choices.guest or (roles.export and roles.export.guest) or _guest_id(user, others, not rows.adding)
    if guest and guest != NONE:
        user, rows.settled["guest"] = Column(user.values, user.codes * ~user.holds(guest)), guest
    for heading, other in others.items():
        if (gaps := ~user.filled & other.filled).any():
            rows.note(f"with no customer id, which go by “{heading}”", gaps)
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


def _numbers(rows: Rows, statuses: Statuses) -> dict[str, np.ndarray]:
    """Each role's numbers. It also sets the quantity and the spend. A credit with no product gets one, to count."""
    roles = rows.roles
    headings = {role: roles.taken[role] for role in (*money.AMOUNTS, "rating") if roles[role]}
    given = {heading: roles.column(role) for role, heading in headings.items()}
    if heading := roles["rating"]:
        given[heading] = as_scores(given[heading])
    read, rows.settled["decimal"] = read_numbers(given, roles.choices.decimal, roles.table.decimal)
    numbers = {role: read[at] / 100 if is_in_cents(at) else read[at] for role, at in headings.items()}
    if (returns := statuses.rows["return"]).any():  # some tills write no minus
        units = numbers.get("quantity", np.ones(len(returns)))
        numbers["quantity"] = np.where(returns, -np.abs(units), units)
    if roles.has_money:
        rows.paid, item = money.paid(roles, numbers), rows.ids["item"]
        rows.values["spend"] = np.nan_to_num(rows.paid.net).round(6) + 0.0  # never -0.0
        statuses.rows["refunded"] |= rows.paid.refunded
        if (bare := (rows.paid.net < 0) & ~item.filled).any():
            stand_in = Column.from_cells([money.NO_PRODUCT]).take(np.where(bare, 0, -1))
            rows.ids["item"] = ids.read_ids(item.filled_from(stand_in), "item")
    if "cancelled_units" in numbers and "quantity" in numbers:
        numbers["quantity"] = numbers["quantity"] - np.nan_to_num(numbers["cancelled_units"])
        statuses.rows["cancelled"] |= (numbers["cancelled_units"] > 0) & (numbers["quantity"] <= 0)
    if "quantity" in numbers:
        rows.values["quantity"] = np.nan_to_num(numbers["quantity"])
    return numbers


def _unreadable(rows: Rows, numbers: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The rows that cannot be read, by reason. An id that a spreadsheet has rounded is then none."""
    roles, found = rows.roles, {}
    if roles["user"] in roles.table.origins:
        listed = [column.filled for heading, column in roles.table.columns.items() if heading in roles.table.of_order]
        found["its order is not listed"] = ~np.logical_or.reduce([*listed, rows.ids["user"].filled])
    for side, noun in NOUNS.items():
        rounded = found[f"a spreadsheet rounded the {noun} id: export ids as text"] = ids.are_rounded(rows.ids[side])
        if rounded.any():
            rows.ids[side] = Column(rows.ids[side].values, rows.ids[side].codes * ~rounded)
    found["no product"] = ~rows.ids["item"].filled
    if "rating" in numbers:
        found["no customer"] = ~rows.ids["user"].filled
        found["no rating, or not a number"] = np.isnan(numbers["rating"])
    elif roles["quantity"]:
        is_credit = rows.values.get("spend", np.zeros(1)) < 0
        found["no quantity"] = ~roles.column("quantity").filled & ~is_credit
        found["the quantity is not a number"] = np.isnan(numbers["quantity"]) & ~is_credit
    return found


def _no_purchases(roles: Roles) -> dict[str, np.ndarray]:
    """The rows of a known export that would count something twice."""
    found = {}
    if roles["part_of"]:
        found["a part of another line"] = roles.column("part_of").matches(r"[1-9][\d.]*")
    if roles.export and roles.export.gift_card:
        is_card = roles.column("item_name" if roles["item_name"] else "item").matches(roles.export.gift_card)
        is_taxed = roles.column("taxable").matches("(?i)true") if roles["taxable"] else np.False_
        found["a gift card, which counts when it is spent"] = is_card & ~is_taxed
    return found


def _are_newest(rows: Rows, numbers: dict[str, np.ndarray], statuses: Statuses) -> np.ndarray:
    """
    Where files overlap. The newer file reaches later, or else knows of more refunds and cancellations, or leaves less
    unpaid, or has the higher number.
    """
    table, time = rows.roles.table, rows.values.get("time")
    undone, unpaid = statuses.rows["cancelled"] | statuses.rows["refunded"], statuses.rows["unpaid"]

    def age(place: int) -> tuple[int, int, int, list[int]]:
        own, name = table.files == place, list(table.starts)[place]
        last = 0 if time is None else time[own].view(np.int64).max(initial=0)
        return last, undone[own].sum(), -unpaid[own].sum(), [int(number) for number in re.findall(r"\d+", name)]

    lines = pd.DataFrame({name: column.codes - 1 for name, column in rows.ids.items()} | rows.values)
    lines = lines.assign(cancelled=rows.cancelled, unread=rows.unread)
    if "rating" in numbers:
        lines["rating"] = numbers["rating"]
    if rows.paid:
        lines["spend"] = rows.paid.net
    if others := {at: table.columns[at].codes for at in rows.roles.free() if at not in rows.status_headings}:
        lines["fingerprint"] = pd.util.hash_pandas_object(pd.DataFrame(others), index=False).to_numpy().view(np.int64)
    ranks = np.argsort(sorted(range(len(table.starts)), key=age))
    return newer.counted(lines, ranks[table.files])


def _set_returns(rows: Rows, refunded: np.ndarray, returned: np.ndarray | None) -> None:
    """Where a pair's return has a row of its own, that row does the subtracting."""
    if returned is None and not refunded.any():
        return
    is_credit = rows.values.get("spend", np.zeros(len(refunded))) < 0
    units = rows.values.setdefault("quantity", np.where(is_credit, -1.0, 1.0))
    buyers = np.where(rows.ids["user"].filled, rows.ids["user"].codes, -1 - rows.roles.orders)  # guests go by order
    pair = paired(buyers, rows.ids["item"].codes)
    refunded = refunded & ~np.isin(pair, pair[(units < 0) & rows.keep])
    share = np.nan_to_num(np.abs(0 if returned is None else returned)) / np.where(units > 0, units, 1)
    rows.back = np.where(refunded, 1, share.clip(0, 1)) * (units > 0)
    rows.note("refunded, and so counted as bought and sent back", rows.back > 0)


def _set_ratings(rows: Rows, rating: np.ndarray, wide: bool) -> None:
    if not rows.keep.any():
        raise DataError(f"No row of {rows.roles.table.name} has a customer, a product and a rating.")
    if (blank := scale.not_rated(rating[rows.keep], rows.roles.choices, wide)) is not None:
        rows.drop(f"{blank:g} means not rated", rating == blank)
    low, high = scale.find_scale(rating[rows.keep], rows.roles.choices)
    rows.drop(f"the rating is outside {low:g} to {high:g}", (rating < low) | (rating > high))
    kept = rating[rows.keep]
    if not len(kept) or kept.min() < kept.max() or (rows.roles.choices.scale and rows.roles.choices.kind == "ratings"):
        rows.values["rating"], rows.settled["scale"] = rating.astype(np.float32), [low, high]
    else:
        rows.notes.append(f"Every rating is {kept[0]:g}, so the rows count as events and every pair is a like.")


def _keep_period(rows: Rows) -> None:
    since, until, time = rows.roles.choices.since, rows.roles.choices.until, rows.values.get("time")
    if time is None or (np.isnat(time).all() and not rows.adding):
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
    found, wanted = column[rows.keep].counts(), money.CODES.get(choice, choice)
    if len(found) > 1 and wanted not in found:
        text = f"The amounts are in {len(found)} currencies, which cannot be added up. Whose rows are to be kept?"
        raise Question(text, "currency", {f"{code} ({count:,} rows)": code for code, count in found.items()})
    if len(found) > 1 or (wanted and any(len(code) == 3 and code != wanted for code in found)):
        rows.drop(f"not in {wanted}", ~column.holds(wanted))
    rows.settled["currency"] = wanted or next(iter(found), None)
