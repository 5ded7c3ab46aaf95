"""From a table's rows to values that can be merged, with a reason for every row left out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta

import numpy as np
import pandas as pd

from data.choices import Choices
from data.errors import DataError
from data.reading import dates, ids, scale
from data.reading.column import Column
from data.reading.contents import Contents, as_scores
from data.reading.numbers import read_numbers
from data.reading.roles import Roles
from data.reading.table import Skipped, Table


@dataclass(eq=False)
class Rows:
    """Arrays with an entry for each row of `table`. `keep` marks those still in."""

    table: Table
    user: Column
    item: Column
    keep: np.ndarray
    skipped: list[Skipped]
    order: Column | None = None
    rating: np.ndarray | None = None
    quantity: np.ndarray | None = None
    spend: np.ndarray | None = None
    date: np.ndarray | None = None
    scale: tuple[float, float] | None = None
    notes: list[str] = field(default_factory=list)

    def drop(self, reason: str, unwanted: np.ndarray) -> None:
        rows = np.flatnonzero(unwanted & self.keep)
        self.skipped += self.table.account(reason, rows)
        self.keep[rows] = False
        if not self.keep.any():
            reasons = "; ".join(
                f"{entry.reason} ({entry.rows:,}, from line {entry.lines[0]})" for entry in self.skipped
            )
            raise DataError(f"No row of {self.table.name} is left: {reasons}. Check the columns and choices.")

    def note_gaps(self, gaps: np.ndarray, what: str) -> None:
        for entry in self.table.account(what, np.flatnonzero(gaps & self.keep)):
            self.notes.append(f"Rows kept with {what}: {entry.rows:,}, from line {entry.lines[0]} of {entry.table}.")


def read_rows(table: Table, roles: Roles, choices: Choices, wide: bool) -> Rows:
    user, item = (
        ids.read_ids(_by_order(table, roles.user, roles), "user"),
        ids.read_ids(table.columns[roles.item], "item"),
    )
    rows = Rows(table, user, item, np.ones(len(table), bool), list(table.skipped))
    rows.order = ids.read_ids(table.columns[roles.order], "order") if roles.order else None
    if len(table.starts) > 1:
        rows.drop("also in an earlier file", _copies(table, dated=bool(roles.date or roles.order)))
    for column, what in ((user, "customer"), (item, "product")):
        rows.drop(f"no {what}", ~column.filled)
        rounded = column.values.str.fullmatch(ids.ROUNDED).to_numpy()[column.codes]
        rows.drop(f"a spreadsheet rounded the {what} id, as in 1.2E+15: export ids as text", rounded)

    columns = {each: table.columns[each] for each in (roles.quantity, roles.price, roles.spend) if each}
    columns |= {roles.rating: as_scores(table.columns[roles.rating])} if roles.rating else {}
    numbers = read_numbers(columns, choices.decimal, table.decimal)
    rating, quantity, price, total = (
        numbers.pop(each) if each else None for each in (roles.rating, roles.quantity, roles.price, roles.spend)
    )
    if rating is not None:
        _set_ratings(rows, rating, choices, wide)
    if quantity is not None and rows.rating is None:
        rows.drop("no quantity", ~table.columns[str(roles.quantity)].filled)
        rows.drop("the quantity is not a number", np.isnan(quantity))
    rows.quantity = quantity
    if roles.status:
        _drop_void_orders(rows, _by_order(table, roles.status, roles))
    _set_spend(rows, price, total)
    if roles.date:
        rows.date = dates.read_dates(roles.date, _by_order(table, roles.date, roles), choices.date_order)
    _keep_period(rows, choices)
    return rows


def exclude(rows: Rows, side: str, names: pd.Series, unwanted: Sequence[str]) -> None:
    """Leaves out users or items, given by id or else by name. `names` has one for each of the side's ids."""
    column: Column = getattr(rows, side)
    marked = np.zeros(len(names), bool)
    for text in ids.clean_ids(pd.Series(unwanted, dtype="str").str.strip()):
        found = column.values == text
        found = found if found.any() else names.str.lower() == text.lower()
        if not found.any():
            raise DataError(f"There is no {side} “{text}” to exclude. Give its id or its full name.")
        marked |= found.to_numpy()
    rows.drop(f"excluded {'customer' if side == 'user' else 'product'}", marked[column.codes])


def _by_order(table: Table, heading: str, roles: Roles) -> Column:
    """Some shops write the customer and the date on the first line of an order only."""
    column = table.columns[heading]
    if not roles.order or column.filled.all():
        return column
    order = table.columns[roles.order]
    known = np.full(len(order.values), -1, np.int32)
    given = column.filled & order.filled
    known[order.codes[given]] = column.codes[given]
    shared = known[order.codes]
    return Column(column.values, np.where(column.filled | (shared < 0), column.codes, shared))


def _copies(table: Table, dated: bool) -> np.ndarray:
    """Rows that an earlier file has too. With no dates to tell repeat purchases apart, only whole copied files."""
    hashes = np.zeros(len(table), np.uint64)
    for column in table.columns.values():
        hashes = hashes * np.uint64(1_000_003) + pd.util.hash_array(column.values.to_numpy(object))[column.codes]
    _, first, group = np.unique(hashes, return_index=True, return_inverse=True)
    starts = list(table.starts.values())
    copies = [part < start for part, start in zip(np.split(first[group], starts[1:]), starts, strict=True)]
    return np.concatenate([part & (dated or part.all()) for part in copies])


def _set_ratings(rows: Rows, rating: np.ndarray, choices: Choices, wide: bool) -> None:
    rows.drop("no rating, or not a number", np.isnan(rating))
    if (blank := scale.not_rated(rating[rows.keep], choices, wide)) is not None:
        rows.drop(f"{blank:g} means not rated", rating == blank)
    low, high = scale.find_scale(rating[rows.keep], choices)
    rows.drop(f"the rating is outside {low:g} to {high:g}", (rating < low) | (rating > high))
    kept = rating[rows.keep]
    if kept.min() < kept.max():
        rows.rating, rows.scale = rating.astype(np.float32), (low, high)
    else:
        rows.notes.append(f"Every rating is {kept[0]:g}, so the rows count as events and every pair is a like.")


def _drop_void_orders(rows: Rows, status: Column) -> None:
    """Where a pair's return has a row of its own, that row does the subtracting."""
    void = Contents(status).is_void
    if rows.quantity is not None:
        pair = rows.user.codes.astype(np.int64) * len(rows.item.values) + rows.item.codes
        void &= ~np.isin(pair, pair[rows.quantity < 0])
    rows.drop("cancelled, failed or refunded", void)


def _set_spend(rows: Rows, price: np.ndarray | None, total: np.ndarray | None) -> None:
    units = np.ones(1) if rows.quantity is None else np.nan_to_num(rows.quantity, nan=1)
    if total is None and price is not None:
        total = price * np.abs(units)
    if total is not None:
        rows.note_gaps(np.isnan(total), "no price, and so no spend")
        # A return may carry its minus on the quantity, on the money or on both.
        rows.spend = np.nan_to_num(np.where(units < 0, -np.abs(total), total)).round(6) + 0.0  # never -0.0


def _keep_period(rows: Rows, choices: Choices) -> None:
    if rows.date is not None and np.isnat(rows.date).all():
        rows.date = None
    if rows.date is None:
        if choices.since or choices.until:
            raise DataError(
                f"{rows.table.name} has no dates to choose a period by. Choose a date column, or no period."
            )
        return
    if choices.since or choices.until:
        rows.drop("no date", np.isnat(rows.date))
    if choices.since:
        rows.drop(f"before {choices.since}", rows.date < dates.day(choices.since))
    if choices.until:
        rows.drop(f"after {choices.until}", rows.date >= dates.day(choices.until) + np.timedelta64(timedelta(days=1)))
    rows.note_gaps(np.isnat(rows.date), "no readable date")
