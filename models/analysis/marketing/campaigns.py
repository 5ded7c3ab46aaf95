"""Whom to mail about some products, and what to expect of them. They are likely to buy, whether mailed or not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from data.store.runs import Run
from models.analysis.customers import contacts, forecast_status
from models.analysis.marketing import control_groups
from models.forecast import intervals
from models.forecast.intervals import Range

CAVEAT = "These are people who are likely to buy, not sales that a mailing would cause."


@dataclass(frozen=True, eq=False)
class Campaign:
    """
    `audience` has a row for each `user`, best first: the `chance` of buying any of the `items` and the `revenue` to
    expect from them (NaN where unknown), whether they have `had` any, and whether they are in the `control` group.
    It is shorter than was asked for where there are too few prospects.

    `eligible` counts the customers that it was chosen from, and `left_out` those who were passed over because they may
    not be contacted. `buyers` and `revenue` are of the whole audience, control included.
    """

    items: np.ndarray
    audience: pd.DataFrame
    eligible: int
    left_out: int
    buyers: Range | None
    revenue: Range | None

    @property
    def held_back(self) -> int:
        return int(self.audience["control"].sum())

    @property
    def mailed(self) -> int:
        return len(self.audience) - self.held_back


def plan(run: Run, items: Sequence[int] | np.ndarray, size: int, **options: Any) -> Campaign:
    """One campaign, with the options of `plan_all`."""
    return next(plan_all(run, [items], size, **options))


def plan_all(
    run: Run,
    campaigns: Sequence[Sequence[int] | np.ndarray],
    size: int,
    *,
    new_only: bool = False,
    within: np.ndarray | None = None,
    control: float = 0,
    seed: int = 0,
) -> Iterator[Campaign]:
    """
    An audience for each set of items, from the users in the mask `within` or from all. With `new_only`, they have had
    none of the items. `control` is the share to hold back at random, and `seed` fixes only that draw.
    """
    sets, allowed = [np.unique(np.asarray(items, int)) for items in campaigns], contacts.allowed(run)
    within = np.ones(len(allowed), bool) if within is None else within
    enough = size + int((~allowed).sum()) + control_groups.LONGEST_BLOCK
    ranker = forecast_status.ranker(run)
    for items, prospects in zip(sets, ranker.prospects(sets), strict=True):
        everyone = replace(prospects, score=prospects.score * within).order(new_only, enough)
        ranked = everyone[allowed[everyone]]
        users = ranked[:size]
        is_passed = np.cumsum(allowed[everyone]) < size
        audience = pd.DataFrame(
            {
                "user": users,
                "chance": np.nan if prospects.chance is None else prospects.chance[users],
                "revenue": np.nan if prospects.revenue is None else prospects.revenue[users],
                "had": prospects.had[users],
                "control": _control(run, ranked, items, control, seed)[:size],
            }
        )
        yield Campaign(
            items,
            audience,
            eligible=int((within & allowed & ~(prospects.had & new_only)).sum()),
            left_out=int((is_passed & ~allowed[everyone]).sum()),
            buyers=intervals.buyers(prospects, users),
            revenue=intervals.revenue(prospects, users),
        )


def first_day(run: Run) -> date | None:
    """The earliest on which a campaign can start, which is the day after the data ends."""
    return run.dataset.calendar.end.date() if run.dataset.calendar else None


def unsellable(run: Run, items: np.ndarray) -> dict[str, np.ndarray]:
    """Those of a campaign's items that it should warn of, by what is wrong with them."""
    unavailable = forecast_status.unavailable(run)[items]
    found = {
        "Out of stock or discontinued": items[unavailable],
        "No longer selling": items[forecast_status.stopped(run)[items] & ~unavailable],
    }
    return {problem: rows for problem, rows in found.items() if len(rows)}


def _control(run: Run, ranked: np.ndarray, items: np.ndarray, share: float, seed: int) -> np.ndarray:
    if not share:
        return np.zeros(len(ranked), bool)
    customers, products = run.dataset.users["id"].iloc[ranked], run.dataset.items["id"].iloc[items].tolist()
    return control_groups.draw(customers, products, percent=round(100 * share), seed=seed)
