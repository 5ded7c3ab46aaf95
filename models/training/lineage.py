"""How a run follows on from an earlier one: who is the same, and whose likes have changed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import scipy.sparse as sp

from data.errors import StoreError
from data.store.runs import Run
from models.embeddings.embedding import Embedding
from models.training.artifacts import SEGMENTS
from models.training.stored import stored_map

TRIED = 0.5  # any value that tells a low rating from a like


@dataclass(frozen=True, eq=False)
class Lineage:
    """`users` and `items` give each one's row in `parent`, or -1 for a new one."""

    run: Run
    parent: Run
    users: np.ndarray
    items: np.ndarray

    @cached_property
    def incremental(self) -> bool:
        """Whether the earlier map is kept. One of another method, or of other items altogether, is drawn anew."""
        earlier = self.embedding(2)
        placeable = earlier is not None and "drawn_nearness" in earlier.weights
        return self.run.incremental and placeable and bool((self.users >= 0).any() and (self.items >= 0).any())

    @cached_property
    def changed(self) -> np.ndarray:
        """(users,): who is new, or has other likes or low ratings than before."""
        now, before = self.run.ratings.profiles(TRIED), self.parent.ratings.profiles(TRIED)[self.users]
        return (self.users < 0) | (abs(self.in_parent(now) - before).sum(axis=1) + now @ (self.items < 0) > 0)

    def in_parent(self, profiles: sp.csr_array) -> sp.csr_array:
        """(rows, this run's items) as (rows, the parent's items). New items drop out."""
        old = np.flatnonzero(self.items >= 0)
        shape = len(self.items), len(self.parent.dataset.items)
        return profiles @ sp.csr_array((np.ones(len(old), np.float32), (old, self.items[old])), shape)

    def embedding(self, dims: int) -> Embedding | None:
        """The parent's taste map, if it has a sound one of this size."""
        try:
            return stored_map(self.parent, dims=dims)
        except StoreError:
            return None

    def points(self, earlier: Embedding) -> np.ndarray:
        """(users + items, dims): where each was, or NaN."""
        sides = (earlier.users, self.users), (earlier.items, self.items)
        return np.vstack([np.where(rows[:, None] >= 0, points[rows], np.nan) for points, rows in sides])


def trace(run: Run) -> Lineage | None:
    """None if the run has no parent whose segments can still be read."""
    try:
        if (parent := run.parent()) is None:
            return None
        parent.read(SEGMENTS)
    except StoreError:
        return None
    users, items = (
        pd.Index(getattr(parent.dataset, side)["id"]).get_indexer(pd.Index(getattr(run.dataset, side)["id"]))
        for side in ("users", "items")
    )
    return Lineage(run, parent, users, items)
