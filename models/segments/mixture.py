"""Groups of users who like the same items: a mixture of multinomials, with as many parts as held-out likes support."""

from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np
import scipy.sparse as sp

from data.history.ratings import Ratings
from data.history.splits import RandomSplit
from models.core import factors
from models.core.config import Config, Count, Positive, Share, Weight


class MixtureConfig(Config):
    most: Count = 10  # as many as there are colours to tell apart
    tried_groups: Count = 14  # what the search begins with
    rank: Count = 24
    tried: Share = 0.5  # what a rating below the threshold counts for
    rounds: Count = 6
    softness: Positive = 0.1  # how far a user who fits two groups is shared between them, while they are fitted
    smallest: Share = 0.01  # of the users
    alike: Share = 0.5  # the cosine between two groups' departures from everyone's taste, above which they are one
    worth: Share = 0.003  # of all that the groups save in naming held-out likes, that keeping two apart must
    least_gain: Weight = 0.01  # the bits for each held-out like that the groups must save, or there is one
    sureness: Weight = 3.0  # in standard errors, by which they must beat chance
    enough: Share = 0.95  # of what new groups would save, for earlier ones to be kept
    most_pairs: Count = 2_000_000  # that the search reads


@dataclass(frozen=True, eq=False)
class Mixture:
    """
    `segment` is (users,), numbered from the largest. `tastes` is (segments, items): each item's share of a segment's
    likes. `gain` is the bits that the best groups saved in naming a held-out like.
    """

    segment: np.ndarray
    tastes: np.ndarray
    gain: float


def fit(ratings: Ratings, config: MixtureConfig, *, seed: int, earlier: np.ndarray | None = None) -> Mixture:
    """Any `earlier` segments, (users,), are refined and kept, unless new ones are clearly better."""
    rng = np.random.default_rng(seed)
    searched = rng.random(ratings.shape[0]) < config.most_pairs / max(len(ratings), 1)
    train, held = RandomSplit(seed).divide(ratings if searched.all() else ratings.where(searched[ratings.user]))
    rows = np.unique(train.user)
    profiles, hidden = train.profiles(config.tried)[rows], held.likes[rows]
    segment, gain = np.zeros(ratings.shape[0], np.int32), 0.0
    if hidden.nnz:
        likes, everyone = train.likes[rows], overall(train.likes)

        def searched_from(start: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            groups = _merged(_refined(profiles, start, config), likes, hidden, config)
            return groups, bits_saved(tastes_of(likes, groups), everyone, hidden, groups)

        found, gains = searched_from(_k_means(profiles, config, rng))
        if earlier is not None:
            again, again_gains = searched_from(_by_size(earlier[rows]))
            if again_gains.mean() >= config.enough * gains.mean():
                found, gains = again, again_gains
        gain = float(gains.mean())
        if gain > max(config.least_gain, config.sureness * gains.std() / np.sqrt(len(gains))):
            whole = ratings.profiles(config.tried)
            segment = assign(tastes_of(profiles, found), whole)
            segment[rows] = found
            segment = _refined(whole, segment, config)
    segment = _by_size(segment)
    return Mixture(segment, tastes_of(ratings.likes, segment), gain)


def tastes_of(likes: sp.csr_array, segment: np.ndarray, count: int | None = None) -> np.ndarray:
    """(segments, items). Each segment starts with one like an item, spread as everyone's are."""
    member = np.eye(count or segment.max() + 1, dtype=np.float32)[segment]
    return _shares((likes.T @ member).T, overall(likes))


def overall(likes: sp.csr_array) -> np.ndarray:
    """(items,): everyone's taste."""
    counts = likes.sum(axis=0) + 1
    return counts / counts.sum()


def assign(tastes: np.ndarray, likes: sp.csr_array) -> np.ndarray:
    """(users,): the segment whose taste makes each row of likes likeliest."""
    return (likes @ np.log(tastes).T).argmax(axis=1).astype(np.int32)


def bits_saved(tastes: np.ndarray, everyone: np.ndarray, likes: sp.csr_array, segment: np.ndarray) -> np.ndarray:
    """For each user who has any of these likes: the bits that knowing their segment saves in naming one."""
    count = likes.sum(axis=1)
    bits = (likes @ np.log2(tastes / everyone).T)[np.arange(len(segment)), segment]
    return bits[count > 0] / count[count > 0]


def _shares(counts: np.ndarray, everyone: np.ndarray) -> np.ndarray:
    counts = counts + len(everyone) * everyone
    return (counts / counts.sum(axis=-1, keepdims=True)).astype(np.float32)


def _k_means(profiles: sp.csr_array, config: MixtureConfig, rng: np.random.Generator) -> np.ndarray:
    """By cosine between factors, from centres that are drawn far from one another."""
    points = factors.unit(profiles @ factors.projection(profiles, config.rank))
    centres = points[rng.integers(len(points), size=1)]
    for _ in range(config.tried_groups - 1):
        far = (1 - (points @ centres.T).max(axis=1).astype(float)).clip(1e-6) ** 2
        centres = np.vstack([centres, points[rng.choice(len(points), p=far / far.sum())]])
    for _ in range(2 * config.rounds):
        segment = (points @ centres.T).argmax(axis=1)
        centres = _centres(points, segment)
    return _by_size(segment)


def _centres(points: np.ndarray, segment: np.ndarray) -> np.ndarray:
    return factors.unit(np.eye(segment.max() + 1, dtype=np.float32)[segment].T @ points)


def _refined(profiles: sp.csr_array, segment: np.ndarray, config: MixtureConfig) -> np.ndarray:
    """Expectation-maximisation. A user's own likes are left out of their group's taste, or nobody would ever move."""
    size, prior = profiles.sum(axis=1)[:, None], profiles.shape[1] * overall(profiles)[:, None]
    member = np.eye(segment.max() + 1, dtype=np.float32)[segment]
    for _ in range(config.rounds):
        counts = profiles.T @ member
        total = counts.sum(axis=0) + prior.sum()
        logs = np.log(np.hstack([counts, (counts - 1).clip(0)]) + prior)
        outside, inside = np.hsplit(profiles @ logs, 2)
        outside, inside = outside - size * np.log(total), inside - size * np.log((total - size).clip(prior.sum()))
        fit = outside + member * (inside - outside)
        member = np.exp((fit - fit.max(axis=1, keepdims=True)) / (config.softness * np.sqrt(size + 1)))
        member = (member / member.sum(axis=1, keepdims=True)).astype(np.float32)
    return _by_size(member.argmax(axis=1))


def _merged(segment: np.ndarray, likes: sp.csr_array, hidden: sp.csr_array, config: MixtureConfig) -> np.ndarray:
    """Joins the two groups that hidden likes tell apart least, until every difference is worth keeping."""
    everyone, count = overall(likes), hidden.sum(axis=1)
    say = 1 / count.clip(1) / np.count_nonzero(count)
    member = np.eye(segment.max() + 1, dtype=np.float32)[segment]
    counts, tests = (likes.T @ member).T, (hidden.T @ (member * say[:, None].astype(np.float32))).T
    groups: list[tuple[int, ...]] = [(number,) for number in range(len(counts))]

    @cache
    def bits(group: tuple[int, ...]) -> float:
        taste = _shares(counts[list(group)].sum(axis=0), everyone)
        return float(tests[list(group)].sum(axis=0) @ np.log2(taste / everyone))

    @cache
    def departure(group: tuple[int, ...]) -> np.ndarray:
        return factors.unit((_shares(counts[list(group)].sum(axis=0), everyone) - everyone)[None] / np.sqrt(everyone))[
            0
        ]

    shares = member.mean(axis=0)
    while len(groups) > 1:
        slight = {group for group in groups if shares[list(group)].sum() < config.smallest}
        least = np.inf if len(groups) > config.most else config.worth * abs(sum(map(bits, groups)))
        costs = {
            (one, other): cost
            for one, other in combinations(groups, 2)
            for cost in [bits(one) + bits(other) - bits(one + other)]
            if cost <= least or slight & {one, other} or departure(one) @ departure(other) > config.alike
        }
        if not costs:
            break
        one, other = min(costs, key=costs.__getitem__)
        groups = [*(group for group in groups if group not in (one, other)), one + other]
    number = {part: place for place, group in enumerate(groups) for part in group}
    return np.array([number[part] for part in range(len(counts))])[segment]


def _by_size(segment: np.ndarray) -> np.ndarray:
    """Renumbered from the largest, with no number left unused."""
    return np.argsort(np.argsort(-np.bincount(segment), kind="stable")).astype(np.int32)[segment]
