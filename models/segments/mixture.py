"""
Groups of users who like the same items. Where likes are plenty, they are a mixture of multinomials with as many parts
as held-out likes support. Where they are few, the catalogue tells which users' items are alike.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np
import scipy.sparse as sp

from data.history.ratings import Ratings
from data.history.splits import RandomSplit
from models.core import factors
from models.core.config import Config, Count, Positive, Share, Weight
from models.core.likeness import Likeness
from models.segments import clustering
from models.segments.clustering import ClusteringConfig

LIKENESS_PULL = 3.0  # how strongly a segment's taste leans to items that are like its own, before their likes count


class MixtureConfig(Config):
    most: Count = 10  # as many as there are colours to tell apart
    start: ClusteringConfig = ClusteringConfig()
    tried: Share = 0.5  # what a rating below the threshold counts for
    rounds: Count = 10
    softness: Positive = 0.4  # how far a user who fits two groups is shared between them, while they are fitted
    smallest: Share = 0.01  # of the users
    alike: Share = 0.5  # the cosine between two groups' departures from everyone's taste, above which they are one
    alike_centres: Share = 0.6  # and the same between their centres, where the catalogue gives the groups
    harm: Share = (
        0.03  # of all that the groups save in naming held-out likes: two that lose this by being apart are one
    )
    least_gain: Weight = 0.01  # the bits for each held-out like that the groups must save, or there is one
    sureness: Weight = 3.0  # in standard errors, by which they must beat chance
    enough: Share = 0.95  # of what new groups would save, for earlier ones to be kept
    most_pairs: Count = 2_000_000  # that the search reads
    well_known: Positive = 50.0  # the likes at which an item's own buyers tell as much as the catalogue does
    thin: tuple[Share, Share] = (0.12, 0.5)  # how well the liked items are known, from catalogue alone to likes alone
    fewest_users: Count = 20  # for each group that the catalogue gives
    dropped: Share = 0.05  # of the pairs, when the search is repeated
    comes_back: Share = 0.6  # the share of members that a group must then have in common with one of the new ones


@dataclass(frozen=True, eq=False)
class Mixture:
    """
    `segment` is (users,), numbered from the largest. `tastes` is (segments, items): each item's share of a segment's
    likes. `loose` is (segments,): which did not come back when the search was repeated. `by_catalogue` says whether
    the tastes also tell of items that few have liked.
    """

    segment: np.ndarray
    tastes: np.ndarray
    loose: np.ndarray
    by_catalogue: bool = False


Search = Callable[[Ratings], np.ndarray]
"""From some of the pairs to each user's group."""


def fit(
    ratings: Ratings,
    config: MixtureConfig,
    *,
    seed: int,
    likeness: Likeness | None = None,
    earlier: np.ndarray | None = None,
) -> Mixture:
    """Any `earlier` segments, (users,), are refined and kept, unless new ones are clearly better."""
    rng = np.random.default_rng(seed)
    likes_weight = _likes_weight(ratings, config) if likeness else 1.0
    if likeness and likes_weight < 1:
        segment, loose = _by_catalogue(ratings, likeness, likes_weight, config, rng, earlier)
    else:
        segment, loose = _by_likes(ratings, config, rng, earlier)
    return Mixture(segment, tastes_of(ratings.likes, segment, likeness=likeness), loose, likeness is not None)


def tastes_of(
    likes: sp.csr_array, segment: np.ndarray, count: int | None = None, likeness: Likeness | None = None
) -> np.ndarray:
    """
    (segments, items). Each segment starts with one like an item, spread as everyone's are. With a `likeness` these
    lean to items that are like the segment's own, so that an item with few likes or none has a segment too.
    """
    member = np.eye(count or segment.max() + 1, dtype=np.float32)[segment]
    counts, prior = (likes.T @ member).T, overall(likes)
    if likeness:
        departures = _shares(counts, prior) - prior
        prior = prior * np.exp(LIKENESS_PULL * factors.unit(departures @ likeness.factors) @ likeness.factors.T)
        prior /= prior.sum(axis=1, keepdims=True)
    return _shares(counts, prior)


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


def overlaps(segment: np.ndarray, other: np.ndarray, count: int, other_count: int | None = None) -> np.ndarray:
    """(count, other_count): the share of each two groups' members that they have in common, by Dice's coefficient."""
    common = np.zeros((count, other_count or other.max() + 1))
    np.add.at(common, (segment, other), 1)
    return 2 * common / (common.sum(axis=1, keepdims=True) + common.sum(axis=0)).clip(1)


def _shares(counts: np.ndarray, prior: np.ndarray) -> np.ndarray:
    counts = counts + prior.shape[-1] * prior
    return (counts / counts.sum(axis=-1, keepdims=True)).astype(np.float32)


def _likes_weight(ratings: Ratings, config: MixtureConfig) -> float:
    """From 0 to 1: how much likes count beside the catalogue. They outweigh it as they come."""
    likes = ratings.item_likes
    known = np.average(likes / (likes + config.well_known), weights=likes)
    return float(np.interp(known, config.thin, (0, 1)))


def _by_likes(
    ratings: Ratings, config: MixtureConfig, rng: np.random.Generator, earlier: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Each user's segment, and which are loose. A first search, less a fifth of the pairs, tells their number."""
    searched = rng.random(ratings.shape[0]) < config.most_pairs / max(len(ratings), 1)
    sample = ratings if searched.all() else ratings.where(searched[ratings.user])
    train, held = RandomSplit(int(rng.integers(2**31))).divide(sample)
    rows = np.unique(train.user)
    likes, hidden = train.likes[rows], held.likes[rows]
    all_as_one = np.zeros(ratings.shape[0], np.int32), np.zeros(1, bool)
    if not hidden.nnz:
        return all_as_one

    def search(some: Ratings, count: int) -> np.ndarray:
        profiles = some.profiles(config.tried)[rows]
        points = clustering.by_likes(profiles, config.start)
        return _refined(profiles, _by_size(clustering.k_means(points, count, config.start, rng)), config)

    def tested(groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        groups = _merged(groups, likes, hidden, config)
        return groups, bits_saved(tastes_of(likes, groups), overall(train.likes), hidden, groups)

    first, gains = tested(search(train, config.most))
    found, count = None, first.max() + 1
    if earlier is not None:
        kept, kept_gains = tested(_refined(train.profiles(config.tried)[rows], _by_size(earlier[rows]), config))
        if kept_gains.mean() >= config.enough * gains.mean():
            found, gains = kept, kept_gains
    if gains.mean() <= max(config.least_gain, config.sureness * gains.std() / np.sqrt(len(gains))):
        return all_as_one
    is_fresh = found is None
    found = search(sample, count) if found is None else found
    whole = ratings.profiles(config.tried)
    segment = assign(tastes_of(whole[rows], found), whole)
    segment[rows] = found
    segment = _by_size(segment) if is_fresh and searched.all() else _refined(whole, segment, config)
    return segment, _loose(segment[rows], segment.max() + 1, sample, lambda some: search(some, count), config, [first])


def _by_catalogue(
    ratings: Ratings,
    likeness: Likeness,
    likes_weight: float,
    config: MixtureConfig,
    rng: np.random.Generator,
    earlier: np.ndarray | None,
) -> tuple[np.ndarray, np.ndarray]:
    """As `_by_likes`. That there is a likeness at all shows that users keep to kinds of items, beyond chance."""
    count = int(np.clip(ratings.shape[0] // config.fewest_users, 1, config.most))

    def points_of(some: Ratings) -> np.ndarray:
        profiles = some.profiles(config.tried)
        parts = [np.sqrt(1 - likes_weight) * clustering.by_item_factors(profiles, likeness.factors, config.start)]
        parts += [np.sqrt(likes_weight) * clustering.by_likes(profiles, config.start)] if likes_weight else []
        return factors.unit(np.hstack(parts, dtype=np.float32))

    def search(points: np.ndarray) -> np.ndarray:
        return _distinct(points, clustering.k_means(points, count, config.start, rng), config)

    points = points_of(ratings)
    segment = search(points)
    if earlier is not None:
        moved = clustering.settled(points, clustering.centres(points, _by_size(earlier)), config.start)
        kept = _distinct(points, moved, config)
        if clustering.tightness(points, kept) >= config.enough * clustering.tightness(points, segment):
            segment = kept
    return segment, _loose(segment, segment.max() + 1, ratings, lambda some: search(points_of(some)), config)


def _distinct(points: np.ndarray, group: np.ndarray, config: MixtureConfig) -> np.ndarray:
    """Joins the closest two groups while any two are alike, and a group that is too small to its closest."""
    fewest = max(config.smallest * len(points), config.fewest_users / 2)
    while (group := _by_size(group)).max():
        centres = clustering.centres(points - points.mean(axis=0), group)
        cosines = centres @ centres.T - 2 * np.eye(len(centres))
        is_slight = np.count_nonzero(group == group.max()) < fewest
        if not is_slight and cosines.max() <= config.alike_centres:
            break
        joining = group.max() if is_slight else cosines.max(axis=1).argmax()
        group = np.where(group == joining, cosines[joining].argmax(), group)
    return group


def _loose(
    segment: np.ndarray,
    count: int,
    ratings: Ratings,
    search: Search,
    config: MixtureConfig,
    repeats: Iterable[np.ndarray] = (),
) -> np.ndarray:
    """(count,): which segments come back in neither of two other searches. `repeats` were made already."""
    loose, repeats = np.ones(count, bool), list(repeats)
    for turn in range(2):
        if loose.any():
            kept = np.random.default_rng(turn).random(len(ratings)) >= config.dropped
            again = repeats[turn] if turn < len(repeats) else search(ratings.where(kept))
            loose &= overlaps(segment, again, count).max(axis=1) < config.comes_back
    return loose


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
    """Joins the two groups that hidden likes tell apart least, while any two are alike, too small or better as one."""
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
        taste = _shares(counts[list(group)].sum(axis=0), everyone)
        return factors.unit((taste - everyone)[None] / np.sqrt(everyone))[0]

    shares = member.mean(axis=0)
    while len(groups) > 1:
        slight = {group for group in groups if shares[list(group)].sum() < config.smallest}
        least = np.inf if len(groups) > config.most else -config.harm * abs(sum(map(bits, groups)))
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
