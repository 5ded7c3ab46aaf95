"""A data set's orders, those of guests included. Every count of orders and every dated sum of money starts here."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from data.history import interactions
from data.history.dataset import Dataset

GUEST = -1
"""The `user` of an order that has no customer."""

SAME_ORDER_DAYS = 14  # after a longer pause, a customer's order number is one that the shop has used again


@dataclass(frozen=True, eq=False)
class Orders:
    """
    `table` has a row for each order and each day on which something was booked under it, so that a refund falls on its
    own day. Its columns are:

    - `user`, a row of `everyone("users")`, or `GUEST`;
    - `person`, which is the same for customers. Guests cannot be followed, so each order has its own negative number;
    - `day`, which is NaT if unknown or stray;
    - `placed`, true once for each order, on the day of its first purchase. A refund or a fee alone is no order;
    - the net `revenue`, where there is money.

    `lines` has the customers' lines and then the guests': `user`, `item`, `time` (NaT if unknown or stray), `spend`
    where there is money, and `order`. That is the row of `table` at which its order was placed, or -1 if the line is no
    purchase of a product.

    Without order numbers, a customer's day is one order, and so are guests' lines of the same moment. Ratings count as
    purchases.
    """

    table: pd.DataFrame
    lines: pd.DataFrame


def from_dataset(dataset: Dataset) -> Orders:
    lines = dataset.interactions
    if len(dataset.guest_lines):
        lines = pd.concat([lines, dataset.guest_lines.assign(user=np.int32(GUEST))], ignore_index=True)
    user, item = lines["user"].to_numpy(), lines["item"].to_numpy()
    time = lines["time"].to_numpy() if "time" in lines else np.full(len(lines), np.datetime64("NaT", "us"))
    is_fee = dataset.everyone("items")["id"].isin(dataset.fees).to_numpy()
    bought = ((dataset.kind == "ratings") | interactions.is_purchase(lines)) & ~is_fee[item]
    if "spend" in lines:  # with neither a customer nor a price, a line is a correction of the stock
        bought &= (user != GUEST) | (lines["spend"].to_numpy() != 0)

    day = time.astype("datetime64[D]")
    number = _order_numbers(lines, time, day)
    row = _ranks(user, number, day.view(np.int64))
    sample = np.zeros(row.max(initial=-1) + 1, np.intp)  # a line of each row
    sample[row] = np.arange(len(row))
    has_purchase = np.bincount(row[bought], minlength=len(sample)) > 0
    placed_at = _placed_at(user[sample], number[sample], day[sample], has_purchase)

    if dataset.calendar:
        time = np.where(dataset.calendar.holds(time), time, np.datetime64("NaT", "us"))
    table = pd.DataFrame({"user": user[sample]})
    table["person"] = np.where(table["user"] == GUEST, GUEST - number[sample], table["user"])
    table["day"] = pd.DatetimeIndex(time[sample]).normalize()
    table["placed"] = placed_at == np.arange(len(table))
    columns = {"user": user, "item": item, "time": time, "order": np.where(bought, placed_at[row], -1)}
    if "spend" in lines:
        columns["spend"] = np.nan_to_num(lines["spend"].to_numpy())
        table["revenue"] = np.bincount(row, columns["spend"], len(table))
    return Orders(table, pd.DataFrame(columns, copy=False))


def _order_numbers(lines: pd.DataFrame, time: np.ndarray, day: np.ndarray) -> np.ndarray:
    """(lines,): -1 where a customer's day must stand in. Guests' lines that have no number are given one."""
    number = lines["order"].to_numpy(np.int64, copy=True) if "order" in lines else np.full(len(lines), -1)
    unnumbered = np.flatnonzero((number < 0) & (lines["user"].to_numpy() == GUEST))
    has_time_of_day = time[unnumbered] > day[unnumbered]
    moments = pd.factorize(time[unnumbered])[0]
    each_alone = len(unnumbered) + np.arange(len(unnumbered))
    number[unnumbered] = number.max(initial=0) + 1 + np.where(has_time_of_day, moments, each_alone)
    return number


def _ranks(*columns: np.ndarray) -> np.ndarray:
    """(lines,): the place of each line's values among the distinct ones, sorted by the first column and so on."""
    return pd.DataFrame(dict(enumerate(columns)), copy=False).groupby(list(range(len(columns)))).ngroup().to_numpy()


def _placed_at(user: np.ndarray, number: np.ndarray, day: np.ndarray, has_purchase: np.ndarray) -> np.ndarray:
    """(rows,): the row at which each one's order was placed, or -1 for a row without a purchase. Rows are sorted."""
    rows = np.flatnonzero(has_purchase)
    user, number, day = user[rows], number[rows], day[rows]
    long_pause = np.diff(day) > np.timedelta64(SAME_ORDER_DAYS, "D")
    goes_on = (user[1:] == user[:-1]) & (number[1:] == number[:-1]) & (number[1:] >= 0) & ~long_pause
    begins = np.r_[True, ~goes_on][: len(rows)]
    placed_at = np.full(len(has_purchase), -1, np.int32)
    placed_at[rows] = rows[begins][np.cumsum(begins) - 1]
    return placed_at
