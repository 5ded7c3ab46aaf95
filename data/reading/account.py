"""A data set's `summary`: how its files were read, and what became of their rows and columns."""

from dataclasses import asdict
from typing import Any

import numpy as np

from data.choices import NONE
from data.history.dataset import Dataset
from data.reading.files import Files
from data.reading.roles import CHOSEN
from data.reading.rows import Rows
from data.reading.sides import Directory
from data.sources.table import Table
from data.sources.vocabulary import MONEY, is_code, means

DOMINANT, MANY_USERS = 0.25, 50


def of_choices(rows: Rows, table: Table, kind: str, is_wide: bool) -> dict[str, Any]:
    """`settled` has what was worked out about the main `table`, as choices that would read the next one alike."""
    roles = rows.roles
    columns = {} if is_wide or rows.roles.table.columns.keys() - table.columns.keys() else roles.taken
    settled: dict[str, Any] = {"kind": kind, "header": "yes" if table.named else "no", "discount_as": roles.discount_as}
    if columns and roles.export:  # the rest is recognised anew
        settled |= {side: roles[side] for side in ("user", "item")}
    elif columns:  # a column of discounts may so far have had none
        settled |= {role: roles[role] or NONE for role in CHOSEN} | {"discount": roles["discount"]}
    return {
        "export": roles.export and roles.export.name,
        "wide": is_wide,
        "columns": columns,
        "settled": {name: value for name, value in (settled | rows.settled).items() if value is not None},
        "currency": rows.settled.get("currency"),
        "scale": rows.settled.get("scale"),
    }


def of_rows(rows: Rows, dataset: Dataset) -> dict[str, Any]:
    skipped, kept = sum(entry.rows for entry in rows.skipped), int(rows.keep.sum())
    counts = {"rows_read": kept + skipped, "rows_merged": kept - len(dataset.pairs), "rows_skipped": skipped}
    counts["guest_rows"] = kept - int(rows.of_customers.sum())
    return counts | {"skipped": [asdict(entry) for entry in rows.skipped], "dates": dataset.dates}


def of_tables(
    files: Files, main: list[str], rows: Rows, sides: dict[str, Directory], dataset: Dataset
) -> dict[str, Any]:
    lookups = [found for side in sides.values() for found in side.tables]
    used = {*main, *(found.table.name for found in lookups)}
    unused = [source.name for source in files.own if source.name not in used]
    encodings = [each.encoding for each in (rows.roles.table, *(found.table for found in lookups)) if each.encoding]
    mapped = {"user": dataset.users["id"], "item": dataset.items["id"][dataset.sold]}
    return {
        "tables": main,
        "encoding": next((each for each in encodings if not each.lower().startswith("utf")), None),
        "matches": [at.summary(sides[at.side].ids, mapped[at.side]) for at in lookups],
        "unused_tables": unused,
        "notes": rows.notes + [str(error) for name, error in files.unreadable.items() if name in unused],
    }


def remarks(rows: Rows, naming: list[str], refused: list[str]) -> list[str]:
    """`naming` are the headings of the users' names, and `refused` those that are no attributes."""
    roles, counts, notes = rows.roles, np.bincount(rows.ids["user"].codes[rows.of_customers]), []
    if np.count_nonzero(counts) >= MANY_USERS and (share := counts.max() / counts.sum()) >= DOMINANT:
        busiest = rows.ids["user"].values[counts.argmax()]
        notes.append(f"Customer {busiest} has {share:.0%} of the rows. If that id stands for guests, leave it out.")
    if idle := [at for at in roles.free() if means(at, MONEY) and not is_code(at) and roles.of[at].numbers.any()]:
        notes.append(f"These look like money, and are not counted in the spend: {', '.join(idle)}.")
    if naming and not roles.choices.keep_names:
        how = "To label customers by them, use More options or --keep-names."
        notes.append(f"People's names are not stored: {', '.join(naming)}. {how}")
    if refused:
        notes.append(f"Not kept, being empty, personal or different for nearly all: {', '.join(refused)}.")
    return notes
