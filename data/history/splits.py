"""Ways to hide some of a data set from training, as values to pass in."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from data.history.dataset import Dataset
from data.history.interactions import TimeLike
from data.history.ratings import Ratings


class Split(Protocol):
    def apply(self, dataset: Dataset, like: float | None = None) -> tuple[Ratings, Ratings]:
        """Pairs to train on, and held-out pairs, less those whose user or item training never sees."""
        ...


@dataclass(frozen=True)
class RandomSplit:
    """Hides a random `share` of the pairs."""

    seed: int = 0
    share: float = 0.2

    def apply(self, dataset: Dataset, like: float | None = None) -> tuple[Ratings, Ratings]:
        return self.divide(dataset.ratings(like))

    def divide(self, ratings: Ratings) -> tuple[Ratings, Ratings]:
        held = np.random.default_rng(self.seed).random(len(ratings), np.float32) < self.share
        return _known(ratings.where(~held), ratings.where(held))


@dataclass(frozen=True)
class DateSplit:
    """Trains on the lines before `cut`, and hides those from then to before `until`. A reorder is on both sides."""

    cut: TimeLike
    until: TimeLike | None = None

    def apply(self, dataset: Dataset, like: float | None = None) -> tuple[Ratings, Ratings]:
        before, after = dataset.pairs_between(until=self.cut), dataset.pairs_between(self.cut, self.until)
        return _known(dataset.ratings(like, before), dataset.ratings(like, after))


def _known(train: Ratings, held: Ratings) -> tuple[Ratings, Ratings]:
    known_user = np.bincount(train.user, minlength=train.shape[0]) > 0
    known_item = np.bincount(train.item, minlength=train.shape[1]) > 0
    return train, held.where(known_user[held.user] & known_item[held.item])
