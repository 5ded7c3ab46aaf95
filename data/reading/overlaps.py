"""Where files overlap, the newest file's version of an order counts."""

import re

import numpy as np
import pandas as pd

from data.sources.column import Column
from data.sources.table import Table
from data.sources.vocabulary import ranked


def superseded(table: Table, ids: dict[str, Column], time: np.ndarray | None, void: np.ndarray) -> np.ndarray:
    """The rows of which a newer file has a version. `void` marks those that were cancelled or refunded."""
    sizes = np.diff([*table.starts.values(), len(table)])
    file = np.repeat(np.arange(len(sizes)), sizes)
    newness = pd.Series(_ranks(table, file, time, void)[file])
    statuses = ranked(table.headings, "status")
    keys = _hashed([column.codes for heading, column in table.columns.items() if heading not in statuses])
    if "order" in ids:  # some shops number their orders afresh, so the day or the customer must agree too
        witness = ids["user"].codes if time is None else time.astype("datetime64[D]").view(np.int64)
        keys = np.where(ids["order"].filled, _hashed([ids["order"].codes, witness]), keys)
    older = newness < newness.groupby(keys).transform("max")
    if "order" in ids:
        return older.to_numpy() & ~_runs_on(keys, file, ids["item"])
    if time is None:  # nothing tells a repeat purchase from a copy, unless the whole file is one
        older = older.groupby(file).transform("all")
    return older.to_numpy()


def _ranks(table: Table, file: np.ndarray, time: np.ndarray | None, void: np.ndarray) -> np.ndarray:
    """Of the files. The newer one reaches later, or else knows of more refunds, or has the higher number."""

    def age(place: int) -> tuple[int, int, list[int]]:
        rows, name = file == place, list(table.starts)[place]
        last = 0 if time is None else time[rows].view(np.int64).max(initial=0)
        return last, (void & rows).sum(), [int(number) for number in re.findall(r"\d+", name)]

    return np.argsort(sorted(range(len(table.starts)), key=age))


def _runs_on(orders: np.ndarray, file: np.ndarray, item: Column) -> np.ndarray:
    """The rows of an order that ends one file and begins another, with no product in both."""
    last, first = orders[np.diff(file, append=-1) != 0], orders[np.diff(file, prepend=-1) != 0]
    in_both = pd.Series(file).groupby([orders, item.codes]).transform("nunique") > 1
    return np.isin(orders, np.intersect1d(last, first)) & ~in_both.groupby(orders).transform("any").to_numpy()


def _hashed(columns: list[np.ndarray]) -> np.ndarray:
    return pd.util.hash_pandas_object(pd.DataFrame(dict(enumerate(columns))), index=False).to_numpy()
