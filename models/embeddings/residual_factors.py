"""The broad directions in which ratings differ. Who chose what forms the regions; these say where the regions go."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from data.ratings import Ratings
from models.config import Config, Count, Positive, Weight
from models.embeddings import biases
from models.embeddings.layout import whitened


class FactorsConfig(Config):
    ridge: Positive = 11.0
    rounds: Count = 12
    doubt: Weight = 20.0  # with this many ratings, a user's or an item's factors are trusted by half
    strength: Weight = 0.08  # what the product of two standardised positions is taken to add to a standardised rating
    compass: Weight = 2.0  # how far ratings and popularity outweigh the start in which way the map faces


@dataclass(frozen=True, eq=False)
class ResidualFactors:
    """
    `left` is (users, items): each rating less its biases, in standard deviations of the ratings. `trust` goes from 0,
    where there are too few ratings each to tell a factor from noise, to 1.
    """

    ratings: Ratings
    plain: biases.Biases
    left: sp.csr_array
    trust: float
    config: FactorsConfig

    def of_items(self, start: np.ndarray) -> np.ndarray:
        """
        (items, dims): factors of `left`, by alternating least squares. Factors have no orientation of their own, so
        they are turned to put the well rated to the right and the popular on top, and otherwise to follow `start`.
        """
        seen = self.ratings.seen
        count = seen.sum(axis=0)
        north = start.copy()
        north[:, :2] += self.config.compass * whitened(
            np.column_stack([self.plain.item, np.log1p(count)]), np.sqrt(count)
        )
        items = 0.3 * north / north.std()
        for _ in range(self.config.rounds):
            items = _ridge(seen.T, self.left.T, _ridge(seen, self.left, items, self.config.ridge), self.config.ridge)
        before, _, after = np.linalg.svd(items.T @ north)
        return items @ before @ after

    def gain(self, items: np.ndarray, spots: np.ndarray) -> np.ndarray:
        """(users, spots): about how much likelier, in logarithms, a user's ratings are from beside each such item."""
        seen = self.ratings.seen
        items = (items - np.average(items, axis=0, weights=seen.sum(axis=0))) / items.std()
        spread, pull = _moments(seen, self.left, items)
        total = seen @ items
        spread -= total[:, :, None] * total[:, None] / (seen.sum(axis=1)[:, None, None] + 1)
        users = self.config.strength * items[spots]
        return np.einsum("usd,usd->us", users, pull[:, None] - 0.5 * users @ spread)


def measure(ratings: Ratings, plain: biases.Biases, config: FactorsConfig) -> ResidualFactors:
    counts = [np.bincount(rows) for rows in (ratings.user, ratings.item)]
    trust = np.prod([np.average(count / (count + config.doubt), weights=count) for count in counts])
    return ResidualFactors(ratings, plain, ratings.matrix(plain.left / ratings.unit), float(trust), config)


def _moments(seen: sp.sparray, left: sp.sparray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    dims, other = other.shape[1], other.astype(np.float32)
    squares = (other[:, :, None] * other[:, None]).reshape(-1, dims * dims)
    return (seen @ squares).reshape(-1, dims, dims), left @ other


def _ridge(seen: sp.sparray, left: sp.sparray, other: np.ndarray, ridge: float) -> np.ndarray:
    spread, pull = _moments(seen, left, other)
    return np.linalg.solve(spread + ridge * np.eye(other.shape[1]), pull[..., None])[..., 0]
