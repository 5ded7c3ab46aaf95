"""Who may be contacted and at which email address, and which products can be offered."""

from typing import NamedTuple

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
from data.sources.vocabulary import NO, ON_SALE, SUBSCRIBED, WITHDRAWN, YES, means

NEVER = "0000-00-00"  # as MySQL writes no date
PLAIN_TIER = 1  # also that of a chosen column whose heading says nothing


class Wording(NamedTuple):
    """The values that permit, and those of the rest that forbid."""

    yes: str
    no: str = ".*"


WORDINGS = {  # for each tier of the role's headings in `vocabulary.ROLES`
    "consent": (
        Wording(f"{NO}|{SUBSCRIBED}"),  # under "unsubscribed", all but a plain no is a refusal
        Wording(rf"{YES}|{SUBSCRIBED}|\d{{6,}}.*"),  # only a plain yes is consent, or the day of one
    ),
    "stock": (
        Wording(f"{NO}|{ON_SALE}"),  # under "discontinued", which may give the day
        Wording(f"{YES}|{ON_SALE}", no=f"{NO}|{WITHDRAWN}"),
        Wording(ON_SALE, no=WITHDRAWN),
    ),
}


def contacts(users: Directory, rows: Rows) -> pd.DataFrame:
    """`id`, `consent` and `email`. The columns that they come from are then no attributes."""
    table = pd.DataFrame({"id": users.ids, "consent": _verdicts(users, rows, "consent")})
    if rows.roles.choices.keep_emails:
        on_lines = {heading: _newest(rows, users, heading) for heading in rows.roles.table.headings_for("user")}
        table["email"] = users.ids.where(users.ids.str.fullmatch(EMAIL))
        for heading, column in (*_listed(users).items(), *on_lines.items()):
            if column.share(EMAIL) > 0.5:
                cells = column.cells()
                table["email"] = table["email"].fillna(cells.where(cells.str.fullmatch(EMAIL)))
                users.columns.pop(heading, None)
                users.uses[heading] = "email, kept for exports"
    return table


def stock(items: Directory, rows: Rows) -> pd.DataFrame:
    """`id` and `available`. A shop that does not track its stock exports zeros throughout."""
    available = _verdicts(items, rows, "stock")
    if available.count() > 1 and not available.any():
        rows.notes.append("No product is given as in stock, so the stock is taken not to be tracked.")
        available[:] = pd.NA
    return pd.DataFrame({"id": items.ids, "available": available})


def _verdicts(side: Directory, rows: Rows, role: str) -> pd.Series:
    """For each id, false if any column says so. A list goes before the lines, of which the newest counts."""
    choice = getattr(rows.roles.choices, role)

    def has_role(heading: str) -> bool:
        if choice:
            return heading.casefold() == choice.casefold()
        return vocabulary.suggests(heading, role)

    listed = {heading: column for heading, column in _listed(side).items() if has_role(heading)}
    on_lines = {heading: _newest(rows, side, heading) for heading in rows.roles.free() if has_role(heading)}
    if choice not in (None, NONE) and not (listed or on_lines) and not rows.adding:
        raise DataError(f"No table has a column “{choice}” to give the {role}.")
    if role == "stock" and not choice:  # on a line, a status is that of the order
        on_lines = {heading: column for heading, column in on_lines.items() if vocabulary.rank(heading, role) != 2}
    verdicts = pd.Series(pd.NA, side.ids.index, "boolean")
    for columns in (listed, on_lines):
        judged = {heading: _judged(column, _wording(heading, role)) for heading, column in columns.items()}
        judged = {heading: each for heading, each in judged.items() if each.count()}
        for heading in judged:
            side.columns.pop(heading, None)
            side.uses[heading] = role
        if judged:
            verdicts = verdicts.fillna(pd.DataFrame(judged).min(axis=1).astype("boolean"))
    return verdicts


def _wording(heading: str, role: str) -> Wording:
    tier = vocabulary.rank(heading, role)
    return WORDINGS[role][PLAIN_TIER if tier is None else tier]


def _judged(column: Column, wording: Wording) -> pd.Series:
    """A list that has several rows for an id gives its values as a|b, of which the last counts."""
    texts = column.values.str.replace(r".*\|", "", regex=True)
    texts = texts.mask(is_missing(texts) | ~column.used, "")
    numbers = parse_numbers(texts, None)
    texts = texts.mask(numbers > 0, "yes").mask((numbers <= 0) | texts.str.startswith(NEVER), "no")
    verdicts = {text: False for text in texts.unique() if text and means(text, wording.no)}
    verdicts |= {text: True for text in texts.unique() if means(text, wording.yes)}
    return pd.Series(texts.map(verdicts).astype("boolean").array.take(column.codes))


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
