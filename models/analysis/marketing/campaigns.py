"""Whom to mail about some products, and what to expect of them. They are likely to buy, whether mailed or not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from data.store.runs import Run
from models.analysis.customers import forecast_status
from models.forecast import intervals
from models.forecast.intervals import Range
from models.forecast.neighbour_ranker import Prospects

CAVEAT = "These are people who are likely to buy, not sales that a mailing would cause."


@dataclass(frozen=True, eq=False)
class Campaign:
    """
    `audience` has a row for each `user`, best first: the `chance` of buying any of the products and the `revenue` to
    expect from them (NaN where unknown), whether they have `had` any, and whether they are in the `control` group.
    It is shorter than was asked for where there are too few prospects.

    `eligible` counts the customers that it was chosen from. `buyers` and `revenue` are of the whole audience, and
    `reach` is its share of the buyers to expect among all who are eligible. `stopped` are the products that no longer
    sell.
    """

    audience: pd.DataFrame
    eligible: int
    buyers: Range | None
    revenue: Range | None
    reach: float | None
    stopped: np.ndarray


def plan(
    run: Run, items: Sequence[int] | np.ndarray, size: int, *, new_only: bool = False, control: float = 0, seed: int = 0
) -> Campaign:
    """With `new_only`, of customers who have had none of the items. `control` is the share to hold back at random."""
    return next(plan_all(run, [items], size, new_only=new_only, control=control, seed=seed))


def plan_all(
    run: Run,
    campaigns: Sequence[Sequence[int] | np.ndarray],
    size: int,
    *,
    new_only: bool = False,
    control: float = 0,
    seed: int = 0,
) -> Iterator[Campaign]:
    """As `plan`, for several campaigns at once, which is quicker."""
    sets, stopped = [np.unique(np.asarray(items, int)) for items in campaigns], forecast_status.stopped(run)
    ranker = forecast_status.forecast(run) or forecast_status.by_neighbours(run)
    for items, prospects in zip(sets, ranker.prospects(sets), strict=True):
        users, eligible = prospects.order(new_only, size), ~(prospects.had & new_only)
        audience = pd.DataFrame(
            {
                "user": users,
                "chance": np.nan if prospects.chance is None else prospects.chance[users],
                "revenue": np.nan if prospects.revenue is None else prospects.revenue[users],
                "had": prospects.had[users],
                "control": np.random.default_rng([seed, *items]).permutation(len(users)) < round(control * len(users)),
            }
        )
        buyers, reach = intervals.buyers(prospects, users), _reach(prospects, users, eligible)
        yield Campaign(
            audience, int(eligible.sum()), buyers, intervals.revenue(prospects, users), reach, items[stopped[items]]
        )


def _reach(prospects: Prospects, users: np.ndarray, eligible: np.ndarray) -> float | None:
    if prospects.chance is None or not len(users):
        return None
    return min(float(prospects.chance[users].sum() / prospects.chance[eligible].sum()), 1.0)
