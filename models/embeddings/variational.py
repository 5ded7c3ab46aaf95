"""The joint fit of the taste map: every user and item is a Gaussian, and every term is scored on samples of them."""

from functools import lru_cache, partial
from typing import Any

import numpy as np

from models.core.config import Config, Count, Positive, Share, Weight
from models.core.progress import Tick, silent
from models.core.tensors import Arrays, Loss, Tensors, minimise, tf


class LossConfig(Config):
    """The weights of the terms, as docs/methods.md gives them."""

    user_neighbours: Weight = 1.92
    user_push: Weight = 1.72  # at 1 the term is t-SNE's divergence; more spreads each region out
    item_push: Weight = 1.62
    candidates: Weight = 3.3
    focus: Share = 0.6  # how far being near one candidate will do, rather than near them all
    likes: Weight = 3.7
    repulsion: Weight = 0.84  # from other items, within the last two terms
    popularity_power: Weight = 0.5  # the power of its likes by which an item is drawn as a negative sample
    follow: Share = 0.9  # how far items give way to users
    overlap_weight: Weight = 0.55  # of users not hiding one another
    overlap_radius: Positive = 0.36  # and from what distance
    gravity: Weight = 0.0014  # closes the gaps between tastes that have nothing in common
    typical: Count = 3000  # the size of catalogue for which gravity is given
    wide: Positive = 1.6  # gravity is this much weaker sideways, because screens are wide
    prior: Positive = 1.5  # the spread of a point about which nothing is known
    kl_weight: Weight = 0.64  # of the KL term

    def pull_to_centre(self, items: int, dims: int) -> np.ndarray:
        """(dims,): the weight of each squared coordinate."""
        return np.array([1 / self.wide] + [1] * (dims - 1), np.float32) * self.gravity * (self.typical / items) ** 0.5

    def negative_sampling(self, likes: np.ndarray) -> np.ndarray:
        """(items,): how often each item is drawn as a negative sample."""
        weights = (likes + 0.1) ** (1 + self.popularity_power) / (likes + 5)
        return weights / weights.sum()


class VariationalConfig(Config):
    steps: Count = 300
    rate: Weight = 0.5
    ramp: Positive = 0.12  # the share of the steps over which the candidates' weight rises
    landmarks: Count = 128  # the points that stand for a crowd at each step
    turns: Count = 8  # the steps in which all draws from a user's likes are read


def mass(likes: np.ndarray) -> np.ndarray:
    """(items,): an item with hardly any likes pulls and pushes less."""
    weights = (likes + 0.5) / (likes + 3)
    return (weights / weights.mean()).astype(np.float32)


def fit(
    start: np.ndarray,
    links: Arrays,
    likes: np.ndarray,
    loss: LossConfig,
    config: VariationalConfig,
    seed: int,
    tick: Tick = silent,
    *,
    compile_only: bool = False,
) -> np.ndarray:
    """The means, (users + items, dims), from `start`. `links` are a `Linker`'s, and `likes` are each point's."""
    rng, users, shape = np.random.default_rng(seed), len(links["user_neighbour"]), (config.steps, config.landmarks)
    evenly = np.arange(np.prod(shape)) * (5**0.5 - 1) / 2 % 1  # any stretch of it covers the range well
    landmarks = {
        "user": np.resize(rng.permutation(users), shape),
        "item": np.resize(rng.permutation(len(start) - users), shape),
        "negative": np.searchsorted(np.cumsum(loss.negative_sampling(likes[users:]))[:-1], evenly).reshape(shape),
    }
    evidence = likes.astype(np.float32)[:, None] + 5
    turns = np.stack([links["like"][:, turn :: config.turns] for turn in range(config.turns)])
    fixed = links | {"like": turns, "like_weight": links["like_weight"].sum(axis=1), "mass": mass(likes[users:])}
    fixed |= {name: rows.astype(np.int32) for name, rows in landmarks.items()}  # unshuffled, so that turns are regular
    fitted = minimise(
        _bound_loss(loss, config),
        {"mean": start, "spread": np.log(0.5 / np.sqrt(evidence))},
        fixed=fixed | {"evidence": evidence, "noise": rng.standard_normal((2 * len(start), start.shape[1]), "f4")},
        steps=config.steps,
        rate=config.rate,
        seed=seed,
        tick=tick,
        compile_only=compile_only,
    )
    return fitted["mean"]


@lru_cache(1)
def _bound_loss(loss: LossConfig, config: VariationalConfig) -> Loss:
    """The same function for the same configs, so that `minimise` finds what it has compiled."""
    return partial(_loss, loss, config)


def _loss(loss: LossConfig, config: VariationalConfig, weights: Tensors, batch: Tensors, key: Any) -> Any:
    (count, dims), user_count, step = weights["mean"].shape, batch["user_neighbour"].shape[0], key[1]
    # A moving window on noise drawn beforehand: a random generator would double the time that compiling takes.
    noise = tf.slice(batch["noise"], [tf.truncatemod(step * 7919, count), 0], [count, dims])
    spread = tf.exp(weights["spread"])
    points = weights["mean"] + spread * noise
    # The other terms are means over a point's evidence, so the KL term is divided by that evidence.
    own = loss.kl_weight * (tf.square(spread / loss.prior) / 2 - weights["spread"]) / batch["evidence"]
    own += tf.reduce_mean(loss.pull_to_centre(count - user_count, dims) * tf.square(points), 1, keepdims=True)
    total = tf.reduce_mean(own[:user_count]) + tf.reduce_mean(own[user_count:])
    batch = batch | {name: tf.gather(batch[name], step) for name in ("user", "item", "negative")}
    total += _among_items(points, batch, loss) + _among_users(points[:user_count], batch, loss)
    ramp = tf.minimum(tf.cast(step, tf.float32) / (config.ramp * config.steps), 1)
    liked = tf.gather(batch["like"], tf.truncatemod(step, config.turns))
    return total + _users_to_items(points, liked, ramp, batch, loss)


def _attraction(points: Any, partners: Any, weights: Any) -> Any:
    return tf.reduce_sum(weights * tf.math.log1p(squared_distances(points, partners)), 1)


def _among_items(points: Any, batch: Tensors, loss: LossConfig) -> Any:
    items = points[batch["user_neighbour"].shape[0] :]
    attraction = _attraction(items, tf.gather(points, batch["link"]), batch["link_weight"])
    crowd = tf.reduce_mean(batch["mass"] * crowding(items, tf.gather(items, batch["item"])))
    return tf.reduce_mean(batch["mass"] * attraction) + loss.item_push * tf.math.log(crowd)


def _among_users(users: Any, batch: Tensors, loss: LossConfig) -> Any:
    others, neighbours = tf.gather(users, batch["user"]), tf.gather(users, batch["user_neighbour"])
    attraction = tf.reduce_mean(_attraction(users, neighbours, batch["user_neighbour_weight"]))
    repulsion = loss.user_push * tf.math.log(tf.reduce_mean(crowding(users, others)))
    # On a screen, depth does not keep users from hiding one another.
    overlap = tf.reduce_mean(crowding(users[:, :2] / loss.overlap_radius, others[::2, :2] / loss.overlap_radius))
    return loss.user_neighbours * (attraction + repulsion) + loss.overlap_weight * tf.math.log(overlap)


def _users_to_items(points: Any, liked: Any, ramp: Any, batch: Tensors, loss: LossConfig) -> Any:
    """The negative log-likelihood of a user's candidates and likes, if they pick items by closeness."""
    users = points[: liked.shape[0]]
    slowed = loss.follow * points + (1 - loss.follow) * tf.stop_gradient(points)
    squares, weights = squared_distances(users, tf.gather(slowed, batch["candidate"])), batch["candidate_weight"]
    to_all = tf.reduce_sum(weights * tf.math.log1p(squares), 1)
    to_any = -tf.math.log(tf.reduce_sum(weights / (1 + squares), 1) + 1e-9)
    to_candidates = tf.reduce_mean((1 - loss.focus) * to_all + loss.focus * to_any)
    like_weights = batch["like_weight"][:, None] / liked.shape[1]
    to_likes = tf.reduce_mean(_attraction(users, tf.gather(slowed, liked), like_weights))
    crowd = loss.repulsion * mean_log_crowding(users, tf.gather(slowed, batch["negative"] + liked.shape[0]))
    return ramp * loss.candidates * (to_candidates + crowd) + loss.likes * (to_likes + crowd)


def squared_distances(points: Any, partners: Any) -> Any:
    """Squared distances, (points, partners), from (points, dims) to (points or 1, partners, dims)."""
    axes = zip(tf.unstack(points, axis=1), tf.unstack(partners, axis=2), strict=True)
    return tf.add_n([tf.square(own[:, None] - others) for own, others in axes])


def closeness(points: Any, partners: Any) -> Any:
    """1 at the same spot, falling with a heavy tail, which lets a point give up on a partner that is far away."""
    return 1 / (1 + squared_distances(points, partners))


def crowding(points: Any, landmarks: Any) -> Any:
    """
    Each point's mean closeness to a few landmarks, which stand for all points. Only the points are moved by it, and
    their gradient is written out as one matrix product, which is quicker than the one that TensorFlow derives.
    """
    held, landmarks = tf.stop_gradient(points), tf.stop_gradient(landmarks)
    near = closeness(held, landmarks[None])
    sums = tf.matmul(tf.square(near), tf.concat([landmarks, tf.ones_like(landmarks[:, :1])], 1))
    gradient = 2 * (sums[:, :-1] - held * sums[:, -1:])
    return (tf.reduce_sum(near, 1) + tf.reduce_sum((points - held) * gradient, 1)) / landmarks.shape[0]


def mean_log_crowding(points: Any, negatives: Any) -> Any:
    """The mean over points of the logarithm of their mean closeness to the negatives. Both are moved by it."""
    held, others = tf.stop_gradient(points), tf.stop_gradient(negatives)
    near = closeness(held, others[None])
    total, square = tf.reduce_sum(near, 1, keepdims=True), tf.square(near)
    sums = tf.matmul(square, tf.concat([others, tf.ones_like(others[:, :1])], 1))
    back = tf.matmul(square, tf.concat([held, tf.ones_like(total)], 1) / total, transpose_a=True)
    moved = tf.reduce_sum((points - held) * (sums[:, :-1] - held * sums[:, -1:]) / total)
    moved += tf.reduce_sum((negatives - others) * (back[:, :-1] - others * back[:, -1:]))
    return tf.reduce_mean(tf.math.log(total / negatives.shape[0])) + 2 * moved / points.shape[0]
