"""
Every model, a line each. Importing this imports none of them, nor NumPy.

A model's module holds its config, and a `fit` that takes the ratings and that config. The forecast needs dates, so
its `fit`, in `forecast.training`, takes the data set.
"""

import pkgutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from models.core.config import Config

CHOICES = ("like", "seed", "hidden", "dgn")  # the settings that apply to every model
SIZES = (2, 3, 5, 10)
UNTRAINED = {"classifier": {"rate": 0}}  # the default DGN's start, and no more


@dataclass(frozen=True)
class Registered:
    title: str
    config: str  # where its class is, below `models`
    version: int = field(default=1, kw_only=True)  # raise it when the same config comes to give another result
    preset: dict[str, Any] = field(default_factory=dict, kw_only=True)  # for entries that share a config's class

    @property
    def config_class(self) -> "type[Config]":
        return pkgutil.resolve_name(f"models.{self.config}")

    @property
    def module(self) -> ModuleType:
        return sys.modules[self.config_class.__module__]

    def default(self) -> "Config":
        return self.config_class(**self.preset)


@dataclass(frozen=True)
class Model(Registered):
    """
    Places users and items. `fit(ratings, config, *, dims, seed, tick)` gives an `Embedding`, and
    `score(embedding, users, items)` predicts from one, in NumPy alone.
    """

    spoken: str  # within a sentence
    drawn: bool = True  # whether users and items share one space
    events: bool = True  # whether it can learn without ratings
    on_neighbours: bool = False  # whether `fit` also takes `nearest`, `likeness`, `segment` and `item_ids`


@dataclass(frozen=True)
class Method(Registered):
    """Finds similar items. `fit(ratings, config, *, hidden, seed, tick)` gives an object with `rows` and `lists`."""

    network: bool = False  # whether `hidden` and `seed` matter, and a run can show its lists


MODELS = {
    "taste": Model("Taste map", "embeddings.taste:TasteConfig", "the taste map", on_neighbours=True, version=9),
    "published": Model("Published model", "embeddings.published:PublishedConfig", "the published model", events=False),
    "deepmf": Model("DeepMF", "embeddings.deepmf:DeepMFConfig", "DeepMF"),
    "ncf": Model("NCF", "embeddings.ncf:NCFConfig", "NCF", drawn=False),
}

METHODS = {
    "default": Method("DGN, default", "neighbours.dgn:DGNConfig", network=True, version=8),
    "closed-form": Method("Closed form", "neighbours.dgn:DGNConfig", preset=UNTRAINED, version=6),
    "published": Method("DGN, as published", "neighbours.published:PublishedDGNConfig", network=True),
    "msd": Method("MSD", "neighbours.knn:KNNConfig", preset={"measure": "msd"}),
    "jaccard": Method("Jaccard", "neighbours.knn:KNNConfig", preset={"measure": "jaccard"}),
    "jmsd": Method("JMSD", "neighbours.knn:KNNConfig", preset={"measure": "jmsd"}),
    "cosine": Method("Cosine", "neighbours.knn:KNNConfig", preset={"measure": "cosine"}),
    "euclidean": Method("Euclidean", "neighbours.knn:KNNConfig", preset={"measure": "euclidean"}),
    "best-sellers": Method("Best-sellers", "neighbours.knn:KNNConfig", preset={"measure": "best_sellers"}),
}

FORECASTS = {"default": Registered("Forecast", "forecast.config:ForecastConfig", version=2)}

REGISTERS: dict[str, Mapping[str, Registered]] = {"models": MODELS, "methods": METHODS, "forecasts": FORECASTS}
NETWORKS = tuple(name for name, method in METHODS.items() if method.network)
MODEL_TITLES = {name: model.title for name, model in MODELS.items()}
METHOD_TITLES = {name: method.title for name, method in METHODS.items()}
SPOKEN = {name: model.spoken for name, model in MODELS.items()}
DRAWN = [name for name, model in MODELS.items() if model.drawn]
