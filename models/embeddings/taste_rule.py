"""How the taste map predicts: two biases, less a rising function of the distance that is drawn."""

import numpy as np

from models.embeddings.embedding import Embedding

REACH = 4.4  # beyond this distance the function flattens: far is hardly better than very far


def remoteness(users: np.ndarray, items: np.ndarray, reach: float = REACH) -> np.ndarray:
    """For pairs of positions, each (pairs, dims)."""
    gap = users - items
    return np.log1p(np.einsum("pd,pd->p", gap, gap) / reach**2)


def predict(embedding: Embedding, users: np.ndarray, items: np.ndarray) -> np.ndarray:
    weights = embedding.weights
    remote = remoteness(embedding.users[users], embedding.items[items], float(weights["reach"]))
    return weights["user_offset"][users] + weights["item_offset"][items] - weights["slope"] * remote
