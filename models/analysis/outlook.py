"""What a run can say about the next 30 days: a forecast, or only an order from the neighbours."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from data.runs import Run
from data.words import day
from models.analysis.cache import per_run
from models.artifacts import FORECAST, NEIGHBOURS
from models.forecast.config import HORIZON
from models.forecast.fitted import Forecast
from models.forecast.ranking import Ranking
from models.neighbours.lists import for_offers

UNFINISHED = "The forecast is not ready yet."
BY_NEIGHBOURS = "Lists are ranked by the neighbours, and no chance is given."


@dataclass(frozen=True)
class Outlook:
    """`since` is the first day of the forecast. Without one, `reason` says why."""

    since: pd.Timestamp | None = None
    reason: str = ""

    @property
    def sentence(self) -> str:
        if self.since is None:
            return f"{self.reason} {BY_NEIGHBOURS}"
        return f"Chances are for the {HORIZON} days after the data ends: {days_from(self.since)}."


def of(run: Run) -> Outlook:
    if not run.has(FORECAST):
        return Outlook(reason=UNFINISHED)
    facts = run.read(FORECAST).facts
    return Outlook(reason=facts["reason"]) if "reason" in facts else Outlook(pd.Timestamp(facts["since"]))


def forecast(run: Run) -> Forecast | None:
    return _stored(run) if run.has(FORECAST) else None


@per_run
def by_neighbours(run: Run) -> Ranking:
    return Ranking(run.ratings, run.had, for_offers(run.read(NEIGHBOURS)).matrix())


def stopped(run: Run) -> np.ndarray:
    """(items,): which have stopped selling. None has, as far as is known, where there is no forecast."""
    return found.stopped if (found := forecast(run)) else np.zeros(len(run.dataset.items), bool)


def days_from(since: pd.Timestamp) -> str:
    return f"{day(since)} to {day(since + pd.Timedelta(days=HORIZON - 1))}"


@per_run
def _stored(run: Run) -> Forecast | None:
    artifact = run.read(FORECAST)
    return None if "reason" in artifact.facts else Forecast.from_artifact(artifact)
