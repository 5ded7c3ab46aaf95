"""What a run can hold: each artifact's name, needs, version and builder. Importing this imports no builder."""

import pkgutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from data.errors import StoreError
from models.training.registry import CHOICES, METHODS, MODELS, NETWORKS, REGISTERS, SIZES

if TYPE_CHECKING:
    from data.store.folders import Artifact
    from data.store.runs import Run
    from models.core.progress import Tick
    from models.training.context import FitContext

Builder = Callable[["FitContext", "Tick"], "Artifact"]
Fitted = tuple[str, str]  # a register, and a model's name in it

NEIGHBOURS = "neighbours"
USER_NEIGHBOURS = "user-neighbours"
SEGMENTS = "segments"
FORECAST = "forecast"
BACKTEST = "backtest"
RECOMMENDATIONS = "recommendations"
CATALOGUE_GAIN = "catalogue-gain"
BASELINES = "baselines"
HIDDEN_UNITS = "hidden-units"
METHOD_LISTS = "method-lists"


@dataclass(frozen=True)
class Recipe:
    stage: str  # in plain words
    function: str  # where the builder is, below `models`
    needs: tuple[str, ...] = ()  # the artifacts that it reads
    fits: tuple[Fitted, ...] = ()  # the models that it fits
    version: int = 1  # raise it when the builder comes to give another result. Models have versions of their own
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def builder(self) -> Builder:
        return partial(pkgutil.resolve_name(f"models.{self.function}"), **self.options)


def map_name(model: str, dims: int | str) -> str:
    return f"map-{model}-{dims}"


def metrics_name(model: str, dims: int) -> str:
    return f"metrics-{model}-{dims}"


def _methods(*names: str) -> tuple[Fitted, ...]:
    return tuple(("methods", name) for name in names)


def _of_model(model: str, dims: int) -> dict[str, Recipe]:
    entry, options = MODELS[model], {"model": model, "dims": dims}
    what, itself = f"{entry.spoken} in {dims}D", (("models", model),)
    needs, refitted = ((NEIGHBOURS,), _methods("default")) if entry.on_neighbours else ((), ())
    drawing = Recipe(f"Drawing {what}", "training.builders:embedding", needs, itself, options=options)
    testing = Recipe(f"Testing {what}", "training.studies:metrics", fits=itself + refitted, version=2, options=options)
    return {map_name(model, dims): drawing, metrics_name(model, dims): testing}


RECIPES = {
    NEIGHBOURS: Recipe(
        "Finding similar items", "training.builders:neighbours", fits=_methods(*NETWORKS, "closed-form"), version=3
    ),
    USER_NEIGHBOURS: Recipe("Finding similar users", "training.builders:user_neighbours", fits=_methods("default")),
    FORECAST: Recipe(
        "Forecasting the next 30 days",
        "training.forecast_builder:build_forecast",
        needs=(NEIGHBOURS,),
        fits=(("forecasts", "default"),),
    ),
    BACKTEST: Recipe(
        "Testing the forecast on the last 30 days",
        "training.forecast_builder:build_backtest",
        fits=(("forecasts", "default"), ("methods", "default")),
    ),
    SEGMENTS: Recipe("Naming the segments", "training.segment_builder:build", needs=(map_name("taste", 2),), version=4),
    RECOMMENDATIONS: Recipe(
        "Testing the recommendations", "training.studies:recommendations", fits=_methods("default")
    ),
    CATALOGUE_GAIN: Recipe(
        "Testing what the catalogue adds",
        "training.studies:catalogue_gain",
        fits=(("models", "taste"), ("methods", "default")),
    ),
    BASELINES: Recipe(
        "Testing the neighbours against the baselines", "training.studies:baselines", fits=_methods(*METHODS)
    ),
    HIDDEN_UNITS: Recipe(
        "Testing networks of several sizes", "training.studies:hidden_units", fits=_methods(*NETWORKS)
    ),
    METHOD_LISTS: Recipe(
        "Listing similar items by every method", "training.studies:method_lists", fits=_methods(*METHODS)
    ),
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
    return FORECAST, map_name("taste", 3), BACKTEST, *flat, RECOMMENDATIONS, CATALOGUE_GAIN, *deep


def models_for(events: bool) -> list[str]:
    """The models that can learn from this kind of data."""
    return [name for name, model in MODELS.items() if model.events or not events]


def metrics_of(events: bool, *sizes: int) -> list[str]:
    return [metrics_name(model, dims) for dims in sizes for model in models_for(events)]


def all_studies(events: bool) -> list[str]:
    """Every artifact behind the Compare view's tables and charts, the quick ones first."""
    return [RECOMMENDATIONS, CATALOGUE_GAIN, *metrics_of(events, *SIZES), BASELINES, HIDDEN_UNITS]


def with_needs(names: Iterable[str]) -> list[str]:
    """These artifacts once each, every one after those that it needs."""
    found: list[str] = []
    for name in names:
        found += [*with_needs(RECIPES[name].needs if name in RECIPES else ()), name]
    return list(dict.fromkeys(found))


def method_version() -> dict[str, int]:
    """Every version that has been raised. A new model or artifact changes no result, so it does not change this."""
    tables: dict[str, Any] = {"artifact": RECIPES} | {kind.removesuffix("s"): each for kind, each in REGISTERS.items()}
    versions = {f"{kind} {name}": each.version for kind, table in tables.items() for name, each in table.items()}
    return {name: version for name, version in versions.items() if version > 1}


def reuse(run: "Run", earlier: "Run") -> None:
    """
    Gives a new run each artifact of an earlier run of the same data that would only be made again as it was.

    A raised version makes a new run, so that links to the earlier one still show what they did. This is why that costs
    no more than the artifact whose version it is, and those that need it.
    """
    if earlier.version != run.version:
        return
    for name in with_needs(name for name in earlier.artifacts() if name in RECIPES):
        unchanged = _provenance(name, earlier.settings) == _provenance(name, run.settings)
        if unchanged and all(map(run.has, RECIPES[name].needs)):
            with suppress(StoreError):  # what is damaged or gone is trained
                run.write(name, earlier.read(name))


def _provenance(name: str, manifest: dict[str, Any]) -> list[Any]:
    """The choices, versions and configs in a run's settings that decide this artifact, apart from its needs."""
    fitted = [manifest.get(register, {}).get(model) for register, model in RECIPES[name].fits]
    return [manifest.get("artifacts", {}).get(name), *fitted, *(manifest.get(choice) for choice in CHOICES)]
