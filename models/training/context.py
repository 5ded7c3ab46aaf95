"""What the artifacts of a run are built from. Each fit is made once, however many artifacts need it."""

import threading
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from data.history.ratings import Ratings
from data.history.splits import RandomSplit, Split
from data.store.runs import Run
from models.core import likeness
from models.core.catalogue import Catalogue, describe, product_table
from models.core.likeness import Likeness
from models.core.progress import Tick, silent, span
from models.embeddings import taste
from models.embeddings.embedding import Embedding
from models.neighbours import dgn
from models.neighbours.lists import Nearest, Neighbours
from models.segments import mixture
from models.segments.mixture import Mixture
from models.training import lineage, segment_builder
from models.training.artifacts import NEIGHBOURS, SEGMENTS
from models.training.lineage import Lineage
from models.training.registry import METHODS, MODELS
from models.training.settings import Settings


class Fitter:
    """Fits models to one set of ratings, and to any table of their `items`, as `product_table` gives it."""

    method = "default"  # that finds the neighbours

    def __init__(self, ratings: Ratings, settings: Settings, items: pd.DataFrame | None = None) -> None:
        self.ratings, self.settings = ratings, settings
        self.items = pd.DataFrame({"id": range(ratings.shape[1])}) if items is None else items
        self._similarities: dict[str, Any] = {}
        self._embeddings: dict[tuple[str, int], Embedding] = {}
        self._nearest: Nearest | None = None
        self._mixture: Mixture | None = None
        self._fitting_likeness = threading.Lock()

    @cached_property
    def catalogue(self) -> Catalogue:
        return describe(self.items)

    @property
    def likeness(self) -> Likeness | None:
        """None where there is no catalogue, or the likes bear none of it out."""
        with self._fitting_likeness:  # the neighbours and the segments ask for it side by side
            return self._likeness

    @cached_property
    def _likeness(self) -> Likeness | None:
        return likeness.fit(self.ratings, self.catalogue, self.settings.method("default").likeness)

    @property
    def shown_method(self) -> str:
        return self.method if self.settings.dgn == "default" else self.settings.dgn

    def without_catalogue(self) -> "Fitter":
        """Of the same ratings alone. The two share the fits that never see the catalogue."""
        plain = Fitter(self.ratings, self.settings, self.items[["id"]])
        plain._similarities = self._similarities
        return plain

    def similarity(self, method: str = "default", tick: Tick = silent) -> Any:
        if method not in self._similarities:
            settings, fit = self.settings, METHODS[method].module.fit
            self._similarities[method] = fit(
                self.ratings, settings.method(method), hidden=settings.hidden, seed=settings.seed, tick=tick
            )
        return self._similarities[method]

    def neighbours(self, tick: Tick = silent) -> Neighbours:
        return self.nearest(tick).similar

    def shown_neighbours(self, tick: Tick = silent) -> Neighbours:
        """By the DGN that the settings choose. The published one sees no catalogue."""
        if self.shown_method == self.method:
            return self.neighbours(tick)
        return self.similarity(self.shown_method, tick).lists()

    def offer_neighbours(self, tick: Tick = silent) -> Neighbours:
        """The lists whose strengths, summed over a user's likes, rank what to offer them."""
        return self.nearest(tick).offered

    def nearest(self, tick: Tick = silent) -> Nearest:
        """From the fans and the catalogue together. `similarity` has each method's lists from the fans alone."""
        if known := self._known_nearest():
            return known
        found = self.similarity(self.method, tick).nearest
        if self.likeness:
            config = self.settings.method(self.method)
            found = dgn.with_catalogue(found, self.likeness, self.ratings.item_likes, config)
        self._nearest = found
        return found

    def mixture(self) -> Mixture:
        if self._mixture is None:
            config, seed = self.settings.model("taste").segments, self.settings.seed
            self._mixture = mixture.fit(
                self.ratings, config, seed=seed, likeness=self.likeness, earlier=self._earlier_segment()
            )
        return self._mixture

    def embedding(self, model: str, dims: int, tick: Tick = silent) -> Embedding:
        if (model, dims) not in self._embeddings:
            self._embeddings[model, dims] = self._fit(model, dims, tick)
        return self._embeddings[model, dims]

    def warm_taste_map(self, dims: int) -> None:
        """Does the part of its fit that needs no neighbours, so that it can run while they are found."""
        taste.compile_fit(taste.shape_of(self.ratings), self.settings.model("taste"), dims)
        self.mixture()

    def _known_nearest(self) -> Nearest | None:
        return self._nearest

    def _segment(self) -> np.ndarray:
        return self.mixture().segment

    def _earlier_segment(self) -> np.ndarray | None:
        return None

    def _fit(self, model: str, dims: int, tick: Tick) -> Embedding:
        entry, inputs = MODELS[model], {}
        if entry.on_neighbours:
            share = 0.0 if self._known_nearest() else 0.4
            inputs = {"nearest": self.nearest(span(tick, 0, share)), "segment": self._segment()}
            inputs |= {"likeness": self.likeness} | self._orientation(dims)
            tick = span(tick, share, 1)
        config, seed = self.settings.model(model), self.settings.seed
        return entry.module.fit(self.ratings, config, dims=dims, seed=seed, tick=tick, **inputs)

    def _orientation(self, dims: int) -> dict[str, Any]:
        return {"item_ids": self.items["id"]}


class _RunFitter(Fitter):
    """Of all a run's ratings, so it can use the run's neighbours and segments, and face as its parent run does."""

    def __init__(self, run: Run, settings: Settings, lineage: Lineage | None) -> None:
        super().__init__(run.ratings, settings, product_table(run.dataset))
        self._run, self._lineage = run, lineage

    def _known_nearest(self) -> Nearest | None:
        stored = Nearest.from_artifact(self._run.read(NEIGHBOURS)) if self._run.has(NEIGHBOURS) else None
        return stored or super()._known_nearest()

    def _segment(self) -> np.ndarray:
        return self._run.read(SEGMENTS).arrays["user_segment"] if self._run.has(SEGMENTS) else super()._segment()

    def _earlier_segment(self) -> np.ndarray | None:
        return segment_builder.inherited(self._lineage) if self._lineage else None

    def _orientation(self, dims: int) -> dict[str, Any]:
        if self._lineage and (earlier := self._lineage.embedding(dims)):
            return super()._orientation(dims) | {"facing": self._lineage.points(earlier)}
        return super()._orientation(dims)


class _IncrementalFitter(_RunFitter):
    """Keeps the parent run's taste maps and segments. Its neighbours are the closed form, so it trains no network."""

    _lineage: Lineage
    method = "closed-form"

    def mixture(self) -> Mixture:
        return segment_builder.incremental(self._lineage, self.likeness)

    def warm_taste_map(self, dims: int) -> None:
        """Nothing is fitted."""

    def _fit(self, model: str, dims: int, tick: Tick) -> Embedding:
        if model != "taste" or not (earlier := self._lineage.embedding(dims)):
            return super()._fit(model, dims, tick)
        points = self._lineage.points(earlier)
        was_unsold = ~self._lineage.parent.dataset.sold[self._lineage.items]
        points[self.ratings.shape[0] :][was_unsold & self._run.dataset.sold] = np.nan  # placed again, by its buyers too
        return taste.update(
            self.ratings,
            self.settings.model(model),
            earlier,
            points=points,
            changed=self._lineage.changed,
            nearest=self.nearest(tick),
            likeness=self.likeness,
            segment=self._segment(),
            seed=self.settings.seed,
        )


class FitContext:
    """`whole` fits what is shown. `train` fits what is scored on `held`; by default the split is random."""

    def __init__(self, run: Run, split: Split | None = None) -> None:
        self.run, self.settings = run, Settings.from_manifest(run.settings)
        self.split = split or RandomSplit(self.settings.seed)

    @cached_property
    def lineage(self) -> Lineage | None:
        return lineage.trace(self.run)

    @cached_property
    def whole(self) -> Fitter:
        kind = _IncrementalFitter if self.lineage and self.lineage.incremental else _RunFitter
        return kind(self.run, self.settings, self.lineage)

    @cached_property
    def train(self) -> Fitter:
        return Fitter(self._sides[0], self.settings, product_table(self.run.dataset))

    @property
    def held(self) -> Ratings:
        return self._sides[1]

    @cached_property
    def _sides(self) -> tuple[Ratings, Ratings]:
        return self.split.apply(self.run.dataset, self.settings.like)
