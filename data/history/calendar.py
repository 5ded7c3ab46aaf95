"""
The days that a data set covers: its first and last, the days on which the shop traded, and its months and weeks.

Trade is counted in visits, each of which is one customer's day, so that a large order weighs no more than a small one.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from data.words import day

Grain = Literal["month", "week"]
FREQUENCIES: dict[Grain, str] = {"month": "M", "week": "W"}
DAY = pd.Timedelta(days=1)
MOST_PERIODS = 120  # the latest ones

RECENT_DAYS = 60  # with any trade. They tell what a usual day is like at either end of the data
STRAY_RATE = 0.2  # strays come at under this share of the usual rate,
STRAY_SHARE = 0.1  # are at most this share of all visits,
STRAY_DAYS, STRAY_VISITS = 3, 10  # and are no more than so many usual days' trade, or so many visits
SHORTEST_STRAY_SPAN = 4  # days. A quiet weekend, or a last day that was cut short, is not stray

NEARBY_DAYS = 10  # with any trade, on either side of some empty days. They tell how many visits those should have had
SURELY_MISSED = 10  # expected visits. Where none of so many came, it was not by chance
BARELY_MISSED = 3  # expected visits, which a period may lack and still be whole
SHORTEST_GAP = 14  # days. A shorter silence is a holiday
TRADING_WEEKDAY = (
    0.25  # a weekday that has trade this often, against the average weekday, is one on which the shop opens
)


@dataclass(frozen=True)
class Period:
    """From `start` to before `end`. If `partial`, the data lacks some of its trading days, and both are cut to it."""

    key: str  # as in a link: "2011-11" for a month, and a week's Monday
    name: str
    start: pd.Timestamp
    end: pd.Timestamp
    partial: bool = False
    empty: bool = False  # whether the data has nothing of it at all

    @property
    def days(self) -> str:
        return f"{day(self.start)} to {day(self.end - DAY)}"

    @property
    def label(self) -> str:
        if self.empty:
            return f"{self.name} (no data)"
        return f"{self.name} (part)" if self.partial else self.name


def stretch(start: pd.Timestamp, end: pd.Timestamp) -> Period:
    """Any days in a row, named by their dates, or as the month that they are."""
    if start.is_month_start and end == start + pd.offsets.MonthBegin():
        name = f"{start:%b %Y}"
    elif end - start == DAY:
        name = day(start)
    else:
        name = f"{day(start)} to {day(end - DAY)}"
    return Period("", name, start, end)


@dataclass(frozen=True, eq=False)
class Calendar:
    """
    `visits` has a count for every day from the first to the last. Stray dates, such as a mistyped year or a few
    pre-orders, lie outside of these.

    `trading_days` are those on which the shop was open, as far as its sales tell. `gaps` are silences too long for a
    holiday, which suggest that a file is missing.
    """

    visits: pd.Series
    trading_days: pd.DatetimeIndex
    gaps: tuple[Period, ...]

    @property
    def first(self) -> pd.Timestamp:
        return self.visits.index[0]

    @property
    def last(self) -> pd.Timestamp:
        return self.visits.index[-1]

    @property
    def end(self) -> pd.Timestamp:
        """The day after the last."""
        return self.last + DAY

    @property
    def longest_silence(self) -> int:
        """The most days in a row without a line."""
        return int(np.diff(np.flatnonzero(self.visits)).max(initial=1)) - 1

    def holds(self, times: np.ndarray) -> np.ndarray:
        """Which of these times are neither unknown nor stray."""
        return (times >= self.first.to_datetime64()) & (times < self.end.to_datetime64())

    def periods(self, grain: Grain) -> list[Period]:
        """The months or the weeks, oldest first."""
        spans = pd.period_range(self.first, self.last, freq=FREQUENCIES[grain])[-MOST_PERIODS:]
        known = pd.DatetimeIndex(self.visits.index)
        for gap in self.gaps:
            known = known[(known < gap.start) | (known >= gap.end)]
        weekdays = np.unique(self.trading_days.day_of_week)
        return [self._period(pd.date_range(each.start_time, each.end_time), grain, known, weekdays) for each in spans]

    def trading_days_in(self, period: Period) -> pd.DatetimeIndex:
        return self.trading_days[(self.trading_days >= period.start) & (self.trading_days < period.end)]

    def matched_days(self, first: Period, second: Period) -> tuple[pd.DatetimeIndex, pd.DatetimeIndex]:
        """As many trading days of the one period as of the other, and if they allow it as many of each weekday."""
        ours, theirs = self.trading_days_in(first), self.trading_days_in(second)
        shorter = min(len(ours), len(theirs))
        quota = np.minimum(np.bincount(ours.day_of_week, minlength=7), np.bincount(theirs.day_of_week, minlength=7))
        if 2 * quota.sum() < shorter:
            return ours[:shorter], theirs[:shorter]

        def within_quota(days: pd.DatetimeIndex) -> pd.DatetimeIndex:
            earlier_alike = pd.Series(days).groupby(days.day_of_week).cumcount().to_numpy()
            return days[earlier_alike < quota[days.day_of_week]]

        return within_quota(ours), within_quota(theirs)

    def _period(self, days: pd.DatetimeIndex, grain: Grain, known: pd.DatetimeIndex, weekdays: np.ndarray) -> Period:
        if grain == "month":
            key, name = f"{days[0]:%Y-%m}", f"{days[0]:%b %Y}"
        else:
            key, name = f"{days[0]:%Y-%m-%d}", f"Week of {day(days[0])}"
        covered, is_trading = days.isin(known), days.day_of_week.isin(weekdays)
        visits = self.visits[days[0] : days[-1]].sum()
        if not visits:
            return Period(key, name, days[0], days[-1] + DAY, partial=True, empty=True)
        days_missed, days_seen = (is_trading & ~covered).sum(), (is_trading & covered).sum()
        is_whole = visits * days_missed < BARELY_MISSED * days_seen and days_missed <= days_seen / 4
        shown = days if is_whole else days[covered]
        return Period(key, name, shown[0], shown[-1] + DAY, partial=not is_whole)


def from_lines(*tables: pd.DataFrame) -> Calendar | None:
    """Of customers' lines and guests'. None if no line has a date."""
    dated = [_visit_days(lines) for lines in tables if "time" in lines]
    if not sum(map(len, dated)):
        return None
    days, visits = np.unique(np.concatenate(dated), return_counts=True)
    until = _count_before_strays(days, visits)
    since = until - _count_before_strays(-days[:until][::-1], visits[:until][::-1])
    days, visits = days[since:until], visits[since:until]

    dates = pd.DatetimeIndex(np.arange(days[0], days[-1] + 1).astype("datetime64[D]")).as_unit("us")
    places = days - days[0]
    daily = np.bincount(places, visits).astype(int)
    days_by_weekday = np.bincount(dates[places].day_of_week, minlength=7)
    opens_on = days_by_weekday >= TRADING_WEEKDAY * days_by_weekday[days_by_weekday > 0].mean()
    is_open = opens_on[dates.day_of_week]
    closures = [(places[before] + 1, places[before + 1]) for before in _before_closures(days, visits)]
    for start, end in closures:
        is_open[start:end] = False
    shortest_gap = _shortest_gap(days)
    gaps = tuple(stretch(dates[start], dates[end]) for start, end in closures if end - start >= shortest_gap)
    return Calendar(pd.Series(daily, dates), dates[is_open], gaps)


def _shortest_gap(days: np.ndarray) -> float:
    """In days. Where long silences are the rule, as at a monthly market, a gap must be clearly longer than those."""
    silences = np.diff(days) - 1
    long = silences[silences >= SHORTEST_GAP]
    are_the_rule = len(long) >= 3 and long.sum() > (days[-1] - days[0]) / 2
    return 1.5 * float(np.median(long)) if are_the_rule else SHORTEST_GAP


def _visit_days(lines: pd.DataFrame) -> np.ndarray:
    """The day of each visit, counted from 1970. Guests are told apart by their orders, where those have numbers."""
    time = lines["time"].to_numpy()
    dated = ~np.isnat(time)
    days = time[dated].astype("datetime64[D]").view(np.int64)
    visitor = lines["user"] if "user" in lines else lines.get("order")
    if visitor is None:
        return days
    visitors = visitor.to_numpy()[dated]
    told_apart = visitors >= 0
    visits = pd.unique(days[told_apart] << 32 | visitors[told_apart])
    return np.r_[visits >> 32, days[~told_apart]]


def _count_before_strays(days: np.ndarray, visits: np.ndarray) -> int:
    """
    How many of these rising `days` come before the strays: a tail of a few visits, where trade at its usual rate would
    have brought many. Of the places at which such a tail could begin, the likeliest under Poisson's law is taken.
    """
    if len(days) < 3:
        return len(days)
    usual_visits = np.median(visits[-RECENT_DAYS:])
    usual_step = np.median(np.diff(days[-RECENT_DAYS:]))

    def after_each_day(values: np.ndarray) -> np.ndarray:
        return np.cumsum(values[::-1])[::-1][1:]

    tail_visits, tail_span = after_each_day(visits), days[-1] - days[:-1]
    tail_days = after_each_day(np.minimum(visits / usual_visits, 1))
    expected = tail_span * usual_visits / usual_step
    is_few = (tail_days <= STRAY_DAYS) | (tail_visits <= STRAY_VISITS)
    is_thin = (tail_visits < STRAY_RATE * expected) & (expected >= 2 * SURELY_MISSED)
    is_stray = is_few & is_thin & (tail_visits <= STRAY_SHARE * visits.sum()) & (tail_span >= SHORTEST_STRAY_SPAN)
    if not is_stray.any():
        return len(days)
    log_ratio = tail_visits * np.log(tail_visits / expected) - tail_visits + expected
    kept = int(np.where(is_stray, log_ratio, -np.inf).argmax()) + 1
    return _count_before_strays(days[:kept], visits[:kept])  # a far stray can hide nearer ones


def _before_closures(days: np.ndarray, visits: np.ndarray) -> np.ndarray:
    """The places of the `days` that are followed by a silence which chance does not explain, given the trade nearby."""
    before = np.flatnonzero(np.diff(days) > 1)
    total = np.r_[0, np.cumsum(visits)]

    def rate(first: np.ndarray, last: np.ndarray) -> np.ndarray:
        return (total[last + 1] - total[first]) / (days[last] - days[first] + 1)

    earlier = rate(np.maximum(before - NEARBY_DAYS + 1, 0), before)
    later = rate(before + 1, np.minimum(before + NEARBY_DAYS, len(days) - 1))
    silent_days = days[before + 1] - days[before] - 1
    return before[np.minimum(earlier, later) * silent_days >= SURELY_MISSED]
