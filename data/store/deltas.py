"""
A version as its changes from an earlier one, its base.

Each table is cut into stretches of rows, which come either from the base's table or from a small table of added rows.
The table `stretches` has a row for each: the table's place in TABLES, the first row, and the number of rows. Added rows
are numbered on from the base's. A table of added rows also gives the columns and their types, and is left out if the
table has not changed.
"""

import io
from typing import Any

import numpy as np
import pandas as pd

from data.history import interactions
from data.history.dataset import LINE_TABLES, TABLES, Dataset
from data.store.folders import Artifact

MOST_ADDED = 0.5  # of the lines. With more, the version is stored whole
STRETCHES = "stretches"
NUMBERED_BY = {
    "user": ("users", "unmapped_users", "left_out_users"),
    "item": ("items", "unmapped_items", "left_out_items"),
    "order": ("orders",),
}


def between(base: Dataset, dataset: Dataset) -> Artifact | None:
    """None if they have too little in common, or if the changes would not give the data set back exactly."""
    tables = {name: getattr(dataset, name) for name in TABLES}
    places, added, stretches = _places(base, tables), {}, []
    for number, (name, table) in enumerate(tables.items()):
        old = _renumbered(base, name, places)
        if old.equals(table):
            continue
        source = _sources(old, table)
        if (source >= 0).all():
            source[:1] = -1  # Parquet keeps a column's categories only in a table that has a row
        added[name] = table[source < 0].reset_index(drop=True)
        source[source < 0] = len(old) + np.arange(len(added[name]))
        starts = np.flatnonzero(np.diff(source, prepend=-2) != 1)
        stretches.append(np.c_[np.full(len(starts), number), source[starts], np.diff(starts, append=len(source))])
    if len(added.get("interactions", ())) > MOST_ADDED * len(dataset.interactions):
        return None
    rows = np.concatenate([np.zeros((0, 3), int), *stretches]).astype(np.int32)
    changes = Artifact(tables=added | {STRETCHES: pd.DataFrame(rows, columns=["table", "first", "rows"])})
    as_read = {
        name: pd.read_parquet(io.BytesIO(table.to_parquet(index=False))) for name, table in changes.tables.items()
    }
    rebuilt = applied(base, Artifact(tables=as_read))
    return changes if all(_are_same(rebuilt[name], tables[name]) for name in TABLES) else None


def applied(base: Dataset, changes: Artifact) -> dict[str, pd.DataFrame]:
    """The tables of the later version."""
    stretches = changes.tables[STRETCHES].to_numpy()

    def rebuilt(name: str, old: pd.DataFrame) -> pd.DataFrame:
        if name not in changes.tables:
            return old
        _, first, length = stretches[stretches[:, 0] == TABLES.index(name)].T
        source = np.repeat(first - (np.cumsum(length) - length), length) + np.arange(length.sum())
        added = changes.tables[name]
        if (source >= len(old)).all():
            return added
        return pd.concat([_typed_as(old, added), added], ignore_index=True).take(source).reset_index(drop=True)

    tables = {name: rebuilt(name, getattr(base, name)) for name in TABLES if name not in LINE_TABLES}
    places = _places(base, tables)
    return tables | {name: rebuilt(name, _renumbered(base, name, places)) for name in LINE_TABLES}


def _places(base: Dataset, tables: dict[str, pd.DataFrame]) -> dict[str, np.ndarray]:
    """For each user, item and order of the base, its row among these tables, or -1."""
    places = {}
    for column, names in NUMBERED_BY.items():
        before = pd.concat([getattr(base, name)["id"] for name in names])
        places[column] = pd.Index(pd.concat([tables[name]["id"] for name in names])).get_indexer(before)
    return places


def _renumbered(base: Dataset, name: str, places: dict[str, np.ndarray]) -> pd.DataFrame:
    table = getattr(base, name)
    if name not in LINE_TABLES:
        return table
    return table.assign(
        **{each: interactions.renumbered(table[each], places[each]) for each in places if each in table}
    )


def _sources(old: pd.DataFrame, table: pd.DataFrame) -> np.ndarray:
    """(rows,): for each row of the table, a row of `old` that equals it, or -1."""
    if old.empty or table.empty or _kinds(old) != _kinds(table):
        return np.full(len(table), -1)
    return pd.Index(_distinct(_row_hashes(old))).get_indexer(pd.Index(_distinct(_row_hashes(table))))


def _distinct(hashes: np.ndarray) -> np.ndarray:
    """Equal rows are told apart by their turn, so that a stretch runs on through them."""
    rows = pd.Series(hashes)
    repeats = rows[rows.duplicated()]
    turns = np.zeros(len(hashes), np.uint64)
    turns[repeats.index] = repeats.groupby(repeats).cumcount() + 1
    return hashes + turns


def _kinds(table: pd.DataFrame) -> list[tuple[Any, str]]:
    return [(name, column.dtype.name) for name, column in table.items()]


def _row_hashes(table: pd.DataFrame) -> np.ndarray:
    lists = {str(name): column.map("\x1f".join) for name, column in table.items() if column.dtype == object}
    return interactions.hashed(table.assign(**lists) if lists else table).to_numpy()


def _typed_as(old: pd.DataFrame, added: pd.DataFrame) -> pd.DataFrame:
    """A column of categories may have gained or lost some."""
    old = old.copy(deep=False)
    for name, column in added.items():
        if isinstance(column.dtype, pd.CategoricalDtype):
            old[name] = old[name].cat.set_categories(column.cat.categories, column.cat.ordered)
    return old


def _are_same(first: pd.DataFrame, second: pd.DataFrame) -> bool:
    if first.empty and second.empty:
        return True
    return _kinds(first) == _kinds(second) and np.array_equal(_row_hashes(first), _row_hashes(second))
