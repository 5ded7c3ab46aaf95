"""Runs with a real forecast on plain cosine neighbours and a random map, which need no TensorFlow."""

from dataclasses import replace

import numpy as np
import pandas as pd

from data.history import interactions
from data.history.dataset import assemble
from models.forecast.config import ForecastConfig
from models.training import pipeline
from models.training.artifacts import FORECAST
from models.training.settings import Settings
from tests import handmade


def forecast_run(home, dataset, config=None):
    likes = dataset.ratings().likes
    both = (likes.T @ likes).toarray()
    cosines = both / np.sqrt(np.outer(both.diagonal() + 1, both.diagonal() + 1)) * (1 - np.eye(len(both)))
    rng = np.random.default_rng(0)
    run = handmade.stored(home, dataset, *(rng.random((count, 2)) for count in likes.shape), cosines)
    run.settings = Settings(like=run.settings["like"], forecasts={"default": config or ForecastConfig()}).manifest()
    pipeline.build(run, [FORECAST])
    return run


def with_lines(dataset, lines, **changes):
    """The data set with these lines in any order, which refer to the rows of everyone."""
    arranged = interactions.arranged({name: column.to_numpy() for name, column in lines.items()})
    facts = {name: getattr(dataset, name) for name in ("name", "kind", "like", "orders")}
    return replace(assemble(dataset.everyone("users"), dataset.everyone("items"), arranged, **facts), **changes)


def shuffled(dataset):
    """With its purchases' products dealt out anew."""
    lines = dataset.interactions.query("quantity > 0")
    return with_lines(dataset, lines.assign(item=np.random.default_rng(0).permutation(lines["item"].to_numpy())))


def named(dataset, lines):
    """The lines with ids in place of row numbers."""
    ids = {side: dataset.everyone(f"{side}s")["id"].to_numpy()[lines[side]] for side in ("user", "item")}
    return lines.assign(**ids)


CUT = pd.Timestamp("2025-10-01")
