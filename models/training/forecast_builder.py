"""Builds the forecast, and its back-test: all is fitted again without the last 30 days, and scored on those."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from data.history import interactions
from data.history.dataset import LABELS, SIDES, Dataset, assemble
from data.history.ratings import Ratings
from data.store.folders import Artifact
from data.store.runs import Run
from models.core import likeness
from models.core.catalogue import product_table
from models.core.progress import Tick, silent, span
from models.evaluation import backtest, baselines
from models.evaluation.backtest import Backtest
from models.forecast import ranker, training, unsold, windows
from models.forecast.config import HORIZON
from models.forecast.fitted import Forecast
from models.forecast.history import History
from models.forecast.windows import NoForecast
from models.neighbours.lists import for_offers
from models.training import launches
from models.training.artifacts import NEIGHBOURS
from models.training.context import FitContext, Fitter
from models.training.settings import Settings

FEWEST_BUYERS = 20


def build_forecast(context: FitContext, tick: Tick) -> Artifact:
    """Where there can be no forecast, the artifact holds the `reason`, and a ranker in its place."""
    run, fitter, facts = context.run, context.whole, {}
    try:
        forecast = _fit(run.dataset, fitter, tick)
    except NoForecast as error:
        forecast, facts = _fit_ranker(run, fitter, tick), {"reason": str(error)}
    config = context.settings.forecast()
    forecast = unsold.described(forecast, ~run.dataset.sold, config.affinity)
    is_new = launches.new_products(run, config.launches)
    stored = replace(forecast, stopped=forecast.stopped & ~is_new).to_artifact()
    return replace(stored, facts=stored.facts | facts)


def build_backtest(context: FitContext, tick: Tick) -> Artifact:
    """Where there can be no test, the artifact holds only the `reason`."""
    dataset, settings = context.run.dataset, context.settings
    try:
        history = windows.choose(dataset, settings.like, settings.forecast().windows)[0]
    except NoForecast as error:
        return Artifact(facts={"reason": str(error)})
    try:
        found = hold(dataset, history, settings, span(tick, 0, 0.9))
    except NoForecast:
        return Artifact(facts={"reason": f"Without its last {HORIZON} days, the data is too little to test on."})
    stored, (tables, facts) = found.to_artifact(), backtest.judge(found, events=dataset.kind == "events")
    return Artifact(stored.arrays, tables, stored.facts | facts)


def hold(dataset: Dataset, history: History, settings: Settings, tick: Tick = silent) -> Backtest:
    """A forecast of the history's last 30 days from what came before, and what happened in them."""
    cut = history.days - HORIZON
    earlier = before(dataset, history.date(cut))
    past = windows.choose(earlier, settings.like, settings.forecast().windows)[0]
    users, items = (pd.Index(getattr(earlier, side)["id"]).get_indexer(getattr(dataset, side)["id"]) for side in SIDES)
    after = history.between(cut, history.days)
    known = (users[after.user] >= 0) & (items[after.item] >= 0)
    if len(np.unique(after.user[known])) < FEWEST_BUYERS:
        raise NoForecast
    places = users[after.user[known]], items[after.item[known]]
    bought = sp.csr_array((np.ones(known.sum(), bool), places), past.shape).astype(np.float32)
    visits, spent = np.zeros((2, past.shape[0]))
    visits[users[users >= 0]], spent[users[users >= 0]] = (
        after.visits[users >= 0],
        after.by_user(after.spend)[users >= 0],
    )
    forecast = _fit(earlier, Fitter(earlier.ratings(settings.like), settings, product_table(earlier)), tick)
    return Backtest(history.date(cut), forecast, baselines.fit(past), bought, visits > 0, spent, items)


def before(dataset: Dataset, cut: pd.Timestamp) -> Dataset:
    """The data set as it stood then. It is ordered by id, since even the order of its rows may tell of later lines."""
    lines = interactions.between(dataset.interactions, None, cut)
    columns, tables = {str(name): values.to_numpy() for name, values in lines.items()}, {}
    for side in SIDES:
        column = side.removesuffix("s")
        labels = dataset.everyone(side) if side == "items" else dataset.everyone(side)[LABELS]
        tables[side] = labels.iloc[np.unique(columns[column])].sort_values("id")
        place = np.zeros(len(labels), np.int32)
        place[tables[side].index] = np.arange(len(tables[side]))
        columns[column] = place[columns[column]]
    facts: dict[str, Any] = {"name": dataset.name, "kind": dataset.kind, "like": dataset.like}
    return assemble(tables["users"], tables["items"], interactions.arranged(columns), fees=dataset.fees, **facts)


def _fit(dataset: Dataset, fitter: Fitter, tick: Tick) -> Forecast:
    settings = fitter.settings
    fit_likeness = partial(likeness.fit, catalogue=fitter.catalogue, config=settings.method("default").likeness)
    return training.fit(dataset, fit_likeness, settings.forecast(), like=settings.like, seed=settings.seed, tick=tick)


def _fit_ranker(run: Run, fitter: Fitter, tick: Tick) -> Forecast:
    """On a part of the ratings the neighbours are the closed form, which needs no training."""
    settings = fitter.settings

    def fit_sources(part: Ratings) -> ranker.Sources:
        of_part = Fitter(part, settings, fitter.items)
        of_part.method, of_part.catalogue = "closed-form", fitter.catalogue
        return of_part.offer_neighbours(), of_part.likeness

    sources = for_offers(run.read(NEIGHBOURS)), fitter.likeness
    return ranker.fit(
        run.dataset, sources, fit_sources, settings.forecast(), like=settings.like, seed=settings.seed, tick=tick
    )
