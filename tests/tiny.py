"""Runs made by hand, for tests whose answers must be known exactly."""

from pathlib import Path

import numpy as np
import pandas as pd

from data.history.dataset import Dataset
from data.store.runs import Run
from models.embeddings.embedding import Embedding


def tiny_run(*, users=None, items=None, likes=((0, 0),), folder=Path("unwritten")):
    """`users` and `items` are columns by name, and `likes` is (user, item) pairs."""
    user, item = np.array(likes, np.int32).T
    pairs = pd.DataFrame({"user": user, "item": item, "quantity": 1.0})
    dataset = Dataset("Tiny", "events", 1, _table(users, user.max() + 1), _table(items, item.max() + 1), pairs)
    return Run("tiny", folder, lambda: folder, dataset, {"like": None})


def scattered(run, dims=2):
    """A map with every point at random in the unit square or cube."""
    users, items = (np.random.default_rng(size).random((size, dims)) for size in run.ratings.shape)
    return Embedding("taste", users, items, users / 10, items / 10)


def _table(columns, rows):
    table = pd.DataFrame(columns or {}, index=None if columns else range(rows))
    ids = table.get("id", table.index.astype(str))
    return table.assign(id=ids, name=table.get("name", ids))
