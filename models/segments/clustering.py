"""
Users as points on a sphere, and soft k-means among them.

Both steps avoid sharp edges, so that slightly other data or another seed give the same groups: the later axes fade out
in place of being cut off, and a user between two centres counts towards both.
"""

import numpy as np
import scipy.sparse as sp

from models.core import factors
from models.core.config import Config, Count, Positive


class ClusteringConfig(Config):
    rank: Count = 32
    starts: Count = 12
    rounds: Count = 25  # from each start, and twice as many from the best
    concentration: Positive = 20.0  # of a group round its centre, as in a von Mises-Fisher distribution
    most_users: Count = 10_000  # on whom the starts are compared


def by_likes(profiles: sp.csr_array, config: ClusteringConfig) -> np.ndarray:
    """(users, rank), from who likes what alone."""
    return _tapered(profiles @ factors.projection(profiles, config.rank), config)


def by_item_factors(profiles: sp.csr_array, item_factors: np.ndarray, config: ClusteringConfig) -> np.ndarray:
    """(users, rank): the principal components of the sum of each user's items."""
    sums = factors.unit(profiles @ item_factors)
    centred = sums - sums.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1]
    return _tapered(centred @ axes[:, : config.rank], config)


def k_means(points: np.ndarray, count: int, config: ClusteringConfig, rng: np.random.Generator) -> np.ndarray:
    """(users,): each one's group, of at most `count`, from the best of several starts."""
    sample = points[rng.permutation(len(points))[: config.most_users]]
    starts = np.stack([_spread_out(sample, count, rng) for _ in range(config.starts)])
    ends = _moved(sample, starts, config.rounds, config)
    likelihoods = np.log(_affinities(sample, ends, config).sum(axis=1)).sum(axis=1)
    return settled(points, ends[likelihoods.argmax()], config)


def settled(points: np.ndarray, start: np.ndarray, config: ClusteringConfig) -> np.ndarray:
    """(users,): each one's group, once the centres have moved from `start`, which is (groups, rank)."""
    (end,) = _moved(points, start[None], 2 * config.rounds, config)
    return (points @ end.T).argmax(axis=1)


def centres(points: np.ndarray, group: np.ndarray) -> np.ndarray:
    """(groups, rank), of length 1."""
    return factors.unit(np.eye(group.max() + 1, dtype=np.float32)[group].T @ points)


def tightness(points: np.ndarray, group: np.ndarray) -> float:
    """The mean cosine between a user and their group's centre."""
    return float(np.einsum("ud,ud->", points, centres(points, group)[group]) / len(points))


def _tapered(coordinates: np.ndarray, config: ClusteringConfig) -> np.ndarray:
    fade = 1 - np.arange(coordinates.shape[1]) / config.rank
    return factors.unit(coordinates * fade).astype(np.float32)


def _spread_out(points: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Centres that are drawn far from one another, as in k-means++."""
    chosen = [points[rng.integers(len(points))]]
    nearest = points @ chosen[0]
    for _ in range(count - 1):
        odds = np.cumsum((1 - nearest.astype(float)).clip(1e-6) ** 2)
        chosen.append(points[np.searchsorted(odds, rng.random() * odds[-1])])
        nearest = np.maximum(nearest, points @ chosen[-1])
    return np.array(chosen)


def _affinities(points: np.ndarray, starts: np.ndarray, config: ClusteringConfig) -> np.ndarray:
    """(starts, groups, users), from the centres of several starts at once, (starts, groups, rank)."""
    exponents = (config.concentration * starts.reshape(-1, starts.shape[2])) @ points.T
    return np.exp(exponents, out=exponents).reshape(*starts.shape[:2], len(points))


def _moved(points: np.ndarray, starts: np.ndarray, rounds: int, config: ClusteringConfig) -> np.ndarray:
    for _ in range(rounds):
        shares = _affinities(points, starts, config)
        shares /= shares.sum(axis=1, keepdims=True)
        starts = factors.unit(shares.reshape(-1, len(points)) @ points).reshape(starts.shape)
    return starts
