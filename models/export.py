"""A map, its neighbours and its predictions as CSV files for other programs."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from data.errors import DataError
from data.exports import HEADINGS, is_export
from data.formulas import defused, defused_ids
from data.runs import Run
from models import artifacts
from models.embeddings import rules
from models.embeddings.embedding import Embedding
from models.neighbours.lists import Neighbours


def prepare(folder: Path) -> None:
    """Makes the folder, and refuses one in which a file that is not an earlier export would be overwritten."""
    folder.mkdir(parents=True, exist_ok=True)
    for path in (folder / name for name in HEADINGS):
        if path.exists() and not is_export(path):
            raise DataError(f"The export would overwrite {path}. Choose another folder.")


def write(run: Run, embedding: Embedding, folder: Path) -> None:
    """users.csv, items.csv, neighbours.csv, and rule.csv with the numbers that the taste map predicts by."""
    _save(_points(run, embedding, "user"), folder / "users.csv")
    _save(_points(run, embedding, "item"), folder / "items.csv")
    _save(_neighbours(run), folder / "neighbours.csv")
    if embedding.model == "taste":
        low, high = embedding.weights.get("scale", (np.nan, np.nan))
        rule = {name: float(embedding.weights[name]) for name in ("slope", "reach")}
        _save(pd.DataFrame([rule | {"lowest": low, "highest": high}]), folder / "rule.csv")


def write_predictions(run: Run, embedding: Embedding, pairs: pd.DataFrame, folder: Path) -> int:
    """predictions.csv, in the order of `pairs`. Gives the number left empty because an id is not in the data set."""
    users = pd.Index(run.dataset.users["id"]).get_indexer(pd.Index(pairs["user"]))
    items = pd.Index(run.dataset.items["id"]).get_indexer(pd.Index(pairs["item"]))
    known = (users >= 0) & (items >= 0)
    predictions = np.where(known, rules.predict(embedding, users, items), np.nan)
    ids = {side: defused_ids(pairs[side].astype("str")) for side in ("user", "item")}
    _save(pd.DataFrame(ids | {"prediction": predictions}), folder / "predictions.csv")
    return int(np.count_nonzero(~known))


def _points(run: Run, embedding: Embedding, side: str) -> pd.DataFrame:
    labels, points = getattr(run.dataset, f"{side}s"), getattr(embedding, f"{side}s")
    spread = getattr(embedding, f"{side}_spread")
    axes = ["x", "y", "z", *(f"axis_{number}" for number in range(4, points.shape[1] + 1))][: points.shape[1]]
    table = pd.DataFrame({"id": defused_ids(labels["id"])} | dict(zip(axes, points.T, strict=True)))
    if spread.any():
        table[[f"{axis}_spread" for axis in axes]] = spread
    if f"{side}_offset" in embedding.weights:
        table["offset"] = embedding.weights[f"{side}_offset"]
    return table.assign(likes=getattr(run.ratings, f"{side}_likes"), name=defused(labels["name"]))


def _neighbours(run: Run) -> pd.DataFrame:
    lists = Neighbours.from_artifact(run.read(artifacts.NEIGHBOURS))
    ids = defused_ids(run.dataset.items["id"]).array
    item, place = np.nonzero(lists.index >= 0)
    neighbour, score = lists.index[item, place], lists.strength[item, place]
    return pd.DataFrame({"item": ids[item], "neighbour": ids[neighbour], "score": score})


def _save(table: pd.DataFrame, path: Path) -> None:
    with path.open("wb") as file:
        pyarrow.csv.write_csv(pa.Table.from_pandas(table, preserve_index=False), file)
