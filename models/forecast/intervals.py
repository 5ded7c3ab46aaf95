"""How far what happens may lie from what was expected."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import scipy.sparse as sp
from scipy.special import gammaincinv, gammaln

from models.forecast.config import IntervalConfig
from models.forecast.fitted import any_of, as_rate
from models.forecast.neighbour_ranker import Prospects

if TYPE_CHECKING:
    from models.forecast.snapshot import Snapshot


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


def related(then: "Snapshot", rng: np.random.Generator, config: IntervalConfig) -> list[np.ndarray]:
    """Sets such as a campaign has: a product drawn by demand, and some that are bought with it."""
    weight, links = np.sqrt(then.products.demand), sp.csr_array(then.affinity.items["bought next"])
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
