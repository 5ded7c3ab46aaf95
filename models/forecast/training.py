"""Learning the forecast from the data's own earlier periods."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.special import expit
from threadpoolctl import threadpool_limits

from data.history.dataset import Dataset
from data.history.ratings import Ratings
from models.core import blocks
from models.core.likeness import Likeness
from models.core.progress import Tick, silent, span
from models.forecast import affinity, customer_features, fitted, intervals, network, product_features, snapshot, windows
from models.forecast.config import HORIZON, YEAR, ForecastConfig
from models.forecast.fitted import Forecast
from models.forecast.history import History
from models.forecast.network import Examples, Network
from models.forecast.snapshot import Snapshot

FitLikeness = Callable[[Ratings], Likeness | None]


@dataclass(frozen=True, eq=False)
class _Period:
    """`values` is (2, 2): the real and the guessed spend, on first purchases and on reorders."""

    start: int
    orders: Examples
    spending: Examples
    first_purchases: Examples
    repeats: Examples
    values: np.ndarray
    then: Snapshot | None


@dataclass(frozen=True, eq=False)
class _Learned:
    """`values` corrects the guessed spend on first purchases and on reorders."""

    values: np.ndarray
    new: Network
    again: Network | None
    rough: Network
    ordering: list[Network]
    spending: list[Network]


def fit(
    dataset: Dataset,
    fit_likeness: FitLikeness,
    config: ForecastConfig,
    *,
    like: float | None = None,
    seed: int = 0,
    tick: Tick = silent,
) -> Forecast:
    """
    Raises `NoForecast` where the data cannot tell.

    Every signal is worked out anew for each period, from what came before it. One that was fitted to the whole history,
    such as the run's neighbours, owes some links to the very purchases that are learned from, and promises too much.
    """
    parts, renewals = _in_parts(dataset, fit_likeness, config, like, seed, tick)
    forecast = _with_renewals(fitted.interleaved(parts), renewals)
    return replace(forecast, money="spend" in dataset.interactions).with_all_had(dataset)


def _in_parts(
    dataset: Dataset,
    fit_likeness: FitLikeness,
    config: ForecastConfig,
    like: float | None,
    seed: int,
    tick: Tick,
) -> tuple[list[Forecast], np.ndarray]:
    """
    A large shop's customers are dealt into parts. The first is learned from, and describes the products for all.
    Gives a forecast for each part, and the `renewals` of all.
    """
    whole, cuts = windows.choose(dataset, like, config.windows)
    parts, seasonal = -(-len(whole) // config.largest_part), cuts[0] >= YEAR + 2 * HORIZON
    history = whole.part(0, parts)
    stopped, renewals = _over_all_customers(replace(whole), config)  # a copy, whose caches go with it
    season = customer_features.season(history, config.features) if seasonal else 0.0
    together = partial(blocks.together, most=config.threads)
    with threadpool_limits(1):
        at = _snapshots(history, fit_likeness, config)
        studies = [partial(_study, history, at, cut, seasonal, config, seed, keep=cut == cuts[0]) for cut in cuts]
        now, *studied = together([partial(at, history), *studies], span(tick, 0, 0.6))
        learned = _learn(studied, config, seed, span(tick, 0.6, 0.8))
        measured = _errors(studied[0].then, history.between(cuts[0], cuts[0] + HORIZON), learned, config, seed)
        del studied

        def of_part(number: int) -> Forecast:
            theirs = snapshot.among(now, whole.part(number, parts), config) if number else now
            return _forecast(theirs, learned, np.arange(len(theirs.past.first)), season, config)

        found = together([partial(of_part, each) for each in range(parts)], span(tick, 0.8, 1))
    return [replace(found[0], stopped=stopped, **measured), *found[1:]], renewals


def _over_all_customers(whole: History, config: ForecastConfig) -> tuple[np.ndarray, np.ndarray]:
    """Which products have stopped selling, and the `renewals`. One that is due for renewal has not stopped."""
    stopped = product_features.stopped(whole, config.stopped)
    renewals = product_features.renewals(whole, config.renewals)
    stopped[whole.pair_item[renewals > 0]] = False
    return stopped, renewals


def _snapshots(history: History, fit_likeness: FitLikeness, config: ForecastConfig) -> Callable[[History], Snapshot]:
    """What describes the history, or any start of it, all with the same signals."""
    latest = fit_likeness(history.ratings())
    if latest is None:
        return lambda past: snapshot.at(past, None, config)

    def at(past: History) -> Snapshot:
        likeness = latest if past is history else fit_likeness(past.ratings()) or affinity.by_features_alone(latest)
        return snapshot.at(past, likeness, config)

    return at


def _with_renewals(forecast: Forecast, renewals: np.ndarray) -> Forecast:
    """With no less than these chances for the entries of `own`, and the orders and the spend that they bring."""
    if not renewals.any():
        return forecast
    own = forecast.own
    user = np.repeat(np.arange(own.shape[0]), np.diff(own.indptr))
    chance, ordering = own.data * forecast.ordering[user], forecast.ordering.copy()
    added = (renewals - chance).clip(0)
    np.maximum.at(ordering, user, renewals)
    within = ((chance + added) / ordering[user]).astype(np.float32)
    spend = forecast.spend + np.bincount(user, added * forecast.own_value, own.shape[0])
    return replace(
        forecast, ordering=ordering, spend=spend, own=sp.csr_array((within, own.indices, own.indptr), own.shape)
    )


def _study(
    history: History,
    at: Callable[[History], Snapshot],
    cut: int,
    seasonal: bool,
    config: ForecastConfig,
    seed: int,
    *,
    keep: bool,
) -> _Period:
    then, after = at(history.between(0, cut)), history.between(cut, cut + HORIZON)
    rng, sampling = np.random.default_rng([seed, cut]), config.sampling
    season = customer_features.season(then.past, config.features) if seasonal else 0.0
    users = snapshot.returned(then, after, rng, sampling)
    return _Period(
        cut,
        snapshot.orders(then, after, season),
        snapshot.spending(then, after, season, sampling),
        snapshot.first_purchases(then, after, users, rng, sampling),
        snapshot.repeats(then, after, users, rng, sampling),
        _values(then, after),
        then if keep else None,
    )


def _values(then: Snapshot, after: History) -> np.ndarray:
    user, item, spend = after.pair_user, after.pair_item, after.by_pair(after.spend)
    place, (by_user, by_item) = then.past.find(user, item), then.line_values()
    new, again = (place < 0) & (then.past.visits[user] > 0) & (then.past.buyers[item] > 0), place >= 0
    guessed = (by_user[user[new]] * by_item[item[new]]).sum(), then.reorder_values()[place[again]].sum()
    return np.array([(spend[new].sum(), spend[again].sum()), guessed])


def _learn(studied: list[_Period], config: ForecastConfig, seed: int, tick: Tick) -> _Learned:
    new, again = (_joined(studied, name, config.half_life) for name in ("first_purchases", "repeats"))
    orders, spending = (_joined(studied, name, config.level_half_life) for name in ("orders", "spending"))
    [first] = network.fit(new, "logistic", config.products, [seed])
    tick(0.4, None)
    has_reorders = again.target.sum() >= config.fewest_reorders
    repeat = network.fit(again, "logistic", config.reorders, [seed])[0] if has_reorders else None
    tick(0.7, None)
    [rough] = network.fit(new, "logistic", config.shortlists, [seed])
    seeds = range(seed, seed + config.ensemble)
    ordering = network.fit(orders, "logistic", config.ordering, seeds)
    spend = network.fit(spending, "poisson", config.spending, seeds)
    real, guessed = np.sum([period.values for period in studied], 0) + 1e-9
    return _Learned(real / guessed, first, repeat, rough, ordering, spend)


def _joined(studied: list[_Period], name: str, half_life: float) -> Examples:
    """A period counts for less the longer ago it was, and the less history it had."""
    parts: list[Examples] = [getattr(period, name) for period in studied]
    starts = np.array([period.start for period in studied])
    weights = np.exp2((starts - starts[0]) / half_life) * np.minimum(starts / (2 * HORIZON), 1)
    joined = network.joined(parts)
    return replace(joined, weight=joined.weight * weights.repeat([len(part.weight) for part in parts]))


def _forecast(now: Snapshot, learned: _Learned, pairs: np.ndarray, season: float, config: ForecastConfig) -> Forecast:
    """With chances of a reorder for the past's `pairs`."""
    past, again = now.past, np.zeros(len(now.past.first), np.float32)

    def reorder(chunk: np.ndarray) -> None:
        if learned.again:
            again[chunk] = expit(learned.again(now.reorder_inputs(chunk)))

    chunks = [pairs[start : start + config.chunk] for start in range(0, len(pairs), config.chunk)]
    blocks.together([partial(reorder, chunk) for chunk in chunks], most=config.threads)
    ordering = expit(np.mean([each(now.user_inputs) for each in learned.ordering], 0) + season)
    multiple = np.exp(np.mean([each(now.user_inputs) for each in learned.spending], 0) + season)
    by_user, by_item = now.line_values()
    own_value = (now.reorder_values() * learned.values[1]).astype(np.float32)
    spend, on_reorders = multiple * now.customers.pace, ordering * past.matrix(again * own_value).sum(axis=1)
    if on_reorders.any():
        spend += config.reorder_share * (on_reorders * spend.sum() / on_reorders.sum() - spend)
    return Forecast(
        since=past.date(past.days),
        money=False,
        ordering=ordering,
        spend=spend,
        stopped=np.zeros(past.shape[1], bool),
        demand=now.products.demand,
        own=past.matrix(again),
        own_value=own_value,
        user_value=by_user.astype(np.float32),
        item_value=(by_item * learned.values[0]).astype(np.float32),
        user_inputs=now.user_inputs,
        item_inputs=now.item_inputs,
        affinity=now.affinity,
        network=learned.new,
        rough=learned.rough,
        features={"users": list(now.customers.columns), "items": list(now.products.columns)},
        search=config.search,
        intervals=config.intervals,
    )


def _errors(then: Snapshot, after: History, learned: _Learned, config: ForecastConfig, seed: int) -> dict[str, Any]:
    """How the latest period's purchases of some sets of related products fell, against their chances."""
    rng = np.random.default_rng(seed)
    users, links = (
        snapshot.returned(then, after, rng, config.sampling),
        sp.csr_array(then.affinity.items["bought next"]),
    )
    sets = intervals.related(then.products.demand, links, rng, config.intervals)
    items = np.unique(np.concatenate(sets))
    pairs = np.flatnonzero(np.isin(then.past.pair_item, items) & np.isin(then.past.pair_user, users))
    forecast = replace(_forecast(then, learned, pairs, 0.0, config), ordering=np.ones(then.past.shape[0], np.float32))
    chance, bought = forecast.chances(users, items), after.matrix()[users][:, items].toarray()
    return {
        "clumping": intervals.clumping(chance, bought, [np.searchsorted(items, each) for each in sets]),
        "dispersion": intervals.dispersion(chance.sum(0), bought.sum(0)),
    }
