"""How the taste map predicts: two offsets, less a rising function of the distance that is drawn."""

import numpy as np

from models.embedding import Embedding

REACH = 1.0  # the distance up to which the function stays nearly flat


def remoteness(users: np.ndarray, items: np.ndarray) -> np.ndarray:
    """For pairs of positions, each (pairs, dims)."""
    return np.log1p(((users - items) ** 2).sum(axis=-1) / REACH**2)


def predict(embedding: Embedding, users: np.ndarray, items: np.ndarray) -> np.ndarray:
    weights = embedding.weights
    offsets = weights["user_offset"][users] + weights["item_offset"][items]
    return offsets - weights["slope"] * remoteness(embedding.users[users], embedding.items[items])
