"""How each model turns a user's and an item's positions into a prediction. NumPy only, so that browsing can use it."""

import numpy as np

from models.embeddings import taste_rule
from models.embeddings.embedding import Embedding

BLOCK = 2**18


def predict(embedding: Embedding, users: np.ndarray, items: np.ndarray) -> np.ndarray:
    """A rating for each pair of rows, unrounded and within the scale. For events, a score: higher is likelier."""
    scores = score(embedding, users, items)
    return scores.clip(*embedding.weights["scale"]) if "scale" in embedding.weights else scores


def score(embedding: Embedding, users: np.ndarray, items: np.ndarray) -> np.ndarray:
    """Predictions before they are clipped to the scale, which keeps a user's best items in order."""
    rule = RULES[embedding.model]
    starts = range(0, max(len(users), 1), BLOCK)
    return np.concatenate([rule(embedding, users[at : at + BLOCK], items[at : at + BLOCK]) for at in starts])


def _deepmf(embedding: Embedding, users: np.ndarray, items: np.ndarray) -> np.ndarray:
    return np.einsum("pd,pd->p", embedding.users[users], embedding.items[items])


def _published(embedding: Embedding, users: np.ndarray, items: np.ndarray) -> np.ndarray:
    return np.linalg.norm(embedding.users[users] - embedding.items[items], axis=1) + embedding.weights["origin"]


def _ncf(embedding: Embedding, users: np.ndarray, items: np.ndarray) -> np.ndarray:
    flow, weights = np.hstack([embedding.users[users], embedding.items[items]]), embedding.weights
    for layer in range(sum(name.startswith("kernel") for name in weights)):
        flow = (np.maximum(flow, 0) if layer else flow) @ weights[f"kernel{layer}"] + weights[f"bias{layer}"]
    return flow[:, 0]


RULES = {"taste": taste_rule.predict, "published": _published, "deepmf": _deepmf, "ncf": _ncf}
