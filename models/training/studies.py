"""Builds the evidence on the Compare view: each model and method is fitted again, and scored on held-out ratings."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from data.store.folders import Artifact
from models.core.progress import Tick, span
from models.evaluation import map_metrics
from models.evaluation.catalogue_gain import measure_gain
from models.evaluation.quality import NU, Quality
from models.evaluation.ranking import Ranking
from models.neighbours.lists import Neighbours, Rows, lists_of
from models.training.context import FitContext, Fitter
from models.training.registry import METHODS, NETWORKS

Methods = dict[str, tuple[Rows, Neighbours]]
"""Each method's similarities, and the lists that it makes of them."""
UNITS = (50, 100, 150, 200, 250, 300)


def recommendations(context: FitContext, tick: Tick) -> Artifact:
    """The held-out ranking of the lists that offers come from, and of offering everyone the best-sellers."""
    train = context.train
    lists = train.offer_neighbours(tick)
    ranking = Ranking(train.ratings, context.held)
    return Artifact(
        facts={"ranking": ranking.of_lists(lists), "best_sellers": ranking.of_popularity()} | ranking.counts
    )


def catalogue_gain(context: FitContext, tick: Tick) -> Artifact:
    """
    The table `gain` is as `measure_gain` gives it, and is missing where the catalogue was not used. The
    facts have the `columns` that there are to learn from, and how many items have a list either way.
    """
    train, ranking = context.train, Ranking(context.train.ratings, context.held)
    facts: dict[str, Any] = {
        "columns": list(dict.fromkeys(field.column for field in train.catalogue.fields))
    } | ranking.counts
    if not train.likeness:
        return Artifact(facts=facts)
    fitted = []
    for start, fitter in ((0.0, train.without_catalogue()), (0.5, train)):
        embedding = fitter.embedding("taste", 2, span(tick, start, start + 0.5))
        fitted.append((fitter.neighbours(), embedding))
    listed = [int(np.count_nonzero(lists.index[:, 0] >= 0)) for lists, _ in fitted]
    facts |= {"lift": train.likeness.lift, "listed_without": listed[0], "listed_with": listed[1]}
    return Artifact(tables={"gain": measure_gain(ranking, *fitted)}, facts=facts)


def baselines(context: FitContext, tick: Tick) -> Artifact:
    """The table `quality` has a row for each method and ν."""
    tests = _Tests(context)
    methods = _networks(context.train, span(tick, 0, 0.55)) | _classics(context.train, span(tick, 0.55, 0.7))
    return Artifact(tables={"quality": tests.measure(methods, span(tick, 0.7, 1))}, facts=tests.counts)


def hidden_units(context: FitContext, tick: Tick) -> Artifact:
    """The table `quality` has a row for each number of hidden units, network and ν."""
    tests, tables = _Tests(context), []
    for place, hidden in enumerate(UNITS):
        stretch = span(tick, place / len(UNITS), (place + 1) / len(UNITS))
        methods = _networks(
            Fitter(context.train.ratings, replace(context.settings, hidden=hidden)), span(stretch, 0, 0.8)
        )
        tables.append(tests.measure(methods, span(stretch, 0.8, 1)).assign(hidden=hidden))
    return Artifact(tables={"quality": pd.concat(tables, ignore_index=True)}, facts=tests.counts)


def method_lists(context: FitContext, tick: Tick) -> Artifact:
    """Every method's lists, from all ratings. Read them with `stored_lists`."""
    methods = _networks(context.whole, span(tick, 0, 0.75)) | _classics(context.whole, span(tick, 0.75, 1))
    arrays: dict[str, np.ndarray] = {}
    for method, (_, lists) in methods.items():
        shown = context.whole.neighbours() if method == "default" else lists  # with the catalogue, as on Explore
        arrays |= shown.arrays(f"{method}-")
    return Artifact(arrays=arrays)


class _Tests:
    """Q on the training ratings, as in the paper, and beside it the ranking of held-out likes."""

    def __init__(self, context: FitContext) -> None:
        self.quality, self.ranking = Quality(context.train.ratings), Ranking(context.train.ratings, context.held)
        self.counts = self.quality.counts | self.ranking.counts

    def measure(self, methods: Methods, tick: Tick) -> pd.DataFrame:
        measured = self.quality.measure({name: rows for name, (rows, _) in methods.items()}, span(tick, 0, 0.7))
        tables = []
        for done, (name, (q_user, q_item)) in enumerate(measured.items(), 1):
            ranking = np.full(len(NU), self.ranking.of_lists(methods[name][1]), float)
            tables.append(
                pd.DataFrame({"method": name, "nu": NU, "q_user": q_user, "q_item": q_item, "ranking": ranking})
            )
            tick(0.7 + 0.3 * done / len(measured), None)
        return pd.concat(tables, ignore_index=True)


def _networks(fitter: Fitter, tick: Tick) -> Methods:
    found = {}
    for place, name in enumerate(NETWORKS):
        network = fitter.similarity(name, span(tick, place / len(NETWORKS), (place + 1) / len(NETWORKS)))
        found[name] = network.rows, network.lists()
    return found


def _classics(fitter: Fitter, tick: Tick) -> Methods:
    rows = {name: fitter.similarity(name).rows for name in METHODS if name not in NETWORKS}
    return {name: (rows[name], lists) for name, lists in lists_of(rows, fitter.ratings.item_likes, tick).items()}


def metrics(context: FitContext, tick: Tick, *, model: str, dims: int) -> Artifact:
    """Of the model, fitted without the held-out ratings."""
    embedding = context.train.embedding(model, dims, span(tick, 0, 0.8))
    return map_metrics.evaluate(embedding, context.train.ratings, context.held)
