"""
What to offer a customer, a group, or everyone. `user` and `item` are row numbers. `chance` is NaN if unknown.

Nothing is offered that has stopped selling, is out of stock, or has never sold and is not new.
"""

import numpy as np
import pandas as pd

from data.store.runs import Run
from models.analysis.customers import contacts, forecast_status, reasons
from models.core.cache import per_run
from models.forecast import unsold
from models.forecast.fitted import Forecast
from models.training.stored import stored_segments

DUE, NEW = "due again", "new to them"
GROUP_SAMPLE, SCOUTS = 1000, 150  # who stands in for a large group, and whose own offers make its shortlist
SHORTLIST = 200  # items, beyond those that are wanted


def for_customers(run: Run, users: np.ndarray, most: int, *, new_only: bool = False) -> pd.DataFrame:
    """`user`, `item`, `chance` and `kind`: each one's best first, of either kind."""
    ranker, most = forecast_status.ranker(run), min(most, len(run.dataset.items))
    if new_only:
        items, chances = ranker.best_new(users, most)
        due = np.zeros(items.shape, bool)
    else:
        items, chances, due = ranker.best_of_either(users, most)
    listed = items >= 0
    return _table(users.repeat(listed.sum(1)), items[listed], _shown(ranker, chances[listed]), due[listed])


def for_customer(run: Run, user: int, most: int = 5) -> pd.DataFrame:
    """
    As `for_customers`, with up to `most` that are due again and then up to `most` that are new, each with its `reason`.
    `because` is the item that the reason names, or -1.
    """
    return _for_customer(run, user, most)


@per_run
def _for_customer(run: Run, user: int, most: int) -> pd.DataFrame:
    """The panel and the map both ask for it."""
    users, ranker = np.array([user]), forecast_status.ranker(run)
    table = for_customers(run, users, most, new_only=True)
    found = [reasons.for_new(run, user, item) for item in table["item"]]
    table = table.assign(reason=[text for text, _ in found], because=[item for _, item in found])
    if ranker.since:
        items, chances = (each[0] for each in ranker.best_again(users, most))
        due = _table(users.repeat(most), items, chances, np.ones(most, bool))[items >= 0]
    else:  # with no chance to show how unlikely a reorder is, only those are listed that rank among the new
        either = for_customers(run, users, 2 * most)
        due = either[either["kind"] == DUE][:most]
    if len(due):
        table = pd.concat(
            [due.assign(reason=reasons.for_reorders(run, user, due["item"].to_numpy()), because=-1), table]
        )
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
    `untried`, best first. With `new_only`, only those count as buyers. Nobody counts who may not be contacted.
    """
    users, ranker = contacts.among(run, users)[0], forecast_status.ranker(run)
    sample = np.random.default_rng(0).permutation(users)[:GROUP_SAMPLE]
    if not len(sample):
        return pd.DataFrame({"item": np.empty(0, int), "buyers": np.empty(0), "untried": np.empty(0)})
    lists = [ranker.best_new(sample[:SCOUTS], most)[0], ranker.pool(4 * most)]
    lists += [] if new_only else [ranker.best_again(sample, 3)[0]]
    times = np.bincount(np.concatenate([each[each >= 0] for each in lists]), minlength=1)
    items = np.argsort(-times, kind="stable")[: min(np.count_nonzero(times), SHORTLIST + most)]
    chances = ranker.chances(sample, items)
    if new_only:
        chances[run.had[sample][:, items].nonzero()] = 0
    totals = chances.sum(0, dtype=float)
    top = np.argsort(-totals, kind="stable")[: min(most, np.count_nonzero(totals > 0))]
    return pd.DataFrame(
        {
            "item": items[top],
            "buyers": _shown(ranker, totals[top] * len(users) / len(sample)),
            "untried": 1 - run.had[sample].sum(axis=0)[items[top]] / len(sample),
        }
    )


def idea_audience(run: Run, like: np.ndarray, strengths: np.ndarray, size: int) -> pd.DataFrame:
    """`user` and `chance`: who would buy a product that is `like` these and may be contacted, best first."""
    users = np.empty(0, int)
    if len(like):
        appeal = unsold.appeal_of_idea(forecast_status.ranker(run), like, strengths)
        users = contacts.among(run, np.argsort(-appeal, kind="stable"))[0][:size]
    return pd.DataFrame({"user": users, "chance": np.nan})


def _shown(ranker: Forecast, values: np.ndarray) -> np.ndarray | float:
    """Without a forecast, what the ranker takes for chances stands for no period."""
    return values if ranker.since else np.nan


def _table(users: np.ndarray, items: np.ndarray, chances: np.ndarray | float, due: np.ndarray) -> pd.DataFrame:
    kind = pd.Categorical.from_codes((~due).astype(np.int8), pd.Index([DUE, NEW]))
    return pd.DataFrame({"user": users, "item": items, "chance": chances, "kind": kind})
