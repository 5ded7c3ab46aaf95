"""A run's forecast, from its stored neighbours and map."""

from typing import TYPE_CHECKING

from data.folders import Artifact
from models.artifacts import NEIGHBOURS
from models.embeddings.embedding import stored_map
from models.forecast import training
from models.forecast.config import ForecastConfig
from models.forecast.periods import NoForecast
from models.neighbours.lists import for_offers
from models.progress import Tick

if TYPE_CHECKING:
    from models.context import FitContext


def build(context: "FitContext", tick: Tick) -> Artifact:
    """Where there can be no forecast, the artifact holds only the `reason`."""
    run, settings = context.run, context.settings
    neighbours = for_offers(run.read(NEIGHBOURS))
    positions = stored_map(run).items
    try:
        forecast = training.fit(
            run.dataset, neighbours, positions, ForecastConfig(), like=settings.like, seed=settings.seed, tick=tick
        )
    except NoForecast as error:
        return Artifact(facts={"reason": str(error)})
    return forecast.to_artifact()
