"""A data set's `summary`: how its files were read, and what became of their rows, their money and their columns."""

from dataclasses import asdict
from typing import Any

import numpy as np

from data.choices import COLUMNS, NONE
from data.history.dataset import Dataset
from data.reading.files import Files
from data.reading.rows import NOUNS, Rows
from data.reading.sides import Directory
from data.sources.table import Table
from data.sources.vocabulary import MONEY, is_code, means

DOMINANT, MANY_USERS = 0.25, 50
USES = {role: label.lower() for role, label in COLUMNS.items()} | {
    "user_name": "customer's name", "line": "line's own number", "cancelled": "day of cancelling",
    "returned": "units sent back", "part_of": "line that it is a part of", "subtotal": "order's subtotal",
}  # fmt: skip


def of_choices(rows: Rows, table: Table, kind: str, is_wide: bool) -> dict[str, Any]:
    """`settled` has what was worked out about the main `table`, as choices that would read the next one alike."""
    roles = rows.roles
    columns = {} if is_wide or rows.roles.table.columns.keys() - table.columns.keys() else roles.taken
    settled: dict[str, Any] = {"kind": kind, "header": "yes" if table.named else "no", "discount_as": roles.discount_as}
    if columns and roles.export:  # the rest is recognised anew
        settled |= {side: roles[side] for side in NOUNS}
    elif columns:  # a column of discounts may so far have had none
        settled |= {role: roles[role] or NONE for role in COLUMNS} | {"discount": roles["discount"]}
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
    skips = [asdict(entry) for entry in rows.skipped]
    return counts | {"skipped": skips, "dates": dataset.dates, "reconciliation": _reconciliation(rows)}


def _reconciliation(rows: Rows) -> dict[str, Any] | None:
    """The `total` of the rows in this currency, `less` what came off it, is what `customers` and `guests` spent."""
    if not rows.paid:
        return None
    gross, spend = np.nan_to_num(rows.paid.gross), rows.values["spend"]
    dropped = {reason: at for reason, at in rows.dropped.items() if reason != f"not in {rows.settled['currency']}"}
    less = {f"skipped ({reason})": gross[at].sum() for reason, at in dropped.items()}
    total = gross[rows.keep].sum() + sum(less.values())
    less |= {what: np.nansum(amounts[rows.keep]) for what, amounts in rows.paid.deductions.items()}
    less["refunds"] = less.get("refunds", 0) + (spend * rows.back)[rows.keep].sum()
    kept = spend * (1 - rows.back) * rows.keep
    sums = {"total": total, "customers": kept[rows.of_customers].sum(), "guests": kept[~rows.of_customers].sum()}
    less = {what: round(float(amount), 2) for what, amount in less.items() if abs(amount) >= 0.005}
    return {name: round(float(amount), 2) for name, amount in sums.items()} | {"less": less}


def of_tables(
    files: Files, main: list[str], rows: Rows, sides: dict[str, Directory], dataset: Dataset
) -> dict[str, Any]:
    lookups = [found for side in sides.values() for found in side.tables]
    tables = [rows.roles.table, *(found.table for found in lookups)]
    used = {*main, *(name for table in tables for name in (table.name, *table.origins.values()))}
    unused = [source.name for source in files.own if source.name not in used]
    mapped = {"user": dataset.users["id"], "item": dataset.items["id"][dataset.sold]}
    return {
        "tables": main,
        "encoding": next((at.encoding for at in tables if not (at.encoding or "utf").lower().startswith("utf")), None),
        "matches": [at.summary(sides[at.side].ids, mapped[at.side]) for at in lookups],
        "unused_tables": unused,
        "notes": rows.notes + [str(error) for name, error in files.unreadable.items() if name in unused],
    }


def of_columns(rows: Rows, table: Table, sides: dict[str, Directory]) -> list[dict[str, str]]:
    """What each column of the main `table`, and of the lists that were joined to it, was taken for."""
    roles, ignored = rows.roles, {each.casefold() for each in rows.roles.choices.ignore or ()}
    uses = dict.fromkeys(roles.guests(), "customer, where there is no id") | sides["item"].uses | sides["user"].uses
    uses |= dict.fromkeys(rows.status_headings, "status")
    uses |= {at: f"{USES.get(role, role.replace('_', ' '))}, {roles.basis[role]}" for role, at in roles.taken.items()}

    def use(heading: str, known: dict[str, str], owner: Table) -> str:
        if heading.casefold() in ignored:
            return "left out, as chosen"
        if not owner.columns[heading].variety:
            return "empty"
        if heading not in known and heading not in roles.table.columns and owner is table:
            return "products"
        is_money = means(heading, MONEY) and not is_code(heading) and owner.columns[heading].share(r".*\d.*") > 0.5
        return known.get(heading, "money that is not counted in the spend" if is_money else "not used")

    owners = [(table, uses)]
    owners += [
        (at.table, side.uses | {at.key: f"{NOUNS[name]}'s id"}) for name, side in sides.items() for at in side.tables
    ]
    return [
        {"table": owner.origins.get(heading, owner.name), "column": heading, "use": use(heading, known, owner)}
        for owner, known in owners
        for heading in owner.headings
    ]


def remarks(rows: Rows, users: Directory) -> list[str]:
    counts, notes = np.bincount(rows.ids["user"].codes[rows.of_customers]), []
    if np.count_nonzero(counts) >= MANY_USERS and (share := counts.max() / counts.sum()) >= DOMINANT:
        busiest = rows.ids["user"].values[counts.argmax()]
        notes.append(f"Customer {busiest} has {share:.0%} of the rows. If that id stands for guests, add --guest-id.")
    if users.naming and not rows.roles.choices.keep_names:
        how = "To label customers by them, use More options or --keep-names."
        notes.append(f"People's names are not stored: {', '.join(users.naming)}. {how}")
    return notes
