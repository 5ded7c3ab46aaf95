"""The artifacts that are a fitted model, as it stands."""

from data.store.folders import Artifact
from models.core.progress import Tick, span
from models.training.context import FitContext, Fitter


def embedding(context: FitContext, tick: Tick, *, model: str, dims: int) -> Artifact:
    return context.whole.embedding(model, dims, tick).to_artifact()


def neighbours(context: FitContext, tick: Tick) -> Artifact:
    """The lists that are shown, those that the maps and the offers come from, and what the catalogue counted for."""
    share = 1.0 if context.settings.dgn == "default" else 0.1
    nearest = context.whole.nearest(span(tick, 0, share))
    likeness = context.whole.likeness
    catalogue = likeness.to_artifact() if likeness else Artifact(facts={"catalogue": {}})
    return Artifact(
        arrays=context.whole.shown_neighbours(span(tick, share, 1)).arrays() | nearest.arrays() | catalogue.arrays,
        facts={"method": context.whole.shown_method} | catalogue.facts,
    )


def user_neighbours(context: FitContext, tick: Tick) -> Artifact:
    return Fitter(context.run.ratings.transposed(), context.settings).neighbours(tick).to_artifact()
