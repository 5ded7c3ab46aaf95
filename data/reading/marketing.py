"""Who may be contacted and at which email address, and which products can be offered."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from data.choices import NONE
from data.errors import DataError
from data.reading.attributes import EMAIL
from data.reading.numbers import is_missing, parse_numbers
from data.reading.rows import Rows
from data.reading.sides import Directory
from data.sources import vocabulary
from data.sources.column import Column
from data.sources.vocabulary import means

NEVER = "0000-00-00"  # as MySQL writes no date


def contacts(users: Directory, rows: Rows) -> pd.DataFrame:
    """`id`, `consent` and `email`. The columns of consent are then no attributes."""
    table = pd.DataFrame({"id": users.ids, "consent": _verdicts(users, rows, "consent", _consents)})
    if rows.roles.choices.keep_emails:
        on_lines = (_newest(rows, users, heading) for heading in vocabulary.ranked(rows.roles.table.headings, "user"))
        columns = [column for column in (*_listed(users).values(), *on_lines) if column.share(EMAIL) > 0.5]
        table["email"] = users.ids.where(users.ids.str.fullmatch(EMAIL))
        for cells in (column.cells() for column in columns):
            table["email"] = table["email"].fillna(cells.where(cells.str.fullmatch(EMAIL)))
    return table


def stock(items: Directory, rows: Rows) -> pd.DataFrame:
    """`id` and `available`. A shop that does not track its stock exports zeros throughout."""
    available = _verdicts(items, rows, "stock", _is_available)
    if available.count() > 1 and not available.any():
        rows.notes.append("No product is given as in stock, so the stock is taken not to be tracked.")
        available[:] = pd.NA
    return pd.DataFrame({"id": items.ids, "available": available})


def _verdicts(side: Directory, rows: Rows, role: str, judge: Callable[[str, str], bool | None]) -> pd.Series:
    """For each id, false if any column says so. A list goes before the lines, of which the newest counts."""
    choice = getattr(rows.roles.choices, role)

    def has_role(heading: str) -> bool:
        if choice:
            return heading.casefold() == choice.casefold()
        return vocabulary.rank(heading, role) is not None

    listed = {heading: column for heading, column in _listed(side).items() if has_role(heading)}
    on_lines = {heading: _newest(rows, side, heading) for heading in rows.roles.free() if has_role(heading)}
    if choice not in (None, NONE) and not (listed or on_lines) and not rows.adding:
        raise DataError(f"No table has a column “{choice}” to give the {role}.")
    if role == "stock" and not choice:  # on a line, a status is that of the order
        on_lines = {heading: column for heading, column in on_lines.items() if vocabulary.rank(heading, role) != 2}
    verdicts = pd.Series(pd.NA, side.ids.index, "boolean")
    for columns in (listed, on_lines):
        judged = {heading: _judged(heading, column, judge) for heading, column in columns.items()}
        judged = {heading: each for heading, each in judged.items() if each.count()}
        for heading in judged:
            side.columns.pop(heading, None)
            side.uses[heading] = role
        if judged:
            verdicts = verdicts.fillna(pd.DataFrame(judged).min(axis=1).astype("boolean"))
    return verdicts


def _judged(heading: str, column: Column, judge: Callable[[str, str], bool | None]) -> pd.Series:
    """A list that has several rows for an id gives its values as a|b, of which the last counts."""
    texts = column.values.str.replace(r".*\|", "", regex=True)
    texts = texts.mask(is_missing(texts) | ~column.used, "")
    numbers = parse_numbers(texts, None)
    texts = texts.mask(numbers > 0, "yes").mask((numbers <= 0) | texts.str.startswith(NEVER), "no")
    verdicts = {text: judge(heading, text) for text in texts.unique() if text}
    return pd.Series(texts.map(verdicts).astype("boolean").array.take(column.codes))


def _consents(heading: str, text: str) -> bool:
    """Only a plain yes is consent. Under a heading such as "unsubscribed", all but a plain no is a refusal."""
    if vocabulary.rank(heading, "consent") == 0:
        return means(text, f"{vocabulary.NO}|{vocabulary.SUBSCRIBED}")
    return means(text, rf"{vocabulary.YES}|{vocabulary.SUBSCRIBED}|\d{{6,}}.*")


def _is_available(heading: str, text: str) -> bool | None:
    tier = vocabulary.rank(heading, "stock")
    if means(text, vocabulary.WITHDRAWN):
        return False
    if means(text, vocabulary.ON_SALE):
        return True
    if tier == 0:  # such as the day on which it was discontinued
        return means(text, vocabulary.NO)
    return means(text, vocabulary.YES) if tier != 2 and means(text, f"{vocabulary.YES}|{vocabulary.NO}") else None


def _listed(side: Directory) -> dict[str, Column]:
    """The columns that come from a customer list or a catalogue."""
    return {at: side.columns[at] for found in side.tables for at in found.table.headings if at in side.columns}


def _newest(rows: Rows, side: Directory, heading: str) -> Column:
    """For each id, the value on its latest line that has one, whether or not that line counts."""
    column, owners = rows.roles.table.columns[heading], rows.ids[side.name].codes
    filled = np.flatnonzero(column.filled & (owners > 0))
    if "time" in rows.values:
        filled = filled[np.argsort(rows.values["time"][filled].view(np.int64), kind="stable")]
    newest = np.full(len(side.ids), -1)
    newest[owners[filled]] = filled
    return column.take(newest)
