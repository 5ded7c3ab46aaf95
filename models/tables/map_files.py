"""A map, its neighbours and its predictions as tables for other programs."""

import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from data.export.spreadsheets import defused, defused_ids
from data.store.runs import Run
from models.embeddings.embedding import ITEM_BIAS, USER_BIAS, Embedding
from models.neighbours.lists import Neighbours
from models.training import artifacts
from models.training.stored import stored_segments


def map_tables(run: Run, name: str, pairs: pd.DataFrame | None = None) -> dict[str, pd.DataFrame]:
    """`users`, `items` and `neighbours`, the `rule` that the taste map predicts by, and `predictions` for any pairs."""
    embedding = Embedding.from_artifact(run.read(name))
    tables = {f"{side}s": _points(run, embedding, side) for side in ("user", "item")} | {"neighbours": _neighbours(run)}
    if embedding.model == "taste":
        low, high = embedding.weights.get("scale", (np.nan, np.nan))
        rule = {name: float(embedding.weights[name]) for name in ("slope", "reach")}
        tables["rule"] = pd.DataFrame([rule | {"lowest": low, "highest": high}])
    return tables if pairs is None else tables | {"predictions": _predictions(run, embedding, pairs)}


def as_csv(table: pd.DataFrame) -> bytes:
    content = io.BytesIO()
    pyarrow.csv.write_csv(pa.Table.from_pandas(table, preserve_index=False), content)
    return content.getvalue()


def _predictions(run: Run, embedding: Embedding, pairs: pd.DataFrame) -> pd.DataFrame:
    """In the order of `pairs`, and empty where an id is not in the data set."""
    users = pd.Index(run.dataset.users["id"]).get_indexer(pd.Index(pairs["user"]))
    items = pd.Index(run.dataset.items["id"]).get_indexer(pd.Index(pairs["item"]))
    predictions = np.where((users >= 0) & (items >= 0), embedding.predict(users, items), np.nan)
    ids = {side: defused_ids(pairs[side].astype("str")) for side in ("user", "item")}
    return pd.DataFrame(ids | {"prediction": predictions})


def _points(run: Run, embedding: Embedding, side: str) -> pd.DataFrame:
    labels, points = getattr(run.dataset, f"{side}s"), getattr(embedding, f"{side}s")
    spread = getattr(embedding, f"{side}_spread")
    axes = ["x", "y", "z", *(f"axis_{number}" for number in range(4, points.shape[1] + 1))][: points.shape[1]]
    table = pd.DataFrame({"id": defused_ids(labels["id"])} | dict(zip(axes, points.T, strict=True)))
    if spread.any():
        table[[f"{axis}_spread" for axis in axes]] = spread
    if (bias := USER_BIAS if side == "user" else ITEM_BIAS) in embedding.weights:
        table["offset"] = embedding.weights[bias]
    table = table.assign(likes=getattr(run.ratings, f"{side}_likes"), name=defused(labels["name"]))
    if run.has(artifacts.SEGMENTS):
        found = stored_segments(run)
        table["segment"] = defused(pd.Series([*found.names, ""])).array.take(getattr(found, f"{side}s"))
    return table


def _neighbours(run: Run) -> pd.DataFrame:
    lists = Neighbours.from_artifact(run.read(artifacts.NEIGHBOURS))
    ids = defused_ids(run.dataset.items["id"]).array
    item, place = np.nonzero(lists.index >= 0)
    neighbour, score = lists.index[item, place], lists.strength[item, place]
    return pd.DataFrame({"item": ids[item], "neighbour": ids[neighbour], "score": score})
