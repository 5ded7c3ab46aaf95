"""Whether a data set can be forecast, and which of its earlier periods to learn from."""

import numpy as np

from data.errors import TastemapError
from data.history.dataset import Dataset
from data.words import count, words_for
from models.forecast.config import HORIZON, ForecastConfig
from models.forecast.history import History, from_dataset

SHORTEST_PAST = 15  # days before the first period
FEWEST_RETURNING, FEWEST_LINES = 30, 200
BURST = 0.5  # the share of likes given on their user's first day, from which dates say little
AFFORDABLE = 4 * 10**6  # lines, summed over the periods


class NoForecast(TastemapError):
    """The data cannot tell what will happen next. The message says why."""


def choose(dataset: Dataset, like: float | None, config: ForecastConfig) -> tuple[History, list[int]]:
    """The history, and the first day of each period, latest first. In a short history the periods overlap."""
    history, words = from_dataset(dataset, like), words_for(dataset.kind)
    if history is None:
        stored = dataset.period is not None and not dataset.has_history
        most = "Most of the data" if dataset.period else "The data"
        raise NoForecast("The data was stored without its history." if stored else f"{most} has no dates.")
    if history.days < HORIZON + SHORTEST_PAST:
        raise NoForecast(f"The data covers {count(history.days, 'day')}, and it takes {HORIZON + SHORTEST_PAST}.")
    if np.median(np.diff(np.flatnonzero(np.bincount(history.day)))) > HORIZON + 1:
        raise NoForecast("The data's dates lie more than a month apart.")
    joined = np.full(history.shape[0], history.days, np.int32)
    np.minimum.at(joined, history.user, history.day)
    if dataset.kind == "ratings" and (burst := np.mean(history.day == joined[history.user])) >= BURST:
        raise NoForecast(f"{burst:.0%} of likes came on their user's first day, so dates say little of what is next.")

    step = HORIZON if history.days >= 5 * HORIZON else HORIZON // 2
    cuts = range(history.days - HORIZON, SHORTEST_PAST - 1, -step)[: config.periods]
    cuts = cuts[: max(AFFORDABLE // len(history), 2)]
    later = {cut: (history.day >= cut) & (history.day < cut + HORIZON) & (joined < cut)[history.user] for cut in cuts}
    lines = np.logical_or.reduce(list(later.values()))
    if np.count_nonzero(np.bincount(history.user[lines])) < FEWEST_RETURNING or lines.sum() < FEWEST_LINES:
        raise NoForecast(words.fill("Too few {users} came back in the last months to learn from."))
    return history, [cut for cut in cuts if later[cut].any()]
