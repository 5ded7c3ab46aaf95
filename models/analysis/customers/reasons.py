"""Why a product is offered, as a fact that can be checked against the data."""

import numpy as np
import pandas as pd

from data.store.runs import Run
from data.words import count, percent, short_title, words_for
from models.analysis import periods, sales
from models.analysis.customers import forecast_status
from models.analysis.items import baskets
from models.core.cache import per_run
from models.forecast.config import HORIZON

FEWEST_DAYS = 3  # with an order, for a rhythm


def for_new(run: Run, user: int, item: int) -> tuple[str, int]:
    """One of the user's items, if its fans take to this one by more than chance. Otherwise its sales, and -1."""
    ratings, words = run.ratings, words_for(run.dataset.kind)
    own, fans = ratings.likes[[user]].indices, ratings.fans[[item]].indices
    shared, evidence = baskets.company(ratings.likes[fans], ratings.item_likes, item, among=own)
    if evidence.any():
        place = int(evidence.argmax())
        share, title = shared[place] / ratings.item_likes[own[place]], run.dataset.items["name"].iat[own[place]]
        return f"{percent(share)} of those who {words.liked} {short_title(title)} {words.liked} this", int(own[place])
    if (since := forecast_status.status(run).since) is not None and (lately := _fans_lately(run, since)[item]):
        return f"{words.liked.capitalize()} by {count(lately, words.user)} in the last {HORIZON} days", -1
    return f"{words.liked.capitalize()} by {count(len(fans), words.user)}", -1


def for_reorders(run: Run, user: int, items: np.ndarray) -> list[str]:
    """In how many orders and how lately the customer bought each, for data that has dates."""
    lines, last_day = sales.orders(run).lines, periods.calendar(run).last
    lines = lines[lines["user"].to_numpy() == user]
    purchases = lines[lines["order"] >= 0]
    return [_rhythm(purchases[purchases["item"] == item], last_day) for item in items]


def _rhythm(purchases: pd.DataFrame, last_day: pd.Timestamp) -> str:
    orders = purchases["order"].nunique()
    times = {1: "once", 2: "twice"}.get(orders, f"{orders:,} times")
    ages = np.unique((last_day - purchases["time"].dropna().dt.normalize()).dt.days)
    if not len(ages):
        return f"Bought {times}"
    last = f"{count(ages[0], 'day')} before the data ends" if ages[0] else "on the data's last day"
    if orders == 1:
        return f"Bought once, {last}"
    if len(ages) < FEWEST_DAYS:
        return f"Bought {times}, last {last}"
    gap = round((ages[-1] - ages[0]) / (len(ages) - 1))
    return f"Bought {times}, about every {count(gap, 'day')}, last {last}"


@per_run
def _fans_lately(run: Run, since: pd.Timestamp) -> np.ndarray:
    pairs = run.dataset.pairs_between(since - pd.Timedelta(days=HORIZON), since)
    return run.dataset.ratings(run.settings["like"], pairs).item_likes
