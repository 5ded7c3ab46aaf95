"""The columns that tables of users and of items share, with the ids and names of the original files."""

from typing import Any

import numpy as np
import pandas as pd

from data.export.spreadsheets import defused_ids
from data.history.dataset import LABELS, Side
from data.store.runs import Run
from models.analysis import sales
from models.analysis.customers import contacts, habits
from models.core.attributes import evidence
from models.training.stored import stored_segments

HABITS = {
    "days_since": "days since the last",
    "rhythm": "usual gap in days",
    "chance": "chance of returning",
    "expected_spend": "expected spend",
}


def detail_table(
    run: Run, side: Side, rows: np.ndarray, sold: pd.DataFrame | None = None, **first: Any
) -> pd.DataFrame:
    """
    For people: id, name, the `first` columns, what the map and the sales say, then the attributes.

    `sold` has a row for each, and stands in for their totals over the whole data set.
    """
    table, segments = getattr(run.dataset, side).iloc[rows].reset_index(drop=True), stored_segments(run)
    if sold is None:
        sold = sales.ledger(run, side).iloc[rows]
    sold = sold.reset_index(drop=True).round({"revenue": 2}).rename(columns={"last": sales.last_label(run)})
    columns = (contact_columns(run, rows) if side == "users" else {}) | first
    columns["segment"] = pd.Categorical.from_codes(getattr(segments, side)[rows], segments.names)
    columns[likes_title(run, side)] = evidence(run, side)[rows]
    attributes = table.drop(columns=LABELS).apply(_flat)
    return table[LABELS].assign(**columns).join(sold).join(attributes, suffixes=("", " (in your file)"))


def with_ids(run: Run, table: pd.DataFrame) -> pd.DataFrame:
    """For programs: ids in place of the row numbers in `user` and `item`, and at the end names and contact details."""
    contact = contact_columns(run, table["user"].to_numpy())
    for side in table.columns.intersection(["user", "item"]):
        labels, rows = getattr(run.dataset, f"{side}s"), table[side].to_numpy()
        table[side] = defused_ids(labels["id"]).array[rows]
        table[f"{side}_name"] = labels["name"].array[rows]
    return table.assign(**{title.replace(" ", "_"): column for title, column in contact.items()})


def contact_columns(run: Run, users: np.ndarray) -> dict[str, Any]:
    """`email` where emails are kept, and `may contact` where some of these may not be. Those have no email here."""
    allowed, emails = contacts.allowed(run), contacts.emails(run)
    columns: dict[str, Any] = {}
    if emails.notna().any():
        columns["email"] = emails.where(allowed).array[users]
    if not allowed[users].all():
        columns["may contact"] = yes_or_no(allowed[users])
    return columns


def habit_columns(run: Run, users: np.ndarray) -> dict[str, Any]:
    table = habits.table(run).iloc[users].drop(columns=["segment", "spend"])
    table = table.astype({"orders": "Int64", "days_since": "Int64", "expected_spend": float})
    if not run.ratings.events:
        table = table.drop(columns=["orders", "rhythm"])
    return known_columns(table.round({"rhythm": 1, "expected_spend": 2}).rename(columns=HABITS))


def known_columns(table: pd.DataFrame) -> dict[str, Any]:
    """Those that have any value, rounded."""
    rounded = table.astype(dict.fromkeys(table.select_dtypes("float32"), float)).round(4)
    return {str(name): column.array for name, column in rounded.items() if table.empty or column.count()}


def likes_title(run: Run, side: Side) -> str:
    """What a user's or an item's number of likes is called."""
    if not run.ratings.events:
        return "likes"
    return "products bought" if side == "users" else "buyers"


def yes_or_no(mask: Any) -> np.ndarray:
    return np.where(mask, "yes", "no")


def _flat(column: pd.Series) -> pd.Series:
    """A list becomes one cell, and whole numbers lose their decimal point."""
    return column.map(", ".join, na_action="ignore") if column.dtype == object else column.convert_dtypes()
