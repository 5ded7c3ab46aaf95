"""The demo: the generated shop's customers and products, with two years of orders, reorders and seasons."""

import numpy as np
import pandas as pd

from data.history import interactions
from data.history.dataset import assemble
from data.samples import demo
from data.samples.catalogue import SEASONS, USED_UP
from data.samples.demo import DAYS, FIRST_DAY, Market, Shop

GAP, LIFETIME = 50, 1100  # days: the median between a customer's orders, and the mean until they leave
STAPLES, REORDERED, PAIRED, SENT_BACK = 5, 0.8, 0.7, 0.015
CHRISTMAS = 340


def shop(users: int = 3000, items: int = 600, seed: int = 0) -> Shop:
    """
    Customers join, order at their own rhythm, and leave. Each has a few staples. Some categories have a season, some
    products come and go, and every fourth product tends to be ordered with a companion from its shelf.
    """
    rng = np.random.default_rng(seed)
    market = Market(users, items, rng)
    products = demo.products(market.price)
    user, day = _orders(users, rng)
    order, item = _baskets(market, products["Category"], user, day)
    quantity = rng.geometric(0.7, len(item)).astype(float)
    back = np.flatnonzero((rng.random(len(item)) < SENT_BACK) & (day[order] < DAYS - 7))
    time = FIRST_DAY + np.r_[day[order], day[order[back]] + 7].astype("timedelta64[D]")
    order, item, quantity = np.r_[order, order[back]], np.r_[item, item[back]], np.r_[quantity, -quantity[back]]
    rows = {"user": user[order], "item": item, "order": order}
    lines = {name: column.astype(np.int32) for name, column in rows.items()}
    lines |= {"time": time, "quantity": quantity, "spend": np.round(quantity * market.price[item], 2)}
    customers = demo.customers(market.first, rng)
    dataset = assemble(
        customers,
        products,
        interactions.arranged(lines),
        orders=pd.DataFrame({"id": demo.ids("O", len(user))}),
        name=demo.NAME,
        kind="events",
        like=1.0,
        generated=True,
        summary={"currency": "£"},
    )
    kept, rows = customers["id"].isin(dataset.users["id"]), pd.Index(products["id"]).get_indexer(dataset.items["id"])
    return Shop(dataset, market.first[kept], market.second[kept], market.shelf[rows] // 2)


def _orders(users: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Each order's customer and day, oldest first. Everyone's clock runs faster before Christmas."""
    clock = np.cumsum(1 + 0.6 * _nearness(np.arange(DAYS), CHRISTMAS, 20))
    gap = GAP * rng.lognormal(0, 0.6, users)
    joined = np.where(rng.random(users) < 0.5, gap.clip(max=DAYS), clock[-1]) * rng.random(users)
    left = np.minimum(joined + rng.exponential(LIFETIME, users), clock[-1])
    waits = rng.gamma(3, gap[:, None] / 3, (users, 100))
    times = joined[:, None] + waits.cumsum(1) - waits[:, :1]
    user, turn = np.nonzero(times <= left[:, None])
    order = np.argsort(times[user, turn])
    return user[order], np.searchsorted(clock, times[user, turn][order])


def _baskets(market: Market, category: pd.Series, user: np.ndarray, day: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct orders and items of all lines."""
    rng, items, everyone = market.rng, len(category), np.arange(len(market.first))
    peak = category.astype("str").map(SEASONS).to_numpy(float)
    launch = np.where(rng.random(items) < 0.15, rng.integers(DAYS - 30, size=items), 0)
    end = np.where(rng.random(items) < 0.1, rng.integers(launch + 90, launch + DAYS + 90), DAYS)

    def selling(order: np.ndarray, item: np.ndarray) -> np.ndarray:
        in_season = np.nan_to_num(0.15 + 0.85 * _nearness(day[order], peak[item], 45), nan=0.6)
        return (day[order] >= launch[item]) & (day[order] < end[item]) & (rng.random(len(item)) < in_season)

    order = np.arange(len(user)).repeat(2 + rng.poisson(3, len(user)))
    item = market.pick(user[order])
    staples = market.pick(everyone.repeat(STAPLES)).reshape(-1, STAPLES)
    habit = np.where(category.isin(USED_UP), 1, 0.3)[staples] > rng.random(staples.shape)
    again, place = np.nonzero(habit[user] & (rng.random((len(user), STAPLES)) < REORDERED))
    order, item = np.r_[order, again], np.r_[item, staples[user[again], place]]

    shelves = market.shelf.max() + 1
    sold = selling(order, item)
    paired = sold & (item // shelves % 4 == 0) & (item + shelves < items) & (rng.random(len(item)) < PAIRED)
    paired[paired] = selling(order[paired], item[paired] + shelves)
    keys = np.r_[(order * items + item)[sold], (order * items + item)[paired] + shelves]
    return np.divmod(np.unique(keys), items)


def _nearness(day: np.ndarray, peak: np.ndarray | int, width: float) -> np.ndarray:
    """1 on the peak's day of any year, and falling with the days from it."""
    return np.exp(-0.5 * (((day - peak + 182.6) % 365.25 - 182.6) / width) ** 2)
