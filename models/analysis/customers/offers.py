"""What to offer a customer, a group, or everyone. `user` and `item` are row numbers. `chance` is NaN if unknown."""

import numpy as np
import pandas as pd

from data.store.runs import Run
from models.analysis.customers import forecast_status, reasons
from models.core.cache import per_run
from models.training.stored import stored_segments

DUE, NEW = "due again", "new to them"
GROUP_SAMPLE, SCOUTS = 1000, 150  # who stands in for a large group, and whose own offers make its shortlist
SHORTLIST = 200  # items, beyond those that are wanted


def for_customers(run: Run, users: np.ndarray, most: int, *, new_only: bool = False) -> pd.DataFrame:
    """`user`, `item`, `chance` and `kind`: each one's best first, of either kind."""
    forecast = forecast_status.forecast(run)
    most = min(most, len(run.dataset.items))
    if forecast and not new_only:
        items, scores, due = forecast.best_of_either(users, most)
    else:
        items, scores = (forecast or forecast_status.by_neighbours(run)).best_new(users, most)
        due = np.zeros(items.shape, bool)
    listed = items >= 0
    return _table(users.repeat(listed.sum(1)), items[listed], scores[listed] if forecast else np.nan, due[listed])


def for_customer(run: Run, user: int, most: int = 5) -> pd.DataFrame:
    """
    As `for_customers`, with up to `most` that are due again and then up to `most` that are new, each with its `reason`.
    `because` is the item that the reason names, or -1.
    """
    return _for_customer(run, user, most)


@per_run
def _for_customer(run: Run, user: int, most: int) -> pd.DataFrame:
    """The panel and the map both ask for it."""
    users, forecast = np.array([user]), forecast_status.forecast(run)
    table = for_customers(run, users, most, new_only=True)
    found = [reasons.for_new(run, user, item) for item in table["item"]]
    table = table.assign(reason=[text for text, _ in found], because=[item for _, item in found])
    if forecast:
        items, chances = (each[0] for each in forecast.best_again(users, most))
        items, chances = items[items >= 0], chances[items >= 0]
        due = _table(users.repeat(len(items)), items, chances, np.ones(len(items), bool))
        table = pd.concat([due.assign(reason=reasons.for_reorders(run, user, items), because=-1), table])
    return table.astype({"reason": "str", "because": int}).reset_index(drop=True)


def for_segment(run: Run, segment: int, most: int = 5) -> pd.DataFrame:
    """As `for_group`."""
    return _for_segment(run, segment, most)


@per_run
def _for_segment(run: Run, segment: int, most: int) -> pd.DataFrame:
    return for_group(run, np.flatnonzero(stored_segments(run).users == segment), most)


def for_group(run: Run, users: np.ndarray, most: int = 5, *, new_only: bool = True) -> pd.DataFrame:
    """
    `item`, the `buyers` to expect among these users (NaN without a forecast), and the share of them to whom it is
    `untried`, best first. With `new_only`, only those count as buyers.
    """
    sample = np.random.default_rng(0).permutation(users)[:GROUP_SAMPLE]
    forecast = forecast_status.forecast(run)
    if not len(sample):
        return pd.DataFrame({"item": np.empty(0, int), "buyers": np.empty(0), "untried": np.empty(0)})
    if forecast:
        lists = [forecast.best_new(sample[:SCOUTS], most)[0], forecast.pool(4 * most)]
        lists += [] if new_only else [forecast.best_again(sample, 3)[0]]
        times = np.bincount(np.concatenate([each[each >= 0] for each in lists]), minlength=1)
        items = np.argsort(-times, kind="stable")[: min(np.count_nonzero(times), SHORTLIST + most)]
        had = run.had[sample][:, items].toarray()
        totals = (forecast.chances(sample, items) * (1 - had * new_only)).sum(0, dtype=float)
    else:
        items, totals = forecast_status.by_neighbours(run).totals(sample, SHORTLIST + most)
    top = np.argsort(-totals, kind="stable")[: min(most, np.count_nonzero(totals > 0))]
    return pd.DataFrame(
        {
            "item": items[top],
            "buyers": totals[top] * len(users) / len(sample) if forecast else np.nan,
            "untried": 1 - run.had[sample].sum(axis=0)[items[top]] / len(sample),
        }
    )


def _table(users: np.ndarray, items: np.ndarray, chances: np.ndarray | float, due: np.ndarray) -> pd.DataFrame:
    kind = pd.Categorical.from_codes((~due).astype(np.int8), pd.Index([DUE, NEW]))
    return pd.DataFrame({"user": users, "item": items, "chance": chances, "kind": kind})
