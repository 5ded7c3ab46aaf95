"""What a run can say about the next 30 days: a forecast, or only an order from the neighbours."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from data.store.runs import Run
from data.words import day
from models.core.cache import per_run
from models.forecast.config import HORIZON
from models.forecast.fitted import Forecast
from models.forecast.neighbour_ranker import NeighbourRanker
from models.neighbours.lists import for_offers
from models.training.artifacts import FORECAST, NEIGHBOURS

UNFINISHED = "The forecast is not ready yet."
BY_NEIGHBOURS = "Lists are ranked by the neighbours, and no chance is given."


@dataclass(frozen=True)
class ForecastStatus:
    """`since` is the first day of the forecast. Without one, `reason` says why."""

    since: pd.Timestamp | None = None
    reason: str = ""

    @property
    def sentence(self) -> str:
        if self.since is None:
            return f"{self.reason} {BY_NEIGHBOURS}"
        return f"Chances are for the {HORIZON} days after the data ends: {days_from(self.since)}."


def status(run: Run) -> ForecastStatus:
    if not run.has(FORECAST):
        return ForecastStatus(reason=UNFINISHED)
    facts = run.read(FORECAST).facts
    return ForecastStatus(reason=facts["reason"]) if "reason" in facts else ForecastStatus(pd.Timestamp(facts["since"]))


def forecast(run: Run) -> Forecast | None:
    return _stored(run) if run.has(FORECAST) else None


@per_run
def by_neighbours(run: Run) -> NeighbourRanker:
    return NeighbourRanker(run.ratings, run.had, for_offers(run.read(NEIGHBOURS)).matrix())


def stopped(run: Run) -> np.ndarray:
    """(items,): which have stopped selling. None has, as far as is known, where there is no forecast."""
    return found.stopped if (found := forecast(run)) else np.zeros(len(run.dataset.items), bool)


def days_from(since: pd.Timestamp) -> str:
    return f"{day(since)} to {day(since + pd.Timedelta(days=HORIZON - 1))}"


@per_run
def _stored(run: Run) -> Forecast | None:
    artifact = run.read(FORECAST)
    return None if "reason" in artifact.facts else Forecast.from_artifact(artifact)
