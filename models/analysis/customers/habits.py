"""Each customer's spend, orders and rhythm, what to expect of them, and who is overdue."""

import numpy as np
import pandas as pd

from data.history import interactions
from data.store.runs import Run
from models.analysis import sales
from models.analysis.customers import forecast_status, offers
from models.core.cache import per_run
from models.training.stored import stored_segments

FEWEST_DAYS = 3  # with an order, for a rhythm
LATE, LEAST_DELAY = 2.0, 14  # overdue takes so many of a customer's own gaps, and so many days beyond one
VALUABLE = 0.25  # the share of customers who spent, or else ordered, the most


def table(run: Run) -> pd.DataFrame:
    """
    A row for each user, by row number: `segment` (its name), net `spend`, `orders`, `days_since` the last order (from
    the data's last day), `rhythm` (the mean days between orders), the `chance` of an order in the next 30 days, and the
    `expected_spend` in them. What the data cannot tell is NaN. Without order numbers, a day's purchases are one order.
    """
    found, forecast = stored_segments(run), forecast_status.forecast(run)
    end = forecast_status.status(run).since
    return pd.DataFrame(
        {
            "segment": pd.array(found.names, dtype="str")[found.users],
            "spend": sales.ledger(run, "users").get("revenue", np.nan),
            **_orders(run, end),
            "chance": forecast.ordering.astype(float) if forecast else np.nan,
            "expected_spend": forecast.spend if forecast and forecast.money else np.nan,
        }
    )


def overdue(run: Run, users: np.ndarray | None = None) -> pd.DataFrame:
    """
    The valuable customers, among `users` or all, who are late by their own rhythm, the most valuable first: `user`, the
    columns of `table`, and their best offer as `item` (or -1), `kind` and `offer_chance`.
    """
    everyone = table(run).rename_axis("user").reset_index()
    worth = "spend" if everyone["spend"].notna().any() else "orders"
    late = everyone["days_since"] > np.maximum(LATE * everyone["rhythm"], everyone["rhythm"] + LEAST_DELAY)
    late &= everyone[worth] >= everyone[worth].quantile(1 - VALUABLE)
    found = everyone[late if users is None else late & everyone["user"].isin(users)]
    best = offers.for_customers(run, found["user"].to_numpy(), 1).rename(columns={"chance": "offer_chance"})
    found = found.merge(best, on="user", how="left").fillna({"item": -1}).astype({"item": int})
    return found.sort_values(worth, ascending=False, kind="stable", ignore_index=True)


@per_run
def _orders(run: Run, end: pd.Timestamp | None) -> dict[str, np.ndarray]:
    """`end` is the day after the data's last, where the forecast has settled it."""
    dataset, (users, items) = run.dataset, run.ratings.shape
    lines, found = dataset.interactions, {name: np.full(users, np.nan) for name in ("orders", "days_since", "rhythm")}
    bought = (dataset.kind == "ratings") | interactions.is_purchase(lines)
    bought &= (lines["user"].to_numpy() < users) & (lines["item"].to_numpy() < items)
    user = lines["user"].to_numpy()[bought].astype(np.int64)
    day = np.zeros(len(user), np.int64)  # from 1, counting back from the end; 0 if unknown
    if dataset.period:
        after = np.datetime64(end or dataset.period[1] + pd.Timedelta(days=1), "D")
        time = lines["time"].to_numpy()[bought]
        day = np.where(np.isnat(time), 0, (after - time.astype("datetime64[D]")).view(np.int64).clip(1))
        who, age = np.divmod(pd.unique((user << 32 | day)[day > 0]), 2**32)
        ages = pd.Series(age - 1).groupby(who).agg(["min", "max", "size"]).reindex(range(users))
        found["days_since"] = ages["min"].to_numpy(float)
        if dataset.has_history:
            gap = (ages["max"] - ages["min"]) / (ages["size"] - 1)
            found["rhythm"] = gap.where(ages["size"] >= FEWEST_DAYS).to_numpy()
    if dataset.has_history and (dataset.period or len(dataset.orders)):
        order = lines["order"].to_numpy()[bought] if "order" in lines else np.full(len(user), -1)
        distinct = pd.unique(user << 33 | np.where(order >= 0, order.astype(np.int64) + 2**32, day))
        found["orders"] = np.bincount(distinct >> 33, minlength=users).astype(float)
    return found
