"""Why a product is offered, as a fact that can be checked against the data."""

import numpy as np
import pandas as pd

from data.history.dataset import Dataset
from data.store.runs import Run
from data.words import count, percent, short_title, words_for
from models.analysis import sales
from models.analysis.customers import forecast_status
from models.analysis.items import baskets, similar
from models.core.cache import per_run
from models.forecast.config import HORIZON

FEWEST_DAYS = 3  # with an order, for a rhythm
CLOSEST = 12  # of an item's neighbours, that it may be called like


def for_new(run: Run, user: int, item: int) -> tuple[str, int]:
    """
    The reason, and the row of the user's own item that it names, or -1. That is an item whose fans take to this one by
    more than chance, or else one that is similar to it. Failing both, the reason is its sales.
    """
    ratings, words = run.ratings, words_for(run.dataset.kind)
    own, fans = ratings.likes[[user]].indices, ratings.fans[[item]].indices
    shared, evidence = baskets.company(ratings.likes[fans], ratings.item_likes, item, among=own)
    if evidence.any():
        place = int(evidence.argmax())
        share, title = shared[place] / ratings.item_likes[own[place]], run.dataset.items["name"].iat[own[place]]
        return f"{percent(share)} of those who {words.liked} {short_title(title)} {words.liked} this", int(own[place])
    neighbours = similar.passing(run, item, similar.EVERY)[0][:CLOSEST]
    if len(alike := neighbours[np.isin(neighbours, own)]):
        title = run.dataset.items["name"].iat[alike[0]]
        return f"Like {short_title(title)}, which they {words.liked}", int(alike[0])
    if not len(fans):
        return "New in the catalogue", -1
    if (since := forecast_status.status(run).since) is not None and (lately := _fans_lately(run, since)[item]):
        return f"{words.liked.capitalize()} by {count(lately, words.user)} in the last {HORIZON} days", -1
    return f"{words.liked.capitalize()} by {count(len(fans), words.user)}", -1


def for_reorders(run: Run, user: int, items: np.ndarray) -> list[str]:
    """In how many orders and how lately the customer bought each."""
    lines = sales.orders(run).lines
    lines = lines[lines["user"].to_numpy() == user]
    purchases = lines[lines["order"] >= 0]
    return [_rhythm(purchases[purchases["item"] == item], run.dataset) for item in items]


def _rhythm(purchases: pd.DataFrame, dataset: Dataset) -> str:
    orders = purchases["order"].nunique() if dataset.has_orders else len(purchases)
    times = {1: "once", 2: "twice"}.get(orders, f"{orders:,} times")
    days = purchases["time"].dropna().dt.normalize()
    if dataset.calendar is None or days.empty:
        return f"Bought {times}"
    ages = np.unique((dataset.calendar.last - days).dt.days)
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
