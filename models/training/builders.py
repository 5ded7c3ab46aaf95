"""The artifacts that are a fitted model, as it stands."""

from data.store.folders import Artifact
from models.core.progress import Tick, span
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
