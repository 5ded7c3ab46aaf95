"""Revenue and last purchases, where the data has them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from data.history.dataset import Side
from data.store.runs import Run
from data.words import amount
from models.core.cache import per_run


@dataclass(frozen=True)
class Sales:
    """Of some users or items. What the data lacks is None."""

    revenue: float | None = None
    share: float | None = None  # of all revenue
    last: pd.Timestamp | None = None  # the median of their last dates


@per_run
def ledger(run: Run, side: Side) -> pd.DataFrame:
    """A row for each user or item. `revenue` is the net of all its lines, and `last` is the date of its last pair."""
    lines, pairs, count = run.dataset.interactions, run.dataset.pairs, len(getattr(run.dataset, side))
    column, table = side.removesuffix("s"), pd.DataFrame(index=range(count))
    if "spend" in lines:
        table["revenue"] = np.bincount(lines[column], lines["spend"].fillna(0), count)[:count]
    if "last" in pairs:
        table["last"] = pairs["last"].groupby(pairs[column].to_numpy()).max()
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


def money(run: Run, number: float) -> str:
    return amount(number, run.dataset.summary.get("currency"))


def period(run: Run) -> str:
    """Such as "Dec 2010 to Dec 2011", and empty where the data has no dates."""
    return " to ".join(dict.fromkeys(f"{time:%b %Y}" for time in run.dataset.period or ()))


def scope(run: Run) -> str:
    """What the sums of money cover, in a sentence or two. Empty where there are none."""
    if "revenue" not in ledger(run, "users"):
        return ""
    when = f"for {period(run)}" if period(run) else "for all of the data, which has no dates"
    if run.dataset.lacks_history:
        return f"Revenue is {when}. It was stored without some refunds, so may be too high: import the files again."
    return f"Revenue is {when}, net of returns."
