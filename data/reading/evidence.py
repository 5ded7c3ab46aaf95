"""What can be measured in columns, whatever their headings. Nothing here decides what a column is."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from data.reading.dates import are_day_counts, are_timestamps, are_written_dates
from data.reading.numbers import as_numbers, sampled_numbers
from data.sources.column import Column
from data.sources.vocabulary import NO, YES, means

JUDGED_ROWS = 200_000
SMALL_COUNT, ENOUGH_ROWS = 12, 20
USUAL_TOP, HIGHEST_RATING = 10, 100


@dataclass(frozen=True, eq=False)
class Profile:
    column: Column

    @cached_property
    def numbers(self) -> np.ndarray:
        """A sample of them, or none unless the column is mostly numbers."""
        return sampled_numbers(self.column)

    @cached_property
    def sizes(self) -> np.ndarray:
        """The absolute number in each of the first rows."""
        return np.abs(as_numbers(self.column[:JUDGED_ROWS]))

    @property
    def is_numeric(self) -> bool:
        return len(self.numbers) > 0

    @property
    def is_whole(self) -> bool:
        return self.is_numeric and bool((self.numbers % 1 != 0).mean() < 0.02)

    @cached_property
    def is_date(self) -> bool:
        if self.is_numeric:
            return are_timestamps(self.numbers)
        return self.column.share(r".*\d\d.*") > 0.1 and are_written_dates(self.column.sample.cells())

    @property
    def may_be_date(self) -> bool:
        """A count of days needs a heading to be taken for one."""
        return self.is_date or (self.is_numeric and are_day_counts(self.numbers))

    @property
    def is_unique(self) -> bool:
        return len(self.column) > 20 and self.column.variety > 0.95 * len(self.column)

    @property
    def is_row_number(self) -> bool:
        return self.is_unique and self.is_whole and bool((np.diff(self.numbers) > 0).all())

    @property
    def is_small(self) -> bool:
        return self.is_numeric and np.abs(self.numbers).max() <= USUAL_TOP

    @property
    def are_counts(self) -> bool:
        """Quantities and play counts crowd at the bottom of their range, as ratings do not."""
        counts = self.numbers[self.numbers > 0]
        if len(np.unique(counts[counts > USUAL_TOP])) == 1:  # a filler such as 99, or a slip
            counts = counts[counts <= USUAL_TOP]
        if not len(counts) or (counts % 1).any():  # such as hours, which have a tail and no top
            return len(np.unique(counts)) > 21 and self.numbers.min() >= 0 and np.median(counts) < counts.max() / 4
        top = counts.max()
        long_tailed = top > HIGHEST_RATING or (top > USUAL_TOP and np.median(counts) < top / 5)
        return bool(long_tailed or (top > 1 and (counts == 1).mean() > 0.5 and 0 not in self.numbers))

    @property
    def is_like_money(self) -> bool:
        """It has cents, and goes beyond the usual scales of ratings."""
        return bool((self.numbers % 0.5 != 0).any() and self.numbers.max() > USUAL_TOP)

    @property
    def may_be_ratings(self) -> bool:
        return self.is_numeric and not self.are_counts and np.quantile(np.abs(self.numbers), 0.25) <= HIGHEST_RATING


def steadiness(column: Column, ids: Column, fewest: int = 1) -> float:
    """
    How well the ids fix the column: 1 if each id keeps one value, and 0 if no better than by chance. NaN where
    fewer than `fewest` rows repeat an id.
    """
    judged = np.flatnonzero(column.filled[:JUDGED_ROWS] & ids.filled[:JUDGED_ROWS])
    owners, _, counts = tally(ids.codes[judged], column.codes[judged])
    firsts = np.flatnonzero(np.diff(owners, prepend=-1))
    if (repeats := len(judged) - len(firsts)) < fewest:
        return np.nan
    kept = (np.maximum.reduceat(counts, firsts).sum() - len(firsts)) / repeats
    chance = np.bincount(column.codes[judged]).max() / len(judged)
    return 1.0 if kept == 1 else float((kept - chance) / (1 - chance))


def paired(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """One number for each pair of codes."""
    return first.astype(np.int64) << 32 | second


def tally(ids: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each different pair of an id and a code, in order, and how often it occurs."""
    keys, counts = np.unique(paired(ids, codes), return_counts=True)
    return keys >> 32, keys & 0xFFFFFFFF, counts


def share_within(ratios: np.ndarray, low: float = 0.99, high: float = 1.01) -> float:
    """Of those that are defined, how many lie in the range."""
    ratios = ratios[np.isfinite(ratios)]
    return float(((ratios >= low) & (ratios <= high)).sum() / max(1, len(ratios)))


def successive(groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The row numbers of each two rows that follow one another in a group."""
    order = np.argsort(groups[:JUDGED_ROWS], kind="stable")
    same = np.diff(groups[order]) == 0
    return order[:-1][same], order[1:][same]


def movement(money: np.ndarray, cause: np.ndarray, products: Column) -> float:
    """By what share a product's money usually changes from one row to the next as `cause` does. NaN if unknown."""
    first, second = successive(products.codes)
    changes = np.abs(np.log(money[second] / money[first]))[cause[first] != cause[second]]
    return float(np.median(changes[np.isfinite(changes)])) if np.isfinite(changes).sum() > 2 else np.nan


def as_scores(column: Column) -> Column:
    """Yes and no as 1 and 0. Any other column is unchanged."""
    if column.variety > 8:
        return column
    texts = column.values[column.used & ~column.values.str.contains(r"\d")]
    scores = {text: "1" for text in texts if means(text, f"{YES}|liked?|up")}
    scores |= {text: "0" for text in texts if means(text, f"{NO}|disliked?|down")}
    return column.recoded(column.values.replace(scores))
