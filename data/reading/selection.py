"""Which of several tables hold the ratings or orders, and how they become one."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from data.choices import ALL
from data.reading import ids, limits, vocabulary
from data.reading.column import Column
from data.reading.question import Question
from data.reading.sources import Source
from data.reading.table import Table

Heads = dict[Source, Table]
PERIOD = re.compile(rf"{vocabulary.MONTH}|[qh]?\d+")


class Merit(NamedTuple):
    """How much a table looks like ratings or orders, the weightiest sign first."""

    pairs: bool
    order_lines: bool
    values: bool
    name: bool
    not_a_list: bool


def merit(head: Table) -> Merit:
    user, item, rating, quantity, order = (
        bool(vocabulary.ranked(head.headings, role)) for role in ("user", "item", "rating", "quantity", "order")
    )
    is_list = not (rating or quantity or order) and any(_lists(head, side) for side in ("user", "item"))
    return Merit(
        pairs=user and item and not is_list,
        order_lines=order and item and not user,
        values=user and (rating or quantity),
        name=vocabulary.file_is_about(head.name, "main"),
        not_a_list=len(head.columns) > 1 and not is_list,
    )


def select(heads: Heads, take_all: bool) -> list[Source]:
    """Several where they have the same headings and are named as a series, such as one for each month."""
    merits = {source: merit(head) for source, head in heads.items()}
    best = max(heads, key=lambda source: (merits[source], source.size, len(heads[source])))
    alike = [each for each in heads if _headings(heads[each]) == _headings(heads[best])]
    if take_all:
        return alike
    series = [each for each in alike if _series(each.name) == _series(best.name)]
    is_clear = merits[best].pairs or merits[best].order_lines
    rivals = [each for each in heads if merits[each] == merits[best] and (is_clear or each.size > best.size / 2)]
    candidates = dict.fromkeys([*series, *rivals, *(alike if heads[best].named else ())])
    if len(candidates) > len(series):
        answers = {each.name: each.name for each in candidates}
        answers |= {"All that have the same headings, together": ALL} if len(alike) > 1 else {}
        raise Question("More than one table could hold the ratings or orders. Which does?", "table", answers)
    return series


def stacked(tables: list[Table]) -> Table:
    first, *others = tables
    if not others:
        return first
    starts = np.cumsum([0, *map(len, tables)]).tolist()
    limits.check_shape(starts[-1], len(first.columns), "The files together")
    return replace(
        first,
        name=f"{first.name} and {len(others)} more",
        columns={
            heading: Column.joined([table.columns[table.find(heading)].chunk() for table in tables])
            for heading in first.headings
        },
        lines=np.concatenate([table.lines for table in tables]),
        skipped=tuple(entry for table in tables for entry in table.skipped),
        starts={table.name: start for table, start in zip(tables, starts, strict=False)},
    )


def order_key(head: Table) -> str | None:
    """The column of order numbers, if the table is one of orders and their customers."""
    keys = vocabulary.ranked(head.headings, "order")
    if vocabulary.file_is_about(head.name, "main"):
        keys += [heading for heading in head.headings if vocabulary.means(heading, vocabulary.ID)]
    has_users = bool(vocabulary.ranked(head.headings, "user"))
    return next((key for key in keys if has_users and head.columns[key].variety == len(head)), None)


def with_orders(lines: Table, orders: Table, key: str) -> Table:
    """Order lines with the customer and date of their order, which a database keeps apart."""
    wanted = ids.read_ids(lines.columns[vocabulary.ranked(lines.headings, "order")[0]], "order")
    known = ids.read_ids(orders.columns[key], "order")
    places = ids.locate(wanted.values, known.values)
    rows = np.where(places < 0, -1, known.last_rows()[places])[wanted.codes]
    amounts = {each for role in ("quantity", "price", "spend") for each in vocabulary.ranked(orders.headings, role)}
    added = [heading for heading in orders.headings if heading not in {key, *amounts, *lines.headings}]
    return replace(
        lines, columns=lines.columns | {heading: orders.columns[heading].padded()[rows] for heading in added}
    )


def _lists(head: Table, side: str) -> bool:
    key = [*vocabulary.ranked(head.headings, side), *head.headings][0]
    return head.columns[key].variety == len(head) and vocabulary.file_is_about(head.name, side)


def _headings(table: Table) -> list[str]:
    return sorted(map(str.casefold, table.headings))


def _series(name: str) -> list[str]:
    """What is left of a name without its dates and numbers."""
    return [re.sub(r"\d+", "", word) for word in vocabulary.words(name) if not PERIOD.fullmatch(word)]
