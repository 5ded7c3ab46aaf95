"""
Whether some customers' trade grew from one period to another, like for like.

Periods differ in their number of days and in their weekdays. So a change counts only if it shows both in the whole
periods and in as many matching trading days of each.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from data.history.calendar import DAY, Period, stretch
from data.history.orders import GUEST
from data.store.runs import Run
from models.analysis import periods, sales, significance

Measure = Literal["revenue", "active"]
RECENT_WEEKS = 13
UNCUT = 0.9  # the share of people's differences that are tested as they are


@dataclass(frozen=True)
class Growth:
    """The directions are 1 for a rise and -1 for a fall that chance does not explain, and otherwise 0."""

    before: float
    after: float
    days: tuple[int, int]  # trading days
    change_in_matched_days: float  # as a share of the first period's
    direction_in_total: int
    direction_in_matched_days: int

    @property
    def direction(self) -> int:
        return self.direction_in_total if self.direction_in_total == self.direction_in_matched_days else 0

    @property
    def change(self) -> float | None:
        """As a share of `before`."""
        return self.after / self.before - 1 if self.before > 0 else None

    @property
    def daily_change(self) -> float | None:
        """The same for each trading day."""
        if self.change is None or not all(self.days):
            return None
        return (self.change + 1) * self.days[0] / self.days[1] - 1


def usual_measure(run: Run) -> Measure:
    return "revenue" if sales.has_money(run) else "active"


def of_shop(run: Run, first: Period, second: Period, measure: Measure) -> Growth:
    """Of everyone. Revenue includes that from guests."""
    return _grown(run, first, second, measure, labels=None)[0]


def of_groups(run: Run, first: Period, second: Period, measure: Measure, labels: np.ndarray) -> list[Growth]:
    """For each of the groups 0, 1, … that the (users,) `labels` name."""
    return _grown(run, first, second, measure, labels=labels)


def recent_stretches(run: Run) -> tuple[Period, Period] | None:
    """The last 13 weeks and the 13 before them, or as many whole weeks as fit twice into the history."""
    if not periods.has_any(run):
        return None
    days = periods.calendar(run)
    weeks = min(RECENT_WEEKS, len(days.visits) // 14)
    middle = days.end - 7 * weeks * DAY
    return (stretch(middle - 7 * weeks * DAY, middle), stretch(middle, days.end)) if weeks else None


def _grown(run: Run, first: Period, second: Period, measure: Measure, labels: np.ndarray | None) -> list[Growth]:
    calendar = periods.calendar(run)
    whole = [periods.orders_in(run, each) for each in (first, second)]
    matched = [
        orders[orders["day"].isin(days)]
        for orders, days in zip(whole, calendar.matched_days(first, second), strict=True)
    ]
    in_total, in_matched_days = (_tested(earlier, later, measure, labels) for earlier, later in (whole, matched))
    days = len(calendar.trading_days_in(first)), len(calendar.trading_days_in(second))
    matched_change = in_matched_days["after"] / in_matched_days["before"].clip(lower=1e-9) - 1
    return [
        Growth(
            before=in_total["before"][group],
            after=in_total["after"][group],
            days=days,
            change_in_matched_days=matched_change[group],
            direction_in_total=in_total["direction"][group],
            direction_in_matched_days=in_matched_days["direction"][group],
        )
        for group in in_total.index
    ]


def _tested(earlier: pd.DataFrame, later: pd.DataFrame, measure: Measure, labels: np.ndarray | None) -> pd.DataFrame:
    """
    A row for each group: `before`, `after` and `direction`, from each person's own difference. The largest differences
    are cut down for the test, or a few wholesalers would drown what everyone else did.
    """
    people = pd.concat({"before": _by_person(earlier, measure), "after": _by_person(later, measure)}, axis=1).fillna(0)
    difference = people["after"] - people["before"]
    limit = difference[difference != 0].abs().quantile(UNCUT)
    people["cut"] = difference.clip(-limit, limit)
    people["squares"] = people["cut"] ** 2
    if labels is None:
        sums = people.sum().to_frame().T
    else:
        group = pd.Series(labels).reindex(people.index)
        sums = people.groupby(group).sum().reindex(range(labels.max() + 1), fill_value=0)
    log_p = significance.pairs_differ(sums["cut"].to_numpy(float), sums["squares"].to_numpy(float))
    direction = np.sign(sums["after"] - sums["before"])
    is_real = significance.real(log_p, len(sums)) & (direction == np.sign(sums["cut"]))
    return sums.assign(direction=direction.where(is_real, 0).astype(int))


def _by_person(orders: pd.DataFrame, measure: Measure) -> pd.Series:
    if measure == "active":
        return pd.Series(1.0, orders["user"][orders["placed"] & (orders["user"] != GUEST)].unique())
    return orders.groupby("person")["revenue"].sum()
