"""
Offers and audiences where nothing can be forecast: a `Forecast` that ranks, and claims no chance.

It learns how much the neighbours, the catalogue and popularity count by finding likes that were hidden from them.
"""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from data.history import interactions
from data.history.dataset import Dataset
from data.history.ratings import Ratings
from models.core.likeness import Likeness
from models.core.progress import Tick, silent
from models.forecast import affinity, customer_features, network, product_features, windows
from models.forecast.affinity import Affinity
from models.forecast.config import HORIZON, ForecastConfig, RankerConfig
from models.forecast.fitted import Forecast
from models.forecast.history import History
from models.forecast.network import Examples, Network
from models.neighbours.lists import Neighbours

Sources = tuple[Neighbours, Likeness | None]  # the lists for offers, and what the catalogue tells
Columns = dict[str, np.ndarray]
BARELY = 1e-12  # the chance that marks a product as one that the customer could buy again


def fit(
    dataset: Dataset,
    sources: Sources,
    fit_sources: Callable[[Ratings], Sources],
    config: ForecastConfig,
    *,
    like: float | None = None,
    seed: int = 0,
    tick: Tick = silent,
) -> Forecast:
    """`sources` were fitted to all the ratings, and `fit_sources` fits them to a part."""
    ratings = dataset.ratings(like)
    history = windows.history_of(dataset) if ratings.events else None
    if np.count_nonzero(ratings.liked) < config.ranker.fewest_likes:
        found = by_neighbours(dataset, ratings, sources[0], config)
    else:
        examples = _examples(ratings, fit_sources, sources[1], config, np.random.default_rng(seed), tick)
        signals = affinity.measure_undated(ratings.likes, *sources, config.affinity)
        users, items = _describe(ratings.likes, _popularity(ratings, history), signals)
        learned = [
            _on_popularity(network.fit(examples, "logistic", each, [seed])[0], len(users))
            for each in (config.ranker.network, config.shortlists)
        ]
        found = _assembled(ratings, users, items, signals, *learned, config=config)
    if ratings.events:
        own = _reorder_chances(dataset, history, config.ranker).maximum(ratings.seen * BARELY)
        found = replace(found, own=sp.csr_array(own, dtype=np.float32), own_value=np.zeros(own.nnz, np.float32))
    if history:
        found = replace(found, stopped=product_features.stopped(history, config.stopped))
    return found.with_all_had(dataset)


def by_neighbours(dataset: Dataset, ratings: Ratings, neighbours: Neighbours, config: ForecastConfig) -> Forecast:
    """With fixed weights, for when there is no time or too little to learn. Best-sellers lead where no list does."""
    signals = affinity.of_neighbours(ratings.likes, neighbours, config.affinity)
    users, items = _describe(ratings.likes, ratings.item_likes, signals)
    users, items = {"breadth": users["breadth"]}, {"popularity": items["popularity"]}
    weights, unbounded = np.array(config.ranker.fixed_weights, np.float32)[:, None], np.full(4, np.inf, np.float32)
    linear = Network(weights, np.array([-12], np.float32), np.zeros(0, np.float32), -unbounded, unbounded)
    return _assembled(ratings, users, items, signals, linear, linear, config=config).with_all_had(dataset)


def _assembled(
    ratings: Ratings,
    users: Columns,
    items: Columns,
    signals: Affinity,
    full: Network,
    rough: Network,
    *,
    config: ForecastConfig,
) -> Forecast:
    per_user, per_item = (np.ones(count, np.float32) for count in ratings.shape)
    is_known = np.bincount(ratings.item, minlength=ratings.shape[1]) > 0
    demand = np.exp(items["popularity"]) * is_known
    return Forecast(
        since=None,
        money=False,
        ordering=per_user,
        spend=per_user,
        stopped=~is_known,
        demand=demand / demand.sum(),
        own=ratings.seen * np.float32(BARELY if ratings.events else 0),
        own_value=np.zeros(len(ratings), np.float32),
        user_value=per_user,
        item_value=per_item,
        user_inputs=network.as_inputs(users),
        item_inputs=network.as_inputs(items),
        affinity=signals,
        network=full,
        rough=rough,
        features={"users": list(users), "items": list(items)},
        search=config.search,
        intervals=config.intervals,
    )


def _popularity(ratings: Ratings, history: History | None) -> np.ndarray:
    """(items,): likes. Where purchases have dates, the same number of likes is shared out by the later ones."""
    if history is None:
        return ratings.item_likes
    lately = history.by_item(history.fading(max(HORIZON, history.days / 4)) * history.opens_pair)
    return lately * ratings.item_likes.sum() / lately.sum()


def _describe(likes: sp.csr_array, popularity: np.ndarray, signals: Affinity) -> tuple[Columns, Columns]:
    """The features of users and of items. The first of an item's is its log popularity."""
    breadth, share = np.diff(likes.indptr), np.log((popularity + 1) / (popularity + 1).mean())
    users = {
        "breadth": np.log((breadth + 1) / (breadth + 1).mean()),
        "taste for popularity": likes @ (share - np.average(share, weights=popularity + 1e-9)) / (breadth + 2),
    }
    items = {"popularity": share, "rarity": 1 / (popularity + 1), "evidence": np.log1p(popularity) ** 2}
    if (look_alikes := signals.items.get("look-alikes")) is not None:
        items["popularity of look-alikes"] = look_alikes @ share / (look_alikes.sum(axis=1) + 1)
    return users, items


def _examples(
    ratings: Ratings,
    fit_sources: Callable[[Ratings], Sources],
    likeness: Likeness | None,
    config: ForecastConfig,
    rng: np.random.Generator,
    tick: Tick,
) -> Examples:
    """From as many folds as it takes. Each has the catalogue's signals if, and only if, there is a `likeness`."""
    fold, folds = rng.permutation(len(ratings)) % config.ranker.folds, config.ranker.folds
    used = min(folds, math.ceil(config.ranker.enough_hits * folds / ratings.liked.sum()))
    parts = []
    for number in range(used):
        shown, held = ratings.where(fold != number), ratings.where((fold == number) & ratings.liked)
        neighbours, own_likeness = fit_sources(shown)
        own_likeness = likeness and (own_likeness or affinity.by_features_alone(likeness))
        signals = affinity.measure_undated(shown.likes, neighbours, own_likeness, config.affinity)
        users, items = map(network.as_inputs, _describe(shown.likes, shown.item_likes, signals))
        user, item, is_hit, offset = _sample(ratings, shown, held, config.ranker.fewest_misses // used, config, rng)
        inputs = np.hstack([users[user], items[item], signals.features(user, item, signals.signals)])
        parts.append(network.examples(user, inputs, is_hit, offset + items[item, 0], 1.0))
        tick(0.8 * (number + 1) / used, None)
    return network.joined(parts)


def _sample(
    ratings: Ratings,
    shown: Ratings,
    held: Ratings,
    fewest_misses: int,
    config: ForecastConfig,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """
    Users, items, whether each pair is a held-out like, and the log of how much likelier such a like was to be drawn
    than another pair. Popular items' likes are thinned, so that as much is learned of products that have few.
    """
    user_rate = np.minimum(np.sqrt(config.sampling.broad / shown.user_likes.clip(1)), 1)
    item_rate = (shown.item_likes + 3.0) ** -config.ranker.rarity_power
    item_rate = np.minimum(
        item_rate * config.ranker.most_hits / (user_rate[held.user] @ item_rate[held.item] + 1e-9), 1
    )
    hits = held.where(rng.random(len(held)) < user_rate[held.user] * item_rate[held.item])

    user_share = (shown.user_likes + 1) * user_rate
    item_share = (shown.item_likes + 0.5) * item_rate * (ratings.item_likes > 0)
    user_share, item_share = user_share / user_share.sum(), item_share / item_share.sum()
    draws = max(config.sampling.misses * len(hits), fewest_misses)
    user, item = (rng.choice(len(share), draws, p=share) for share in (user_share, item_share))
    is_miss = ratings.seen[user, item] == 0

    user, item = np.r_[hits.user, user[is_miss]], np.r_[hits.item, item[is_miss]]
    order = np.argsort(user, kind="stable")
    user, item = user[order], item[order]
    odds = user_rate[user] * item_rate[item] / (draws * user_share[user] * item_share[item])
    return user, item, order < len(hits), np.log(odds)


def _on_popularity(fitted: Network, place: int) -> Network:
    """
    With the input at this `place`, log popularity, added to its output, as it was through the offset in training. So
    a network that has learned nothing gives the best-sellers.
    """
    weights, low, high = fitted.weights.copy(), fitted.low.copy(), fitted.high.copy()
    weights[place, -1] += 1
    low[place], high[place] = -np.inf, np.inf
    return replace(fitted, weights=weights, low=low, high=high)


def _reorder_chances(dataset: Dataset, history: History | None, config: RankerConfig) -> sp.csr_array:
    """
    (users, items), on the scale of the chances for new products, which are for one fold's worth of a customer's orders.

    A pair's rate is the share of the customer's other orders that hold the product too. It is drawn towards the
    product's mean rate, and that towards the shop's, which is 0 where nothing is ever bought twice.
    """
    counts, orders = (history.matrix(history.times), history.visits) if history else _undated_purchases(dataset)
    item, repeats, orders = counts.indices, counts.data - 1, np.repeat(orders, np.diff(counts.indptr))
    share, could_repeat = repeats / (orders - 1).clip(1), orders > 1
    shop_rate = share.sum() / (could_repeat.sum() + config.prior_pairs)
    shares, pairs, buyers = (np.bincount(item, values, counts.shape[1]) for values in (share, could_repeat, None))
    prior = shop_rate * (buyers / buyers[item].mean()) ** 0.25
    item_rate = (shares + config.prior_pairs * prior) / (pairs + config.prior_pairs)
    rate = (repeats + config.prior_orders * item_rate[item]) / (orders - 1 + config.prior_orders)
    expected = config.reorder_weight * rate * orders / config.folds * (_timeliness(history) if history else 1)
    return sp.csr_array((expected / (1 + expected), item, counts.indptr), counts.shape)


def _timeliness(history: History) -> np.ndarray:
    """(pairs,): low where the next purchase is still far off by the pair's rhythm, or is long overdue."""
    age, oldest = history.age[history.first + history.times - 1], history.age[history.first]
    gap, is_repeated = (oldest - age) / np.maximum(history.times - 1, 1), history.times > 1
    gap = np.where(is_repeated, gap, np.median(gap[is_repeated]) if is_repeated.any() else 0)
    is_early, late_by = age + HORIZON < 0.8 * gap, (age - gap).clip(0)
    return np.where(is_early, 0.05, np.exp2(-late_by / (gap + HORIZON))) * (1 + customer_features.due(age, gap))


def _undated_purchases(dataset: Dataset) -> tuple[sp.csr_array, np.ndarray]:
    """(users, items) and (users,): the orders of each pair and of each user. With no order numbers, lines count."""
    lines, seen = dataset.interactions, dataset.ratings().seen
    lines = lines[interactions.is_purchase(lines) & (lines["user"] < seen.shape[0]) & (lines["item"] < seen.shape[1])]
    orders = np.zeros(seen.shape[0], int)
    if "order" in lines:
        lines = lines[(lines["order"] < 0) | ~lines.duplicated(["user", "item", "order"])]
        orders = np.bincount(lines.drop_duplicates(["user", "order"])["user"], minlength=len(orders))
    counts = sp.csr_array((np.ones(len(lines), np.float32), (lines["user"], lines["item"])), seen.shape).multiply(seen)
    return sp.csr_array(counts), np.maximum(orders, counts.max(axis=1).toarray())
