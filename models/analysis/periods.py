"""The months and weeks of a data set, and which of them it covers only in part."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from data import interactions
from data.runs import Run
from data.words import day
from models.analysis.cache import per_run

Grain = Literal["month", "week"]
FREQUENCIES: dict[Grain, str] = {"month": "M", "week": "W"}
MOST = 120  # of the latest periods. A mistyped year would otherwise bring thousands
OPEN = 0.25  # of a weekday's dates with any line, from which the shop is taken to trade on it
DAY = pd.Timedelta(days=1)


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
def of(run: Run, grain: Grain) -> list[Period]:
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
    return "month" if sum(not each.partial for each in of(run, "month")) >= 3 else "week"


def named(run: Run, key: str | None) -> Period | None:
    return next((each for grain in FREQUENCIES for each in of(run, grain) if each.key == key), None)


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
