"""What a run can say about the next 30 days: a forecast, or only a ranking."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from data.store.runs import Run
from data.words import day
from models.core.cache import per_run
from models.forecast.config import HORIZON, ForecastConfig
from models.forecast.fitted import Forecast
from models.forecast.ranker import by_neighbours
from models.neighbours.lists import for_offers
from models.training.artifacts import FORECAST, NEIGHBOURS

UNFINISHED = "The forecast has not been made yet."
RANKED = "Lists have the likeliest first, and no chance is given."


@dataclass(frozen=True)
class ForecastStatus:
    """`since` is the first day of the forecast. Without one, `reason` says why."""

    since: pd.Timestamp | None = None
    reason: str = ""

    @property
    def sentence(self) -> str:
        if self.since is None:
            return f"{self.reason} {RANKED}"
        return f"Chances are for the {HORIZON} days after the data ends: {days_from(self.since)}."


def status(run: Run) -> ForecastStatus:
    if not run.has(FORECAST):
        return ForecastStatus(reason=UNFINISHED)
    facts = run.read(FORECAST).facts
    return ForecastStatus(reason=facts["reason"]) if "reason" in facts else ForecastStatus(pd.Timestamp(facts["since"]))


def forecast(run: Run) -> Forecast | None:
    """None where there are no chances to give."""
    return ranker(run) if status(run).since else None


@per_run
def ranker(run: Run) -> Forecast:
    """What ranks offers and audiences, with chances or without. It offers nothing that is `unavailable`."""
    found = _stored(run) or by_neighbours(run.dataset, run.ratings, for_offers(run.read(NEIGHBOURS)), ForecastConfig())
    return replace(found, stopped=found.stopped | unavailable(run))


@per_run
def unavailable(run: Run) -> np.ndarray:
    """(items,): what is out of stock or discontinued, by the latest word on it, so that an old link offers none."""
    stock = pd.concat([run.dataset.stock, (run.current_dataset() or run.dataset).stock]).dropna()
    latest = stock.drop_duplicates("id", keep="last")
    return run.dataset.items["id"].isin(latest["id"][~latest["available"].astype(bool)]).to_numpy()


def stopped(run: Run) -> np.ndarray:
    """(items,): which used to sell and no longer do. None has, as far as is known, without dates."""
    found = _stored(run)
    return found.stopped & run.dataset.sold if found else np.zeros(len(run.dataset.items), bool)


def days_from(since: pd.Timestamp) -> str:
    return f"{day(since)} to {day(since + pd.Timedelta(days=HORIZON - 1))}"


@per_run
def _stored(run: Run) -> Forecast | None:
    """Earlier releases stored only a reason where they could not forecast."""
    return Forecast.from_artifact(run.read(FORECAST)) if run.has(FORECAST) and run.read(FORECAST).arrays else None
