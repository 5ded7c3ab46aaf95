"""What a history says about each customer: their recency, rhythm, spend and habits, and each of their products."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from models.forecast.config import HORIZON, YEAR, FeatureConfig
from models.forecast.history import History, opens
from models.forecast.product_features import Products, log_spend

TASTES = ("lifetime sales", "price", "repeat rate", "novelty", "sales 21", "to new buyers", "in small orders")


@dataclass(frozen=True, eq=False)
class Customers:
    """
    `columns` are the features, each (users,). `recency` and `gap` are days since, and between, visits. `pace` is a
    rough spend in 30 days, and `bulk` the log of how much more than others the customer spends on the same product.
    """

    columns: dict[str, np.ndarray]
    recency: np.ndarray
    gap: np.ndarray
    pace: np.ndarray
    bulk: np.ndarray


def describe(past: History, products: Products) -> Customers:
    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(past.visit_user, values, past.shape[0])

    def monthly(values: np.ndarray | float, half_life: float) -> np.ndarray:
        return total(values * np.exp2(-age / half_life)) * HORIZON / fading_total(past.days, half_life)

    age, size, spend = past.days - 1 - past.visit_day, past.visit_size, np.bincount(past.visit, past.spend)
    earliest, latest, visits = opens(past.visit_user), past.visits_since == 0, np.maximum(past.visits, 1)
    recency, tenure = (np.where(past.visits > 0, total(age * which), past.days) for which in (latest, earliest))
    gap = (tenure - recency + HORIZON) / visits
    gaps = np.diff(past.visit_day, prepend=0) * ~earliest
    uneven = np.log1p(gaps) - np.log1p(gap[past.visit_user])
    unit = spend.mean() or 1.0
    value = np.log(spend / unit + 0.02)
    typical = total(value) / visits
    columns = {
        "recency": np.log1p(recency),
        "tenure": np.log1p(tenure),
        "share of history": (tenure + 1) / past.days,
        "visits": np.log(visits),
        "once": visits == 1,
        "gap": np.log(gap),
        "unevenness": np.sqrt((total(uneven**2 * ~earliest) + 1) / visits),
        "lateness": np.log((recency + HORIZON / 2) / gap),
        "visit rate": np.log(visits * HORIZON / (tenure + HORIZON)),
        "spend rate": np.log(total(spend) / unit * HORIZON / (tenure + HORIZON) + 0.02),
        "breadth": np.log1p(past.breadth),
        "order size": np.log1p(total(size) / visits),
        "last order size": np.log1p(total(size * latest)),
        "order value": np.log(total(spend) / visits / unit + 0.02),
        "typical order value": typical,
        **{f"visits {days}": np.log(monthly(1.0, days) + 0.05) for days in (10, 30, 90, 300)},
        **{f"spend {days}": np.log(monthly(spend / unit, days) + 0.02) for days in (30, 120)},
        **{f"lines {days}": np.log(monthly(size, days) + 0.3) for days in (30, 120)},
        "due": due(recency, total(gaps * latest)),
        "a year ago": total(_is_anniversary(age)) > 0,
        **_habits(past, products, ~earliest[past.visit]),
    }
    pace = monthly(spend, 120) + 0.02 * unit
    strangers = pace[past.visits == 1].sum() / pace.sum()  # the Good-Turing estimate of new customers' share
    return Customers(columns, recency, gap, pace * max(1 - strangers, 0.2), columns["bulk"])


def describe_reorders(
    past: History, pairs: np.ndarray, customers: Customers, products: Products
) -> dict[str, np.ndarray]:
    """Features of a customer and a product that they have bought, for the pairs at these places: each (pairs,)."""
    user, item, first, times = (each[pairs] for each in (past.pair_user, past.pair_item, past.first, past.times))
    starts, last = np.cumsum(times) - times, first + times - 1
    lines = np.repeat(first - starts, times) + np.arange(times.sum())
    ages, skipped = past.age[lines].astype(np.float32), past.visits_since[past.visit[lines]]

    def total(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, starts)

    age, oldest, visits = past.age[last], past.age[first], past.visits[user]
    gap = (oldest - age + 2 * customers.gap[user]) / times
    lateness, since = np.log((age + HORIZON / 2) / gap), past.visits_since[past.visit[last]]
    week = np.minimum(age // 7, products.weekly.shape[1] - 1)
    return {
        "times": np.log(times),
        "once": times == 1,
        "recency": np.log1p(age),
        "tenure": np.log1p(oldest),
        "visits since": np.log1p(since),
        "in last order": since == 0,
        "share of visits": np.log(times / visits),
        "share of later visits": np.log(times / (past.visits_since[past.visit[first]] + 1)),
        "gap": np.log(gap),
        "lateness": lateness,
        "off rhythm": np.abs(lateness),
        "due": due(age, (oldest - age) / np.maximum(times - 1, 1)),
        "a year ago": total(_is_anniversary(ages).astype(np.float32)) > 0,
        "bulk": total(log_spend(past.spend[lines], past)) / times - products.price[item] - customers.bulk[user],
        "last bulk": log_spend(past.spend[last], past) - products.price[item],
        "last order size": np.log(past.visit_size[past.visit[last]]),
        "sales then": products.weekly[item, week] - products.columns["sales 21"][item],
        **{f"times {days}": np.log(total(np.exp2(-ages / days)) + 0.03) for days in (7, 21, 60, 180)},
        **{
            f"share of {count} visits": np.log(total(np.exp2(-skipped / count)) / fading_total(visits, count) + 0.01)
            for count in (1.5, 5)
        },
    }


def season(past: History, config: FeatureConfig) -> float:
    """The log of how much busier than the year's mean these 30 days were a year ago, trusted in part."""
    if past.days < YEAR:
        return 0.0
    ages = past.days - 1 - past.visit_day
    daily = np.bincount(ages[ages < YEAR], minlength=YEAR)
    rise = np.log((daily[-HORIZON:].mean() + 1) / (daily.mean() + 1))
    return float(np.clip(config.season_trust * rise, -config.season_limit, config.season_limit))


def due(age: np.ndarray, gap: np.ndarray) -> np.ndarray:
    """The chance of a purchase in the coming days, if it is about one `gap` after the last. 0 with no gap."""
    wait, leeway = gap - age, 3 + 0.05 * gap
    return (ndtr((HORIZON - wait) / leeway) - ndtr(-wait / leeway)) * (gap > 0)


def _is_anniversary(age: np.ndarray) -> np.ndarray:
    """Whether the coming days hold the date a year later."""
    return (age >= YEAR - HORIZON) & (age < YEAR)


def fading_total(count: np.ndarray | int, half_life: float) -> np.ndarray:
    """The sum of `count` weights that start at 1 and halve every `half_life` steps."""
    return (1 - np.exp2(-count / half_life)) / (1 - np.exp2(-1 / half_life))


def _habits(past: History, products: Products, returning: np.ndarray) -> dict[str, np.ndarray]:
    """What kind of thing the customer buys. `returning` marks the lines after their first visit."""
    lines, again = past.by_user() + 2, ~past.opens_pair

    def mean_departure(name: str) -> np.ndarray:
        values = products.columns[name].astype(np.float32)[past.item]
        return past.by_user(values - values.mean()) / lines

    def exploring(half_life: float) -> np.ndarray:
        weights = past.fading(half_life)
        return np.log((past.by_user(weights * (past.opens_pair & returning)) + 3) / (past.by_user(weights) + 6))

    return {
        **{f"exploring {days}": exploring(days) for days in (30, 120)},
        "loyalty": (past.by_user(again) + 3 * again.sum() / (returning.sum() + 1)) / (past.by_user(returning) + 3),
        "bulk": past.by_user(log_spend(past.spend, past) - products.price[past.item]) / lines,
        **{f"taste for {name}": mean_departure(name) for name in TASTES},
    }
