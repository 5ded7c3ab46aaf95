"""The default map: a variational Euclidean embedding in which near means liked, and users lie beside their like."""

import hashlib
from collections.abc import Iterable

import numpy as np
import scipy.sparse as sp

from data.ratings import Ratings
from models.analysis.mixture import MixtureConfig
from models.config import Config, Count, Positive
from models.embeddings import rings, taste_rule, variational
from models.embeddings.embedding import Embedding
from models.embeddings.links import Linker, LinksConfig
from models.embeddings.placing import Placer, PlacingConfig
from models.embeddings.taste_rule import score as score
from models.neighbours.lists import Nearest
from models.progress import Tick, silent, span
from models.tensors import Arrays


class TasteConfig(Config):
    segments: MixtureConfig = MixtureConfig()
    links: LinksConfig = LinksConfig()
    loss: variational.LossConfig = variational.LossConfig()
    joint: variational.VariationalConfig = variational.VariationalConfig()
    placing: PlacingConfig = PlacingConfig()
    ring: rings.RingsConfig = rings.RingsConfig()
    rule: taste_rule.RuleConfig = taste_rule.RuleConfig()
    start: Positive = 2.2  # the standard deviation of the first positions
    smoothing: Count = 16  # the rounds of the diffusion initialisation
    most_users: Count = 10_000  # in the joint fit. The others are placed afterwards
    most_items: Count = 10_000


def fit(
    ratings: Ratings,
    config: TasteConfig,
    *,
    nearest: Nearest,
    segment: np.ndarray,
    item_ids: Iterable[object],
    dims: int,
    seed: int,
    tick: Tick = silent,
) -> Embedding:
    """`segment` is each user's, and `item_ids` set the map's orientation."""
    likes = np.r_[ratings.user_likes, ratings.item_likes]
    core = _core(ratings, config)
    linker = Linker(ratings, nearest, segment, core, config.links, seed)
    points = config.start * _diffusion_init(linker, _anchors(item_ids, dims), config.smoothing)
    links = _links_within(linker, core)
    points[core] = variational.fit(
        points[core], links, likes[core], config.loss, config.joint, seed, span(tick, 0.2, 0.9)
    )
    points = place(linker, points, ~core, config)
    return finish(ratings, points, _calibrate(linker, points, config), config)


def place(linker: Linker, points: np.ndarray, wanted: np.ndarray, config: TasteConfig) -> np.ndarray:
    """All points, of which the `wanted` are put among those that the linker knows. A known user tends to stay."""
    points, ratings = points.copy(), linker.ratings
    users, items = (np.flatnonzero(side) for side in np.split(wanted, [ratings.shape[0]]))
    if len(users):
        points[users] = placer(linker, points, config).users(linker.users(users, alone=False))
    if len(items):
        points[items + ratings.shape[0]] = placer(linker, points, config).items(linker.items(items))
    return points


def placer(linker: Linker, points: np.ndarray, config: TasteConfig) -> Placer:
    return Placer(points, linker.known, linker.ratings.item_likes, config.loss, config.placing, linker.seed)


def finish(ratings: Ratings, points: np.ndarray, ring: Arrays, config: TasteConfig) -> Embedding:
    """The map with its rings and its rule. `ring` has the calibrated `ring_users`, `ring_items` and `ring_holds`."""
    users, items = np.split(points, [ratings.shape[0]])
    spreads = (
        rings.spreads(users, ratings.likes, items, ring["ring_users"]),
        rings.spreads(items, ratings.fans, users, ring["ring_items"]),
    )
    return Embedding("taste", users, items, *spreads, taste_rule.fit(ratings, users, items, config.rule) | ring)


def _core(ratings: Ratings, config: TasteConfig) -> np.ndarray:
    """(users + items,): who is in the joint fit. The most liked items, and a sample that favours the active users."""
    luck = np.random.default_rng(0).exponential(size=ratings.shape[0])
    sides = ((ratings.user_likes + 0.1) / luck, config.most_users), (ratings.item_likes, config.most_items)
    return np.concatenate([np.argsort(np.argsort(-merit, kind="stable")) < most for merit, most in sides])


def _links_within(linker: Linker, core: np.ndarray) -> Arrays:
    """With the core's points numbered among themselves."""
    users, items = (np.flatnonzero(side) for side in np.split(core, [linker.ratings.shape[0]]))
    number = (np.cumsum(core) - 1).clip(0).astype(np.int32)
    links = linker.users(users) | linker.items(items)
    return {name: array if name.endswith("_weight") else number[array] for name, array in links.items()}


def _anchors(item_ids: Iterable[object], dims: int) -> np.ndarray:
    """(items, dims): a point that follows from the item's id alone, so that newer data gives a familiar map."""
    digests = b"".join(hashlib.shake_128(str(name).encode()).digest(2 * dims) for name in item_ids)
    return np.frombuffer(digests, "<i2").reshape(-1, dims) / 2**15


def _diffusion_init(linker: Linker, anchors: np.ndarray, rounds: int) -> np.ndarray:
    """
    (users + items, dims): `anchors` averaged among like users until only the broadest contrasts are left. Eigenvectors
    would show the same contrasts, but they flip and swap at the slightest change in the data.
    """
    profiles, tastes = linker.profiles, linker.factors - linker.factors.mean(axis=0)
    users = _whitened(_means(profiles, anchors))
    for _ in range(rounds):
        users = _whitened(tastes @ (tastes.T @ users))
    items = _whitened(_means(profiles.T, users)) + 0.01 * anchors
    return np.vstack([users, items]).clip(-3, 3).astype(np.float32)


def _means(weights: sp.sparray, points: np.ndarray) -> np.ndarray:
    return weights @ points / (weights.sum(axis=1)[:, None] + 1e-9)


def _whitened(points: np.ndarray) -> np.ndarray:
    """Centred, and equally wide in all directions, with the least turning."""
    points = points - points.mean(axis=0)
    variances, axes = np.linalg.eigh(points.T @ points / len(points))
    return points @ (axes / np.sqrt(variances.clip(1e-9 * variances.max() + 1e-30))) @ axes.T


def _calibrate(linker: Linker, points: np.ndarray, config: TasteConfig) -> Arrays:
    ratings, rng, placing = linker.ratings, np.random.default_rng(linker.seed), placer(linker, points, config)
    users, items = np.split(points, [ratings.shape[0]])

    def place_users(rows: np.ndarray, likes: sp.csr_array) -> np.ndarray:
        return placing.users(linker.users(rows, likes))

    def place_items(_: np.ndarray, fans: sp.csr_array) -> np.ndarray:
        return placing.items(linker.of_fans(fans, config.links.likes))

    return {
        "ring_users": rings.calibrate(ratings.likes, items, place_users, config.ring, rng),
        "ring_items": rings.calibrate(ratings.fans, users, place_items, config.ring, rng),
        "ring_holds": np.array(config.ring.holds),
    }
