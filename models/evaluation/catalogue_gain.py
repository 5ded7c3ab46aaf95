"""What the catalogue adds: the same models with and without it, tested on the same hidden likes."""

import numpy as np
import pandas as pd

from data.history.ratings import ESTABLISHED, Ratings
from models.core.blocks import blocks
from models.embeddings.embedding import Embedding
from models.evaluation.ranking import Ranking
from models.neighbours.lists import Neighbours

NEGATIVES = 20  # other users' hidden likes, that each is compared with
COLUMNS = ["measure", "items", "likes", "without", "with", "error"]

Fitted = tuple[Neighbours, Embedding]


def measure_gain(ranking: Ranking, without: Fitted, with_catalogue: Fitted) -> pd.DataFrame:
    """
    How often a hidden like beats another user's hidden like, which is a half by chance.

    It does so by being more "similar" to the user's other likes, or more "near" on the map: that is the `measure`.
    `items` is "all", or "rare" for those that are not established. Each pair of these that has hidden `likes` has a
    row, with the share `without` and `with` the catalogue, and the standard `error` of the difference.
    """
    train, held = ranking.train, ranking.held
    place, item = held.likes[ranking.users].nonzero()
    user = ranking.users[place]
    if not len(user):
        return pd.DataFrame(columns=COLUMNS)
    is_rare = train.item_likes[item] < ESTABLISHED
    compared = _with_negatives(item, is_rare)
    is_new = train.seen[user.repeat(NEGATIVES), compared[:, 1:].ravel()].reshape(-1, NEGATIVES) == 0
    both = without, with_catalogue
    found = {
        "similar": [_wins(_similarities(train, lists, user, compared), is_new) for lists, _ in both],
        "near": [_wins(-_distances(embedding, user, compared), is_new) for _, embedding in both],
    }
    kinds = {"all": np.ones(len(item), bool), "rare": is_rare}
    rows = [
        (name, kind, keep.sum(), before[keep].mean(), after[keep].mean(), _error((after - before)[keep], user[keep]))
        for name, (before, after) in found.items()
        for kind, keep in kinds.items()
        if keep.any()
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def _with_negatives(item: np.ndarray, is_rare: np.ndarray) -> np.ndarray:
    """(likes, 1 + NEGATIVES): each hidden like's item, then others'. A rare item is set against rare ones."""
    rng, compared = np.random.default_rng(0), np.repeat(item[:, None], 1 + NEGATIVES, axis=1)
    for kind in (is_rare, ~is_rare):
        compared[kind, 1:] = rng.choice(item[kind], (np.count_nonzero(kind), NEGATIVES))
    return compared


def _similarities(train: Ratings, lists: Neighbours, user: np.ndarray, items: np.ndarray) -> np.ndarray:
    """In the shape of `items`, (likes, compared): each one's summed strengths in the lists of that user's likes."""
    strengths, found = lists.matrix(), np.empty(items.shape, np.float32)
    for users in blocks(np.unique(user), train.shape[1]):
        theirs, scores = np.isin(user, users), (train.likes[users] @ strengths).toarray()
        found[theirs] = scores[np.searchsorted(users, user[theirs])[:, None], items[theirs]]
    return found


def _distances(embedding: Embedding, user: np.ndarray, items: np.ndarray) -> np.ndarray:
    return np.linalg.norm(embedding.users[user, None] - embedding.items[items], axis=2)


def _wins(scores: np.ndarray, is_new: np.ndarray) -> np.ndarray:
    """(likes,): how often the first score beats the others, among those of items that the user has not had."""
    wins, count = (np.sign(scores[:, :1] - scores[:, 1:]) + 1) / 2, is_new.sum(axis=1)
    return np.where(count > 0, (wins * is_new).sum(axis=1) / count.clip(1), 0.5)


def _error(differences: np.ndarray, user: np.ndarray) -> float:
    """Of the mean difference. One user's likes are not independent, so each user is one observation."""
    by_user = np.bincount(user, differences - differences.mean())
    return float(np.linalg.norm(by_user) / len(differences))
