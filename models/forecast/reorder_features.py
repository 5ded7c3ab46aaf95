"""What a history says about a customer and a product that they have bought."""

import numpy as np

from models.forecast.config import HORIZON
from models.forecast.customer_features import Customers, fading_total
from models.forecast.history import History
from models.forecast.product_features import Products, log_spend


def describe(past: History, pairs: np.ndarray, customers: Customers, products: Products) -> dict[str, np.ndarray]:
    """Features of the pairs at these places, each (pairs,)."""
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
