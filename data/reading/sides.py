"""Gathers what the tables say about users and about items."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, field, replace
from itertools import permutations

import numpy as np
import pandas as pd

from data.choices import NONE
from data.errors import DataError
from data.questions import FLAGS, Question
from data.reading import joins, lookups
from data.reading.evidence import JUDGED_ROWS, steadiness, tally
from data.reading.files import Files
from data.reading.ids import clean_ids, read_ids
from data.reading.lookups import Lookup
from data.reading.roles import STEADY
from data.reading.rows import Rows
from data.sources import vocabulary
from data.sources.column import Column, normalised, one_spelling
from data.sources.finding import Source
from data.sources.table import Table

SURE = 0.9
OF_ORDER = "|".join(at for role in ("spend", "discount", "refund", "order") for at in vocabulary.ROLES[role])


@dataclass(eq=False)
class Directory:
    """A row for each id of the main table, and then for those that are only `listed`. An id stands for no name."""

    name: str  # "user" or "item"
    ids: pd.Series
    names: pd.Series
    naming: list[str]  # the headings that the names come from
    columns: dict[str, Column]
    tables: list[Lookup]
    listed: np.ndarray
    uses: dict[str, str] = field(default_factory=dict)  # what each column was taken for

    def marked(self, wanted: Sequence[str] | None, optional: Set[str]) -> np.ndarray:
        """Those that are given, by id or else by name."""
        marked = np.zeros(len(self.ids), bool)
        for text in filter(None, clean_ids(pd.Series(wanted or (), dtype="str").str.strip())):
            found = self.ids == text if self.ids.eq(text).any() else self.names.str.lower() == text.lower()
            if not found.any() and text not in optional:
                raise DataError(f"Nothing here is called “{text}”. Give an id or a full name.")
            marked |= found.to_numpy()
        return marked


def gather(files: Files, others: list[Source], rows: Rows) -> dict[str, Directory]:
    owners = {heading: _owner(rows, heading) for heading in rows.roles.free()}
    owners |= {rows.roles.taken["price"]: "item"} if rows.roles["price"] else {}
    owners |= {level: "item"} if (level := rows.roles.table.heading(rows.roles.choices.level or "")) else {}
    own = {side: [heading for heading, owner in owners.items() if owner == side] for side in ("user", "item")}
    return {side: _side(rows, side, _tables(files, others, rows, side), own[side]) for side in own}


def _side(rows: Rows, side: str, tables: list[Lookup], own: list[str]) -> Directory:
    """A table of their own goes before the columns of the main table, which fill its gaps."""
    known, ignored = rows.ids[side].values, {each.strip().casefold() for each in rows.roles.choices.ignore or ()}
    spare = [each.keys.values[each.keys.used].drop(each.places, errors="ignore") for each in tables]
    ids = pd.concat([known, *spare]).drop_duplicates(ignore_index=True)
    listed = np.arange(len(ids)) >= len(known)
    parts = []
    for each in tables:
        listed[: len(known)] |= each.places > 0
        rows.notes += each.notes()
        parts.append(each.columns(ids[len(known) :], ignored))
    inline = list(filter(None, [rows.roles[f"{side}_name"]]))
    parts.append((inline, {heading: _usual(rows, side, heading, len(ids)) for heading in inline + own}))
    names = pd.Series("", ids.index, dtype="str")
    columns: dict[str, Column] = {}
    for naming, more in parts:
        if naming:
            first, *last = (more.pop(heading).cells() for heading in naming)
            names = names.mask(names == "", (first + " " + last[0]).str.strip() if last else first)
        columns |= {at: columns[at].filled_from(each) if at in columns else each for at, each in more.items()}
    names = normalised(names.str.replace(r"\s+", " ", regex=True))
    return Directory(
        side, ids, names.mask(names == "", ids), [at for each, _ in parts for at in each], columns, tables, listed
    )


def grouped(items: Directory, rows: Rows, level: str, fees: Sequence[str]) -> Directory:
    """A level of the catalogue in place of its products. It keeps the attributes that are the same within each."""
    heading = next((each for each in items.columns if each.casefold() == level.casefold()), None)
    if not heading:
        advice = "Add the catalogue too." if rows.adding else f"Choose from: {', '.join(items.columns) or 'none'}."
        raise DataError(f"Nothing gives the products' “{level}”, so it cannot be mapped. {advice}")
    labels = one_spelling(items.columns[heading]).cells().replace("", f"(no {heading})")
    is_own = items.ids.isin(["", *fees])
    groups = read_ids(Column.from_cells(labels.mask(is_own, items.ids)), "item")
    rows.ids["item"], members = groups[rows.ids["item"].codes], groups.last_rows()
    columns = {
        at: each.take(members) for at, each in items.columns.items() if at != heading and steadiness(each, groups) == 1
    }
    names = labels.mask(is_own, items.names).take(members).reset_index(drop=True)
    uses = dict.fromkeys(items.columns, "not used") | {heading: "mapped in place of the products"}
    tables = [replace(each, places=each.places[:0]) for each in items.tables]
    return Directory("item", groups.values, names, [heading], columns, tables, np.zeros(len(names), bool), uses)


def _owner(rows: Rows, heading: str) -> str | None:
    """The side, "user" or "item", for which the column keeps one value. None if it varies by row, or never."""
    judged = np.flatnonzero(rows.of_customers[:JUDGED_ROWS])
    column = rows.roles.table.columns[heading][judged]
    is_money = vocabulary.means(heading, f"{OF_ORDER}|.*{vocabulary.SPEND}")
    if column.variety < 2 or is_money or heading in rows.status_headings:
        return None
    steady = {side: steadiness(column, rows.ids[side][judged]) for side in ("user", "item")}
    if np.isnan(steady["user"]):  # written once for each, it is theirs
        steady["user"] = STEADY
    if np.isnan(steady["item"]):  # though a stray note beside a product is not
        steady["item"] = STEADY if 2 * column.filled.sum() > rows.ids["item"].variety else 0
    if vocabulary.means(heading, f"{vocabulary.ITEM}.+|{vocabulary.GROUPING}") and steady["item"] >= STEADY:
        return "item"
    side = max(steady, key=steady.__getitem__)
    return side if steady[side] >= STEADY else None


def _usual(rows: Rows, side: str, heading: str, size: int) -> Column:
    """The commonest value for each of the side's ids, and of several the first in the alphabet."""
    column = rows.roles.table.columns[heading]
    filled, owners = rows.of_customers & column.filled, rows.ids[side].codes
    if side == "item":  # guests' lines are often the shop's own notes, so they only fill gaps
        filled |= rows.keep & column.filled & (np.bincount(owners[filled], minlength=size) == 0)[owners]
    ids, codes, counts = tally(owners[filled], column.codes[filled])
    best = np.lexsort((column.values.array.argsort().argsort()[codes], -counts, ids))
    usual, best = np.zeros(size, np.int32), best[np.diff(ids, prepend=-1) > 0]
    usual[ids[best]] = codes[best]
    return Column(column.values, usual, column.typed)


def _tables(files: Files, others: list[Source], rows: Rows, side: str) -> list[Lookup]:
    choices, heading, ids = rows.roles.choices, rows.roles.taken[side], rows.ids[side]
    if (choice := getattr(choices, f"{side}s")) == NONE:
        return []
    if choice and (found := lookups.match(files.read(files.find(choice), choices), side, heading, ids, chosen=True)):
        return [found]
    if choice:
        raise DataError(f"No column of {choice} lists the ids in “{heading}”, once each. Choose another table.")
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
    for first, second in permutations(list(accepted), 2):  # a variant's row names its product, whose ids differ
        link = joins.foreign_key(first.table, second.table)
        if link and link[0] != first.key and link[1] == second.key and second in accepted:
            accepted.remove(second)
    accepted.sort(key=lambda found: (-found.covers, -len(found.table.columns)))
    used = [source for source in files.own if source not in others or matched.get(source) in accepted]
    return [replace(found, table=files.chained(found.table, choices, used)) for found in accepted]


def _may_describe(source: Source, head: Table, side: str) -> bool:
    """A database may hold much else, so its tables go by their names."""
    is_likely = source.size > 0 or vocabulary.file_is_about(source.name.rpartition(": ")[2], side)
    return is_likely and not joins.merit(head, []).sales


def _overlap(first: Lookup, second: Lookup) -> bool:
    """Whether they look like two versions of one list."""
    ours, theirs = ({*map(str.casefold, each.table.headings)} - {each.key.casefold()} for each in (first, second))
    return 2 * len(ours & theirs) > min(len(ours), len(theirs))
