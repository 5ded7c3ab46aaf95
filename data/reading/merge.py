"""One row for each pair: the latest rating wins, quantities add up and returns subtract."""

import numpy as np
import pandas as pd

from data.reading.rows import Rows


def merge(rows: Rows) -> pd.DataFrame:
    """The pairs in order, with `user` and `item` as codes of the id columns. Drops those that were returned."""
    order, starts = _grouped(rows)
    ends = np.r_[starts[1:], len(order)].astype(np.int32)
    latest = order[ends - 1]

    def total(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values[order], starts).round(6) + 0.0  # never -0.0, which hashes differently

    pairs = {"user": rows.user.codes[latest], "item": rows.item.codes[latest]}
    if rows.rating is not None:
        pairs["value"] = rows.rating[latest]
    else:
        pairs["value"] = (ends - starts if rows.quantity is None else total(rows.quantity)).astype(np.float32)
    if rows.spend is not None:
        pairs["spend"] = total(rows.spend)
    if rows.date is not None:
        pairs["last"] = rows.date[latest]
    if rows.rating is not None or rows.quantity is None:
        return pd.DataFrame(pairs, copy=False)

    if rows.date is not None:  # the day of a return is not a day of purchase
        bought = np.where(rows.quantity > 0, rows.date, np.datetime64("NaT", "us"))
        pairs["last"] = np.fmax.reduceat(bought[order], starts)
    net = pairs["value"] > 0
    returned = np.zeros(len(rows.keep), bool)
    returned[order] = np.repeat(~net, ends - starts)
    rows.drop("the pair's net quantity is zero or less", returned)
    return pd.DataFrame({name: values[net] for name, values in pairs.items()}, copy=False)


def _grouped(rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    """The kept rows by user, item, date and line, and where in that order each pair starts."""
    order = np.flatnonzero(rows.keep).astype(np.int32)
    keys = rows.user.codes[order].astype(np.int64) * len(rows.item.values) + rows.item.codes[order]
    order = order[np.argsort(keys, kind="stable")]
    keys.sort()
    new = np.r_[True, keys[1:] != keys[:-1]]
    if rows.date is not None:
        repeats = np.flatnonzero(~(new & np.r_[new[1:], True]))
        order[repeats] = order[repeats[np.lexsort((rows.date[order[repeats]].view(np.int64), keys[repeats]))]]
    return order, np.flatnonzero(new).astype(np.int32)
