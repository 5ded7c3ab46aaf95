"""The default map: a variational Euclidean embedding in which near means liked."""

import hashlib
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from data.ratings import Ratings
from models import ragged
from models.config import Config, Positive, Weight
from models.embeddings import biases, layout, residual_factors, user_init, variational
from models.embeddings.embedding import ITEM_BIAS, USER_BIAS, Embedding
from models.neighbours.lists import Neighbours
from models.progress import Tick, silent, span
from models.tensors import Arrays


class TasteConfig(Config):
    item_layout: layout.LayoutConfig = layout.LayoutConfig()
    users: user_init.UserInitConfig = user_init.UserInitConfig()
    factors: residual_factors.FactorsConfig = residual_factors.FactorsConfig()
    joint: variational.VariationalConfig = variational.VariationalConfig()
    bias: biases.BiasesConfig = biases.BiasesConfig()
    lean: Weight = 80.0  # how far the ratings outweigh the links in where items start
    heed: Weight = 0.55  # how far a user's ratings sway which of their tastes they settle in
    slope: Weight = 0.2  # of the standardised rating on remoteness, while the map is fitted
    chance: Weight = 0.6  # the ratings' worth of noise that each point's position can absorb
    least_slope: Positive = 1e-3  # so that nearer is always predicted higher
    event_popularity: Weight = 0.25  # the weight of an item's log popularity in a score for events


def fit(
    ratings: Ratings,
    config: TasteConfig,
    *,
    nearest: Neighbours,
    item_ids: Iterable[object],
    dims: int,
    seed: int,
    tick: Tick = silent,
) -> Embedding:
    """`nearest` has neighbours for every item, and `item_ids` set the map's orientation."""
    with ThreadPoolExecutor(1) as aside:  # compiling the layout leaves a core idle
        finding = aside.submit(user_init.candidates, ratings, nearest, config.users)
        graph = layout.links(nearest, ratings.item_likes, config.item_layout)
        start = layout.diffusion_init(graph, _anchors(item_ids, dims), config.item_layout)
        factors = (
            None
            if ratings.events
            else residual_factors.measure(ratings, biases.fit(ratings, ratings.value, config.bias), config.factors)
        )
        if factors:
            start = start + config.lean * factors.trust * factors.of_items(start)
        items = layout.arrange(graph, start, config.item_layout, seed=seed, tick=span(tick, 0.05, 0.3))
    candidates = finding.result()
    weight = candidates.weights(config.heed * factors.gain(items, candidates.item) if factors else np.zeros(1))
    users = user_init.settle(candidates.item, weight, items)

    known = graph | {"candidate": candidates.item, "weight": weight}
    if factors:
        known |= _ratings_term(
            ratings, _remoteness(ratings, users, items, config), config.slope * factors.trust, seed, config
        )
    mean, spread = variational.fit(
        ratings,
        np.vstack([users, items]),
        known,
        config.joint,
        config.item_layout,
        seed=seed,
        tick=span(tick, 0.5, 0.95),
    )
    users, items = np.split(mean, [len(users)])
    rule = (
        _rating_rule(factors, _remoteness(ratings, users, items, config), config)
        if factors
        else _event_rule(ratings, config)
    )
    rule["reach"] = np.array(config.joint.reach)
    return Embedding("taste", users, items, spread[: len(users)], spread[len(users) :], rule)


def score(embedding: Embedding, users: np.ndarray, items: np.ndarray) -> np.ndarray:
    """Two biases, less a rising function of the distance that is drawn."""
    weights = embedding.weights
    remote = _remote(embedding.users[users] - embedding.items[items], float(weights["reach"]))
    return weights[USER_BIAS][users] + weights[ITEM_BIAS][items] - weights["slope"] * remote


def _remote(gap: np.ndarray, reach: float) -> np.ndarray:
    return np.log1p(np.einsum("pd,pd->p", gap, gap) / reach**2)


def _remoteness(ratings: Ratings, users: np.ndarray, items: np.ndarray, config: TasteConfig) -> np.ndarray:
    users, items = users.astype(np.float32), items.astype(np.float32)
    return _remote(users.take(ratings.user, axis=0) - items.take(ratings.item, axis=0), config.joint.reach)


def _anchors(item_ids: Iterable[object], dims: int) -> np.ndarray:
    """(items, dims): a point that follows from the item's id alone, so that newer data gives a familiar map."""
    digests = b"".join(hashlib.shake_128(str(name).encode()).digest(2 * dims) for name in item_ids)
    return np.frombuffer(digests, "<i2").reshape(-1, dims) / 2**15


def _ratings_term(ratings: Ratings, remote: np.ndarray, slope: float, seed: int, config: TasteConfig) -> Arrays:
    lift = slope * remote
    left = biases.fit(ratings, ratings.value + ratings.unit * lift, config.bias).left / ratings.unit - lift
    return ragged.shuffled(ratings.matrix(left), seed) | {"slope": np.array(slope, np.float32)}


def _rating_rule(factors: residual_factors.ResidualFactors, remote: np.ndarray, config: TasteConfig) -> Arrays:
    """The least-squares slope, less the part that comes of fitting positions to these same ratings, then biases."""
    ratings, beyond = factors.ratings, biases.fit(factors.ratings, remote, config.bias).left
    square = np.sum(beyond**2) + 1e-9
    slope = float(-np.sum(beyond * factors.plain.left) / square)
    explained, by_chance = slope**2 * square, config.chance * sum(ratings.shape) * np.mean(factors.plain.left**2)
    slope = max(float(slope * explained / (explained + by_chance + 1e-9)), config.least_slope * ratings.unit)
    fitted = biases.fit(ratings, ratings.value + slope * remote, config.bias)
    scale = np.array([ratings.value.min(), ratings.value.max()])
    return {USER_BIAS: fitted.user, ITEM_BIAS: fitted.item, "slope": np.array(slope), "scale": scale}


def _event_rule(ratings: Ratings, config: TasteConfig) -> Arrays:
    """With no ratings to predict, a score to rank by."""
    item_bias = config.event_popularity * np.log1p(ratings.item_likes)
    return {USER_BIAS: np.zeros(ratings.shape[0]), ITEM_BIAS: item_bias, "slope": np.array(1.0)}
