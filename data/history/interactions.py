"""
A data set's history, a line for each rating, purchase or return, and the pairs that follow from it.

`user` and `item` are int32 row numbers. The other columns are there where the files had them: `time` (NaT if unknown),
`order` (an int32 row number, or -1), `quantity` and `spend` (float64, negative for a return) and `rating` (float32).
The lines of one pair lie together, oldest first.
"""

from typing import TypeAlias

import numpy as np
import pandas as pd

COLUMNS = ("user", "item", "time", "order", "quantity", "spend", "rating")
TimeLike: TypeAlias = pd.Timestamp | np.datetime64 | str


def arranged(columns: dict[str, np.ndarray], keep: np.ndarray | None = None) -> pd.DataFrame:
    """The `keep`ers of lines in any order, as interactions. Only two ratings of one moment keep the order given."""
    order = np.arange(len(columns["user"]), dtype=np.int32) if keep is None else np.flatnonzero(keep).astype(np.int32)
    keys = columns["user"][order].astype(np.int64) << 32 | columns["item"][order]
    order = order[np.argsort(keys, kind="stable")]
    keys.sort()
    same = keys[1:] == keys[:-1]
    repeats = np.flatnonzero(np.r_[same, False] | np.r_[False, same])
    within = ("time",) if "rating" in columns else ("spend", "quantity", "order", "time")
    ties = [columns[name][order[repeats]] for name in within if name in columns]
    ties = [each.view(np.int64) if each.dtype.kind == "M" else each for each in ties]  # no time counts as oldest
    order[repeats] = order[repeats[np.lexsort((*ties, keys[repeats]))]]
    return pd.DataFrame({name: columns[name][order] for name in COLUMNS if name in columns}, copy=False)


def arranged_guests(lines: pd.DataFrame) -> pd.DataFrame:
    """Lines that have no customer, in the order that one customer's would have."""
    columns = {str(name): column.to_numpy() for name, column in lines.items()}
    return arranged(columns | {"user": np.zeros(len(lines), np.int32)}).drop(columns="user")


def with_guests(lines: pd.DataFrame, guest_lines: pd.DataFrame) -> pd.DataFrame:
    """Both in one table, in which a guest is user -1."""
    guests = [guest_lines.assign(user=np.int32(-1))] if len(guest_lines) else []
    return pd.concat([lines, *guests], ignore_index=True)


def renumbered(rows: pd.Series | np.ndarray, places: np.ndarray) -> np.ndarray:
    """Row numbers, once each row has moved to its place in `places`. -1, for none, stays -1."""
    return np.append(places, -1).astype(np.int32)[np.asarray(rows)]


def hashed(rows: pd.DataFrame) -> pd.Series:
    """A number for each row, the same for rows that agree in every column."""
    return pd.util.hash_pandas_object(rows, index=False)


def between(lines: pd.DataFrame, since: TimeLike | None, until: TimeLike | None) -> pd.DataFrame:
    """From `since` on and before `until`. A line with no time is in no period."""
    time = lines["time"]
    return lines[time.notna() & (since is None or time >= since) & (until is None or time < until)]


def merged(lines: pd.DataFrame) -> pd.DataFrame:
    """
    A row for each pair: `user`, `item`, `value` (float32: the latest rating, or the net quantity), and where the lines
    have them the net `spend` and the `last` time of a rating or purchase. A pair with nothing left is left out.
    """
    column = {str(name): values.to_numpy() for name, values in lines.items()}
    user, item = column["user"], column["item"]
    ends = np.r_[(user[1:] != user[:-1]) | (item[1:] != item[:-1]), True][: len(user)]
    starts = None if ends.all() else np.flatnonzero(np.roll(ends, 1))

    def latest(values: np.ndarray) -> np.ndarray:
        return values if starts is None else values[ends]  # without repeats, pairs share the lines' memory

    def total(values: np.ndarray) -> np.ndarray:
        return values if starts is None else np.add.reduceat(values, starts, dtype=float).round(6) + 0.0

    pairs = {"user": latest(user), "item": latest(item)}
    spend = {"spend": total(column["spend"])} if "spend" in column else {}
    if "rating" in column:
        last = {"last": latest(column["time"])} if "time" in column else {}
        return pd.DataFrame(pairs | {"value": latest(column["rating"])} | spend | last, copy=False)

    bought = is_purchase(lines)
    count = total(column.get("quantity", bought))
    if spend and "quantity" not in column:  # only the money tells of returns
        count = count * ((total(~bought) == 0) | (spend["spend"] > 0))
    pairs |= {"value": count.astype(np.float32)} | spend
    if "time" in column:
        times = column["time"] if bought.all() else np.where(bought, column["time"], np.datetime64("NaT", "us"))
        pairs["last"] = times if starts is None else np.fmax.reduceat(times, starts)
    table = pd.DataFrame(pairs, copy=False)
    return table if (count > 0).all() else table[count > 0].reset_index(drop=True)


def is_purchase(lines: pd.DataFrame) -> np.ndarray:
    """(lines,): false for a return, a refund or a quantity of zero."""
    if "quantity" in lines:
        return lines["quantity"].to_numpy() > 0
    return lines["spend"].to_numpy() >= 0 if "spend" in lines else np.ones(len(lines), bool)
