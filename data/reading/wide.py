"""Tables with a row for each user and a column for each item."""

from dataclasses import replace

import numpy as np
import pandas as pd

from data.choices import NONE, Choices
from data.errors import DataError
from data.reading import vocabulary
from data.reading.column import Column
from data.reading.contents import Contents
from data.reading.numbers import parse_numbers
from data.reading.question import Question
from data.reading.roles import Roles
from data.reading.table import Table

FEWEST_ITEMS, FEWEST_WITHOUT_IDS = 3, 8
JUDGED_COLUMNS = 30
SUMMARY = f"{vocabulary.TOTAL}|average|avg|mean|count"


def is_wide(table: Table, choices: Choices) -> bool:
    """A table that looks wide is read so only once the user says that it is."""
    if choices.wide is not None or choices.item:
        return bool(choices.wide)
    first, *rest = table.headings
    one_row_each = table.columns[first].variety == len(table) > 1
    if not one_row_each and all(vocabulary.ranked(table.headings, side) for side in ("user", "item")):
        return False
    unnamed = [each for each in rest[:JUDGED_COLUMNS] if not vocabulary.means(each, vocabulary.KNOWN)]
    values = sum(_holds_values(table, each) for each in unnamed)
    fewest = FEWEST_ITEMS + (not table.named) if one_row_each else FEWEST_WITHOUT_IDS
    if values < max(fewest, 0.6 * sum(table.columns[each].variety > 0 for each in unnamed)):
        return False
    raise Question(
        f"{table.name} seems to have a row for each user and a column for each item. Is that so?",
        "wide",
        {"Yes, each column is an item": True, "No, each row is one rating or purchase": False},
    )


def lengthen(table: Table, choices: Choices) -> tuple[Table, Roles, list[str]]:
    """The same data with a row for each filled cell, its roles, and notes on what was assumed."""
    ignored = {table.find(each) for each in choices.ignore or ()}
    headings = [each for each in table.headings if each not in ignored]
    user = _user_column(table, headings, choices) if headings else None
    headings = [each for each in headings if each != user and not vocabulary.means(each, SUMMARY)]
    is_item = {each: _holds_values(table, each) for each in headings}
    items, attributes = ([each for each in headings if is_item[each] == wanted] for wanted in (True, False))
    if len(items) < 2:
        raise DataError(f"{table.name} has too few columns of numbers to have one for each item. Check its layout.")
    notes = [] if user else ["No column names the users, so they are numbered by row."]
    if _is_tally(table, items):
        notes.append(f"“{items.pop(0)}” counts each row's ratings, so it is not an item.")

    long = _melted(table, user, items, [each for each in attributes if table.columns[each].variety])
    roles = Roles("Row", "Column", user_name=next(iter(vocabulary.ranked(attributes, "user_name")), None))
    is_counts = choices.kind is None and Contents(long.columns["Cell"]).are_counts
    if choices.kind == "events" or is_counts:
        return long, replace(roles, quantity="Cell"), notes
    return long, replace(roles, rating="Cell"), notes


def _melted(table: Table, user: str | None, items: list[str], attributes: list[str]) -> Table:
    filled = [np.flatnonzero(table.columns[each].filled) for each in items]
    order = np.argsort(np.concatenate(filled), kind="stable")
    row = np.concatenate(filled)[order]
    item = np.repeat(np.arange(len(items)), list(map(len, filled)))[order]
    cells = Column.joined([table.columns[each][rows].chunk() for each, rows in zip(items, filled, strict=True)])
    columns = {each: table.columns[each][row] for each in attributes} | {
        "Row": (table.columns[user] if user else _numbered(len(table)))[row],
        "Column": (Column.of(items) if table.named else _numbered(len(items)))[item],
        "Cell": cells[order],
    }
    empty = table.account("no value in any column", np.delete(np.arange(len(table)), row))
    starts = {name: int(np.searchsorted(row, start)) for name, start in table.starts.items()}
    return replace(table, columns=columns, lines=table.lines[row], skipped=(*table.skipped, *empty), starts=starts)


def _numbered(count: int) -> Column:
    return Column.of([str(number) for number in range(1, count + 1)])


def _holds_values(table: Table, heading: str) -> bool:
    contents = Contents(table.columns[heading])
    return contents.is_numeric and not contents.is_date and not vocabulary.means(heading, vocabulary.TRAIT)


def _user_column(table: Table, headings: list[str], choices: Choices) -> str | None:
    if choices.user:
        return None if choices.user == NONE else table.find(choices.user)
    if named := vocabulary.ranked(headings, "user"):
        return named[0]
    first = Contents(table.columns[headings[0]])
    is_label = not first.is_numeric or (first.may_be_id and first.column.variety > 0.9 * len(table))
    return headings[0] if is_label else None


def _is_tally(table: Table, items: list[str]) -> bool:
    """Whether the first column counts the row's cells that are filled, or that differ from the commonest value."""
    top = Column.joined([table.columns[each][:200].chunk() for each in items])
    cells = parse_numbers(top.values, "point")[top.codes].reshape(len(items), -1).T
    tally, rest = cells[:, 0], cells[:, 1:]
    filled = ~np.isnan(rest)
    commonest = pd.Series(rest[filled]).mode().max()
    return any((tally == count.sum(axis=1)).mean() > 0.95 for count in (filled, filled & (rest != commonest)))
