"""A data set's history, whether it can be forecast, and which of its earlier periods to learn from."""

import numpy as np
import pandas as pd

from data.errors import TastemapError
from data.history import interactions
from data.history.dataset import Dataset
from data.words import count, words_for
from models.forecast.config import HORIZON, WindowConfig
from models.forecast.history import History, opens


class NoForecast(TastemapError):
    """The data cannot tell what will happen next. The message says why."""


def choose(dataset: Dataset, like: float | None, config: WindowConfig) -> tuple[History, list[int]]:
    """The history, and the first day of each period, latest first. In a short history the periods overlap."""
    history, words = history_of(dataset, like), words_for(dataset.kind)
    if history is None:
        stored = dataset.period is not None and not dataset.has_dates
        most = "Most of the data" if dataset.period else "The data"
        raise NoForecast("The data was stored without its history." if stored else f"{most} has no dates.")
    if history.days < (shortest := HORIZON + config.shortest_past):
        raise NoForecast(f"The data covers {count(history.days, 'day')}, and it takes {shortest}.")
    if np.median(np.diff(np.flatnonzero(np.bincount(history.day)))) > HORIZON + 1:
        raise NoForecast("The data's dates lie more than a month apart.")
    joined = np.full(history.shape[0], history.days, np.int32)
    np.minimum.at(joined, history.user, history.day)
    if dataset.kind == "ratings" and (burst := np.mean(history.day == joined[history.user])) >= config.first_day_share:
        raise NoForecast(f"{burst:.0%} of likes came on their user's first day, so dates say little of what is next.")

    step = HORIZON if history.days >= 5 * HORIZON else HORIZON // 2
    starts = range(history.days - HORIZON, config.shortest_past - 1, -step)
    whole = [start for start in starts if not _meets_gap(dataset, history.date(start))]
    cuts = (whole or list(starts))[: min(config.periods, max(config.most_lines // len(history), 2))]
    later = {cut: (history.day >= cut) & (history.day < cut + HORIZON) & (joined < cut)[history.user] for cut in cuts}
    lines = np.logical_or.reduce(list(later.values()))
    if (
        np.count_nonzero(np.bincount(history.user[lines])) < config.fewest_returning
        or lines.sum() < config.fewest_lines
    ):
        raise NoForecast(words.fill("Too few {users} came back in the last months to learn from."))
    return history, [cut for cut in cuts if later[cut].any()]


def history_of(dataset: Dataset, like: float | None = None) -> History | None:
    """The likes, or the purchases that were not sent back in full. None where fewer than half have a sound date."""
    lines, shape = dataset.interactions, (len(dataset.users), len(dataset.items))
    if dataset.calendar is None or not dataset.has_dates:
        return None
    user, item, time = (lines[name].to_numpy() for name in ("user", "item", "time"))
    wanted, spend = _kept(dataset, dataset.like if like is None else like)
    wanted &= (user < shape[0]) & (item < shape[1])
    rows = wanted & dataset.calendar.holds(time)
    if 2 * rows.sum() <= wanted.sum():
        return None
    day = time.astype("datetime64[D]").view(np.int64).astype(np.int32)
    first = int(day[rows].min())
    if not pd.Index(user[rows].astype(np.int64) << 32 | item[rows]).is_monotonic_increasing:
        rows = np.flatnonzero(rows)[np.lexsort((item[rows], user[rows]))]
    user, item, day = user[rows], item[rows], day[rows] - np.int32(first)
    merged = opens(user, item, day)
    spend = np.ones(merged.sum(), np.float32) if spend is None else np.add.reduceat(spend[rows], np.flatnonzero(merged))
    start = pd.Timestamp(np.datetime64(first, "D"))
    return History(user[merged], item[merged], day[merged], spend, shape, start, (dataset.calendar.end - start).days)


def _meets_gap(dataset: Dataset, start: pd.Timestamp) -> bool:
    """Whether the period from this day lacks some of its data, and so would teach that customers stay away."""
    gaps = dataset.calendar.gaps if dataset.calendar else ()
    return any(gap.start < start + pd.Timedelta(days=HORIZON) and start < gap.end for gap in gaps)


def _kept(dataset: Dataset, like: float) -> tuple[np.ndarray, np.ndarray | None]:
    """Which lines count, and their spend less their share of the pair's refunds."""
    lines = dataset.interactions
    spend = np.nan_to_num(lines["spend"].to_numpy(np.float32)).clip(0) if "spend" in lines else None
    if dataset.kind == "ratings":
        return lines["rating"].to_numpy() >= np.float32(like), spend
    bought = interactions.is_purchase(lines)
    if bought.all():
        return bought, spend
    pair = np.cumsum(opens(lines["user"].to_numpy(), lines["item"].to_numpy())) - 1
    amount = np.nan_to_num(lines["quantity" if "quantity" in lines else "spend"].to_numpy())
    gross, net = np.bincount(pair, amount * bought), np.bincount(pair, amount).round(6)
    kept = np.divide(net, gross, out=(net == 0).astype(float), where=gross > 0).clip(0, 1)[pair]
    return bought & (kept > 0), None if spend is None else spend * kept.astype(np.float32)
