"""What a column's values say about it, whatever its heading."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from data.reading.dates import SPREADSHEET_DAYS, are_timestamps, are_written_dates
from data.reading.numbers import as_numbers, sampled_numbers
from data.sources.column import Column

JUDGED_ROWS = 200_000
USUAL_TOP, HIGHEST_RATING = 10, 100
VERDICTS = {
    **dict.fromkeys(("true", "yes", "y", "like", "liked", "up", "ja", "oui", "si"), "1"),
    **dict.fromkeys(("false", "no", "n", "dislike", "disliked", "down", "nein", "non"), "0"),
}


@dataclass(frozen=True, eq=False)
class Contents:
    column: Column

    @cached_property
    def numbers(self) -> np.ndarray:
        return sampled_numbers(self.column)

    @cached_property
    def judged(self) -> np.ndarray:
        """The size of the number in each of the first rows."""
        return np.abs(as_numbers(self.column[:JUDGED_ROWS]))

    @property
    def is_numeric(self) -> bool:
        return len(self.numbers) > 0

    @cached_property
    def is_date(self) -> bool:
        if self.is_numeric:
            return are_timestamps(self.numbers)
        return self.column.share(r".*\d\d.*") > 0.1 and are_written_dates(self.column.sample.cells())

    @property
    def may_be_date(self) -> bool:
        """A spreadsheet's count of days needs a heading to be taken for one."""
        return self.is_date or (self.is_numeric and SPREADSHEET_DAYS[0] < np.median(self.numbers) < SPREADSHEET_DAYS[1])

    @property
    def may_be_id(self) -> bool:
        return bool((self.numbers % 1 != 0).mean() < 0.02) if self.is_numeric else not self.is_date

    @property
    def is_unique(self) -> bool:
        return len(self.column) > 20 and self.column.variety > 0.95 * len(self.column)

    @property
    def is_row_number(self) -> bool:
        return self.is_unique and self.is_numeric and bool((np.diff(self.numbers) > 0).all())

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
    def may_be_ratings(self) -> bool:
        return self.is_numeric and not self.are_counts and np.quantile(np.abs(self.numbers), 0.25) <= HIGHEST_RATING

    def distinct_with(self, other: "Contents") -> float:
        """The share of rows whose two values no earlier row has together."""
        first, second = self.column[:JUDGED_ROWS], other.column[:JUDGED_ROWS]
        return len(np.unique(first.codes.astype(np.int64) * len(second.values) + second.codes)) / len(first)

    def is_fixed_by(self, ids: "Contents") -> bool:
        """Whether each of the ids, which recur, always has the same value."""
        return self.distinct_with(ids) == ids.distinct_with(ids) < 0.7


def as_scores(column: Column) -> Column:
    """Yes and no as 1 and 0. Any other column is unchanged."""
    if column.variety > len(VERDICTS):
        return column
    return column.recoded(column.values.str.lower().replace(VERDICTS))
