"""Revenue and last purchases, where the data has them, and the sentences that say what a sum covers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from data.history import orders as order_table
from data.history.dataset import Side
from data.history.orders import GUEST, Orders
from data.store.runs import Run
from data.words import amount, count, words_for
from models.core.cache import per_run

WITHOUT_GUESTS = (
    "This data was stored without the orders that have no customer, so its totals may be too low. "
    "Import the files again to count them."
)


@dataclass(frozen=True)
class Sales:
    """Of some users or items. What the data lacks is None."""

    revenue: float | None = None
    share: float | None = None  # of all customers' revenue, or of all products'
    last: pd.Timestamp | None = None  # the median of their last dates


@per_run
def orders(run: Run) -> Orders:
    return order_table.from_dataset(run.dataset)


@per_run
def ledger(run: Run, side: Side) -> pd.DataFrame:
    """
    A row for each user or item. `revenue` is the net of all its lines, and `last` is the time of its last purchase or
    rating. A product's figures include what guests bought.
    """
    lines, size = orders(run).lines, len(getattr(run.dataset, side))
    rows, table = lines[side.removesuffix("s")].to_numpy(), pd.DataFrame(index=range(size))
    if "spend" in lines:
        table["revenue"] = lines["spend"].groupby(rows).sum().reindex(table.index, fill_value=0.0)
    if "time" in run.dataset.interactions:
        table["last"] = lines["time"].where(lines["order"] >= 0).groupby(rows).max()
    return table


def totals(run: Run, side: Side, rows: np.ndarray) -> Sales:
    whole = ledger(run, side)
    revenue = share = last = None
    if "revenue" in whole:
        revenue, total = float(whole["revenue"].to_numpy()[rows].sum()), whole["revenue"].sum()
        share = revenue / total if total > 0 else None
    if "last" in whole and len(dates := whole["last"].iloc[rows].dropna()):
        last = dates.median()
    return Sales(revenue, share, last)


def volume(run: Run) -> str:
    """How much the data holds, in what its files count: such as "22,064 orders" or "100,000 ratings"."""
    dataset = run.dataset
    if dataset.kind == "ratings":
        return count(len(dataset.pairs), "rating")
    if dataset.shortfall:
        return count(len(dataset.pairs), "customer–product pair")
    if len(dataset.orders):
        return count(int(orders(run).table["placed"].sum()), "order")
    return count(int((orders(run).lines["order"] >= 0).sum()), "purchase")


def has_money(run: Run) -> bool:
    return "spend" in run.dataset.interactions


def guest_revenue(run: Run, item: int | None = None) -> float:
    """What guests spent in all, or on one product."""
    lines = run.dataset.guest_lines
    if not has_money(run):
        return 0.0
    return float(lines["spend"].sum() if item is None else lines["spend"][lines["item"] == item].sum())


def money(run: Run, number: float) -> str:
    return amount(number, run.dataset.summary.get("currency"))


def last_label(run: Run) -> str:
    return "last purchase" if run.dataset.kind == "events" or has_money(run) else "last rating"


def period(run: Run) -> str:
    """Such as "Dec 2010 to Dec 2011", and empty where the data has no dates."""
    if (calendar := run.dataset.calendar) is None:
        return ""
    first, last = f"{calendar.first:%b %Y}", f"{calendar.last:%b %Y}"
    return first if first == last else f"{first} to {last}"


def basis(run: Run) -> str:
    """The days that the sums of money cover, and whether the store lacks part of them. Empty without money."""
    if not has_money(run):
        return ""
    when = f"for {period(run)}" if period(run) else "for all of the data, which has no dates"
    if run.dataset.shortfall:
        return (
            f"Revenue is {when}. It was stored without some refunds, so may be too high, and without the orders that "
            "have no customer: import the files again."
        )
    return f"Revenue is {when}, net of returns. {missing_guests(run)}".rstrip()


def scope(run: Run, item: int | None = None) -> str:
    """What customers' revenue covers and leaves out, or what that of one product includes. Empty without money."""
    if not has_money(run):
        return ""
    if item is not None:
        guests = guest_revenue(run, item)
        return f"{basis(run)} It includes {money(run, guests)} from guests." if guests else basis(run)
    left_out = " and ".join(
        f"{money(run, spend)} from {whom}" if spend > 0 else f"refunds of {money(run, -spend)} to {whom}"
        for whom, spend in _off_the_map(run).items()
        if spend
    )
    return f"{basis(run)} It leaves out {left_out}." if left_out else basis(run)


def missing_guests(run: Run) -> str:
    """Empty unless the data was stored before guests were kept."""
    dataset = run.dataset
    could_have_guests = dataset.kind == "events" and not dataset.generated
    return WITHOUT_GUESTS if could_have_guests and not dataset.has_guests else ""


@per_run
def _off_the_map(run: Run) -> dict[str, float]:
    """The revenue that belongs to nobody on the map, by whose it is."""
    table, users = orders(run).table, words_for(run.dataset.kind).users
    kept_nothing = table["user"] >= len(run.dataset.users)
    return {
        "guests": round(float(table["revenue"][table["user"] == GUEST].sum()), 2),
        f"{users} who kept nothing": round(float(table["revenue"][kept_nothing].sum()), 2),
    }
