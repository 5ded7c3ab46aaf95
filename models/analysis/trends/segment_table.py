"""The figures that a manager sets segments against each other by: size, revenue, trend and what to expect."""

import numpy as np
import pandas as pd

from data.store.runs import Run
from models.analysis import sales
from models.analysis.customers import habits
from models.analysis.trends import growth
from models.core.cache import per_run
from models.training.stored import stored_segments

FEW = 0.05  # of a segment's members


@per_run
def table(run: Run) -> pd.DataFrame:
    """
    A row for each segment, then one for all of them together. What the data cannot tell is missing.

    - `users`, `revenue`, and each as a share of all segments': `user_share` and `revenue_share`.
    - `median_spend`, and `top_spenders`: how many members make over half of the revenue, where a few of them do.
    - `trend`, from the first of `growth.recent_stretches` to the second: in revenue for each trading day, or without
      money in active users. `trend_direction` is 1 or -1 where chance does not explain it, and otherwise 0.
    - `expected_spend` in the next 30 days, and the median `last` purchase or rating.
    """
    segment = stored_segments(run).users
    return pd.concat([_figures(run, segment), _figures(run, np.zeros_like(segment))], ignore_index=True)


def _figures(run: Run, labels: np.ndarray) -> pd.DataFrame:
    """A row for each of the groups 0, 1, … that the (users,) `labels` name."""
    customers = habits.table(run).groupby(labels)
    found = pd.DataFrame({"users": np.bincount(labels)})
    found["user_share"] = found["users"] / len(labels)
    found["revenue"] = customers["spend"].sum(min_count=1)
    total = found["revenue"].sum()
    found["revenue_share"] = found["revenue"] / total if total > 0 else np.nan
    found["median_spend"] = customers["spend"].median()
    found["top_spenders"] = customers["spend"].apply(_top_spenders)
    found["expected_spend"] = customers["expected_spend"].sum(min_count=1)
    found["last"] = [sales.totals(run, "users", np.flatnonzero(labels == label)).last for label in found.index]
    found["trend"], found["trend_direction"] = np.nan, 0
    if stretches := growth.recent_stretches(run):
        measure = growth.usual_measure(run)
        grown = growth.of_groups(run, *stretches, measure, labels)
        changes = [each.daily_change if measure == "revenue" else each.change for each in grown]
        found["trend"], found["trend_direction"] = pd.Series(changes, dtype=float), [each.direction for each in grown]
    return found


def _top_spenders(spend: pd.Series) -> float:
    """The fewest members who make over half of the sum, or NaN where that takes more than a few."""
    running_total = np.cumsum(np.sort(spend.dropna())[::-1])
    if not len(running_total) or running_total[-1] <= 0:
        return np.nan
    needed = int(np.argmax(running_total > running_total[-1] / 2)) + 1
    return needed if needed <= FEW * len(spend) else np.nan
