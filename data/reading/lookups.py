"""Tables of users or items: a customer list, a catalogue."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from data.reading import ids, joins
from data.reading.evidence import Profile
from data.sources import vocabulary
from data.sources.column import Column
from data.sources.table import Table
from data.sources.vocabulary import means

GENERAL = "item|prod|arti[ck]|sku|stock|good|catalog|sortiment|^iid"
OTHER = {"user": "item", "item": "user"}


@dataclass(frozen=True, eq=False)
class Lookup:
    """`keys` are its ids, and `places` gives for each id of the ratings its place among their values, or -1."""

    table: Table
    side: str
    key: str
    keys: Column
    places: np.ndarray
    covers: float  # the share of the ratings' ids that it lists
    used: float  # the share of its ids that the ratings have

    def columns(self, more: pd.Series, ignored: set[str]) -> tuple[list[str], dict[str, Column]]:
        """
        The headings of names, and the columns with a row for each id of the ratings and then of `more`. Of repeated
        rows the last counts, unless they list the values of one attribute.
        """
        places = np.r_[self.places, pd.Index(self.keys.values).get_indexer(more)]
        places[places == 0] = -1
        rows = np.where(places > 0, self.keys.last_rows()[places], -1)
        wanted = [each for each in self.table.headings if each != self.key and each.casefold() not in ignored]
        naming = self._naming({heading: self.table.columns[heading] for heading in wanted})
        if self.repeats and len(self.table.columns) == 2 and wanted and not naming:
            joined = self.table.columns[wanted[0]].cells().groupby(self.keys.codes).agg("|".join)
            return [], {wanted[0]: Column.from_cells(joined.reindex(places, fill_value=""))}
        return naming, {heading: self.table.columns[heading].take(rows) for heading in wanted}

    def summary(self, ids: pd.Series, mapped: pd.Series) -> dict[str, Any]:
        counts = {"matched": int(mapped.isin(ids[: len(self.places)][self.places > 0]).sum()), "of": len(mapped)}
        return {"table": self.table.name, "describes": f"{self.side}s", "key": self.key} | counts

    def notes(self) -> list[str]:
        if not self.repeats or len(self.table.columns) == 2:
            return self.table.losses()
        repeats = f"Rows of {self.table.name} that repeat an id: {self.repeats:,}. The last for each id was used."
        return [*self.table.losses(), repeats]

    @property
    def repeats(self) -> int:
        return int(self.keys.filled.sum()) - self.keys.variety

    def _naming(self, columns: dict[str, Column]) -> list[str]:
        """The column of names, or those of first and last names."""
        parts = [at for part in (vocabulary.FIRST_NAME, vocabulary.LAST_NAME) for at in columns if means(at, part)]
        named = [at for at in columns if means(at, vocabulary.NAME)]
        named += vocabulary.ranked(list(columns), f"{self.side}_name")
        named = [at for at in named if at not in self.table.origins] or (named if self.side == "item" else [])
        named = [at for at in named if self.side == "item" or not means(at, vocabulary.SALUTATION)]
        if not self.table.named and self.side == "item":
            named += [at for at in columns if columns[at].variety > 0.8 * len(self.table)]
        wordy = [at for at in named if columns[at].variety and not Profile(columns[at]).is_numeric]
        return parts if len(parts) == 2 else wordy[:1]


def match(table: Table, side: str, heading: str, known: Column, chosen: bool) -> Lookup | None:
    """The table as a list of the ids `known`, which stand under `heading` in the ratings, if there is reason to."""
    # Any two tables that count from 1 match, so whole numbers need a heading or a file name to vouch for them.
    if len(table.columns) < 2:
        return None
    telling, best = chosen or not are_serial(known), None
    for key in table.headings[:100]:
        if not ((vouched := _is_vouched_for(table, key, side, heading)) or telling):
            continue
        keys = ids.read_ids(table.columns[key], side)
        places = ids.locate(known.values, keys.values)
        matched = int(((places > 0) & known.used).sum())
        found = Lookup(table, side, key, keys, places, matched / known.variety, matched / max(1, keys.variety))
        if matched and _lists_each_once(found, chosen) and (best is None or (vouched, matched) > best[0]):
            best = (vouched, matched), found
    return best[1] if best and (chosen or best[0][0] or max(best[1].covers, best[1].used) >= 0.5) else None


def are_serial(known: Column) -> bool:
    return bool(known.values[1:].str.fullmatch(r"\d{0,7}").mean() > 0.9)


def _is_vouched_for(table: Table, key: str, side: str, heading: str) -> bool:
    """Both must number the same thing. A general word such as "item" may stand for any: a film, but not its copy."""
    ours, theirs = joins.subject(heading), joins.subject(key, table.name)
    if ours == theirs:
        return True
    namesake = next((each for each in table.headings if vocabulary.squash(each) == vocabulary.squash(heading)), key)
    if table.columns[namesake].variety < 0.8 * len(table) and namesake != key:  # its rows refer to our ids
        return False
    if means(key, vocabulary.ID) or key == "Column 1":
        fits = vocabulary.file_is_about(table.name, side) and not vocabulary.file_is_about(table.name, OTHER[side])
    else:
        fits = vocabulary.suggests(key, side)
    is_named = vocabulary.suggests(heading, side)
    is_general = heading.startswith("Column ") or (is_named and any(re.search(GENERAL, at) for at in (ours, theirs)))
    return fits and (side == "user" or is_general or ours in theirs)


def _lists_each_once(found: Lookup, chosen: bool) -> bool:
    """Or else lists several values of one attribute for each, as opposed to ratings, tags or friendships."""
    table = found.table
    if found.repeats <= (0.5 if chosen else 0.2) * len(table) or table.is_key(found.key):
        return True
    other = next(heading for heading in table.headings if heading != found.key)
    is_link = vocabulary.suggests(other, "user", "item") or vocabulary.is_code(other)
    return len(table.columns) == 2 and table.named and not is_link and not Profile(table.columns[other]).is_numeric
