"""How alike products are, from the catalogue and from who likes them. NumPy only."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from data.history.ratings import Ratings
from data.store.folders import Artifact
from models.core import blocks, field_weights
from models.core.catalogue import Catalogue, look_alikes
from models.core.config import Config, Count, Positive, Weight
from models.core.factors import unit
from models.core.field_weights import FieldWeightsConfig
from models.core.top_k import best, best_of_rows

LISTED = 50  # neighbours of an item
COMMON = 0.02  # a term that this share of the landmarks has is quicker to multiply as a dense row


class LikenessConfig(Config):
    fields: FieldWeightsConfig = FieldWeightsConfig()
    landmarks: Count = 2500  # the most liked items, on which the regression is fitted
    rank: Count = 96
    power_steps: Count = 3
    noise: Positive = 35.0  # the variance of one like, against that of a taste which the catalogue explains
    individuality: Positive = 0.55  # and the variance of an item's taste which it does not
    activity_power: Weight = 0.2  # by which a user with many likes is weighed down
    look_alikes: Count = 30
    even: Positive = 20.0  # the evidence at which an item's fans count as much as a catalogue that is wholly trusted
    steepness: Positive = 1.4  # with which they then take over
    telling: Positive = 10.0  # the other likes with which a fan is half a unit of evidence
    cosine_weight: Weight = 0.6  # of the squared cosine between features, beside the cosine between factors
    popularity_power: Weight = 0.12  # of an item's likes, in its score as a neighbour


@dataclass(frozen=True, eq=False)
class Likeness:
    """
    `catalogue` has its fields weighted by what the likes bear out. `lift` is how many times as often as chance two
    look-alikes are liked by one user. `fan_share` (items,) says how far each item's own fans outweigh the catalogue.

    `factors` (items, rank) have length 1, and are close for items whose audiences are expected to be alike. An item's
    features give them, by a regression on the `landmarks` with these `coefficients`, and its own likes move them.

    `look_alikes` (by features alone) and `similar` (by features and factors) are lists of liked items for every item:
    rows and scores, (items, count) each, highest first, padded with -1 and 0.
    """

    catalogue: Catalogue
    lift: float
    fan_share: np.ndarray
    factors: np.ndarray
    landmarks: np.ndarray
    coefficients: np.ndarray
    look_alikes: tuple[np.ndarray, np.ndarray]
    similar: tuple[np.ndarray, np.ndarray]

    @property
    def trust(self) -> float:
        """From 0 to 1: the share of the likes that look-alikes have in common which is beyond chance."""
        return 1 - 1 / self.lift

    def to_artifact(self) -> Artifact:
        """What it takes to explain a list and to place an idea. The features are quicker to work out again."""
        factors, fields = (
            self.factors.astype(np.float16),
            zip(self.catalogue.fields, self.catalogue.weights, strict=True),
        )
        return Artifact(
            arrays={"factors": factors, "landmarks": self.landmarks, "coefficients": self.coefficients},
            facts={"catalogue": {field.name: float(weight) for field, weight in fields if weight}, "lift": self.lift},
        )


def fit(ratings: Ratings, catalogue: Catalogue, config: LikenessConfig) -> Likeness | None:
    """None where nothing in the catalogue tells which items are liked together."""
    weights, lift = field_weights.fit(ratings.likes, catalogue, config.fields)
    if not weights.any() or min(np.count_nonzero(ratings.user_likes), np.count_nonzero(ratings.item_likes)) < 2:
        return None
    catalogue, likes = catalogue.reweighted(weights), ratings.item_likes
    liked = np.argsort(-likes, kind="stable")[: np.count_nonzero(likes)].astype(np.int32)
    landmarks, features = liked[: config.landmarks], catalogue.features
    to_landmarks = _cosines_to(features[landmarks])
    among_landmarks = kernel(to_landmarks(features[landmarks]))
    observed, coefficients = _regression(ratings, landmarks, among_landmarks, config)
    landmark_factors = unit(among_landmarks @ coefficients + config.individuality * coefficients)
    own_share = (likes / (likes + config.noise / config.individuality)).astype(np.float32)
    place = np.full(len(likes), -1)
    place[landmarks] = np.arange(len(landmarks))

    def describe_block(rows: np.ndarray) -> tuple[np.ndarray, ...]:
        cosines, is_landmark = to_landmarks(features[rows]), place[rows] >= 0
        expected = kernel(cosines) @ coefficients
        factors = unit(expected + own_share[rows, None] * (observed[rows] - expected))
        factors[is_landmark] = landmark_factors[place[rows][is_landmark]]
        scores = score(factors @ landmark_factors.T, cosines, likes[landmarks], config)
        scores[np.flatnonzero(is_landmark), place[rows][is_landmark]] = 0
        nearest, strength = best(scores, LISTED)
        return factors, landmarks[nearest], strength

    factors, nearest, strength = blocks.stack(describe_block, len(likes), width=len(landmarks))
    index, cosine = _look_alikes(features, liked, config.look_alikes)
    row, column = np.nonzero((index >= 0) & (place[index] < 0))  # those that the landmarks have left out
    rare = index[row, column]
    rare_strength = score(_products(factors, row, rare), cosine[row, column], likes[rare], config)
    rows = np.r_[np.arange(len(likes)).repeat(nearest.shape[1]), row]
    scores = sp.csr_array((np.r_[strength.ravel(), rare_strength], (rows, np.r_[nearest.ravel(), rare])))
    fan_share, similar = _fan_share(ratings, 1 - 1 / lift, config), best_of_rows(scores, LISTED)
    return Likeness(catalogue, lift, fan_share, factors, landmarks, coefficients, (index, cosine), similar)


def kernel(cosines: np.ndarray) -> np.ndarray:
    """The square lets close look-alikes count for more than the sum of their shared terms."""
    return cosines * (cosines + 1)


def score(factor_cosines: np.ndarray, cosines: np.ndarray, likes: np.ndarray, config: LikenessConfig) -> np.ndarray:
    """How good a neighbour an item with so many `likes` is."""
    popularity = ((1 + likes / 5) ** config.popularity_power).astype(np.float32)
    return (factor_cosines + config.cosine_weight * np.square(cosines)) * popularity


def _fan_share(ratings: Ratings, trust: float, config: LikenessConfig) -> np.ndarray:
    """(items,), from 0 to 1. A fan who likes nothing else tells nothing of what an item is like."""
    others = (ratings.user_likes - 1).clip(0)
    evidence = (ratings.fans @ (others / (others + config.telling))) ** config.steepness
    return (evidence / (evidence + (config.even * trust) ** config.steepness + 1e-9)).astype(np.float32)


def _regression(
    ratings: Ratings, landmarks: np.ndarray, among_landmarks: np.ndarray, config: LikenessConfig
) -> tuple[np.ndarray, np.ndarray]:
    """
    Each item's mean fan, (items, rank), and the kernel ridge regression that predicts it, (landmarks, rank). An item
    with few likes is a noisy observation. Users are described along the axes in which the predicted audiences differ
    most, which are found by subspace iteration, so that even a user with one like shares a taste with others.
    """
    from scipy.linalg import cho_factor, cho_solve  # browsing never needs it

    activity = ratings.user_likes
    weight = ((activity + 1) ** -config.activity_power).astype(np.float32)
    weight /= np.sqrt(np.average(weight**2, weights=activity))
    everyone = (weight * activity / activity.sum()).astype(np.float32)
    likes = ratings.item_likes.clip(1).astype(np.float32)[:, None]
    fans = sp.csr_array(ratings.fans.multiply(weight).multiply(1 / likes))
    landmark_fans, noise, evidence = fans[landmarks], config.noise / likes[landmarks], likes[landmarks] + 3
    covariance = among_landmarks + np.diag(config.individuality + noise[:, 0])
    cholesky = cho_factor(covariance, overwrite_a=True, check_finite=False)

    def solve(values: np.ndarray) -> np.ndarray:
        return cho_solve(cholesky, values, check_finite=False)

    rank = min(config.rank, len(landmarks))
    smoothed = np.random.default_rng(0).standard_normal((len(landmarks), rank), np.float32)
    for _ in range(config.power_steps):
        axes = evidence * smoothed
        axes -= solve(noise * axes)
        users = _orthonormal(landmark_fans.T @ axes - np.outer(everyone, axes.sum(axis=0)))
        mean_fan = landmark_fans @ users - everyone @ users
        coefficients = solve(mean_fan)
        smoothed = mean_fan - noise * coefficients
    return fans @ users - everyone @ users, coefficients


def _orthonormal(columns: np.ndarray) -> np.ndarray:
    """As a QR decomposition gives them, but quicker for a tall matrix. Spare directions are left at zero."""
    squares, axes = np.linalg.eigh((columns.T @ columns).astype(float))
    lengths = np.sqrt(np.where(squares > 1e-6 * squares.max() + 1e-20, squares, np.inf))
    return columns @ (axes / lengths).astype(np.float32)


def _cosines_to(landmarks: sp.csr_array) -> Callable[[sp.csr_array], np.ndarray]:
    """A function from rows of features to their dense cosines with these."""
    by_term = landmarks.T.tocsr()
    is_common = np.diff(by_term.indptr) > COMMON * landmarks.shape[0]
    common, rare = by_term[is_common].toarray(), by_term[~is_common]
    return lambda features: features[:, is_common] @ common + (features[:, ~is_common] @ rare).toarray()


def _look_alikes(features: sp.csr_array, liked: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Among the `liked` items, which come most liked first. Of several with the same features, the first win."""
    place = np.full(features.shape[0], -1)
    place[liked] = np.arange(len(liked))
    preference = np.linspace(1, 0.999, len(liked), dtype=np.float32)[:, None]
    found, cosine = look_alikes(features, sp.csr_array(features[liked].multiply(preference)), count, itself=place)
    return np.where(found >= 0, liked[found], -1), cosine


def _products(factors: np.ndarray, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    parts = blocks.blocks(np.arange(len(rows)), 16 * factors.shape[1])
    found = [np.einsum("pd,pd->p", factors[rows[part]], factors[others[part]]) for part in parts]
    return np.concatenate([np.empty(0, np.float32), *found])
