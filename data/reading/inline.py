"""Attributes that sit in the table of ratings or orders itself."""

import numpy as np
import pandas as pd

from data.reading import vocabulary
from data.reading.column import Column
from data.reading.contents import JUDGED_ROWS
from data.reading.rows import Rows

STEADY = 0.8


def owner(rows: Rows, heading: str) -> str | None:
    """The side, "user" or "item", for which the column keeps one value. None if it varies by row, or never."""
    if vocabulary.means(heading, f".*{vocabulary.SPEND}"):  # of an order, even where customers have but one
        return None
    judged = np.flatnonzero(rows.keep & rows.table.columns[heading].filled)[:JUDGED_ROWS]
    column = rows.table.columns[heading][judged]
    if column.variety < 2:
        return None
    chance = np.bincount(column.codes).max() / len(column)
    steadiness = {}
    for side in ("user", "item"):
        counts = _tally(getattr(rows, side).codes[judged], column).groupby("id")["rows"].max()
        repeats = len(column) - len(counts)
        # Written once for each, it can only be theirs.
        steadiness[side] = ((counts.sum() - len(counts)) / repeats - chance) / (1 - chance) if repeats else STEADY
    if vocabulary.means(heading, f"{vocabulary.ITEM}.+") and steadiness["item"] >= STEADY:
        return "item"
    side = max(steadiness, key=steadiness.__getitem__)
    return side if steadiness[side] >= STEADY else None


def usual_values(rows: Rows, side: str, heading: str) -> pd.Series:
    """The commonest value for each of the side's ids, or ""."""
    ids: Column = getattr(rows, side)
    column = rows.table.columns[heading]
    filled = rows.keep & column.filled
    tally = _tally(ids.codes[filled], column[filled])
    tally["text"] = column.values.take(tally["code"]).array
    usual = tally.sort_values(["rows", "text"], ascending=[False, True]).drop_duplicates("id")
    return usual.set_index("id")["text"].reindex(range(len(ids.values)), fill_value="").reset_index(drop=True)


def _tally(ids: np.ndarray, column: Column) -> pd.DataFrame:
    keys, counts = np.unique(ids.astype(np.int64) * len(column.values) + column.codes, return_counts=True)
    return pd.DataFrame({"id": keys // len(column.values), "code": keys % len(column.values), "rows": counts})
