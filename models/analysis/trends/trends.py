"""Segments and saved groups over time: who was active, new and lapsed, and what they ordered and spent."""

import numpy as np
import pandas as pd

from data.history.calendar import DAY, Grain
from data.history.orders import GUEST
from data.store.runs import Run
from data.words import count, words_for
from models.analysis import periods, sales
from models.analysis.groups import saved_groups
from models.core.cache import per_run
from models.training.stored import stored_segments

HEAD_COUNTS = ["active", "new", "lapsed"]
USUAL_GAP = 0.9  # of the gaps between a customer's orders are shorter than the time after which one has lapsed
STEP = 30  # days, to which that time is rounded up


@per_run
def table(run: Run, grain: Grain) -> pd.DataFrame:
    """
    A row for each group and period: `group`, its `kind` and `id`, the `period`'s key and `start`, `partial`, then
    `active`, `new`, `lapsed`, `orders`, and `revenue` where there is money.

    The kinds are "everyone", whose orders and revenue are those of the files; "segment", "guests" and "unmapped" (the
    customers who kept nothing), which add up to everyone; and "saved". Members are those of today.
    """
    everything, segments = by_user(run, grain), stored_segments(run)
    user = everything["user"]

    def among(members: np.ndarray) -> pd.Series:
        return user.isin(np.flatnonzero(members))

    groups = [("everyone", "", "Everyone", user.notna())]
    groups += [("segment", str(at), name, among(segments.users == at)) for at, name in enumerate(segments.names)]
    groups += [("saved", id, name, among(saved_groups.mask(run, id))) for id, name in saved_groups.names(run).items()]
    outside = [("guests", "", "Guests", user == GUEST), ("unmapped", "", "Kept nothing", user >= len(segments.users))]
    groups += [group for group in outside if group[-1].any()]

    parts = [
        summed(run, grain, everything[rows]).assign(group=name, kind=kind, id=id) for kind, id, name, rows in groups
    ]
    whole = pd.concat(parts, ignore_index=True)
    whole.loc[whole["kind"] == "guests", HEAD_COUNTS] = pd.NA
    return whole[["group", "kind", "id", *whole.columns[:-3]]]


def summed(run: Run, grain: Grain, rows: pd.DataFrame) -> pd.DataFrame:
    """
    A row for each period, from some rows of `by_user`. `new` is empty at first, when nobody can be told from an old
    customer. `lapsed` is empty until anyone could have, and wherever the missing order may lie in a gap of the data.
    """
    shown, calendar = periods.covered(run, grain), periods.calendar(run)
    sums = rows.drop(columns="user").groupby("period").sum().reindex(range(len(shown)), fill_value=0)
    sums = sums.astype(dict.fromkeys([*HEAD_COUNTS, "orders"], "Int64")).round({"revenue": 2})
    starts, ends = pd.DatetimeIndex([each.start for each in shown]), pd.DatetimeIndex([each.end for each in shown])
    watched_from = starts - lapse_days(run) * DAY
    unwatched = watched_from < calendar.first
    for gap in calendar.gaps:
        unwatched |= (watched_from < gap.end) & (ends > gap.start)
    sums["new"] = sums["new"].mask(starts <= calendar.first)
    sums["lapsed"] = sums["lapsed"].mask(unwatched)
    about = {"period": [each.key for each in shown], "start": starts, "partial": [each.partial for each in shown]}
    return pd.DataFrame(about).join(sums)


@per_run
def by_user(run: Run, grain: Grain) -> pd.DataFrame:
    """
    A row for each user and period in which they did anything, or lapsed: `user`, `period` (a place among the periods),
    whether they were `active`, `new` or `lapsed`, their `orders` and their `revenue`. All guests are one user.
    """
    starts = pd.DatetimeIndex([each.start for each in periods.covered(run, grain)])
    booked = sales.orders(run).table.dropna(subset="day").rename(columns={"placed": "orders"}).drop(columns="person")
    ordered = _order_days(run)
    due = ordered["day"] + lapse_days(run) * DAY
    lapses = ordered.assign(day=due)[~(ordered["next"] <= due) & (due <= periods.calendar(run).last)]
    firsts = ordered.drop_duplicates("user")

    events = [booked.astype({"orders": int}), firsts.assign(new=1), lapses.assign(lapsed=1)]
    days = pd.concat(events, ignore_index=True)
    days["period"] = starts.searchsorted(days["day"], side="right") - 1
    sums = days[days["period"] >= 0].drop(columns=["day", "next"]).groupby(["user", "period"]).sum().reset_index()
    sums["active"] = (sums["orders"] > 0) & (sums["user"] != GUEST)
    sums["lapsed"] = sums["lapsed"] > 0
    counts = [*HEAD_COUNTS, "orders"]
    return sums.astype(dict.fromkeys(counts, int))[["user", "period", *counts, *sums.filter(["revenue"])]]


@per_run
def lapse_days(run: Run) -> int:
    """A customer has lapsed after this long without an order."""
    ordered = _order_days(run)
    gaps = (ordered["next"] - ordered["day"]).dt.days.dropna()
    return STEP * int(np.ceil(gaps.quantile(USUAL_GAP) / STEP)) if len(gaps) else 3 * STEP


def caveats(run: Run) -> list[str]:
    """What the periods lack: the days of a missing file, lines without a usable date, and guests that were not kept."""
    gaps = periods.calendar(run).gaps
    found = []
    if gaps:
        longest = max(gaps, key=lambda gap: gap.end - gap.start)
        others = f", or in {count(len(gaps) - 1, 'shorter gap')}" if len(gaps) > 1 else ""
        found.append(f"The data has nothing from {longest.days}{others}. Those days are left out of comparisons.")
    table = sales.orders(run).table
    if len(undated := table[table["day"].isna()]):
        words = words_for(run.dataset.kind)
        what = count(int(undated["placed"].sum()), "order") if run.ratings.events else f"some {words.users}' ratings"
        worth = f" and {sales.money(run, float(undated['revenue'].sum()))} of revenue" if "revenue" in undated else ""
        found.append(f"The periods leave out {what}{worth}, with no date or with one far from the rest of the data.")
    return [*found, sales.missing_guests(run)] if sales.missing_guests(run) else found


@per_run
def _order_days(run: Run) -> pd.DataFrame:
    """Each customer's days with an order, oldest first: `user`, `day`, and the `next` such day."""
    table = sales.orders(run).table
    ordered = table.loc[table["placed"] & (table["user"] != GUEST), ["user", "day"]].dropna().drop_duplicates()
    ordered = ordered.sort_values(["user", "day"])
    return ordered.assign(next=ordered.groupby("user")["day"].shift(-1))
