"""Segments and saved groups over time: who was active, new and lapsed, and what they ordered and spent."""

import numpy as np
import pandas as pd

from data.store.runs import Run
from models.analysis import periods
from models.analysis.groups import saved_groups
from models.analysis.periods import Grain
from models.core.cache import per_run
from models.training.stored import stored_segments

EVERYONE = "Everyone"
USUAL_GAP = 0.9  # of the gaps between a customer's orders are shorter than the time after which one has lapsed
STEP = 30  # days, to which that time is rounded up


@per_run
def table(run: Run, grain: Grain) -> pd.DataFrame:
    """
    A row for each group and period: `group`, its `kind` and `id`, the `period`'s key and `start`, `partial`, then
    `active`, `new`, `lapsed`, `orders`, and `revenue` where there is money.

    Members are those of today. Everyone includes those who are not on the map, so its revenue is that of the files.
    `new` is empty at first, when nobody can be told from an old customer, and `lapsed` until anyone could have.
    """
    everyone = np.ones(len(run.dataset.users) + len(run.dataset.unmapped_users), bool)
    found = stored_segments(run)
    chosen = [("everyone", "", EVERYONE, everyone)]
    chosen += [("segment", str(number), name, found.users == number) for number, name in enumerate(found.names)]
    chosen += [("saved", id, name, saved_groups.mask(run, id)) for id, name in saved_groups.names(run).items()]
    parts = [
        of_members(run, grain, np.pad(members, (0, len(everyone) - len(members)))).assign(group=name, kind=kind, id=id)
        for kind, id, name, members in chosen
    ]
    whole = pd.concat(parts, ignore_index=True)
    return whole[["group", "kind", "id", *whole.columns[:-3]]]


def of_members(run: Run, grain: Grain, members: np.ndarray) -> pd.DataFrame:
    """A row for each period. `members` is a mask over all users, mapped or not."""
    shown, everything = periods.covered(run, grain), events(run, grain)
    ours = everything[members[everything["user"]]]
    sums = ours.drop(columns="user").groupby("period").sum().reindex(range(len(shown)), fill_value=0)
    starts, first = pd.DatetimeIndex([each.start for each in shown]), periods.visits(run)["day"].min()
    sums["new"] = sums["new"].astype("Int64").mask(starts <= first)
    sums["lapsed"] = sums["lapsed"].astype("Int64").mask(starts < first + lapse_days(run) * periods.DAY)
    about = {"period": [each.key for each in shown], "start": starts, "partial": [each.partial for each in shown]}
    return pd.DataFrame(about).join(sums.round({"revenue": 2}))


@per_run
def lapse_days(run: Run) -> int:
    """A customer has lapsed after this long without an order."""
    orders = _orders(run)
    gaps = (orders["next"] - orders["day"]).dt.days.dropna()
    return STEP * int(np.ceil(gaps.quantile(USUAL_GAP) / STEP)) if len(gaps) else 3 * STEP


@per_run
def _orders(run: Run) -> pd.DataFrame:
    """The days on which a user ordered, with whether it was their `first`, and their `next`."""
    visits = periods.visits(run)
    orders = visits.loc[visits["orders"] > 0, ["user", "day"]]
    return orders.assign(first=~orders["user"].duplicated(), next=orders.groupby("user")["day"].shift(-1))


@per_run
def events(run: Run, grain: Grain) -> pd.DataFrame:
    """A row for each user and period in which they did anything, or lapsed. `period` is a place among the periods."""
    visits, orders = periods.visits(run), _orders(run)
    starts = pd.DatetimeIndex([each.start for each in periods.covered(run, grain)])
    due = orders["day"] + lapse_days(run) * periods.DAY
    lapses = orders.assign(day=due)[~(orders["next"] <= due) & (due <= visits["day"].max())]
    days = pd.concat([visits.assign(new=orders["first"].astype(int)), lapses[["user", "day"]].assign(lapsed=1)])
    days["period"] = starts.searchsorted(days["day"], side="right") - 1
    sums = days.drop(columns="day").groupby(["user", "period"]).sum().reset_index()
    sums["active"], sums["lapsed"] = sums["orders"] > 0, sums["lapsed"] > 0
    counts = ["active", "new", "lapsed", "orders"]
    return sums.astype(dict.fromkeys(counts, int))[["user", "period", *counts, *sums.filter(["revenue"])]]
