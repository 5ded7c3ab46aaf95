"""What a run can hold: each artifact's name, needs, version and builder. Importing this imports no builder."""

import pkgutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from models.training.registry import METHODS, MODELS, SIZES

if TYPE_CHECKING:
    from data.store.folders import Artifact
    from models.core.progress import Tick
    from models.training.context import FitContext

Builder = Callable[["FitContext", "Tick"], "Artifact"]

NEIGHBOURS = "neighbours"
USER_NEIGHBOURS = "user-neighbours"
SEGMENTS = "segments"
FORECAST = "forecast"
BACKTEST = "backtest"
RECOMMENDATIONS = "recommendations"
BASELINES = "baselines"
HIDDEN_UNITS = "hidden-units"
METHOD_LISTS = "method-lists"


@dataclass(frozen=True)
class Recipe:
    stage: str  # in plain words
    function: str  # where the builder is, below `models`
    needs: tuple[str, ...] = ()  # the artifacts that it reads
    version: int = 1  # raise it when the builder comes to give another result. Models have versions of their own
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def builder(self) -> Builder:
        return partial(pkgutil.resolve_name(f"models.{self.function}"), **self.options)


def map_name(model: str, dims: int | str) -> str:
    return f"map-{model}-{dims}"


def metrics_name(model: str, dims: int) -> str:
    return f"metrics-{model}-{dims}"


def _of_model(model: str, dims: int) -> dict[str, Recipe]:
    entry, options = MODELS[model], {"model": model, "dims": dims}
    needs, what = (NEIGHBOURS,) if entry.on_neighbours else (), f"{entry.spoken} in {dims}D"
    return {
        map_name(model, dims): Recipe(f"Drawing {what}", "training.builders:embedding", needs, options=options),
        metrics_name(model, dims): Recipe(f"Testing {what}", "training.studies:metrics", options=options),
    }


RECIPES = {
    NEIGHBOURS: Recipe("Finding similar items", "training.builders:neighbours", version=2),
    USER_NEIGHBOURS: Recipe("Finding similar users", "training.builders:user_neighbours"),
    FORECAST: Recipe(
        "Forecasting the next 30 days", "training.builders:forecast", needs=(NEIGHBOURS, map_name("taste", 2))
    ),
    BACKTEST: Recipe("Testing the forecast on the last 30 days", "training.backtest_builder:build"),
    SEGMENTS: Recipe("Naming the segments", "training.segment_builder:build", needs=(map_name("taste", 2),), version=3),
    RECOMMENDATIONS: Recipe("Testing the recommendations", "training.studies:recommendations"),
    BASELINES: Recipe("Testing the neighbours against the baselines", "training.studies:baselines"),
    HIDDEN_UNITS: Recipe("Testing networks of several sizes", "training.studies:hidden_units"),
    METHOD_LISTS: Recipe("Listing similar items by every method", "training.studies:method_lists"),
    **{name: recipe for model in MODELS for dims in SIZES for name, recipe in _of_model(model, dims).items()},
}

FIRST = (NEIGHBOURS, map_name("taste", 2), SEGMENTS)
"""What Explore needs before it shows anything."""


def follow_up(events: bool) -> tuple[str, ...]:
    """The forecast, and what 3D and Compare need, most wanted first. It follows without being asked for."""
    extra = [] if events else ["published"]

    def both(models: list[str], dims: int) -> list[str]:
        return [name(model, dims) for model in models for name in (map_name, metrics_name)]

    flat = map_name("deepmf", 2), metrics_name("taste", 2), metrics_name("deepmf", 2), *both(extra, 2)
    deep = map_name("deepmf", 3), metrics_name("taste", 3), metrics_name("deepmf", 3), *both(extra, 3)
    return FORECAST, map_name("taste", 3), BACKTEST, *flat, RECOMMENDATIONS, *deep


def with_needs(names: Iterable[str]) -> list[str]:
    """These artifacts once each, every one after those that it needs."""
    found: list[str] = []
    for name in names:
        found += [*with_needs(RECIPES[name].needs if name in RECIPES else ()), name]
    return list(dict.fromkeys(found))


def method_version() -> dict[str, int]:
    """Every version that has been raised. A new model or artifact changes no result, so it does not change this."""
    tables: dict[str, dict[str, Any]] = {"artifact": RECIPES, "model": MODELS, "method": METHODS}
    versions = {f"{kind} {name}": each.version for kind, table in tables.items() for name, each in table.items()}
    return {name: version for name, version in versions.items() if version > 1}
