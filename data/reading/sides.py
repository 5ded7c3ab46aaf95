"""Gathers what the files say about users and about items."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from data.choices import NONE, Choices
from data.errors import DataError
from data.reading import attributes, inline, lookups
from data.reading.column import Column
from data.reading.files import Files
from data.reading.lookups import Lookup
from data.reading.question import FLAGS, Question
from data.reading.roles import Roles
from data.reading.rows import Rows
from data.reading.sources import Source

SURE = 0.9


@dataclass(eq=False)
class Side:
    """Text for each of the `ids`, before any is left out."""

    ids: pd.Series
    names: pd.Series
    text: dict[str, pd.Series] = field(default_factory=dict)
    tables: list[Lookup] = field(default_factory=list)

    def frame(self, present: np.ndarray, choices: Choices) -> pd.DataFrame:
        def kept(values: pd.Series) -> pd.Series:
            return values[present].reset_index(drop=True)

        text = {heading: kept(values) for heading, values in self.text.items()}
        return attributes.describe(kept(self.ids), kept(self.names), text, choices.date_order)

    def matches(self, present: np.ndarray) -> list[dict[str, Any]]:
        return [
            {
                "table": found.table.name,
                "describes": f"{found.side}s",
                "key": found.key,
                "matched": int((found.places[present] >= 0).sum()),
                "of": int(present.sum()),
            }
            for found in self.tables
        ]


def gather(files: Files, others: list[Source], rows: Rows, roles: Roles, choices: Choices) -> dict[str, Side]:
    """A table of their own goes before the columns of the main table, which fill its gaps."""
    taken = {*roles.taken().values(), *(rows.table.find(each) for each in choices.ignore or () if not choices.wide)}
    owners = {heading: inline.owner(rows, heading) for heading in rows.table.headings if heading not in taken}
    sides = {}
    for name in ("user", "item"):
        ids: Column = getattr(rows, name)
        side = sides[name] = Side(ids.values, pd.Series("", ids.values.index, dtype="str"))
        side.tables = _tables(files, others, rows, name, getattr(roles, name), choices)
        for found in side.tables:
            _add(side, *found.columns())
            rows.notes += found.notes()
        naming = getattr(roles, f"{name}_name")
        own = [heading for heading, owner in owners.items() if owner == name]
        own += [roles.price] if name == "item" and roles.price else []
        text = {heading: inline.usual_values(rows, name, heading) for heading in own}
        _add(side, inline.usual_values(rows, name, naming) if naming else None, text)
    return sides


def _add(side: Side, names: pd.Series | None, text: dict[str, pd.Series]) -> None:
    if names is not None:
        side.names = side.names.mask(side.names == "", names)
    for heading, values in text.items():
        earlier = side.text.get(heading)
        side.text[heading] = values if earlier is None else earlier.mask(earlier == "", values)


def _tables(files: Files, others: list[Source], rows: Rows, side: str, heading: str, choices: Choices) -> list[Lookup]:
    choice, ids = getattr(choices, f"{side}s"), getattr(rows, side)
    if choice == NONE:
        return []
    if choice:
        table = files.read(files.find(choice), choices)
        if chosen := lookups.match(table, side, heading, ids, chosen=True):
            return [chosen]
        raise DataError(f"No column of {table.name} lists the ids in “{heading}”, once each. Choose another table.")

    matched = {source: found for source in others if (found := _match(files, source, side, heading, ids, choices))}
    accepted = []
    for source, found in matched.items():
        rivals = [each.table.name for each in matched.values() if _overlap(each, found)]
        if source in files.own and len(rivals) > 1:
            text = f"More than one table describes the {side}s in the same way. Which is current?"
            raise Question(text, f"{side}s", {name: name for name in rivals})
        if source in files.own or (len(rivals) == 1 and _is_sure(found, ids)):
            accepted.append(found)
        else:
            rows.notes.append(
                f"{source.name}, in the same folder, lists {found.covers:.0%} of the {side}s but was not used. "
                f"To use it, add {FLAGS[side + 's']} {source.name}."
            )
    return sorted(accepted, key=lambda found: (-found.covers, -len(found.table.columns)))


def _match(files: Files, source: Source, side: str, heading: str, ids: Column, choices: Choices) -> Lookup | None:
    try:
        table = files.read(source, choices) if files.may_describe(source) else None
    except DataError as error:
        files.unreadable[source.name] = error
        return None
    return None if table is None else lookups.match(table, side, heading, ids, chosen=False)


def _overlap(first: Lookup, second: Lookup) -> bool:
    """Whether they look like two versions of one list."""
    ours, theirs = ({*map(str.casefold, each.table.headings)} - {each.key.casefold()} for each in (first, second))
    return 2 * len(ours & theirs) > min(len(ours), len(theirs))


def _is_sure(found: Lookup, ids: Column) -> bool:
    """A file that was not asked for must fit too well for chance."""
    return found.covers >= SURE and (found.used >= SURE or not lookups.are_serial(ids))
