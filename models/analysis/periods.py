"""What happened in a month or a week, and which two stretches of time are fair to compare."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from data.history.calendar import DAY, FREQUENCIES, Calendar, stretch
from data.history.calendar import Grain as Grain
from data.history.calendar import Period as Period
from data.history.orders import GUEST
from data.store.runs import Run
from models.analysis import sales
from models.core.cache import per_run

UPDATE = "update"
"""In place of two periods' keys: since the version that this one follows."""

WHOLE_MONTHS = 3  # with fewer, weeks are shown
MONTHLY_UPDATE = 3 * DAY  # an update that begins this near to the first of a month is taken to be that month


@dataclass(frozen=True)
class Activity:
    """In one period. `orders` and `revenue` include those of guests, where these were asked for."""

    active: int  # users
    orders: int | None
    revenue: float | None
    guest_orders: int = 0
    guest_revenue: float = 0.0


@dataclass(frozen=True)
class Comparison:
    """Two stretches that are fair to compare. If `update`, the second is what the newest files added."""

    first: Period
    second: Period
    update: bool = False


def has_any(run: Run) -> bool:
    """Whether there is a history, with dates that span more than a week."""
    return run.dataset.has_dates and calendar(run).last - calendar(run).first > 7 * DAY


def calendar(run: Run) -> Calendar:
    """Of a run that is known to have dates."""
    assert run.dataset.calendar is not None
    return run.dataset.calendar


@per_run
def covered(run: Run, grain: Grain) -> list[Period]:
    """Oldest first."""
    return calendar(run).periods(grain) if has_any(run) else []


def whole(run: Run, grain: Grain) -> list[Period]:
    return [each for each in covered(run, grain) if not each.partial]


def usual_grain(run: Run) -> Grain:
    return "month" if len(whole(run, "month")) >= WHOLE_MONTHS else "week"


def named(run: Run, key: str | None) -> Period | None:
    return next((each for grain in FREQUENCIES for each in covered(run, grain) if each.key == key), None)


def orders_in(run: Run, period: Period) -> pd.DataFrame:
    """The rows of the order table that fall in it."""
    table = sales.orders(run).table
    return table[(table["day"] >= period.start) & (table["day"] < period.end)]


def active(run: Run, period: Period) -> np.ndarray:
    """(users,): who bought or rated anything then."""
    then = orders_in(run, period)
    return np.isin(np.arange(len(run.dataset.users)), then["user"][then["placed"]])


@per_run
def buyers(run: Run, period: Period) -> np.ndarray:
    """(items,): how many users bought or rated each then, and kept it."""
    return np.bincount(run.dataset.pairs_between(period.start, period.end)["item"], minlength=len(run.dataset.items))


def buyers_of(run: Run, period: Period, item: int) -> np.ndarray:
    """The rows of those who rated it then, or bought and kept it."""
    pairs = run.dataset.pairs_between(period.start, period.end)
    return pairs["user"][pairs["item"] == item].to_numpy()


def activity(run: Run, period: Period, members: np.ndarray | None = None) -> Activity:
    """Of those in a (users,) mask, or else of the whole shop, with its guests."""
    then = orders_in(run, period)
    if members is not None:
        then = then[then["user"].isin(np.flatnonzero(members))]
    is_guest, placed = then["user"] == GUEST, then["placed"]
    return Activity(
        active=then["user"][placed & ~is_guest].nunique(),
        orders=int(placed.sum()) if run.ratings.events else None,
        revenue=float(then["revenue"].sum()) if "revenue" in then else None,
        guest_orders=int((placed & is_guest).sum()),
        guest_revenue=float(then["revenue"][is_guest].sum()) if "revenue" in then else 0.0,
    )


def item_activity(run: Run, period: Period, item: int) -> Activity:
    """Its buyers, and its revenue with that from guests."""
    lines = sales.orders(run).lines
    lines = lines[lines["item"].to_numpy() == item]
    then = lines[(lines["time"] >= period.start) & (lines["time"] < period.end)]
    guests = then[then["user"] == GUEST]
    return Activity(
        active=len(buyers_of(run, period, item)),
        orders=None,
        revenue=float(then["spend"].sum()) if "spend" in then else None,
        guest_orders=guests["order"][guests["order"] >= 0].nunique(),
        guest_revenue=float(guests["spend"].sum()) if "spend" in then else 0.0,
    )


def comparison(run: Run, keys: list[str]) -> Comparison | None:
    """Of two periods, in either order, or of `[UPDATE]`. None if the run has no such."""
    if list(keys) == [UPDATE]:
        return _since_update(run)
    found = {period for key in keys if (period := named(run, key)) and not period.empty}
    if len(found) != 2:
        return None
    first, second = sorted(found, key=lambda period: period.start)
    return Comparison(*_cut_alike(first, second))


def chosen_keys(run: Run, grain: Grain, between: list[str] | None) -> list[str]:
    """Those that a viewer chose, if the run has them at this grain. Otherwise the update, or else the last two."""
    known = {UPDATE, *(each.key for each in covered(run, grain))}
    if between and set(between) <= known:
        return between
    return [UPDATE] if _since_update(run) else last_two(run, grain)


def last_two(run: Run, grain: Grain) -> list[str]:
    """The keys of the last two periods, whole ones if there are enough."""
    candidates = whole(run, grain)
    if len(candidates) < 2:
        candidates = [each for each in covered(run, grain) if not each.empty]
    return [each.key for each in candidates[-2:]]


def _cut_alike(first: Period, second: Period) -> tuple[Period, Period]:
    """A part period meets as many days of the other: its first days, or its last where the part begins late."""
    if not (first.partial or second.partial):
        return first, second
    shorter = min((first, second), key=lambda each: each.end - each.start)
    length = shorter.end - shorter.start
    if shorter.start == pd.Timestamp(shorter.key):
        return stretch(first.start, first.start + length), stretch(second.start, second.start + length)
    return stretch(first.end - length, first.end), stretch(second.end - length, second.end)


def _since_update(run: Run) -> Comparison | None:
    """The days that this version adds, against as long a time before them. A gap between the two is in neither."""
    earlier_dates = run.dataset.summary.get("earlier_dates")
    if not (earlier_dates and has_any(run)):
        return None
    days, earlier_end = calendar(run), pd.Timestamp(earlier_dates[1]) + DAY
    if not days.first < earlier_end < days.end:
        return None
    start = next((gap.end for gap in days.gaps if gap.start <= earlier_end < gap.end), earlier_end)
    months = whole(run, "month")[-2:]
    if len(months) == 2 and months[1].end >= days.end and abs(months[1].start - start) <= MONTHLY_UPDATE:
        return Comparison(months[0], months[1], update=True)
    length = min(days.end - start, earlier_end - days.first)
    return Comparison(stretch(earlier_end - length, earlier_end), stretch(days.end - length, days.end), update=True)
