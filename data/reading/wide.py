"""Tables with a row for each user and a column for each item."""

from dataclasses import replace

import numpy as np
import pandas as pd

from data.choices import COLUMNS, NONE, Choices
from data.errors import DataError
from data.questions import Question
from data.reading import exports
from data.reading.evidence import Profile
from data.reading.numbers import as_numbers
from data.reading.roles import PLACE, Claim, Roles
from data.sources import vocabulary
from data.sources.column import Column
from data.sources.table import Table

FEWEST_ITEMS, FEWEST_WITHOUT_IDS = 3, 8
JUDGED_COLUMNS = 30
SUMMARY = f"{vocabulary.TOTAL}|average|avg|mean|count"


def is_wide(table: Table, choices: Choices) -> bool:
    """A table that looks wide is read so only once the user says that it is."""
    if choices.wide is not None or choices.item:
        return bool(choices.wide)
    first, *rest = table.headings
    one_row_each = table.columns[first].variety == len(table) > 1
    user, item, order = (table.headings_for(role) for role in ("user", "item", "order"))
    names_items = any(vocabulary.is_code(each) or not Profile(table.columns[each]).is_numeric for each in item)
    users_recur = any(table.columns[each].variety < 0.9 * len(table) for each in user if vocabulary.is_code(each))
    if (names_items and (user or order)) or users_recur or exports.recognise(table):
        return False
    unnamed = [at for at in rest[:JUDGED_COLUMNS] if not (vocabulary.is_known(at) or vocabulary.is_code(at))]
    unnamed = [each for each in unnamed if not vocabulary.means(each, vocabulary.MONEY)]
    values = sum(len(_values(table, each)) > 0 for each in unnamed)
    fewest = FEWEST_ITEMS + (not table.named) if one_row_each else FEWEST_WITHOUT_IDS
    if values < max(fewest, 0.6 * sum(table.columns[each].variety > 0 for each in unnamed)):
        return False
    text = f"{table.name} seems to have a row for each user and a column for each item. Is that so?"
    raise Question(text, "wide", {"Yes, each column is an item": True, "No, each row is one rating or purchase": False})


def lengthen(table: Table, choices: Choices) -> Roles:
    """The same data with a row for each filled cell."""
    user = _user_column(table, choices) if table.columns else None
    headings = [each for each in table.headings if each != user and not vocabulary.means(each, SUMMARY)]
    numbers = {each: found for each in headings if len(found := _values(table, each))}
    if len(items := list(numbers)) < 2:
        raise DataError(f"{table.name} has too few columns of numbers to have one for each item. Check its layout.")
    notes = [] if user else ["No column names the users, so they are numbered by row."]
    if _is_tally(table, items):
        notes.append(f"“{(tally := items.pop(0))}” counts each row's ratings, so it is not an item.")
        headings.remove(tally)
    tops = pd.Series([numbers[each].max() for each in items])
    top = tops[tops <= 10].max() if tops.value_counts().max() >= len(items) / 2 and tops.median() <= 10 else np.inf
    if strangers := [each for each in items if np.median(numbers[each]) > top]:
        notes.append(f"Not items, being off the scale of the rest: {', '.join(strangers)}.")
    items = [each for each in items if each not in strangers]
    attributes = [each for each in pd.Index(headings).drop(items) if table.columns[each].variety]
    long = melted(table, user, items, attributes)
    are_baskets = vocabulary.suggests(user or "", "order")
    is_counts = choices.kind == "events" if choices.kind else are_baskets or Profile(long.columns["Cell"]).are_counts
    if is_counts:
        long = long.without("a count of zero", as_numbers(long.columns["Cell"]) == 0)
    roles = Roles(replace(long, notes=(*long.notes, *notes)), replace(choices, **dict.fromkeys(COLUMNS)))
    places = [("user", "Row"), ("item", "Column"), ("quantity" if is_counts else "rating", "Cell")]
    places += [("user_name", heading) for heading in vocabulary.ranked(attributes, "user_name")]
    roles.found.clear()
    roles.decide("user", [Claim(role, heading, PLACE) for role, heading in places])
    return roles


def melted(table: Table, user: str | None, items: list[str], attributes: list[str]) -> Table:
    """The `attributes`, and the "Row", "Column" and "Cell" of every filled cell under `items`."""
    filled = [np.flatnonzero(table.columns[each].filled) for each in items]
    order = np.argsort(np.concatenate(filled), kind="stable")
    row, item = np.concatenate(filled)[order], np.repeat(np.arange(len(items)), list(map(len, filled)))[order]
    cells = Column.joined([table.columns[each][rows] for each, rows in zip(items, filled, strict=True)])
    columns = {each: table.columns[each] for each in attributes} | {
        "Row": table.columns[user] if user else numbered(len(table))
    }
    long = replace(table, columns=columns).take(row, "no value in any column")
    labels = Column.from_cells(items) if table.named else numbered(len(items))
    return replace(long, columns=long.columns | {"Column": labels[item], "Cell": cells[order]})


def numbered(count: int) -> Column:
    return Column.from_cells(map(str, range(1, count + 1)))


def _values(table: Table, heading: str) -> np.ndarray:
    profile = Profile(table.columns[heading])
    fits = profile.is_numeric and not profile.is_date and not vocabulary.means(heading, vocabulary.TRAIT)
    return profile.numbers if fits else np.empty(0)


def _user_column(table: Table, choices: Choices) -> str | None:
    if choices.user:
        return None if choices.user == NONE else choices.user
    if named := table.headings_for("user"):
        return named[0]
    heading = table.headings[0]
    first = Profile(table.columns[heading])
    is_label = not first.is_numeric or (first.is_whole and first.column.variety > 0.9 * len(table))
    return heading if is_label or vocabulary.suggests(heading, "order") else None


def _is_tally(table: Table, items: list[str]) -> bool:
    """Whether the first column counts the row's cells that are filled, or that differ from the commonest value."""
    cells = as_numbers(Column.joined([table.columns[each][:200] for each in items]), "point").reshape(len(items), -1).T
    tally, rest = cells[:, 0], cells[:, 1:]
    filled = ~np.isnan(rest)
    commonest = pd.Series(rest[filled]).mode().max()
    return any((tally == count.sum(axis=1)).mean() > 0.95 for count in (filled, filled & (rest != commonest)))
