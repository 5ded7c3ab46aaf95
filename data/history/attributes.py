"""Merges newer tables of customers, products, contacts or stock into older ones, value by value."""

import re
from typing import Any

import numpy as np
import pandas as pd

from data.history.dataset import LABELS

LIST_MARKS = re.compile(r"[|;,]")


def joined(old: pd.DataFrame, new: pd.DataFrame, *, newer_wins: bool = True) -> pd.DataFrame:
    """
    Everyone in either table, the old ones first. Each cell has the newer value where there is one, and else the older.

    The kind of a column was guessed from each file alone, so the two may differ. A day's sizes may all be numbers.
    """
    ids = pd.Index(pd.concat([old["id"], new["id"]]).drop_duplicates(), name="id")
    before, now = (_by_id(table, ids) for table in (old, new))
    columns = {}
    for name in dict.fromkeys([*before, *now]):
        if name in before and name in now:
            first, second = _of_one_kind(before[name], now[name])
            column = second.fillna(first) if newer_wins else first.fillna(second)
        else:
            column = before[name] if name in before else now[name]
        columns[name] = _tidied(column)
    table = pd.DataFrame(columns, index=ids).reset_index()
    return table.assign(name=table["name"].fillna(table["id"])) if "name" in table else table


def _by_id(table: pd.DataFrame, ids: pd.Index) -> pd.DataFrame:
    """With a row for each of the ids. An id in place of a name is no value, and neither is an empty list."""
    table = table.assign(name=table["name"].mask(table["name"] == table["id"])) if "name" in table else table.copy()
    for name in table.columns.difference(LABELS):
        if _holds_lists(table[name]):
            table[name] = table[name].where(table[name].map(len) > 0)
    return table.set_index("id").reindex(ids)


def _of_one_kind(old: pd.Series, new: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Lists can hold any category, and categories any number or date."""
    if _holds_lists(old) or _holds_lists(new):
        return _as_lists(old), _as_lists(new)
    if old.dtype.name == new.dtype.name != "category":
        return old, new
    old, new = _as_categories(old), _as_categories(new)
    labels = list(old.cat.categories)
    is_ordered = old.cat.ordered
    if added := [label for label in new.cat.categories if label not in set(labels)]:
        is_ordered = old.cat.ordered and new.cat.ordered
        labels = sorted([*labels, *added], key=_place_of_band if is_ordered else None)
    return old.cat.set_categories(labels, is_ordered), new.cat.set_categories(labels, is_ordered)


def _holds_lists(column: pd.Series) -> bool:
    return pd.api.types.is_object_dtype(column)


def _as_lists(column: pd.Series) -> pd.Series:
    if _holds_lists(column):
        return column
    texts = _as_categories(column).astype(object)
    return texts.map(lambda text: sorted({part.strip() for part in LIST_MARKS.split(text)} - {""}), na_action="ignore")


def _as_categories(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column
    return column.astype(object).map(_spelled, na_action="ignore").astype("str").astype("category")


def _spelled(value: Any) -> str:
    if isinstance(value, pd.Timestamp):
        return str(value.date())
    return np.format_float_positional(value, trim="-") if isinstance(value, float) else str(value)


def _place_of_band(label: str) -> tuple[int, bool]:
    """ "Under 18" comes before "18-24"."""
    number = re.search(r"\d+", label)
    return int(number[0]) if number else 0, not re.match("(?i)under|<", label)


def _tidied(column: pd.Series) -> pd.Series:
    if not _holds_lists(column):
        return column
    lists = [list(value) if isinstance(value, list | np.ndarray) else [] for value in column]
    return pd.Series(lists, column.index, dtype=object)
