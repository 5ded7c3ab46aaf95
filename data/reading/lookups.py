"""Tables of users or items: a customer list, a catalogue."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from data.reading import ids, vocabulary
from data.reading.column import Column
from data.reading.numbers import sampled_numbers
from data.reading.table import OVERLONG, Table

OTHER = {"user": "item", "item": "user"}


@dataclass(frozen=True, eq=False)
class Lookup:
    """`keys` are its distinct ids, and `places` gives for each id of the ratings its place among them, or -1."""

    table: Table
    side: str
    key: str
    keys: Column
    places: np.ndarray
    covers: float  # the share of the ratings' ids that it lists
    used: float  # the share of its ids that the ratings have

    def columns(self) -> tuple[pd.Series | None, dict[str, pd.Series]]:
        """Names and other text for each id of the ratings. Of repeated rows, the last counts."""
        last = self.keys.last_rows()
        others = {heading: column for heading, column in self.table.columns.items() if heading != self.key}
        text = {heading: self._lined_up(column[last].cells()) for heading, column in others.items()}
        if naming := self._naming(others):
            first, *rest = (text.pop(heading) for heading in naming)
            return (first + " " + rest[0]).str.strip() if rest else first, text
        if self.repeats and len(others) == 1:
            [(heading, column)] = others.items()
            joined = column.cells().groupby(self.keys.codes).agg("|".join)
            text[heading] = self._lined_up(joined.reindex(range(len(last)), fill_value=""))
        return None, text

    def notes(self) -> list[str]:
        """On rows of the table that were passed over."""
        name = self.table.name
        notes = [
            f"Rows of {name} skipped for having {entry.reason}: {entry.rows:,}, from line {entry.lines[0]}."
            for entry in self.table.skipped
            if entry.reason == OVERLONG
        ]
        if self.repeats and len(self.table.columns) > 2:
            notes.append(f"Rows of {name} that repeat an id: {self.repeats:,}. The last for each id was used.")
        return notes

    @property
    def repeats(self) -> int:
        return int(self.keys.filled.sum()) - self.keys.variety

    def _lined_up(self, values: pd.Series) -> pd.Series:
        return values.take(self.places).reset_index(drop=True).where(self.places >= 0, "").astype("str")

    def _naming(self, columns: dict[str, Column]) -> list[str]:
        """The column of names, or those of first and last names."""
        wordy = [heading for heading, column in columns.items() if column.variety and not len(sampled_numbers(column))]
        parts = [
            h for part in (vocabulary.FIRST_NAME, vocabulary.LAST_NAME) for h in wordy if vocabulary.means(h, part)
        ]
        if len(parts) == 2:
            return parts
        named = [heading for heading in wordy if vocabulary.means(heading, vocabulary.NAME)]
        named += vocabulary.ranked(wordy, f"{self.side}_name")
        named = [each for each in named if self.side == "item" or not vocabulary.means(each, vocabulary.SALUTATION)]
        if not self.table.named:
            named += [heading for heading in wordy if columns[heading].variety > 0.8 * len(self.table)]
        return named[:1]


def match(table: Table, side: str, heading: str, known: Column, chosen: bool) -> Lookup | None:
    """The table as a list of the ids `known`, which stand under `heading` in the ratings, if there is reason to."""
    if len(table.columns) < 2 or not len(table):
        return None
    present = known.used & (known.values != "").to_numpy()
    # Any two tables that count from 1 match, so whole numbers need a heading or a file name to vouch for them.
    telling = not are_serial(known)
    best = None
    for key in table.headings[:100]:
        if not (chosen or telling or _is_vouched_for(table, key, side, heading)):
            continue
        keys = ids.read_ids(table.columns[key], side)
        places = np.where(present, ids.locate(known.values, keys.values), -1)
        matched = int((places >= 0).sum())
        found = Lookup(table, side, key, keys, places, matched / present.sum(), matched / max(1, keys.variety))
        score = (matched > 0, _is_vouched_for(table, key, side, heading), matched)
        if matched and _lists_each_once(found, chosen) and (best is None or score > best[0]):
            best = score, found
    return best[1] if best and (chosen or best[0][1] or max(best[1].covers, best[1].used) >= 0.5) else None


def are_serial(known: Column) -> bool:
    return bool(known.values.str.fullmatch(r"\d{0,7}").mean() > 0.9)


def _is_vouched_for(table: Table, key: str, side: str, heading: str) -> bool:
    generic = vocabulary.means(key, vocabulary.ID) or key == "Column 1"
    if not generic:
        return vocabulary.squash(key) == vocabulary.squash(heading) or vocabulary.rank(key, side) is not None
    return vocabulary.file_is_about(table.name, side) and not vocabulary.file_is_about(table.name, OTHER[side])


def _lists_each_once(found: Lookup, chosen: bool) -> bool:
    """Or else lists several values of one attribute for each, as opposed to ratings, tags or friendships."""
    table = found.table
    if found.repeats <= (0.5 if chosen else 0.2) * len(table):
        return True
    other = next(heading for heading in table.headings if heading != found.key)
    is_link = any(vocabulary.rank(other, side) is not None for side in OTHER) or vocabulary.is_code(other)
    return len(table.columns) == 2 and table.named and not is_link and not len(sampled_numbers(table.columns[other]))
