"""Ratings with known answers."""

import numpy as np
import pandas as pd

from data.history.ratings import Ratings

USERS, ITEMS = 160, 48
USER_TASTE, ITEM_TASTE = np.arange(USERS) % 2, np.arange(ITEMS) % 2


def from_rows(rows, like=4):
    """From a users × items table in which None is a missing rating."""
    table = np.array(rows, np.float32)
    user, item = np.nonzero(~np.isnan(table))
    return Ratings(user.astype(np.int32), item.astype(np.int32), table[user, item], table.shape, like, False)


def with_tastes(tastes=2, low=1, high=5, users=USERS):
    """
    User u and item i share a taste where they are equal modulo `tastes`. Users mostly rate the items of their own
    taste, with the top two grades of five. They give the lowest two to a sample of the rest.
    """
    rng = np.random.default_rng(0)
    own = np.arange(users)[:, None] % tastes == np.arange(ITEMS) % tastes
    grades = 3 * own + (rng.random(own.shape) < 0.5)
    rated = rng.random(own.shape) < np.where(own, 0.75, 0.8 / tastes)
    step = (high - low) / 4
    return from_rows(np.where(rated, low + step * grades, np.nan), like=low + 3 * step)


def as_events(ratings):
    """The likes alone."""
    liked = ratings.where(ratings.liked)
    return Ratings(liked.user, liked.item, np.ones(len(liked), np.float32), liked.shape, 1, True)


KINDS = ["teapot", "candle", "spade", "scarf", "puzzle", "notebook"]
COLOURS = ["red", "blue", "green", "white", "black", "yellow", "pink"]


def small_shop(users=900, items=300, unsold=12):
    """
    Events, their items' table, and each item's kind. Each customer buys up to four products, mostly of one kind, which
    the names tell. Colours and brands tell nothing, and nobody has bought the last products.
    """
    rng, kind = np.random.default_rng(0), np.arange(items) % len(KINDS)
    user = np.arange(users).repeat(4)
    own_kind = rng.integers((items - unsold) // len(KINDS), size=len(user)) * len(KINDS) + user % len(KINDS)
    item = np.where(rng.random(len(user)) < 0.8, own_kind, rng.integers(items - unsold, size=len(user)))
    user, item = np.unique(np.c_[user, item], axis=0).T.astype(np.int32)
    names = [f"{rng.choice(COLOURS)} {KINDS[each]} no. {row}" for row, each in enumerate(kind)]
    brands = pd.Categorical(rng.choice(list("ABCDE"), items))
    table = pd.DataFrame({"id": [f"p{row}" for row in range(items)], "name": names, "brand": brands})
    return Ratings(user, item, np.ones(len(user), np.float32), (users, items), 1, True), table, kind
