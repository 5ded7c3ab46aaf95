"""What a history says about each product: its demand, trend, season, repeat rate and price."""

from dataclasses import dataclass

import numpy as np

from models.forecast.config import HORIZON, YEAR, FeatureConfig, RenewalConfig, StoppedConfig
from models.forecast.history import History


@dataclass(frozen=True, eq=False)
class Products:
    """
    `columns` are the features, each (items,). `demand` is a rough share of coming sales. `weekly` is (items, weeks):
    the log share of each week's sales, latest first. `price` is the mean log spend on a line.
    """

    columns: dict[str, np.ndarray]
    demand: np.ndarray
    weekly: np.ndarray
    price: np.ndarray


def describe(past: History, config: FeatureConfig) -> Products:
    lately = past.fading(21)
    floor = 0.5 / (lately.sum(dtype=float) + 1)  # half a sale

    def share(weights: np.ndarray) -> np.ndarray:
        return np.log((past.by_item(weights) + 0.5) / (weights.sum(dtype=float) + 1))

    sales = {half_life: share(past.fading(half_life)) for half_life in (2, 7, 21, 60, 180)}
    silent, oldest, since = _ages(past)
    count, weekly = past.by_item(), _weekly(past)
    recent = weekly[:, : max(min(config.steady_weeks, past.days // 7), 1)]
    price, prices = _prices(past, count)
    columns = {f"sales {half_life}": values for half_life, values in sales.items()} | {
        "in small orders": share(lately * (past.visit_size**-0.5)[past.visit]) - sales[21],
        "to new buyers": share(lately * past.opens_pair) - sales[21],
        "steady week": np.log(np.sqrt(recent).mean(1) ** 2 + floor),
        "median week": np.log(np.median(recent, 1) + 2 * floor),
        "best week": np.log(recent.max(1) + 2 * floor),
        "silence": np.log1p(silent),
        "novelty": np.exp2(-oldest / 20) * (oldest < past.days - 10),
        "life": (oldest + 1) / past.days,
        "lifetime sales": np.log(count / (since[oldest + 1] + 1) + floor),
        "season": _season(past, oldest),
        "repeat rate": _repeat_rate(past),
        "regulars": _regulars(past),
        **prices,
    }
    demand = (np.exp(sales[7]) + np.exp(sales[21]) + 0.2 * np.exp(sales[60])) * (count > 0)
    return Products(columns, demand / demand.sum(), np.log(weekly + np.float32(floor)), price)


def stopped(past: History, config: StoppedConfig) -> np.ndarray:
    """(items,): which have been silent for long, or for longer than their former share of the shop's sales allows."""
    (silent, oldest, since), count = _ages(past), past.by_item()
    missed = (count - 1) * since[silent] / np.maximum(since[oldest + 1] - since[silent], 0.02 * len(past))
    is_missed = (silent >= config.silent_days) & (missed >= config.missed_sales)
    return (count == 0) | (silent >= config.long_silence) | is_missed


def renewals(past: History, config: RenewalConfig) -> np.ndarray:
    """
    (pairs,): for a product last bought about a year ago, the share of its earlier buyers who had waited as long and
    then bought it in the next 30 days. It is 0 unless that share, and their number, show a yearly rhythm.
    """
    found, age = np.zeros(len(past.first), np.float32), past.age[past.first + past.times - 1]
    waiting = np.flatnonzero((age >= YEAR - config.margin) & (age < YEAR + HORIZON))
    is_last = np.r_[past.opens_pair[1:], True]
    gap = np.where(is_last, past.days + YEAR, np.diff(past.day, append=0))  # a last purchase's lies beyond every wait
    is_known, stride = past.age >= YEAR + HORIZON, past.days + 2 * YEAR
    gaps = np.sort(past.item[is_known].astype(np.int64) * stride + gap[is_known])
    start = past.pair_item[waiting].astype(np.int64) * stride
    waited, renewed, end = (
        np.searchsorted(gaps, start + days, "right") for days in (age[waiting], age[waiting] + HORIZON, stride - 1)
    )
    rate = (renewed - waited) / (end - waited + 1)
    found[waiting] = rate * ((renewed - waited >= config.fewest) & (rate >= config.least_rate))
    return found


def _ages(past: History) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The ages of each item's latest and first sale, and for each age the shop's lines that are younger."""
    silent, oldest = np.full(past.shape[1], past.days, np.int32), np.zeros(past.shape[1], np.int32)
    np.minimum.at(silent, past.item, past.age)
    np.maximum.at(oldest, past.item, past.age)
    return silent, oldest, np.r_[0, past.volume.cumsum()]


def _weekly(past: History) -> np.ndarray:
    weeks = min(past.days // 7 + 1, 53)
    cells = past.item.astype(np.int64) * weeks + np.minimum(past.age // 7, weeks - 1)
    sales = np.bincount(cells, minlength=past.shape[1] * weeks).reshape(-1, weeks)
    return (sales / (sales.sum(0) + 1)).astype(np.float32)


def _season(past: History, oldest: np.ndarray) -> np.ndarray:
    """How the product's share moved a year ago, from the 30 days before this date to the 30 days after."""
    if past.days < YEAR + HORIZON:
        return np.zeros(past.shape[1])
    after, before = (past.by_item((past.age >= age) & (past.age < age + HORIZON)) for age in (YEAR - HORIZON, YEAR))
    return np.log((after + 3) / (before * (after.sum() + 1) / (before.sum() + 1) + 3)) * (oldest >= YEAR)


def _repeat_rate(past: History) -> np.ndarray:
    """Reorders, against what the buyers' later visits would bring an average product."""
    later = past.visits_since[past.visit[past.first]]
    chances = np.bincount(past.pair_item, later**0.7, past.shape[1])
    repeats = np.bincount(past.pair_item, (past.times - 1) / np.maximum(later, 1) ** 0.3, past.shape[1])
    return np.log((repeats + 2) / (chances * repeats.sum() / (chances.sum() + 1) + 2))


def _regulars(past: History) -> np.ndarray:
    """How often the product's buyers come."""
    visits = np.log1p(past.visits, dtype=np.float32)[past.pair_user]
    return np.bincount(past.pair_item, visits - visits.mean(), past.shape[1]) / (past.buyers + 3)


def _prices(past: History, count: np.ndarray) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The usual spend on a line, and how the latest lines depart from it, as they do in a promotion."""
    spend = log_spend(past.spend, past)
    price = ((past.by_item(spend) + spend.mean()) / (count + 1)).astype(np.float32)
    departure = spend - price[past.item]
    columns = {"price": price - spend.mean(), "price variation": np.sqrt(past.by_item(departure**2) / (count + 1))}
    for half_life in (2, 7):
        weights = past.fading(half_life)
        columns[f"price {half_life}"] = past.by_item(departure * weights) / (past.by_item(weights) + 1)
    return price, columns


def log_spend(spend: np.ndarray, past: History) -> np.ndarray:
    """In units of the mean line, so that the currency does not matter."""
    return np.log(spend / np.float32(past.mean_spend) + np.float32(0.03))
