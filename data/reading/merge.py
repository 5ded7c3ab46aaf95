"""One row for each pair: the latest rating wins, quantities add up and returns subtract."""

import numpy as np
import pandas as pd

from data.reading.rows import Rows


def merge(rows: Rows) -> pd.DataFrame:
    """The pairs in order, with `user` and `item` as codes of the id columns. Drops those that were returned."""
    order, starts = _grouped(rows)
    sizes = np.diff(starts, append=np.int32(len(order)))
    latest = order[starts + sizes - 1]

    def total(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values[order], starts, dtype=float).round(6) + 0.0  # never -0.0, which hashes apart

    pairs = {"user": rows.user.codes[latest], "item": rows.item.codes[latest]}
    spend = {} if rows.spend is None else {"spend": total(rows.spend)}
    if rows.rating is not None:
        last = {} if rows.date is None else {"last": rows.date[latest]}
        return pd.DataFrame(pairs | {"value": rows.rating[latest]} | spend | last, copy=False)

    if rows.quantity is not None:
        bought, count = rows.quantity > 0, total(rows.quantity)
    elif rows.spend is not None:  # only the money tells of returns
        bought = rows.spend >= 0
        count = total(bought) * ((total(bought) == sizes) | (spend["spend"] > 0))
    else:
        bought, count = np.ones(len(rows.keep), bool), sizes
    pairs |= {"value": count.astype(np.float32)} | spend
    if rows.date is not None:
        pairs["last"] = np.fmax.reduceat(np.where(bought, rows.date, np.datetime64("NaT", "us"))[order], starts)
    returned = np.zeros(len(rows.keep), bool)
    returned[order] = np.repeat(count <= 0, sizes)
    rows.drop("returned, or a quantity of zero", returned)
    return pd.DataFrame({name: values[count > 0] for name, values in pairs.items()}, copy=False)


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
