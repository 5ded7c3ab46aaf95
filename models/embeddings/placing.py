"""Puts users and items on a fitted taste map, by the same loss, while all else stays still. NumPy only."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from models.core import blocks
from models.core.config import Config, Count, Share, Weight
from models.core.tensors import Arrays
from models.embeddings.variational import LossConfig

Gradient = Callable[[np.ndarray], np.ndarray]
BOTH_WAYS = 2  # in the joint fit, a point is also pulled by those that link to it


class PlacingConfig(Config):
    steps: Count = 20
    rate: Weight = 0.6
    landmarks: Count = 128
    to_mean: Share = 0.6  # how far an item that only the catalogue places moves to the mean of its links
    scatter: Weight = 0.45  # of their spread, that it strays, so that items of one category do not hide each other
    likes: Count = 24  # of the draws from a user's likes, that are read


@dataclass(frozen=True)
class Densities:
    """The mean closeness between users, between users as a screen shows them, and between items."""

    users: float
    overlap: float
    items: float

    @classmethod
    def measure(cls, users: np.ndarray, items: np.ndarray, loss: LossConfig) -> "Densities":
        """From points in random order."""
        sides = users, users[:, :2] / loss.overlap_radius, items
        return cls(*(float(_closeness(side[:256], side[-1024:]).mean()) for side in sides))


class UserTerms:
    """The terms of the loss that hold some users, and their gradient, which the tests compare with the joint fit's."""

    def __init__(self, points: np.ndarray, links: Arrays, loss: LossConfig, likes_read: int) -> None:
        self.loss, every = loss, -(-links["like"].shape[1] // likes_read)
        self.candidates, self.chances = _spots(points, links["candidate"]), links["candidate_weight"]
        self.partners = _spots(
            points, np.hstack([links["user_neighbour"], links["candidate"], links["like"][:, ::every]])
        )
        self.weights = np.hstack(
            [
                BOTH_WAYS * loss.user_neighbours * links["user_neighbour_weight"],
                loss.candidates * (1 - loss.focus) * self.chances,
                loss.likes * every * links["like_weight"][:, ::every],
            ]
        )
        drawn_to_items = loss.candidates * self.chances.sum(axis=1) + loss.likes * links["like_weight"].sum(axis=1)
        self.repulsion = loss.repulsion * drawn_to_items

    def cost(self, at: np.ndarray, negatives: np.ndarray) -> np.ndarray:
        """(users,), without the terms that only spread users out."""
        to_any = -np.log((self.chances / (1 + _squares(at, self.candidates))).sum(axis=1) + 1e-9)
        crowd = np.log(_closeness(at, negatives).mean(axis=1))
        attraction = _attraction(at, self.partners, self.weights)
        return attraction + self.loss.candidates * self.loss.focus * to_any + self.repulsion * crowd

    def gradient(self, at: np.ndarray, negatives: np.ndarray, others: np.ndarray, densities: Densities) -> np.ndarray:
        """(users, dims). `negatives` stand for the items, and `others` for the users."""
        loss, radius = self.loss, self.loss.overlap_radius
        shares = self.chances / (1 + _squares(at, self.candidates))
        shares *= loss.candidates * loss.focus / (shares.sum(axis=1, keepdims=True) + 1e-9)
        push, crowd = _push(at, negatives)
        total = _pull(at, self.partners, self.weights) + _pull(at, self.candidates, shares)
        total += (self.repulsion / crowd)[:, None] * push
        total += loss.user_neighbours * loss.user_push / densities.users * _push(at, others)[0]
        on_screen = _push(at[:, :2] / radius, others[:, :2] / radius)[0]
        total[:, :2] += loss.overlap_weight / densities.overlap / radius * on_screen
        return total


class ItemTerms:
    """The same for items. The users who are drawn to an item are left out, since they were placed without it."""

    def __init__(self, points: np.ndarray, links: Arrays, loss: LossConfig) -> None:
        self.loss, self.partners, self.weights = loss, _spots(points, links["link"]), BOTH_WAYS * links["link_weight"]

    def cost(self, at: np.ndarray) -> np.ndarray:
        return _attraction(at, self.partners, self.weights)

    def gradient(self, at: np.ndarray, others: np.ndarray, densities: Densities) -> np.ndarray:
        return _pull(at, self.partners, self.weights) + self.loss.item_push / densities.items * _push(at, others)[0]


class Placer:
    """`points` is (users + items, dims), of which those that are `known` have a place. `likes` are the items'."""

    def __init__(
        self,
        points: np.ndarray,
        known: np.ndarray,
        likes: np.ndarray,
        loss: LossConfig,
        config: PlacingConfig,
        seed: int,
    ) -> None:
        self.points, self.loss, self.config, self.seed = points.astype(np.float32), loss, config, seed
        first_item, rng = len(points) - len(likes), np.random.default_rng(seed)
        users, items = (np.flatnonzero(side) for side in np.split(known, [first_item]))
        size = config.steps * config.landmarks
        self._users, self._items = (self.points[rng.choice(rows, size)] for rows in (users, items + first_item))
        self._negatives = self.points[rng.choice(items, size, p=loss.negative_sampling(likes[items])) + first_item]
        self._gravity = 2 * loss.pull_to_centre(len(items), points.shape[1]) / points.shape[1]
        self._densities = Densities.measure(self._users, self._items, loss)

    def users(self, links: Arrays) -> np.ndarray:
        """(users, dims), from a `Linker`'s links."""
        return self._each(self._place_users, links)

    def items(self, links: Arrays, uncertainty: np.ndarray | None = None) -> np.ndarray:
        """
        (items, dims). The loss picks one cluster of an item's links. By its `uncertainty`, (items,) from 0 to 1, it is
        then moved towards the mean of them all, which is the better guess when any of them may be the right one.
        """
        at = self._each(self._place_items, links)
        if uncertainty is None:
            return at
        partners, weights = self.points[links["link"]], links["link_weight"]
        mean = np.einsum("ild,il->id", partners, weights)
        spread = np.sqrt(np.einsum("ild,il->id", np.square(partners - mean[:, None]), weights))
        scatter = self.config.scatter * spread * np.random.default_rng(self.seed).standard_normal(at.shape)
        return (at + uncertainty[:, None] * (self.config.to_mean * (mean - at) + scatter)).astype(np.float32)

    def _each(self, place: Callable[[Arrays, np.random.Generator], np.ndarray], links: Arrays) -> np.ndarray:
        def place_block(rows: np.ndarray) -> tuple[np.ndarray]:
            rng = np.random.default_rng([self.seed, int(rows[0])])
            return (place({name: array[rows] for name, array in links.items()}, rng),)

        return blocks.stack(place_block, len(next(iter(links.values()))), width=8 * self.config.landmarks)[0]

    def _place_users(self, links: Arrays, rng: np.random.Generator) -> np.ndarray:
        terms = UserTerms(self.points, links, self.loss, self.config.likes)

        def gradient(at: np.ndarray) -> np.ndarray:
            return terms.gradient(at, self._some(self._negatives, rng), self._some(self._users, rng), self._densities)

        first_candidate = links["user_neighbour"].shape[1]
        starts = terms.partners[:, :, np.r_[: min(first_candidate, 6), first_candidate]]
        return self._descend(gradient, _cheapest(lambda at: terms.cost(at, self._negatives[:256]), starts), rng)

    def _place_items(self, links: Arrays, rng: np.random.Generator) -> np.ndarray:
        terms = ItemTerms(self.points, links, self.loss)

        def gradient(at: np.ndarray) -> np.ndarray:
            return terms.gradient(at, self._some(self._items, rng), self._densities)

        return self._descend(gradient, _cheapest(terms.cost, terms.partners[:, :, :10]), rng)

    def _descend(self, gradient: Gradient, at: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Steps of a falling length, from a spot that is shaken so that no two points begin alike."""
        at = at + self.config.rate / 2 * rng.standard_normal(at.shape, np.float32)
        mean, square = np.zeros_like(at), np.zeros_like(at)
        for step in range(self.config.steps):
            now = gradient(at) + self._gravity * at
            mean, square = 0.6 * mean + 0.4 * now, square + (now**2 - square) / (step + 1)
            at -= self.config.rate * (1 - step / self.config.steps) * mean / (np.sqrt(square) + 1e-6)
        return at

    def _some(self, crowd: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return crowd[rng.integers(len(crowd), size=self.config.landmarks)]


def _spots(points: np.ndarray, links: np.ndarray) -> np.ndarray:
    """(dims, rows, links)"""
    return np.stack([axis[links] for axis in points.T])


def _cheapest(cost: Callable[[np.ndarray], np.ndarray], spots: np.ndarray) -> np.ndarray:
    """(rows, dims): the best of each row's spots. Their mean would often lie between two tastes."""
    costs = np.stack([cost(spot) for spot in spots.T])
    return spots[:, np.arange(spots.shape[1]), costs.argmin(axis=0)].T


def _squares(at: np.ndarray, partners: np.ndarray) -> np.ndarray:
    return np.square(at.T[:, :, None] - partners).sum(axis=0)


def _attraction(at: np.ndarray, partners: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return (weights * np.log1p(_squares(at, partners))).sum(axis=1)


def _pull(at: np.ndarray, partners: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The gradient of `_attraction`."""
    gaps = at.T[:, :, None] - partners
    return 2 * np.einsum("drl,rl->rd", gaps, weights / (1 + np.square(gaps).sum(axis=0)))


def _closeness(at: np.ndarray, others: np.ndarray) -> np.ndarray:
    """(at, others): 1 / (1 + the squared distance), by one matrix product."""
    ours = np.column_stack([at, np.square(at).sum(axis=1) + 1, np.ones(len(at), np.float32)])
    theirs = np.column_stack([-2 * others, np.ones(len(others), np.float32), np.square(others).sum(axis=1)])
    near = ours @ theirs.T
    return np.reciprocal(near, out=near)


def _push(at: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The gradient of each point's mean closeness to the others, and that mean."""
    near, ones = _closeness(at, others), np.ones(len(others), np.float32)
    mean = near @ ones / len(others)
    sums = np.square(near, out=near) @ np.column_stack([others, ones])
    return 2 * (sums[:, :-1] - at * sums[:, -1:]) / len(others), mean
