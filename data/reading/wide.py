"""Tables with a row for each user and a column for each item."""

from dataclasses import replace

import numpy as np
import pandas as pd

from data.choices import NONE, Choices
from data.errors import DataError
from data.reading import vocabulary
from data.reading.column import Column
from data.reading.dates import are_timestamps
from data.reading.numbers import parse_numbers, sampled_numbers
from data.reading.question import Question
from data.reading.roles import Roles, are_counts
from data.reading.table import Table, skip

FEWEST_ITEMS = 4
JUDGED_COLUMNS = 30
SUMMARY = f"{vocabulary.TOTAL}|average|avg|mean|count"


def is_wide(table: Table, choices: Choices) -> bool:
    """A table that looks wide is read so only once the user says that it is."""
    if choices.wide is not None or choices.item:
        return bool(choices.wide)
    headings = table.headings[1:JUDGED_COLUMNS]
    if all(vocabulary.ranked(table.headings, side) for side in ("user", "item")):
        return False
    values = [heading for heading in headings if _holds_values(table, heading)]
    first = table.columns[table.headings[0]]
    one_row_each = first.variety == len(first) > 1
    if len(values) < (FEWEST_ITEMS - table.named if one_row_each else 2 * FEWEST_ITEMS) or len(values) < 0.6 * len(
        headings
    ):
        return False
    raise Question(
        f"{table.name} seems to have a row for each user and a column for each item. Is that so?",
        "wide",
        {"Yes, each column is an item": True, "No, each row is one rating or purchase": False},
    )


def lengthen(table: Table, choices: Choices) -> tuple[Table, Roles, list[str]]:
    """The same data with a row for each filled cell, its roles, and notes on what was assumed."""
    ignored = {table.find(each) for each in choices.ignore or ()}
    headings = [heading for heading in table.headings if heading not in ignored]
    user, notes = _user_column(table, headings, choices), []
    items = [heading for heading in headings if heading != user and _holds_values(table, heading)]
    if len(items) < 2:
        raise DataError(
            f"{table.name} has fewer than two columns of numbers, so it cannot have a column for each item."
        )
    if _is_tally(table, items):
        notes.append(f"“{items[0]}” counts each row's ratings, so it is not an item.")
        ignored.add(items.pop(0))
    if not user:
        notes.append("No column names the users, so they are numbered by row.")

    rows = [np.flatnonzero(table.columns[heading].filled) for heading in items]
    row = np.concatenate(rows)
    order = np.argsort(row, kind="stable")
    item = np.repeat(np.arange(len(items), dtype=np.int32), list(map(len, rows)))
    names = items if table.named else [str(number) for number in range(1, len(items) + 1)]
    users = table.columns[user] if user else Column.of(pd.Series(range(1, len(table) + 1)).astype("str"))
    value = Column.joined([table.columns[heading][at].chunk() for heading, at in zip(items, rows, strict=True)])
    others = sorted(set(headings) - {user, *items} - ignored, key=headings.index)
    columns = {
        heading: table.columns[heading][row[order]] for heading in others if not vocabulary.means(heading, SUMMARY)
    }
    columns |= {"Row": users[row[order]], "Column": Column.of(names)[item[order]], "Cell": value[order]}

    empty = skip("no value in any column", table.name, np.delete(table.lines, row))
    long = replace(table, columns=columns, lines=table.lines[row[order]], skipped=(*table.skipped, *empty), starts={})
    numbers = sampled_numbers(value)
    events = choices.kind == "events" or (
        choices.kind is None and are_counts(numbers) and numbers.max() not in (5, 10, 99)
    )
    name = next(iter(vocabulary.ranked(others, "user_name")), None)
    roles = Roles("Row", "Column", quantity="Cell") if events else Roles("Row", "Column", rating="Cell")
    return long, replace(roles, user_name=name), notes


def _holds_values(table: Table, heading: str) -> bool:
    column = table.columns[heading]
    if vocabulary.means(heading, f"{SUMMARY}|{vocabulary.TRAIT}") or not column.variety:
        return False
    numbers = sampled_numbers(column[:5000]) if column.filled[:5000].any() else sampled_numbers(column)
    return len(numbers) > 0 and not are_timestamps(numbers)


def _user_column(table: Table, headings: list[str], choices: Choices) -> str | None:
    if choices.user:
        return None if choices.user == NONE else table.find(choices.user)
    if named := vocabulary.ranked(headings, "user"):
        return named[0]
    first = table.columns[headings[0]]
    numbers = sampled_numbers(first)
    return headings[0] if not len(numbers) or (first.variety > 0.9 * len(first) and not (numbers % 1).any()) else None


def _is_tally(table: Table, items: list[str]) -> bool:
    """Whether the first column counts the row's cells that are filled, or that differ from the commonest value."""
    columns = (table.columns[heading] for heading in items)
    cells = np.column_stack([parse_numbers(column[:200].cells(), "point") for column in columns])
    tally, rest = cells[:, 0], cells[:, 1:]
    filled = ~np.isnan(rest)
    commonest = pd.Series(rest[filled]).mode().max()
    return any((tally == count.sum(axis=1)).mean() > 0.95 for count in (filled, filled & (rest != commonest)))
