"""The features as they stood at the start of some day, and examples of what followed."""

from dataclasses import dataclass, replace

import numpy as np

from models.core.likeness import Likeness
from models.forecast import affinity, customer_features, network, product_features
from models.forecast.affinity import Affinity
from models.forecast.config import ForecastConfig, SamplingConfig
from models.forecast.customer_features import Customers
from models.forecast.history import History
from models.forecast.network import Examples
from models.forecast.product_features import Products


@dataclass(frozen=True, eq=False)
class Snapshot:
    """`user_inputs` is (users, features) and `item_inputs` is (items, features)."""

    past: History
    customers: Customers
    products: Products
    affinity: Affinity
    user_inputs: np.ndarray
    item_inputs: np.ndarray

    def inputs(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """For pairs that are sorted by user."""
        signals = self.affinity.features(users, items, self.affinity.signals)
        return np.hstack([self.user_inputs[users], self.item_inputs[items], signals])

    def reorder_inputs(self, pairs: np.ndarray) -> np.ndarray:
        """For the past's pairs at these places, in rising order."""
        users, items = self.past.pair_user[pairs], self.past.pair_item[pairs]
        own = network.as_inputs(customer_features.describe_reorders(self.past, pairs, self.customers, self.products))
        signals = self.affinity.features(
            users, items, self.affinity.dense_signals
        )  # links would cost more than they tell
        return np.hstack([self.user_inputs[users], self.item_inputs[items], signals, own])

    def line_values(self) -> tuple[np.ndarray, np.ndarray]:
        """(users,) and (items,), whose product is a rough spend on a first purchase."""
        return np.exp(self.customers.bulk), np.exp(self.products.price) * self.past.mean_spend

    def reorder_values(self) -> np.ndarray:
        """(pairs,): the mean spend on each so far."""
        return self.past.by_pair(self.past.spend) / self.past.times.astype(np.float32)


def at(past: History, likeness: Likeness | None, config: ForecastConfig) -> Snapshot:
    products = product_features.describe(past, config.features)
    customers = customer_features.describe(past, products)
    signals = affinity.measure(past, likeness, customers.recency, config.affinity)
    return Snapshot(
        past, customers, products, signals, _centred(customers, past, config), network.as_inputs(products.columns)
    )


def among(now: Snapshot, others: History, config: ForecastConfig) -> Snapshot:
    """The same day and products, for another part of the customers."""
    customers = customer_features.describe(others, now.products)
    signals = replace(now.affinity, users=affinity.profiles(others, customers.recency, now.affinity.items))
    return replace(
        now, past=others, customers=customers, affinity=signals, user_inputs=_centred(customers, others, config)
    )


def orders(then: Snapshot, after: History, offset: float) -> Examples:
    """Whether each known customer came back."""
    known = np.flatnonzero(then.past.visits)
    return network.examples(known, then.user_inputs[known], after.visits[known] > 0, offset, 1.0)


def spending(then: Snapshot, after: History, offset: float, config: SamplingConfig) -> Examples:
    """What each known customer spent, as a multiple of their pace. Large customers count for more."""
    known = np.flatnonzero(then.past.visits)
    pace = then.customers.pace[known]
    multiple = np.minimum(after.by_user(after.spend)[known] / pace, config.windfall)
    return network.examples(known, then.user_inputs[known], multiple, offset, np.sqrt(pace / pace.mean()))


def returned(then: Snapshot, after: History, rng: np.random.Generator, config: SamplingConfig) -> np.ndarray:
    """The rows of the known customers who came back, or of a sample of them."""
    return _sample(np.flatnonzero((then.past.visits > 0) & (after.visits > 0)), config.most_users, rng)


def first_purchases(
    then: Snapshot, after: History, users: np.ndarray, rng: np.random.Generator, config: SamplingConfig
) -> Examples:
    """
    Which products that were new to them these customers bought. Hits are thinned and misses drawn by demand, and the
    offset is the log of the ratio of those two rates, so that the network learns the true odds.
    """
    past = then.past
    hit = np.isin(after.pair_user, users) & (past.buyers[after.pair_item] > 0)
    hit &= past.find(after.pair_user, after.pair_item) < 0
    kept = np.minimum(np.sqrt(config.broad / np.maximum(past.breadth, 1)), 1)
    kept *= min(config.most_hits / (kept[after.pair_user[hit]].sum() + 1), 1)
    hit &= rng.random(len(hit)) < kept[after.pair_user]

    drawn = (then.products.demand + 5e-6) ** 0.7 * (past.buyers > 0)
    drawn /= drawn.sum()
    each = int(np.ceil(config.misses * hit.sum() / max(len(users), 1))) or 1
    user, item = users.repeat(each), rng.choice(len(drawn), each * len(users), p=drawn)
    missed = (past.find(user, item) < 0) & (after.find(user, item) < 0)

    user, item = np.r_[after.pair_user[hit], user[missed]], np.r_[after.pair_item[hit], item[missed]]
    order = np.argsort(user, kind="stable")
    user, item = user[order], item[order]
    return network.examples(
        user, then.inputs(user, item), order < hit.sum(), np.log(kept[user] / (each * drawn[item])), 1.0
    )


def repeats(
    then: Snapshot, after: History, users: np.ndarray, rng: np.random.Generator, config: SamplingConfig
) -> Examples:
    """Which of their own products these customers bought again. Those with many do not drown the rest."""
    pairs = _sample(np.flatnonzero(np.isin(then.past.pair_user, users)), config.most_reorders, rng)
    user, item = then.past.pair_user[pairs], then.past.pair_item[pairs]
    return network.examples(
        user, then.reorder_inputs(pairs), after.find(user, item) >= 0, 0.0, then.past.breadth[user] ** -0.5
    )


def _centred(customers: Customers, past: History, config: ForecastConfig) -> np.ndarray:
    """Customers' features drift as a history grows, so they are mostly measured from their mean at the time."""
    inputs = network.as_inputs(customers.columns)
    return inputs - (config.features.centring * inputs[past.visits > 0].mean(0, dtype=float)).astype(np.float32)


def _sample(rows: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    return rows if len(rows) <= most else np.sort(rng.choice(rows, most, replace=False))
