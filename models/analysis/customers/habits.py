"""Each customer's spend, orders and rhythm, what to expect of them, and who is overdue."""

import numpy as np
import pandas as pd

from data.store.runs import Run
from models.analysis import sales
from models.analysis.customers import contacts, forecast_status, offers
from models.analysis.customers.reasons import FEWEST_DAYS as FEWEST_DAYS
from models.core.cache import per_run
from models.training.stored import stored_segments

LATE, LEAST_DELAY = 2.0, 14  # overdue takes so many of a customer's own gaps, and so many days beyond one
VALUABLE = 0.25  # the share of customers who spent, or else ordered, the most


def table(run: Run) -> pd.DataFrame:
    """
    A row for each user, by row number: `segment` (its name), net `spend`, `orders`, `days_since` the last order (from
    the data's last day), `rhythm` (the mean days between orders), the `chance` of an order in the next 30 days, and the
    `expected_spend` in them. What the data cannot tell is NaN. Without order numbers, a day's purchases are one order.
    """
    found, forecast = stored_segments(run), forecast_status.forecast(run)
    return pd.DataFrame(
        {
            "segment": pd.array(found.names, dtype="str")[found.users],
            "spend": sales.ledger(run, "users").get("revenue", np.nan),
            **_ordering(run),
            "chance": forecast.ordering.astype(float) if forecast else np.nan,
            "expected_spend": forecast.spend if forecast and forecast.money else np.nan,
        }
    )


def is_overdue(run: Run) -> np.ndarray:
    """(users,): the valuable customers who are late by their own rhythm."""
    everyone = table(run)
    worth, rhythm = everyone[_worth(run)], everyone["rhythm"]
    is_late = everyone["days_since"] > np.maximum(LATE * rhythm, rhythm + LEAST_DELAY)
    return (is_late & (worth >= worth.quantile(1 - VALUABLE))).to_numpy()


def overdue(run: Run, users: np.ndarray | None = None) -> pd.DataFrame:
    """
    The overdue customers, among `users` or all, who may be contacted, the most valuable first: `user`, the
    columns of `table`, and their best offer as `item` (or -1), `kind` and `offer_chance`.
    """
    everyone = table(run).rename_axis("user").reset_index()
    late = is_overdue(run) & contacts.allowed(run)
    found = everyone[late if users is None else late & everyone["user"].isin(users)]
    best = offers.for_customers(run, found["user"].to_numpy(), 1).rename(columns={"chance": "offer_chance"})
    found = found.merge(best, on="user", how="left").fillna({"item": -1}).astype({"item": int})
    return found.sort_values(_worth(run), ascending=False, kind="stable", ignore_index=True)


def _worth(run: Run) -> str:
    return "spend" if sales.has_money(run) else "orders"


@per_run
def _ordering(run: Run) -> pd.DataFrame:
    """A row for each user: `orders`, `days_since` and `rhythm`."""
    dataset, table = run.dataset, sales.orders(run).table
    placed = table[table["placed"]]
    found = pd.DataFrame(np.nan, range(len(dataset.users)), ["orders", "days_since", "rhythm"])
    if dataset.has_orders:
        found["orders"] = placed["user"].value_counts().reindex(found.index, fill_value=0).astype(float)
    if dataset.calendar:
        last = sales.ledger(run, "users")["last"].dt.normalize()
        found["days_since"] = (dataset.calendar.last - last).dt.days.astype(float)
    if dataset.has_dates:
        days = placed.groupby("user")["day"].agg(["min", "max", "nunique"])
        days = days[days["nunique"] >= FEWEST_DAYS]
        found["rhythm"] = (days["max"] - days["min"]).dt.days / (days["nunique"] - 1)
    return found
