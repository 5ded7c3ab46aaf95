"""The customers as prospects for some products, and how far what they do may lie from what was expected."""

from dataclasses import dataclass, field

import numpy as np
import scipy.sparse as sp
from scipy.special import gammaincinv, gammaln

from models.forecast.config import IntervalConfig


@dataclass(frozen=True, eq=False)
class Prospects:
    """
    Every user, as a buyer of any of some items. `score` ranks them, and is 0 for those who are no prospect. `had` marks
    those who have had any. `chance` and the `revenue` to expect are None where they are not known.
    """

    score: np.ndarray
    had: np.ndarray
    chance: np.ndarray | None = None
    revenue: np.ndarray | None = None
    dispersion: float = 0.0  # the squared relative error of their sum that is particular to these items
    intervals: IntervalConfig = field(default_factory=IntervalConfig)

    def order(self, new_only: bool, most: int | None = None) -> np.ndarray:
        """The rows of the prospects, best first."""
        rows = np.flatnonzero((self.score > 0) & ~(self.had & new_only))
        if most is not None and 0 < most < len(rows):
            rows = rows[self.score[rows] >= np.partition(self.score[rows], -most)[-most]]
        return rows[np.argsort(-self.score[rows], kind="stable")[:most]]


@dataclass(frozen=True)
class Range:
    expected: float
    low: float
    high: float


def buyers(prospects: Prospects, users: np.ndarray) -> Range | None:
    """How many of these users will buy."""
    if prospects.chance is None:
        return None
    chance = prospects.chance[users].astype(float)
    found = _around(chance.sum(), np.sum(chance * (1 - chance)), prospects)
    return Range(found.expected, float(np.floor(found.low)), float(min(np.ceil(found.high), len(users))))


def revenue(prospects: Prospects, users: np.ndarray) -> Range | None:
    """What they will spend on the products."""
    if prospects.chance is None or prospects.revenue is None:
        return None
    chance, spend = prospects.chance[users].astype(float), prospects.revenue[users].astype(float)
    variance = np.sum(spend**2 * ((1 + prospects.intervals.spend_error**2) / chance - 1))
    return _around(spend.sum(), variance, prospects)


def _around(expected: float, variance: float, prospects: Prospects) -> Range:
    """For a sum with this `variance` by luck alone, whose level is also in doubt. It is taken as gamma distributed."""
    if expected <= 0:
        return Range(0.0, 0.0, 0.0)
    config = prospects.intervals
    scale = variance / expected + (prospects.dispersion + config.shop_error**2) * expected
    low, high = gammaincinv(expected / scale, [(1 - config.coverage) / 2, (1 + config.coverage) / 2]) * scale
    return Range(float(expected), float(min(low, expected)), float(max(high, expected)))


def related(
    demand: np.ndarray, links: sp.csr_array, rng: np.random.Generator, config: IntervalConfig
) -> list[np.ndarray]:
    """Sets such as a campaign has: a product drawn by demand, and some that are bought with it."""
    weight = np.sqrt(demand)
    anchors = rng.choice(len(weight), config.sets, p=weight / weight.sum())
    return [np.r_[anchor, rng.permutation(links[[anchor]].indices)[: config.set_size - 1]] for anchor in anchors]


def clumping(chance: np.ndarray, bought: np.ndarray, sets: list[np.ndarray]) -> float:
    """The value that gives the sets' buyers as many of their products each as they had. Both are (users, items)."""

    def each(value: float) -> float:
        rates = as_rate(chance, value)
        return sum(chance[:, s].sum() for s in sets) / (sum(any_of(rates[:, s].sum(1), value).sum() for s in sets) + 1)

    real = sum(bought[:, s].sum() for s in sets) / (sum(bought[:, s].any(1).sum() for s in sets) + 1)
    return float(min(np.geomspace(0.05, 6, 12), key=lambda value: abs(each(value) - real)))


def dispersion(expected: np.ndarray, bought: np.ndarray) -> float:
    """The likeliest dispersion of negative binomial counts around what was expected of each product."""
    mean, size = expected.astype(float) + 1e-6, 1 / np.geomspace(0.005, 3, 40)[:, None]
    likelihood = gammaln(bought + size) - gammaln(size) + size * np.log(size) - (size + bought) * np.log(size + mean)
    return float(1 / size[likelihood.sum(1).argmax(), 0])


def as_rate(chance: np.ndarray, clumping: float) -> np.ndarray:
    """The inverse of `any_of`. Rates add up over products, as chances do not."""
    return np.expm1(-clumping * np.log1p(-chance.clip(max=0.9999))) / clumping


def any_of(rate: np.ndarray, clumping: float) -> np.ndarray:
    """The chance of any purchase, where the customer's appetite is gamma distributed with variance `clumping`."""
    return -np.expm1(-np.log1p(clumping * rate) / clumping)
