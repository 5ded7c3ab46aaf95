"""Builds the forecast, and its back-test: all is fitted again without the last 30 days, and scored on those."""

import numpy as np
import pandas as pd
import scipy.sparse as sp

from data.history import interactions
from data.history.dataset import SIDES, Dataset, assemble
from data.store.folders import Artifact
from models.core.catalogue import product_table
from models.core.progress import Tick, silent, span
from models.evaluation import backtest, baselines
from models.evaluation.backtest import Backtest
from models.forecast import training, windows
from models.forecast.config import HORIZON
from models.forecast.fitted import Forecast
from models.forecast.history import History
from models.forecast.windows import NoForecast
from models.neighbours.lists import Neighbours, for_offers
from models.training.artifacts import NEIGHBOURS
from models.training.context import FitContext, Fitter
from models.training.settings import Settings
from models.training.stored import stored_map

FEWEST_BUYERS = 20


def build_forecast(context: FitContext, tick: Tick) -> Artifact:
    """Where there can be no forecast, the artifact holds only the `reason`."""
    run = context.run
    try:
        return _fit(
            run.dataset, context.whole, for_offers(run.read(NEIGHBOURS)), stored_map(run).items, tick
        ).to_artifact()
    except NoForecast as error:
        return Artifact(facts={"reason": str(error)})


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
    forecast = fit_afresh(earlier, settings, tick)
    return Backtest(history.date(cut), forecast, baselines.fit(past), bought, visits > 0, spent, items)


def before(dataset: Dataset, cut: pd.Timestamp) -> Dataset:
    """The data set as it stood then. It is ordered by id, since even the order of its rows may tell of later lines."""
    lines = interactions.between(dataset.interactions, None, cut)
    columns, tables = {str(name): values.to_numpy() for name, values in lines.items()}, {}
    for side in SIDES:
        labels, column = dataset.everyone(side)[["id", "name"]], side.removesuffix("s")
        tables[side] = labels.iloc[np.unique(columns[column])].sort_values("id")
        place = np.zeros(len(labels), np.int32)
        place[tables[side].index] = np.arange(len(tables[side]))
        columns[column] = place[columns[column]]
    facts = {"name": dataset.name, "kind": dataset.kind, "like": dataset.like}
    return assemble(tables["users"], tables["items"], interactions.arranged(columns), fees=dataset.fees, **facts)


def fit_afresh(dataset: Dataset, settings: Settings, tick: Tick = silent) -> Forecast:
    """The neighbours, the map and the forecast, from this data set alone."""
    fitter = Fitter(dataset.ratings(settings.like), settings, product_table(dataset))
    neighbours = fitter.offer_neighbours(span(tick, 0, 0.3))
    positions = fitter.embedding("taste", 2, span(tick, 0.3, 0.6)).items
    return _fit(dataset, fitter, neighbours, positions, span(tick, 0.6, 1))


def _fit(dataset: Dataset, fitter: Fitter, neighbours: Neighbours, positions: np.ndarray, tick: Tick) -> Forecast:
    settings = fitter.settings
    return training.fit(
        dataset, neighbours, positions, settings.forecast(), like=settings.like, seed=settings.seed, tick=tick
    )
