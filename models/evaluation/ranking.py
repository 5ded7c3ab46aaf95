"""How well a model finds the likes that were hidden from it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from data.history.ratings import ESTABLISHED, Ratings
from models.core.blocks import blocks
from models.core.top_k import best
from models.embeddings.embedding import Embedding
from models.neighbours.lists import Neighbours

TOP = 10
FEWEST_CANDIDATES = 50
MOST_SCORES, FEWEST_USERS = 10**8, 1_000
RIVALS = 100

Scores = Callable[[np.ndarray], np.ndarray]
"""From user rows to a (users, candidates) block in which higher is better."""


@dataclass(frozen=True, eq=False)
class Mean:
    """A metric that is the sum of the users' `totals` over the sum of their `counts`."""

    totals: np.ndarray
    counts: np.ndarray

    @property
    def value(self) -> float | None:
        return float(self.totals.sum() / self.counts.sum()) if self.counts.any() else None

    @property
    def residuals(self) -> np.ndarray:
        """Each user's part in its sampling error. Their norm is its standard error."""
        return ((self.totals - (self.value or 0) * self.counts) / max(self.counts.sum(), 1)).astype(np.float32)


class Ranking:
    """
    Tests of models that were fitted to `train`, against the likes in `held`. Each is None if no like was held out.

    `users` are those who are judged: all who have a held-out like, or on large data a sample.
    """

    def __init__(self, train: Ratings, held: Ratings) -> None:
        self.train, self.held = train, held
        eligible = np.flatnonzero(held.user_likes)
        self.users = at_most(eligible, max(FEWEST_USERS, MOST_SCORES // train.shape[1]))
        self.counts = {"judged_users": len(self.users), "eligible_users": len(eligible)}
        # A map is asked only about items that it has evidence to place.
        count = max(FEWEST_CANDIDATES, np.count_nonzero(train.item_likes >= ESTABLISHED))
        self.established = np.sort(np.argsort(-train.item_likes, kind="stable")[:count])

    def of_lists(self, neighbours: Neighbours) -> float | None:
        """Ranks by the summed strengths in the lists of the user's likes, as recommendations do."""
        strengths = neighbours.matrix()
        return self.ndcg(lambda users: (self.train.likes[users] @ strengths).toarray(), np.arange(self.train.shape[1]))

    def of_popularity(self) -> float | None:
        """Offers everyone the most liked items."""
        likes = self.train.item_likes[self.established].astype(np.float32)
        return self.ndcg(lambda users: np.tile(likes, (len(users), 1)), self.established)

    def of_predictions(self, embedding: Embedding) -> float | None:
        return self._by_predictions(embedding).value

    def of_distance(self, embedding: Embedding) -> float | None:
        """Ranks as a reader of the map would: the nearest first."""
        return self._by_distance(embedding).value

    def ndcg(self, scores_of: Scores, candidates: np.ndarray) -> float | None:
        """NDCG@10 of held-out likes among the candidates that each user has not had, averaged over users."""
        return self._ndcg(scores_of, candidates).value

    def near_is_liked(self, embedding: Embedding) -> float | None:
        """
        How often a held-out like is nearer to its user than an item that they never had. Those rivals are drawn as
        often as they are liked, so a map that only puts the hits near everyone scores about a half, as chance does.
        """
        return self._nearness(embedding).value

    def by_user(self, embedding: Embedding) -> dict[str, Mean]:
        """The three tests of a map, with each user's part in them."""
        return {
            "ranking": self._by_predictions(embedding),
            "nearest_ten": self._by_distance(embedding),
            "near_is_liked": self._nearness(embedding),
        }

    def _by_predictions(self, embedding: Embedding) -> Mean:
        items = self.established

        def predicted(users: np.ndarray) -> np.ndarray:
            return embedding.score(users.repeat(len(items)), np.tile(items, len(users))).reshape(len(users), -1)

        return self._ndcg(predicted, items)

    def _by_distance(self, embedding: Embedding) -> Mean:
        from scipy.spatial.distance import cdist  # slow to import, and browsing never needs it

        places = embedding.items[self.established]
        return self._ndcg(lambda users: -cdist(embedding.users[users], places), self.established)

    def _ndcg(self, scores_of: Scores, candidates: np.ndarray) -> Mean:
        discount = 1 / np.log2(np.arange(2, TOP + 2))
        gains = np.zeros(self.train.shape[0])
        for users in self._blocks():
            scores = scores_of(users)
            scores[self.train.seen[users][:, candidates].nonzero()] = -np.inf
            top = candidates[best(scores, TOP)[0]]
            hits = np.take_along_axis(self.held.likes[users].toarray(), top, 1)
            ideal = discount.cumsum()[np.minimum(self.held.user_likes[users], TOP) - 1]
            gains[users] = hits @ discount[: top.shape[1]] / ideal
        return Mean(gains[self.users], np.ones(len(self.users)))

    def _nearness(self, embedding: Embedding) -> Mean:
        rng = np.random.default_rng(0)
        popularity = self.train.item_likes[self.established] + 1
        wins, contests = np.zeros((2, self.train.shape[0]))
        for users in self._blocks():
            had = (self.train.seen[users] + self.held.seen[users]).toarray() > 0
            place, liked = self.held.likes[users].nonzero()
            to_liked = np.linalg.norm(embedding.users[users[place]] - embedding.items[liked], axis=1)
            rivals = rng.choice(self.established, (len(users), RIVALS), p=popularity / popularity.sum())
            to_rivals = np.linalg.norm(embedding.users[users, None] - embedding.items[rivals], axis=2)
            is_fair = ~np.take_along_axis(had, rivals, 1)[place] & np.isin(liked, self.established)[:, None]
            won = (np.sign(to_rivals[place] - to_liked[:, None]) + 1) / 2  # a tie counts half
            np.add.at(wins, users[place], (won * is_fair).sum(axis=1))
            np.add.at(contests, users[place], is_fair.sum(axis=1))
        return Mean(wins[self.users], contests[self.users])

    def _blocks(self) -> Iterable[np.ndarray]:
        return blocks(self.users, self.train.shape[1]) if len(self.users) else ()


def at_most(rows: np.ndarray, most: int) -> np.ndarray:
    """All the rows, or a random sample of them in order. It is always the same sample, so methods meet one test."""
    return rows if len(rows) <= most else np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
