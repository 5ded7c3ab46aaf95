"""Small runs whose artifacts are written out and not trained, so that every answer is known."""

import numpy as np
import pandas as pd

from data.history.dataset import Dataset
from data.store import Store
from models.core.progress import silent
from models.embeddings.embedding import Embedding
from models.neighbours.lists import strongest
from models.training import segment_builder
from models.training.artifacts import NEIGHBOURS, SEGMENTS, map_name
from models.training.context import FitContext
from models.training.settings import Settings
from models.workflows import open_run


def dataset(likes, users=None, items=None, **pairs):
    """Events from a (users, items) array of likes. `users` and `items` are further columns of those tables."""
    user, item = np.nonzero(likes)
    tables = [
        pd.DataFrame({"id": ids, "name": ids} | (columns or {}))
        for prefix, count, columns in zip("ui", np.shape(likes), (users, items), strict=True)
        for ids in [[f"{prefix}{row}" for row in range(count)]]
    ]
    events = {"user": user.astype(np.int32), "item": item.astype(np.int32), "quantity": np.ones(len(user))}
    return Dataset("Handmade", "events", 1.0, *tables, pd.DataFrame(events | pairs).rename(columns={"last": "time"}))


def stored(home, data, users=None, items=None, similarity=None):
    """A run with its users and items at these positions, these (items, items) similarities, and its segments."""
    store = Store(home)
    run = open_run(store, store.save_dataset(data), Settings())
    points = [
        np.zeros((len(table), 2), np.float32) if at is None else np.asarray(at, np.float32)
        for table, at in ((data.users, users), (data.items, items))
    ]
    similarity = np.zeros((len(data.items),) * 2) if similarity is None else np.asarray(similarity, float)
    run.write(NEIGHBOURS, strongest(np.where(similarity > 0, similarity, -np.inf)).to_artifact())
    run.write(map_name("taste", 2), Embedding("taste", *points, *map(np.zeros_like, points)).to_artifact())
    run.write(SEGMENTS, segment_builder.build(FitContext(run), silent))
    return run


def islands(home, sizes, *, each=8, users=None, items=None, **pairs):
    """Groups of users of these sizes, each of which likes `each` items of its own and lies apart with them."""
    user_island, item_island = (np.repeat(np.arange(len(sizes)), count) for count in (sizes, each))
    data = dataset(user_island[:, None] == item_island, users, items, **pairs)
    rng = np.random.default_rng(0)
    points = [rng.normal(island[:, None] * [10, 3], 0.5) for island in (user_island, item_island)]
    return stored(home, data, *points, (item_island[:, None] == item_island) & ~np.eye(len(item_island), dtype=bool))
