"""Gathers what the tables say about users and about items."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from data.choices import NONE
from data.errors import DataError
from data.reading import joins, lookups, vocabulary
from data.reading.column import Column
from data.reading.contents import JUDGED_ROWS
from data.reading.files import Files
from data.reading.lookups import Lookup
from data.reading.question import FLAGS, Question
from data.reading.rows import Rows
from data.reading.sources import Source
from data.reading.table import Table

SURE, STEADY = 0.9, 0.8


@dataclass(eq=False)
class Side:
    """A row for each id of the main table, and then for those that are only listed."""

    ids: pd.Series
    names: Column
    columns: dict[str, Column]
    tables: list[Lookup]
    listed: np.ndarray


def gather(files: Files, others: list[Source], rows: Rows) -> dict[str, Side]:
    """A table of their own goes before the columns of the main table, which fill its gaps."""
    roles, sides = rows.roles, {}
    ignored = {each.strip().casefold() for each in roles.choices.ignore or ()}
    owners = {heading: _owner(rows, heading) for heading in roles.free()}
    owners |= {roles.taken["price"]: "item"} if roles["price"] else {}
    for name in ("user", "item"):
        tables, known = _tables(files, others, rows, name), rows.ids[name].values
        spare = [each.keys.values[each.keys.used].drop(each.places, errors="ignore") for each in tables]
        more = pd.concat([known[:0], *spare]).drop_duplicates()
        ids = pd.concat([known, more], ignore_index=True)
        listed = np.r_[
            np.any([each.places > 0 for each in tables] or [np.zeros(len(known), bool)], 0), np.ones(len(more), bool)
        ]
        side = sides[name] = Side(ids, Column.of([""])[np.zeros(len(ids), int)], {}, tables, listed)
        own = {at: _usual(rows, name, at, len(ids)) for at, owner in owners.items() if owner == name}
        naming = _usual(rows, name, roles.taken[f"{name}_name"], len(ids)) if roles[f"{name}_name"] else None
        for names, columns in [*(each.columns(more, ignored) for each in tables), (naming, own)]:
            side.names = side.names if names is None else side.names.filled_from(names)
            side.columns |= {
                at: side.columns[at].filled_from(each) if at in side.columns else each for at, each in columns.items()
            }
        rows.notes += [note for each in tables for note in each.notes()]
    return sides


def _owner(rows: Rows, heading: str) -> str | None:
    """The side, "user" or "item", for which the column keeps one value. None if it varies by row, or never."""
    judged = np.flatnonzero(rows.keep[:JUDGED_ROWS] & rows.roles.table.columns[heading].filled[:JUDGED_ROWS])
    column = rows.roles.table.columns[heading][judged]
    of_order = any(vocabulary.rank(heading, role) is not None for role in ("spend", "discount", "refund", "order"))
    if column.variety < 2 or of_order or vocabulary.means(heading, f".*{vocabulary.SPEND}"):
        return None
    chance, steadiness = np.bincount(column.codes).max() / len(column), {}
    for side in ("user", "item"):
        ids, _, counts = _tally(rows.ids[side].codes[judged], column)
        most = np.maximum.reduceat(counts, np.flatnonzero(np.diff(ids, prepend=-1)))
        if repeats := len(column) - len(most):
            steadiness[side] = ((most.sum() - len(most)) / repeats - chance) / (1 - chance)
        else:  # written once for each, it is theirs, though a stray note beside a product is not
            steadiness[side] = STEADY * (side == "user" or 2 * len(most) > rows.ids[side].variety)
    if vocabulary.means(heading, f"{vocabulary.ITEM}.+") and steadiness["item"] >= STEADY:
        return "item"
    side = max(steadiness, key=steadiness.__getitem__)
    return side if steadiness[side] >= STEADY else None


def _usual(rows: Rows, side: str, heading: str, size: int) -> Column:
    """The commonest value for each of the side's ids, and of several the first in the alphabet."""
    column = rows.roles.table.columns[heading]
    filled = rows.keep & column.filled
    ids, codes, counts = _tally(rows.ids[side].codes[filled], column[filled])
    best = np.lexsort((column.values.array.argsort().argsort()[codes], -counts, ids))
    usual, best = np.zeros(size, np.int32), best[np.diff(ids, prepend=-1) > 0]
    usual[ids[best]] = codes[best]
    return Column(column.values, usual, column.typed)


def _tally(ids: np.ndarray, column: Column) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    keys, counts = np.unique(ids.astype(np.int64) << 32 | column.codes, return_counts=True)
    return keys >> 32, keys & 0xFFFFFFFF, counts


def _tables(files: Files, others: list[Source], rows: Rows, side: str) -> list[Lookup]:
    choices, heading, ids = rows.roles.choices, rows.roles.taken[side], rows.ids[side]
    if choice := getattr(choices, f"{side}s"):
        found = (
            None if choice == NONE else lookups.match(files.read(files.find(choice), choices), side, heading, ids, True)
        )
        if not found and choice != NONE:
            raise DataError(f"No column of {choice} lists the ids in “{heading}”, once each. Choose another table.")
        return [found] if found else []
    matched, heads, accepted = {}, files.heads(choices), []
    for source in (at for at in others if at in files.beside or (at in heads and _may_describe(at, heads[at], side))):
        try:
            if found := lookups.match(files.read(source, choices), side, heading, ids, chosen=False):
                matched[source] = found
        except DataError as error:
            files.unreadable[source.name] = error
    for source, found in matched.items():
        rivals = [each.table.name for each in matched.values() if _overlap(each, found)]
        if source in files.own and len(rivals) > 1:
            text = f"More than one table describes the {side}s in the same way. Which is current?"
            raise Question(text, f"{side}s", {name: name for name in rivals})
        # A file that was not asked for must fit too well for chance.
        is_sure = len(rivals) == 1 and found.covers >= SURE and (found.used >= SURE or not lookups.are_serial(ids))
        if source in files.own or is_sure:
            accepted.append(found)
        else:
            rows.notes.append(
                f"{source.name}, in the same folder, lists {found.covers:.0%} of the ids in “{heading}” but was not "
                f"used. To use it, add {FLAGS[side + 's']} {source.name}."
            )
    return sorted(accepted, key=lambda found: (-found.covers, -len(found.table.columns)))


def _may_describe(source: Source, head: Table, side: str) -> bool:
    """A database may hold much else, so its tables go by their names."""
    return not joins.merit(head, []).sales and (
        source.size > 0 or vocabulary.file_is_about(source.name.rpartition(": ")[2], side)
    )


def _overlap(first: Lookup, second: Lookup) -> bool:
    """Whether they look like two versions of one list."""
    ours, theirs = ({*map(str.casefold, each.table.headings)} - {each.key.casefold()} for each in (first, second))
    return 2 * len(ours & theirs) > min(len(ours), len(theirs))
