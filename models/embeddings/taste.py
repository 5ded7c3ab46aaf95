"""The default map: a variational Euclidean embedding in which near means liked."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from data.ratings import Ratings
from models import ragged
from models.embeddings import biases, layout, residual_factors, taste_rule, user_init, variational
from models.embeddings.embedding import Embedding
from models.neighbours.lists import Neighbours
from models.progress import Tick, silent, span
from models.tensors import Arrays

LEAN = 80.0  # how far the ratings outweigh the links in where items start
HEED = 0.55  # how far a user's ratings sway which of their tastes they settle in
SLOPE = 0.2  # of the standardised rating on remoteness, while the map is fitted
CHANCE = 0.6  # the ratings' worth of noise that each point's position can absorb
LEAST_SLOPE = 1e-3  # so that nearer is always predicted higher
EVENT_POPULARITY = 0.25  # the weight of an item's log popularity in a score for events


def fit(ratings: Ratings, nearest: Neighbours, anchors: np.ndarray, *, seed: int = 0, tick: Tick = silent) -> Embedding:
    """`nearest` has neighbours for every item, and `anchors`, (items, dims), set the map's orientation."""
    with ThreadPoolExecutor(1) as aside:  # compiling the layout leaves a core idle
        wishing = aside.submit(user_init.candidates, ratings, nearest)
        graph = layout.links(nearest, ratings.item_likes)
        start = layout.diffusion_init(graph, anchors)
        factors = None if ratings.events else residual_factors.measure(ratings)
        if factors:
            start = start + LEAN * factors.trust * factors.of_items(start)
        items = layout.arrange(graph, start, seed=seed, tick=span(tick, 0.05, 0.3))
    candidates = wishing.result()
    weight = candidates.weights(HEED * factors.gain(items, candidates.item) if factors else np.zeros(1))
    users = user_init.settle(candidates.item, weight, items)

    known = graph | {"candidate": candidates.item, "weight": weight}
    if factors:
        known |= _ratings_term(ratings, _remoteness(ratings, users, items), SLOPE * factors.trust, seed)
    mean, spread = variational.fit(ratings, np.vstack([users, items]), known, seed=seed, tick=span(tick, 0.5, 0.95))
    users, items = np.split(mean, [len(users)])
    rule = _rating_rule(factors, _remoteness(ratings, users, items)) if factors else _event_rule(ratings)
    rule["reach"] = np.array(taste_rule.REACH)
    return Embedding("taste", users, items, spread[: len(users)], spread[len(users) :], rule)


def _remoteness(ratings: Ratings, users: np.ndarray, items: np.ndarray) -> np.ndarray:
    users, items = users.astype(np.float32), items.astype(np.float32)
    return taste_rule.remoteness(users.take(ratings.user, axis=0), items.take(ratings.item, axis=0))


def _ratings_term(ratings: Ratings, remote: np.ndarray, slope: float, seed: int) -> Arrays:
    lift = slope * remote
    left = biases.fit(ratings, ratings.value + ratings.unit * lift).left / ratings.unit - lift
    return ragged.shuffled(ratings.matrix(left), seed) | {"slope": np.array(slope, np.float32)}


def _rating_rule(factors: residual_factors.ResidualFactors, remote: np.ndarray) -> Arrays:
    """The least-squares slope, less the part that comes of fitting positions to these same ratings, then biases."""
    ratings, beyond = factors.ratings, biases.fit(factors.ratings, remote).left
    square = np.sum(beyond**2) + 1e-9
    slope = float(-np.sum(beyond * factors.plain.left) / square)
    explained, by_chance = slope**2 * square, CHANCE * sum(ratings.shape) * np.mean(factors.plain.left**2)
    slope = max(float(slope * explained / (explained + by_chance + 1e-9)), LEAST_SLOPE * ratings.unit)
    fitted = biases.fit(ratings, ratings.value + slope * remote)
    scale = np.array([ratings.value.min(), ratings.value.max()])
    return {"user_offset": fitted.user, "item_offset": fitted.item, "slope": np.array(slope), "scale": scale}


def _event_rule(ratings: Ratings) -> Arrays:
    """With no ratings to predict, a score to rank by."""
    item_offset = EVENT_POPULARITY * np.log1p(ratings.item_likes)
    return {"user_offset": np.zeros(ratings.shape[0]), "item_offset": item_offset, "slope": np.array(1.0)}
