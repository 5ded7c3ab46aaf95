"""The default map: a variational Euclidean embedding in which near means liked."""

from typing import Any

import numpy as np

from data.ratings import Ratings
from models import profiles
from models.embedding import Embedding
from models.maps import homes, layout, offsets, taste_rule
from models.maps.layout import apart, crowding
from models.neighbours.lists import Neighbours
from models.progress import Tick, silent, span
from models.tensors import Tensors, minimise, tf

STEPS, RATE = 150, 0.2
LANDMARKS, RATED = 128, 32
WISH, RATING, ELBOW, ELBOW_ROOM, CLEAR = 0.3, 1.0, 0.05, 0.3, 1.0
SLOPE, SLOPE_KEPT = 0.1, 1.0
PRIOR, KL = 2.0, 0.3
WIDTH = 1.0


def fit(
    ratings: Ratings, nearest: Neighbours, anchors: np.ndarray, *, seed: int = 0, tick: Tick = silent
) -> Embedding:
    graph = layout.links(nearest, ratings.item_likes)
    items = layout.arrange(graph, anchors, seed=seed, tick=span(tick, 0, 0.35))
    wanted = homes.wishes(ratings, nearest)
    users = homes.settle(wanted, items)
    unit = float(ratings.value.std()) or 1.0
    slope = 0.0 if ratings.events else SLOPE * unit
    plain = offsets.fit(ratings, taste_rule.remoteness(users[ratings.user], items[ratings.item]), slope)
    evidence = {"user_evidence": ratings.user_likes + 1.0, "item_evidence": ratings.item_likes + 1.0}
    evidence = {name: count.astype(np.float32)[:, None] for name, count in evidence.items()}
    left = ratings.value - plain["user_offset"][ratings.user] - plain["item_offset"][ratings.item]
    rated = profiles.shuffled(ratings.matrix(left / unit), seed)
    start = {
        "users": users,
        "items": items,
        "user_spread": np.log(0.5 * evidence["user_evidence"] ** -0.5) + 0 * users,
        "item_spread": np.log(0.5 * evidence["item_evidence"] ** -0.5) + 0 * items,
        "user_offset": np.zeros(len(users)),
        "item_offset": np.zeros(len(items)),
    }
    count = max(ratings.shape)
    known = np.flatnonzero(ratings.item_likes >= min(10, np.median(ratings.item_likes)))
    rows = {
        "landmark": np.arange(count) % len(items),
        "rival": np.resize(known, count),
        "crowd": np.arange(count) % len(users),
    }
    weights = minimise(
        lambda *given: _loss(*given, slope=slope / unit),
        start,
        {name: row.astype(np.int32) for name, row in rows.items()},
        fixed=graph | wanted | evidence | rated,
        batch=LANDMARKS,
        steps=STEPS,
        rate=RATE,
        seed=seed,
        tick=span(tick, 0.45, 0.95),
    )
    users, items = weights["users"], weights["items"]
    slope *= SLOPE_KEPT
    rule = offsets.fit(ratings, taste_rule.remoteness(users[ratings.user], items[ratings.item]), slope)
    rule["slope"] = np.array(1.0 if ratings.events else slope)
    rule["reach"] = np.array(taste_rule.REACH)
    if not ratings.events:
        rule["scale"] = np.array([ratings.value.min(), ratings.value.max()])
    return Embedding("taste", users, items, np.exp(weights["user_spread"]), np.exp(weights["item_spread"]), rule)


def _loss(weights: Tensors, batch: Tensors, key: Any, *, slope: float) -> Any:
    def drawn(side: str, salt: int) -> Any:
        mean = weights[f"{side}s"]
        return mean + tf.exp(weights[f"{side}_spread"]) * tf.random.stateless_normal(mean.shape, key + salt)

    def divergence(side: str) -> Any:
        spread = weights[f"{side}_spread"] - np.log(PRIOR)
        return KL * tf.reduce_mean((tf.exp(2 * spread) / 2 - spread) / batch[f"{side}_evidence"])

    users, items = drawn("user", 1), drawn("item", 2)
    total = layout.strain(items, batch, tf.gather(items, batch["landmark"])) + divergence("item")
    near = tf.reduce_sum(batch["hope"] / (1 + apart(users, tf.gather(items, batch["wish"])) / WIDTH**2), 1)
    rivals = tf.gather(items, batch["rival"])
    clear = tf.reduce_mean(1 / (1 + apart(users, rivals[None]) / WIDTH**2), 1)
    total += WISH * (tf.reduce_mean(CLEAR * tf.math.log(clear) - tf.math.log(near + 1e-9)) + divergence("user"))
    elbows = crowding(users / ELBOW_ROOM, tf.gather(users, batch["crowd"]) / ELBOW_ROOM)
    total += ELBOW * tf.math.log(tf.reduce_mean(elbows))
    if slope:
        rated, left, real = profiles.window(batch, RATED, key)
        remote = tf.math.log1p(apart(users, tf.gather(items, rated)) / taste_rule.REACH**2)
        guess = 0.1 * (weights["user_offset"][:, None] + tf.gather(weights["item_offset"], rated)) - slope * remote
        size = tf.cast(batch["size"], tf.float32)
        each = tf.reduce_sum(real * tf.square(left - guess), 1) * tf.maximum(size / RATED, 1)
        total += RATING * tf.reduce_sum(each) / tf.reduce_sum(size)
    return total
