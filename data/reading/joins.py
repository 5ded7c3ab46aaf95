"""How tables link to one another, and how they become one."""

import re
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from data.errors import DataError
from data.reading import exports, ids
from data.reading.evidence import steadiness
from data.sources import limits
from data.sources.column import Column
from data.sources.table import OVERLONG, Table
from data.sources.vocabulary import ID, file_is_about, is_code, is_flag, means, rank, ranked, squash, suggests

MOST_LOST = 0.02  # of the lines, before damage to their table of orders stops the import


class Merit(NamedTuple):
    """How much a table looks like ratings or orders, the weightiest sign first."""

    sales: bool
    values: bool
    name: bool
    not_a_list: bool
    links: int


def merit(head: Table, heads: list[Table]) -> Merit:
    user, item, order, *values = (head.headings_for(at) for at in ("user", "item", "order", "rating", "quantity"))
    name, others = file_is_about(head.name.rpartition(": ")[2], "main"), [each for each in heads if each is not head]
    is_list = not (order or name or (user and any(values))) and any(head.is_key(at[0]) for at in (user, item) if at)
    if any(file_is_about(head.name, side) for side in ("user", "item")) and not (order or any(values)):
        is_list |= head.is_key(head.headings[0])
    has_users = bool(user) or any(order_link(head, other) for other in others)
    has_lines = bool(item) and any(at.headings_for("item") and order_link(at, head) for at in others)
    sales = bool(exports.recognise(head) or (item and (has_users or order) and not (is_list or has_lines)))
    keys = {squash(other.headings[0]) for other in others if other.named and other.is_key(other.headings[0])}
    links = sum(squash(each) in keys and not head.is_key(each) for each in head.headings)
    has_values = has_users and bool(any(values) or order)
    return Merit(sales, has_values, name, len(head.columns) > 1 and not is_list, 0 if sales else links)


def are_alike(first: Table, second: Table) -> bool:
    return sorted(map(str.casefold, first.headings)) == sorted(map(str.casefold, second.headings))


def stacked(tables: list[Table]) -> Table:
    first, *others = tables
    if not others:
        return first
    starts = np.cumsum([0, *map(len, tables)]).tolist()
    limits.check_shape(starts[-1], len(first.columns), "The files together")
    return replace(
        first,
        name=f"{first.name} and {len(others)} more",
        columns={at: Column.joined([table.columns[table.find(at)] for table in tables]) for at in first.headings},
        lines=np.concatenate([table.lines for table in tables]),
        skipped=tuple(entry for table in tables for entry in table.skipped),
        starts={table.name: start for table, start in zip(tables, starts, strict=False)},
    )


def order_link(lines: Table, orders: Table) -> tuple[str, str] | None:
    """The heading in each that numbers the order, if the second has a row for each order and names its customer."""
    users, numbers = orders.headings_for("user"), lines.headings_for("order")
    products = {subject(each) for each in orders.headings if rank(each, "item") in (0, 1)}
    sold = {subject(each) for each in lines.headings_for("item")}
    has_own_lines = products and (products & sold or not sold or lines.headings_for("user"))
    if not users or has_own_lines or are_alike(lines, orders):
        return None
    keys = [each for each in orders.headings[:100] if each not in users and orders.is_key(each)]
    if not orders.headings_for("item"):  # some orders may be listed twice
        customers = orders.columns[users[0]]
        keys += [at for at in orders.headings_for("order") if steadiness(customers, orders.columns[at]) > 0.9]
    is_open = not lines.headings_for("user") and rank(users[0], "user") in (0, 1, 2)
    codes = [each for each in lines.headings if is_open and is_code(each) and not means(each, ID)]
    own = [key for key in keys if means(key, f"(?:entity)?{ID}") and file_is_about(orders.name, "main")]
    links = [(ours, key) for ours in numbers + codes for key in keys if squash(ours) == squash(key)]
    return next(iter(links + [(ours, key) for ours in numbers[:1] for key in own + ranked(keys, "order")]), None)


def person_link(lines: Table, people: Table) -> tuple[str, str] | None:
    """The heading in each of a customer id that is made for every order, if the second says who is behind it."""
    ours, orders = lines.headings_for("user"), lines.headings_for("order")
    theirs = people.headings_for("user")
    key = next((each for each in theirs if ours and squash(each) == squash(ours[0])), None)
    if not (key and orders and len(theirs) > 1 and people.is_key(key)):
        return None
    is_new = 5 < lines.columns[ours[0]].variety >= lines.columns[orders[0]].variety
    return (ours[0], key) if is_new or (theirs[0] != key and rank(theirs[0], "user") == 0) else None


def with_orders(lines: Table, other: Table, ours: str, theirs: str) -> Table:
    """Lines with the columns of their order or customer, which a database keeps apart."""
    rows, notes = matching_rows(lines.columns[ours], other.columns[theirs]), other.losses()
    if lost := int((rows < 0).sum()):
        notes.append(f"Rows of {lines.name} whose “{ours}” is not in {other.name}: {lost:,}.")
    if lost > MOST_LOST * len(rows) and any(each.reason == OVERLONG for each in other.skipped):
        raise DataError(" ".join([*notes, f"Export {other.name} again, with quotes around its text."]))
    wanted = [at for at in other.headings if at != theirs and (at not in lines.columns or suggests(at, "status"))]
    table = joined(lines, other, wanted, rows)
    added = [heading for heading in table.columns if heading not in lines.columns]
    return replace(table, notes=(*lines.notes, *notes), of_order=(*lines.of_order, *added))


def status_link(lines: Table, other: Table) -> tuple[str, str] | None:
    """The heading in each that numbers the order, if the second says what became of some, as a list of returns does."""
    ours, theirs = lines.headings_for("order"), other.headings_for("order")
    if not (ours and theirs and status_headings(other)) or other.headings_for("item"):
        return None
    return (ours[0], theirs[0]) if other.is_key(theirs[0]) and subject(ours[0]) == subject(theirs[0]) else None


def status_headings(table: Table) -> list[str]:
    return [heading for heading in table.headings if suggests(heading, "status") or is_flag(heading)]


def joined(table: Table, other: Table, headings: list[str], rows: np.ndarray) -> Table:
    """With these columns and `rows` of the `other`. A heading that would be unclear gets that table's name."""
    added = {}
    for heading in headings:
        is_unclear = table.heading(heading) or means(heading, f"name|{ID}")
        added[f"{_title(other.name)} {heading}" if is_unclear else heading] = other.columns[heading].take(rows)
    return replace(table, columns=table.columns | added, origins=table.origins | dict.fromkeys(added, other.name))


def _title(name: str) -> str:
    return PurePosixPath(name.rpartition(": ")[2].removesuffix(".gz")).stem


def matching_rows(ours: Column, theirs: Column) -> np.ndarray:
    """For each of our rows, the last of theirs that has the same key, or -1. A blank key matches nothing."""
    wanted, known = ids.read_ids(ours, "order"), ids.read_ids(theirs, "order")
    places = ids.locate(wanted.values, known.values)
    return np.where(places <= 0, -1, known.last_rows()[places])[wanted.codes]


def subject(heading: str, table: str = "") -> str:
    """What a key numbers: "film" for film_id, and for a bare id in films.csv."""
    if means(heading, ID) or heading == "Column 1":
        heading = _title(table)
    plain = re.sub(f"^{ID}(?=.{{4}})|(?<=...){ID}$", "", squash(heading)) if is_code(heading) else squash(heading)
    return re.sub("(?:ies|y|s)$", "", plain)


def foreign_key(table: Table, other: Table) -> tuple[str, str] | None:
    """The heading in each by which the first refers to a row of the second. Their names must say so."""
    for key in (each for each in other.headings[:10] if other.named and other.is_key(each)):
        is_first = key == other.headings[0] or subject(key) in subject("id", other.name)
        for ours in table.headings[:100]:
            is_id = (is_code(ours) or suggests(ours, "item")) and not means(ours, ID)
            if is_id and is_first and subject(ours) == subject(key, other.name):
                return ours, key
    return None
