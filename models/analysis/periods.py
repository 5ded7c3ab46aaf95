"""The months and weeks of a data set, and which of them it covers only in part."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from data.history import interactions
from data.store.runs import Run
from data.words import day
from models.analysis import periods
from models.core.cache import per_run

Grain = Literal["month", "week"]
FREQUENCIES: dict[Grain, str] = {"month": "M", "week": "W"}
MOST = 120  # of the latest periods. A mistyped year would otherwise bring thousands
OPEN = 0.25  # of a weekday's dates with any line, from which the shop is taken to trade on it
DAY = pd.Timedelta(days=1)
UPDATE = "update"
"""In place of two periods' keys: since the version that this one follows."""


@dataclass(frozen=True)
class Period:
    """From `start` to before `end`. If `partial`, the data lacks some of its trading days, and both are cut to it."""

    key: str  # as in a link: "2011-11" for a month, and a week's Monday
    name: str
    start: pd.Timestamp
    end: pd.Timestamp
    partial: bool = False

    @property
    def days(self) -> str:
        return f"{day(self.start)} to {day(self.end - DAY)}"

    @property
    def label(self) -> str:
        return f"{self.name} (part)" if self.partial else self.name


def has_any(run: Run) -> bool:
    """Whether there is a history, with dates that span more than a week."""
    span = run.dataset.period
    return run.dataset.has_history and span is not None and span[1] - span[0] > 7 * DAY


@per_run
def covered(run: Run, grain: Grain) -> list[Period]:
    """Oldest first. One without a single line counts as partial, since a file may be missing."""
    if not has_any(run):
        return []
    dates = pd.DatetimeIndex(np.unique(visits(run)["day"]))
    weekdays = np.flatnonzero(
        np.bincount(dates.day_of_week, minlength=7) >= OPEN * len(dates) / dates.day_of_week.nunique()
    )
    found = []
    for each in pd.period_range(dates[0], dates[-1], freq=FREQUENCIES[grain])[-MOST:]:
        days = pd.date_range(each.start_time, each.end_time)
        covered = days[(days >= dates[0]) & (days <= dates[-1])]
        partial = bool(days.difference(covered).day_of_week.isin(weekdays).any() or not days.isin(dates).any())
        shown = covered if partial else days
        key, name = (f"{days[0]:%Y-%m}", f"{days[0]:%b %Y}") if grain == "month" else _week(days[0])
        found.append(Period(key, name, shown[0], shown[-1] + DAY, partial))
    return found


def usual_grain(run: Run) -> Grain:
    return "month" if sum(not each.partial for each in covered(run, "month")) >= 3 else "week"


def named(run: Run, key: str | None) -> Period | None:
    return next((each for grain in FREQUENCIES for each in covered(run, grain) if each.key == key), None)


@per_run
def visits(run: Run) -> pd.DataFrame:
    """
    A row for each user and day with any line, in that order: `user`, `day`, the number of `orders`, and the net
    `revenue` where there is money. Where orders have no numbers, a day's purchases are one order.
    """
    lines = run.dataset.interactions
    lines = lines.assign(day=lines["time"].dt.normalize(), bought=_bought(run, lines))
    days = lines.groupby(["user", "day"])
    table = days["bought"].any().astype(int).to_frame("orders")
    if "order" in lines:
        table["orders"] = (
            lines[lines["bought"]].groupby(["user", "day"])["order"].nunique().reindex(table.index, fill_value=0)
        )
    if "spend" in lines:
        table["revenue"] = days["spend"].sum()
    return table.reset_index()


def active(run: Run, period: Period) -> np.ndarray:
    """(users,): who bought or rated anything then."""
    table, count = visits(run), len(run.dataset.users)
    then = table["user"][(table["day"] >= period.start) & (table["day"] < period.end) & (table["orders"] > 0)]
    return np.bincount(then, minlength=count)[:count] > 0


def buyers(run: Run, period: Period) -> np.ndarray:
    """(items,): how many users bought or rated each then, and kept it."""
    return np.bincount(run.dataset.pairs_between(period.start, period.end)["item"], minlength=len(run.dataset.items))


def _bought(run: Run, lines: pd.DataFrame) -> np.ndarray:
    """A fee alone is no order."""
    is_fee = run.dataset.everyone("items")["id"].isin(run.dataset.fees).to_numpy()
    return ("rating" in lines) | (interactions.is_purchase(lines) & ~is_fee[lines["item"]])


def _week(monday: pd.Timestamp) -> tuple[str, str]:
    return f"{monday:%Y-%m-%d}", f"Week of {day(monday)}"


@dataclass(frozen=True)
class Comparison:
    """Two stretches that are fair to compare. If `update`, the second is what the newest files added."""

    first: Period
    second: Period
    update: bool = False


def comparison(run: Run, keys: list[str]) -> Comparison | None:
    """Of two periods, in either order, or of `[UPDATE]`. None if the run has no such."""
    if keys == [UPDATE]:
        return _since_update(run)
    found = [period for key in keys if (period := periods.named(run, key))]
    if len(set(found)) != 2:
        return None
    first, second = sorted(found, key=lambda period: period.start)
    return Comparison(*_like_for_like(first, second))


def usual_keys(run: Run, grain: Grain) -> list[str]:
    return [UPDATE] if _since_update(run) else last_two(run, grain)


def last_two(run: Run, grain: Grain) -> list[str]:
    """The keys of the last two periods, whole ones if there are enough."""
    shown = periods.covered(run, grain)
    whole = [each for each in shown if not each.partial]
    return [each.key for each in (whole if len(whole) > 1 else shown)[-2:]]


def _like_for_like(first: Period, second: Period) -> tuple[Period, Period]:
    """A part period meets as many days of the other: its first days, or its last where the data begins late."""
    if not (first.partial or second.partial):
        return first, second
    length = min(each.end - each.start for each in (first, second))
    if second.partial:
        return _stretch(first.start, first.start + length), _stretch(second.start, second.start + length)
    return _stretch(first.end - length, first.end), _stretch(second.end - length, second.end)


def _stretch(start: pd.Timestamp, end: pd.Timestamp) -> Period:
    """Named by its days, or as the month that it is."""
    period = Period("", "", start, end)
    is_month = start.is_month_start and end == start + pd.offsets.MonthBegin()
    return replace(period, name=f"{start:%b %Y}" if is_month else day(start) if end - start == DAY else period.days)


def _since_update(run: Run) -> Comparison | None:
    """The days that this version adds, against as long a time before them."""
    since, span = run.dataset.summary.get("earlier_dates"), run.dataset.period
    if not (since and span and periods.has_any(run)):
        return None
    cut, end = pd.Timestamp(since[1]) + DAY, span[1].normalize() + DAY
    months = periods.covered(run, "month")[-2:]
    if not span[0] < cut < end:
        return None
    if len(months) == 2 and not any(each.partial for each in months) and abs(months[1].start - cut) <= 3 * DAY:
        return Comparison(months[0], months[1], update=True)
    length = min(end - cut, cut - span[0].normalize())
    return Comparison(_stretch(cut - length, cut), _stretch(end - length, end), update=True)
