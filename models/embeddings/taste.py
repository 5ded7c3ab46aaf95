"""The default map: a variational Euclidean embedding in which near means liked, and users lie beside their like."""

import hashlib
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
import scipy.sparse as sp
from pydantic import Field

from data.history.ratings import ESTABLISHED, Ratings
from models.core import blocks
from models.core.config import Config, Count, Positive, Share
from models.core.likeness import Likeness
from models.core.progress import Tick, silent, span
from models.core.tensors import Arrays
from models.embeddings import rings, taste_rule, variational
from models.embeddings.embedding import Embedding
from models.embeddings.links import Linker, LinksConfig, blank, to_neighbours
from models.embeddings.placing import Placer, PlacingConfig
from models.embeddings.taste_rule import score as score
from models.neighbours.lists import Nearest
from models.segments.mixture import MixtureConfig

BATCH = 50_000  # users whose links are held at once
SAMPLE = 100_000  # of likes, to measure nearness by


class TasteConfig(Config):
    segments: MixtureConfig = MixtureConfig()
    links: LinksConfig = LinksConfig()
    loss: variational.LossConfig = variational.LossConfig()
    joint: variational.VariationalConfig = variational.VariationalConfig()
    placing: PlacingConfig = PlacingConfig()
    ring: rings.RingsConfig = rings.RingsConfig()
    rule: taste_rule.RuleConfig = taste_rule.RuleConfig()
    start: Positive = 3.0  # the standard deviation of the first positions
    smoothing: Count = 16  # the rounds of the diffusion initialisation
    smoothing_again: int = Field(0, ge=0)  # and from an earlier map
    most_users: Count = 8000  # in the joint fit. The others are placed afterwards
    most_items: Count = 5000
    rare: Share = 0.1  # of the likes of a typical liked item. With a catalogue, items with fewer are placed again


def fit(
    ratings: Ratings,
    config: TasteConfig,
    *,
    nearest: Nearest,
    likeness: Likeness | None,
    segment: np.ndarray,
    item_ids: Iterable[object],
    dims: int,
    seed: int,
    facing: np.ndarray | None = None,
    tick: Tick = silent,
) -> Embedding:
    """
    `segment` is each user's. The map's orientation follows from `item_ids`, or from `facing`: (users + items, dims),
    where each was on an earlier map, or NaN.
    """
    likes, core = np.r_[ratings.user_likes, ratings.item_likes], _core(ratings, config)
    linker = Linker(ratings, nearest, likeness, segment, core, config.links, seed)
    anchors, rounds = _anchors(item_ids, dims), config.smoothing
    if facing is not None and np.isfinite(facing[ratings.shape[0] :]).any():
        anchors, rounds = np.nan_to_num(facing[ratings.shape[0] :]) + 0.01 * anchors, config.smoothing_again
    points = config.start * _diffusion_init(linker, anchors, rounds)
    links, tick = _links_within(linker, core), span(tick, 0.2, 0.9)
    points[core] = variational.fit(points[core], links, likes[core], config.loss, config.joint, seed, tick)
    linker.know(core & ~_is_rare(linker, config))
    points = _place(linker, points, ~linker.known, config)
    if facing is not None:
        points = _turned(points, facing)

    def measure() -> Arrays:
        drawn = {"drawn_nearness": np.array(_nearness(ratings, points)), "drawn_likes": np.array(ratings.likes.nnz)}
        return drawn | _calibrate(linker, points, config)

    return _finished(ratings, points, measure, config)


def shape_of(ratings: Ratings) -> tuple[int, int]:
    """The users, and the items that anyone has had. The other items take no part in the joint fit."""
    return ratings.shape[0], int(np.count_nonzero(_is_rated(ratings)))


def compile_fit(shape: tuple[int, int], config: TasteConfig, dims: int) -> None:
    """Spares the next `fit` of so many users and items the wait for the compiler."""
    users, items = min(shape[0], config.most_users), min(shape[1], config.most_items)
    start, likes = np.zeros((users + items, dims)), np.zeros(users + items)
    variational.fit(start, blank(users, items, config.links), likes, config.loss, config.joint, 0, compile_only=True)


def update(
    ratings: Ratings,
    config: TasteConfig,
    earlier: Embedding,
    *,
    points: np.ndarray,
    changed: np.ndarray,
    nearest: Nearest,
    likeness: Likeness | None,
    segment: np.ndarray,
    seed: int,
) -> Embedding:
    """
    The `earlier` map with newer ratings. `points` is (users + items, dims): where each was on it, or NaN. Those that
    were not on it and the `changed` users are placed, and the rest stay exactly where they were. Needs no TensorFlow.
    """
    known = np.isfinite(points[:, 0])
    linker = Linker(ratings, nearest, likeness, segment, known, config.links, seed)
    points = _place(linker, np.nan_to_num(points), ~known | np.pad(changed, (0, ratings.shape[1])), config)
    kept = {name: array for name, array in earlier.weights.items() if name.startswith(("ring_", "drawn_"))}
    return _finished(ratings, points, lambda: kept | {"nearness": np.array(_nearness(ratings, points))}, config)


def place_item(
    embedding: Embedding, likes: np.ndarray, neighbours: np.ndarray, strength: np.ndarray, config: TasteConfig
) -> np.ndarray:
    """(dims,): where an item with these neighbours, as rows of the items, would lie. `likes` are the items'."""
    points, first_item = np.vstack([embedding.users, embedding.items]), len(embedding.users)
    known = np.r_[np.ones(first_item, bool), likes > 0]
    links = to_neighbours(neighbours[None] + first_item, strength[None], config.links.wide_neighbours, sharpness=1)
    placing = config.placing.model_copy(update={"scatter": 0})  # alone, it hides nothing
    return Placer(points, known, likes, config.loss, placing, seed=0).items(links, np.ones(1))[0]


def _place(linker: Linker, points: np.ndarray, wanted: np.ndarray, config: TasteConfig) -> np.ndarray:
    """All points, of which the `wanted` are put among those that the linker knows. A known user tends to stay."""
    points, first_item = points.copy(), linker.ratings.shape[0]
    users, items = (np.flatnonzero(side) for side in np.split(wanted, [first_item]))
    if len(items):
        links = linker.items(items, wide=bool(linker.fan_share.min() < 1))
        points[items + first_item] = placer(linker, points, config).items(links, 1 - linker.fan_share[items])
        linker.know(linker.known | (np.arange(len(points)) >= first_item))
    if len(users):
        placing = placer(linker, points, config)
        batches = np.array_split(users, -(-len(users) // BATCH))
        points[users] = np.vstack([placing.users(linker.users(rows, alone=False)) for rows in batches])
    return points


def placer(linker: Linker, points: np.ndarray, config: TasteConfig) -> Placer:
    return Placer(points, linker.known, linker.ratings.item_likes, config.loss, config.placing, linker.seed)


def _finished(ratings: Ratings, points: np.ndarray, measure: Callable[[], Arrays], config: TasteConfig) -> Embedding:
    """The map with its rings and its rule. What `measure` gives has the rings' calibration, and is kept with it."""
    users, items = np.split(points, [ratings.shape[0]])
    rule, measured = blocks.together([partial(taste_rule.fit, ratings, users, items, config.rule), measure])
    spreads = (
        rings.spreads(users, ratings.likes, items, measured["ring_users"]),
        rings.spreads(items, ratings.fans, users, measured["ring_items"]),
    )
    return Embedding("taste", users, items, *spreads, rule | measured)


def _is_rated(ratings: Ratings) -> np.ndarray:
    return np.bincount(ratings.item, minlength=ratings.shape[1]) > 0


def _core(ratings: Ratings, config: TasteConfig) -> np.ndarray:
    """(users + items,): who is in the joint fit. The most liked items, and a sample that favours the active users."""
    most_items = min(config.most_items, shape_of(ratings)[1])
    noise = np.random.default_rng(0).exponential(size=ratings.shape[0])
    sides = (
        ((ratings.user_likes + 0.1) / noise, config.most_users),
        (ratings.item_likes + _is_rated(ratings), most_items),
    )
    return np.concatenate([np.argsort(np.argsort(-merit, kind="stable")) < most for merit, most in sides])


def _is_rare(linker: Linker, config: TasteConfig) -> np.ndarray:
    """
    (users + items,): items that are known mostly from the catalogue, among others that are far better known. In the
    joint fit such look-alikes hold on to each other and drift outwards.
    """
    ratings = linker.ratings
    typical = np.median(ratings.item_likes[ratings.likes.indices]) if ratings.likes.nnz else 0
    is_rare = (linker.fan_share < 0.5) & (ratings.item_likes < min(config.rare * typical, ESTABLISHED))
    return np.pad(is_rare, (ratings.shape[0], 0))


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
    items, is_rated = 0.01 * anchors, _is_rated(linker.ratings)
    items[is_rated] += _whitened(_means(profiles.T, users)[is_rated])
    return np.vstack([users, items]).clip(-3, 3).astype(np.float32)


def _means(weights: sp.sparray, points: np.ndarray) -> np.ndarray:
    return weights @ points / (weights.sum(axis=1)[:, None] + 1e-9)


def _whitened(points: np.ndarray) -> np.ndarray:
    """Centred, and equally wide in all directions, with the least turning."""
    points = points - points.mean(axis=0)
    variances, axes = np.linalg.eigh(points.T @ points / len(points))
    return points @ (axes / np.sqrt(variances.clip(1e-9 * variances.max() + 1e-30))) @ axes.T


def _turned(points: np.ndarray, facing: np.ndarray) -> np.ndarray:
    """Turned, mirrored and shifted to lie as nearly as they can where `facing` has them."""
    both = np.isfinite(facing[:, 0])
    if not both.any():
        return points
    points, centre = points - points[both].mean(axis=0), facing[both].mean(axis=0)
    before, _, after = np.linalg.svd(points[both].T @ (facing[both] - centre))
    return (points @ before @ after + centre).astype(np.float32)


def _nearness(ratings: Ratings, points: np.ndarray) -> float:
    """How often a like is nearer to its user than someone else's like is. Chance is a half."""
    liked = np.flatnonzero(ratings.liked)
    if not len(liked):
        return 0.5
    pair, other = np.random.default_rng(0).choice(liked, (2, SAMPLE))
    users, items = points[ratings.user[pair]], points[ratings.shape[0] :]
    own, rival = (np.square(users - items[ratings.item[rows]]).sum(axis=1) for rows in (pair, other))
    return float(np.mean(np.sign(rival - own) + 1) / 2)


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
