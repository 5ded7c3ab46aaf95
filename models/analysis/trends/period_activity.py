"""What some users, or some items, did in one period."""

from dataclasses import dataclass

import numpy as np

from data.history import interactions
from data.store.runs import Run
from models.analysis import periods
from models.analysis.periods import Period


@dataclass(frozen=True)
class Activity:
    active: int  # users
    orders: int | None
    revenue: float | None


def of_users(run: Run, period: Period, members: np.ndarray) -> Activity:
    """`members` is a (users,) mask."""
    visits = periods.visits(run)
    then = visits[(visits["day"] >= period.start) & (visits["day"] < period.end)]
    then = then[then["user"].isin(np.flatnonzero(members))]
    orders = int(then["orders"].sum()) if run.ratings.events else None
    revenue = float(then["revenue"].sum()) if "revenue" in then else None
    return Activity(int((periods.active(run, period) & members).sum()), orders, revenue)


def of_item(run: Run, period: Period, item: int) -> Activity:
    lines = run.dataset.interactions
    then = interactions.between(lines[lines["item"].to_numpy() == item], period.start, period.end)
    return Activity(len(buyers_of(run, period, item)), None, float(then["spend"].sum()) if "spend" in then else None)


def buyers_of(run: Run, period: Period, item: int) -> np.ndarray:
    """The rows of those who rated it then, or bought and kept it."""
    pairs = run.dataset.pairs_between(period.start, period.end)
    return pairs["user"][pairs["item"] == item].to_numpy()
