"""What the catalogue adds: the same models with and without it, tested on the same hidden likes."""

import numpy as np
import pandas as pd

from data.history.ratings import ESTABLISHED, Ratings
from models.core.blocks import blocks
from models.core.top_k import best
from models.embeddings.embedding import Embedding
from models.evaluation.ranking import TOP, Ranking
from models.neighbours.lists import Neighbours

NEGATIVES = 20  # other users' hidden likes, that each is compared with on the map
COLUMNS = ["measure", "items", "likes", "without", "with", "error"]

Fitted = tuple[Neighbours, Embedding]


def measure_gain(ranking: Ranking, without: Fitted, with_catalogue: Fitted) -> pd.DataFrame:
    """
    A row for each `measure` ("similar" or "near") and each kind of `items` ("all", or "rare" for those that are not
    established) that has hidden `likes`: the share of them that is found `without` and `with` the catalogue, and the
    standard `error` of the difference.
    """
    train, held = ranking.train, ranking.held
    place, item = held.likes[ranking.users].nonzero()
    user = ranking.users[place]
    if not len(user):
        return pd.DataFrame(columns=COLUMNS)
    found = {
        "similar": [_among_similar(train, lists, user, item) for lists, _ in (without, with_catalogue)],
        "near": [_nearer(train, embedding, user, item) for _, embedding in (without, with_catalogue)],
    }
    kinds = {"all": np.ones(len(item), bool), "rare": train.item_likes[item] < ESTABLISHED}
    rows = [
        (name, kind, keep.sum(), before[keep].mean(), after[keep].mean(), _error((after - before)[keep], user[keep]))
        for name, (before, after) in found.items()
        for kind, keep in kinds.items()
        if keep.any()
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def _among_similar(train: Ratings, lists: Neighbours, user: np.ndarray, item: np.ndarray) -> np.ndarray:
    """(likes,): 1 where the item is among the ten new ones that are most similar to the user's other likes."""
    strengths, tens = lists.matrix(), []
    users, place = np.unique(user, return_inverse=True)
    for rows in blocks(users, train.shape[1]):
        scores = (train.likes[rows] @ strengths).toarray()
        scores[train.seen[rows].nonzero()] = 0
        top, score = best(scores, TOP)
        tens.append(np.where(score > 0, top, -1))
    return (np.vstack(tens)[place] == item[:, None]).any(axis=1).astype(float)


def _nearer(train: Ratings, embedding: Embedding, user: np.ndarray, item: np.ndarray) -> np.ndarray:
    """(likes,): how often the item is nearer to the user than another hidden like is. Chance is a half."""
    negatives, at = np.random.default_rng(0).choice(item, (len(item), NEGATIVES)), embedding.users[user]
    own = np.linalg.norm(at - embedding.items[item], axis=1)
    others = np.linalg.norm(at[:, None] - embedding.items[negatives], axis=2)
    is_new = train.seen[user.repeat(NEGATIVES), negatives.ravel()].reshape(negatives.shape) == 0
    wins = (np.sign(others - own[:, None]) + 1) / 2
    return np.where(is_new.any(axis=1), (wins * is_new).sum(axis=1) / is_new.sum(axis=1).clip(1), 0.5)


def _error(differences: np.ndarray, user: np.ndarray) -> float:
    """Of the mean difference. One user's likes are not independent, so each user is one observation."""
    by_user = np.bincount(user, differences - differences.mean())
    return float(np.linalg.norm(by_user) / len(differences))
