"""The artifacts that are a fitted model, as it stands."""

from typing import TYPE_CHECKING

from data.store.folders import Artifact
from models.core.progress import Tick
from models.forecast import training
from models.forecast.config import ForecastConfig
from models.forecast.windows import NoForecast
from models.neighbours.lists import for_offers
from models.training.artifacts import NEIGHBOURS
from models.training.stored import stored_map

if TYPE_CHECKING:
    from models.training.context import FitContext
from models.core.progress import span
from models.training.context import FitContext, Fitter


def embedding(context: FitContext, tick: Tick, *, model: str, dims: int) -> Artifact:
    return context.whole.embedding(model, dims, tick).to_artifact()


def neighbours(context: FitContext, tick: Tick) -> Artifact:
    """The lists that are shown, and those that the maps and the offers come from."""
    share = 1.0 if context.settings.dgn == "default" else 0.1
    nearest = context.whole.nearest(span(tick, 0, share))
    return Artifact(
        arrays=context.whole.shown_neighbours(span(tick, share, 1)).arrays() | nearest.arrays(),
        facts={"method": context.whole.shown_method},
    )


def user_neighbours(context: FitContext, tick: Tick) -> Artifact:
    return Fitter(context.run.ratings.transposed(), context.settings).neighbours(tick).to_artifact()


def forecast(context: "FitContext", tick: Tick) -> Artifact:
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
