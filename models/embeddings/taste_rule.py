"""How the taste map predicts: two biases, less a rising function of the distance that is drawn."""

import numpy as np

from data.history.ratings import Ratings
from models.core import biases
from models.core.config import Config, Positive, Weight
from models.core.tensors import Arrays
from models.embeddings.embedding import ITEM_BIAS, USER_BIAS, Embedding


class RuleConfig(Config):
    bias: biases.BiasesConfig = biases.BiasesConfig()
    reach: Positive = 4.4  # beyond this distance predictions flatten: far is hardly better than very far
    chance: Weight = 0.6  # the ratings' worth of noise that each point's position can absorb
    least_slope: Positive = 1e-3  # so that nearer is always predicted higher
    event_popularity: Weight = 0.25  # the weight of an item's log popularity in a score for events


def score(embedding: Embedding, users: np.ndarray, items: np.ndarray) -> np.ndarray:
    weights = embedding.weights
    remote = _remoteness(embedding.users[users] - embedding.items[items], float(weights["reach"]))
    return weights[USER_BIAS][users] + weights[ITEM_BIAS][items] - weights["slope"] * remote


def fit(ratings: Ratings, users: np.ndarray, items: np.ndarray, config: RuleConfig) -> Arrays:
    """For ratings: the least-squares slope, less the part that comes of drawing the map from these same ratings."""
    rule = {"reach": np.array(config.reach)}
    if ratings.events:
        popularity = config.event_popularity * np.log1p(ratings.item_likes)
        return rule | {USER_BIAS: np.zeros(len(users)), ITEM_BIAS: popularity, "slope": np.array(1.0)}
    remote = _remoteness(users.take(ratings.user, axis=0) - items.take(ratings.item, axis=0), config.reach)
    left, beyond = (biases.fit(ratings, target, config.bias).left for target in (ratings.value, remote))
    square = np.sum(beyond**2) + 1e-9
    slope = float(-np.sum(beyond * left) / square)
    explained, by_chance = slope**2 * square, config.chance * sum(ratings.shape) * np.mean(left**2)
    slope = max(float(slope * explained / (explained + by_chance + 1e-9)), config.least_slope * ratings.unit)
    fitted = biases.fit(ratings, ratings.value + slope * remote, config.bias)
    scale = np.array([ratings.value.min(), ratings.value.max()])
    return rule | {USER_BIAS: fitted.user, ITEM_BIAS: fitted.item, "slope": np.array(slope), "scale": scale}


def _remoteness(gaps: np.ndarray, reach: float) -> np.ndarray:
    return np.log1p(np.einsum("pd,pd->p", gaps, gaps) / reach**2)
