"""A map as tables: its positions, its neighbours and its predictions."""

from typing import Any

import numpy as np
import pandas as pd

from data.export.spreadsheets import defused_ids
from data.history.dataset import LABELS, SIDES, Side
from data.store.runs import Run
from data.words import words_for
from models.embeddings.embedding import ITEM_BIAS, USER_BIAS, Embedding
from models.neighbours.lists import Neighbours
from models.tables.columns import detail_table, likes_title
from models.tables.registry import Export, in_file, on_page
from models.training import artifacts
from models.training.stored import stored_map, stored_segments


@on_page("coordinates")
def coordinates(run: Run, dims: int) -> Export:
    """Of the map that is drawn, which is the flat one until the 3D one is ready."""
    embedding = stored_map(run, dims=dims if run.has(artifacts.map_name("taste", dims)) else 2)
    words, parts = words_for(run.dataset.kind), []
    for side, kind in zip(SIDES, (words.user, words.item), strict=True):
        points, likes = getattr(embedding, side).astype(float).round(5), likes_title(run, side)
        axes: dict[str, Any] = dict(zip("xyz", points.T, strict=False))
        table = detail_table(run, side, np.arange(len(points)), kind=kind, **axes)
        parts.append(table[[*LABELS, "kind", *axes, "segment", likes]].astype({likes: "Int64"}))
    return Export(pd.concat(parts, ignore_index=True), f"coordinates {run.dataset.name}")


@in_file("users.csv", "id", "x", "y")
def users(run: Run, embedding: Embedding) -> Export:
    return Export(_points(run, embedding, "users"))


@in_file("items.csv", "id", "x", "y")
def items(run: Run, embedding: Embedding) -> Export:
    return Export(_points(run, embedding, "items"))


@in_file("neighbours.csv", "item", "neighbour", "score")
def neighbours(run: Run) -> Export:
    lists = Neighbours.from_artifact(run.read(artifacts.NEIGHBOURS))
    ids = defused_ids(run.dataset.items["id"]).array
    item, place = np.nonzero(lists.index >= 0)
    neighbour, score = lists.index[item, place], lists.strength[item, place]
    return Export(pd.DataFrame({"item": ids[item], "neighbour": ids[neighbour], "score": score}))


@in_file("rule.csv", "slope", "reach")
def rule(_: Run, embedding: Embedding) -> Export:
    """What the taste map predicts by."""
    lowest, highest = embedding.weights.get("scale", (np.nan, np.nan))
    shape = {name: float(embedding.weights[name]) for name in ("slope", "reach")}
    return Export(pd.DataFrame([shape | {"lowest": lowest, "highest": highest}]))


@in_file("predictions.csv", "user", "item", "prediction")
def predictions(run: Run, embedding: Embedding, pairs: pd.DataFrame) -> Export:
    """In the order of `pairs`, and empty where an id is not in the data set."""
    users = pd.Index(run.dataset.users["id"]).get_indexer(pd.Index(pairs["user"]))
    items = pd.Index(run.dataset.items["id"]).get_indexer(pd.Index(pairs["item"]))
    is_known = (users >= 0) & (items >= 0)
    ids = {side: defused_ids(pairs[side].astype("str")) for side in ("user", "item")}
    table = pd.DataFrame(ids | {"prediction": np.where(is_known, embedding.predict(users, items), np.nan)})
    if is_known.all():
        return Export(table)
    unknown = f"{(~is_known).sum():,} of {len(pairs):,} pairs"
    return Export(table, notes=[f"{unknown} have no prediction: their user or item is not in the data."])


def _points(run: Run, embedding: Embedding, side: Side) -> pd.DataFrame:
    labels, points, one = getattr(run.dataset, side), getattr(embedding, side), side.removesuffix("s")
    axes = ["x", "y", "z", *(f"axis_{number}" for number in range(4, points.shape[1] + 1))][: points.shape[1]]
    table = pd.DataFrame({"id": defused_ids(labels["id"])} | dict(zip(axes, points.T, strict=True)))
    if (spread := getattr(embedding, f"{one}_spread")).any():
        table[[f"{axis}_spread" for axis in axes]] = spread
    if (bias := USER_BIAS if side == "users" else ITEM_BIAS) in embedding.weights:
        table["offset"] = embedding.weights[bias]
    table = table.assign(likes=getattr(run.ratings, f"{one}_likes"), name=labels["name"])
    if run.has(artifacts.SEGMENTS):
        segments = stored_segments(run)
        table["segment"] = pd.array([*segments.names, ""], dtype="str").take(getattr(segments, side))
    return table
