"""What the artifacts of a run are built from. Each fit is made once, however many artifacts need it."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from data.ratings import Ratings
from data.runs import Run
from data.splits import Split
from models.artifacts import NEIGHBOURS
from models.embeddings.embedding import Embedding
from models.neighbours.lists import Neighbours
from models.progress import Tick, silent, span
from models.registry import METHODS, MODELS
from models.settings import Settings


class Fitter:
    """Fits models to one set of ratings. `item_ids` orient the taste map; row numbers do where there are none."""

    def __init__(self, ratings: Ratings, settings: Settings, item_ids: Iterable[object] | None = None) -> None:
        self.ratings, self.settings = ratings, settings
        self._item_ids = range(ratings.shape[1]) if item_ids is None else item_ids
        self._similarities: dict[str, Any] = {}
        self._embeddings: dict[tuple[str, int], Embedding] = {}

    def similarity(self, method: str = "default", tick: Tick = silent) -> Any:
        if method not in self._similarities:
            settings, fit = self.settings, METHODS[method].module.fit
            self._similarities[method] = fit(
                self.ratings, settings.method(method), hidden=settings.hidden, seed=settings.seed, tick=tick
            )
        return self._similarities[method]

    def neighbours(self, tick: Tick = silent) -> Neighbours:
        return self.similarity("default", tick).lists()

    def shown_neighbours(self, tick: Tick = silent) -> Neighbours:
        """By the DGN that the settings choose."""
        return self.similarity(self.settings.dgn, tick).lists()

    def nearest(self, tick: Tick = silent) -> Neighbours:
        """Lists for every item, however few its likes, to draw a map from."""
        return self._known_nearest() or self.similarity("default", tick).nearest

    def embedding(self, model: str, dims: int, tick: Tick = silent) -> Embedding:
        if (model, dims) not in self._embeddings:
            self._embeddings[model, dims] = self._fit(model, dims, tick)
        return self._embeddings[model, dims]

    def _known_nearest(self) -> Neighbours | None:
        return self._similarities["default"].nearest if "default" in self._similarities else None

    def _fit(self, model: str, dims: int, tick: Tick) -> Embedding:
        entry, inputs = MODELS[model], {}
        if entry.on_neighbours:
            share = 0.0 if self._known_nearest() else 0.4
            inputs = {"nearest": self.nearest(span(tick, 0, share)), "item_ids": self._item_ids}
            tick = span(tick, share, 1)
        config, seed = self.settings.model(model), self.settings.seed
        return entry.module.fit(self.ratings, config, dims=dims, seed=seed, tick=tick, **inputs)


class _RunFitter(Fitter):
    """Of all a run's ratings, so it can use the neighbours that the run holds. Format 1 kept only the shown ones."""

    def __init__(self, run: Run, settings: Settings) -> None:
        super().__init__(run.ratings, settings, run.dataset.items["id"])
        self._run = run

    def _known_nearest(self) -> Neighbours | None:
        if self._run.has(NEIGHBOURS) and "nearest-index" in (stored := self._run.read(NEIGHBOURS)).arrays:
            return Neighbours.from_artifact(stored, "nearest-")
        return super()._known_nearest()


class FitContext:
    """`whole` fits what is shown. `train` fits what is scored on `held`; by default the split is random."""

    def __init__(self, run: Run, split: Split | None = None) -> None:
        self.run, self.settings = run, Settings.from_manifest(run.settings)
        self.split = split
        self.whole: Fitter = _RunFitter(run, self.settings)

    @cached_property
    def train(self) -> Fitter:
        return Fitter(self._sides[0], self.settings, self.run.dataset.items["id"])

    @property
    def held(self) -> Ratings:
        return self._sides[1]

    @cached_property
    def _sides(self) -> tuple[Ratings, Ratings]:
        if self.split is None:
            return self.run.ratings.split(self.settings.seed)
        return self.split.apply(self.run.dataset, self.settings.like)
