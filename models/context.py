"""What the artifacts of a run are built from. Each fit is made once, however many artifacts need it."""

import hashlib
import importlib
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from data.ratings import Ratings
from data.runs import Run
from models.embeddings.embedding import Embedding
from models.neighbours.lists import Neighbours
from models.neighbours.similarity import Similarity
from models.progress import Tick, silent, span
from models.settings import Settings

if TYPE_CHECKING:
    from models.neighbours.dgn import Dgn


class Fitter:
    """Fits models to one set of ratings. `item_ids` orient the taste map; row numbers do where there are none."""

    def __init__(self, ratings: Ratings, settings: Settings, item_ids: pd.Series | None = None) -> None:
        self.ratings, self.settings = ratings, settings
        self._item_ids = range(ratings.shape[1]) if item_ids is None else item_ids
        self._similarity: Dgn | None = None
        self._embeddings: dict[tuple[str, int], Embedding] = {}

    def similarity(self, tick: Tick = silent) -> "Dgn":
        from models.neighbours import dgn

        if self._similarity is None:
            self._similarity = dgn.fit(self.ratings, hidden=self.settings.hidden, seed=self.settings.seed, tick=tick)
        return self._similarity

    def published_similarity(self, tick: Tick = silent) -> Similarity:
        from models.neighbours import published

        return published.fit(self.ratings, hidden=self.settings.hidden, seed=self.settings.seed, tick=tick)

    def neighbours(self, tick: Tick = silent) -> Neighbours:
        return self.similarity(tick).lists()

    def shown_neighbours(self, tick: Tick = silent) -> Neighbours:
        """By the DGN that the settings choose."""
        return self.neighbours(tick) if self.settings.dgn == "default" else self.published_similarity(tick).lists()

    def embedding(self, model: str, dims: int, tick: Tick = silent) -> Embedding:
        if (model, dims) not in self._embeddings:
            self._embeddings[model, dims] = self._fit(model, dims, tick)
        return self._embeddings[model, dims]

    def _fit(self, model: str, dims: int, tick: Tick) -> Embedding:
        fit = importlib.import_module(f"models.embeddings.{model}").fit
        if model != "taste":
            return fit(self.ratings, dims=dims, seed=self.settings.seed, tick=tick)
        share = 0.4 if self._similarity is None else 0.0
        nearest = self.similarity(span(tick, 0, share)).nearest
        return fit(self.ratings, nearest, self._anchors(dims), seed=self.settings.seed, tick=span(tick, share, 1))

    def _anchors(self, dims: int) -> np.ndarray:
        """(items, dims): a point that follows from the item's id alone, so that newer data gives a familiar map."""
        digests = b"".join(hashlib.shake_128(str(name).encode()).digest(2 * dims) for name in self._item_ids)
        return np.frombuffer(digests, "<i2").reshape(-1, dims) / 2**15


class FitContext:
    """`whole` fits what is shown. `train` fits what is scored on `held`."""

    def __init__(self, run: Run) -> None:
        self.run, self.settings = run, Settings(**run.settings)
        self.whole = Fitter(run.ratings, self.settings, run.dataset.items["id"])

    @cached_property
    def train(self) -> Fitter:
        return Fitter(self._split[0], self.settings, self.run.dataset.items["id"])

    @property
    def held(self) -> Ratings:
        return self._split[1]

    @cached_property
    def _split(self) -> tuple[Ratings, Ratings]:
        return self.run.ratings.split(self.settings.seed)
