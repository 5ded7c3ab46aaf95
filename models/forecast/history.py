"""Dated purchases or likes in whole days, as they stood on some day."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import scipy.sparse as sp

from data.history.ratings import Ratings


@dataclass(frozen=True, eq=False)
class History:
    """
    A line for each `user`, `item` and `day`, in that order, with its `spend` (1 where the data has no money). Day 0 is
    `start`, and `days` days are known. A visit is a user's day.
    """

    user: np.ndarray
    item: np.ndarray
    day: np.ndarray
    spend: np.ndarray
    shape: tuple[int, int]
    start: pd.Timestamp
    days: int

    def __len__(self) -> int:
        return len(self.day)

    def date(self, day: int) -> pd.Timestamp:
        return self.start + pd.Timedelta(days=day)

    def between(self, since: int, until: int) -> "History":
        """From day `since` on and before day `until`, among the same users and items."""
        return replace(self._where((self.day >= since) & (self.day < until)), days=until)

    def part(self, number: int, parts: int) -> "History":
        """Of the users `number::parts` alone, who are numbered anew."""
        if parts == 1:
            return self
        found = self._where(self.user % parts == number)
        return replace(found, user=found.user // parts, shape=(len(range(number, self.shape[0], parts)), self.shape[1]))

    def _where(self, keep: np.ndarray) -> "History":
        return replace(self, user=self.user[keep], item=self.item[keep], day=self.day[keep], spend=self.spend[keep])

    @property
    def visit(self) -> np.ndarray:
        """(lines,): each one's row in `visit_user` and `visit_day`, which are in that order."""
        return self._visits[0]

    @property
    def visit_user(self) -> np.ndarray:
        return self._visits[1]

    @property
    def visit_day(self) -> np.ndarray:
        return self._visits[2]

    @cached_property
    def _visits(self) -> list[np.ndarray]:
        visit, keys = pd.factorize(self.user.astype(np.int64) * self.days + self.day, sort=True)
        return [each.astype(np.int32) for each in (visit, *np.divmod(keys, self.days))]

    @cached_property
    def age(self) -> np.ndarray:
        """(lines,): 0 on the last day."""
        return self.days - 1 - self.day

    @cached_property
    def opens_pair(self) -> np.ndarray:
        """(lines,): whether the user had not bought the item before."""
        return opens(self.user, self.item)

    @cached_property
    def first(self) -> np.ndarray:
        """(pairs,): each pair's first line."""
        return np.flatnonzero(self.opens_pair).astype(np.int32)

    @cached_property
    def times(self) -> np.ndarray:
        """(pairs,): each pair's number of lines."""
        return np.diff(self.first, append=np.int32(len(self)))

    @cached_property
    def pair_user(self) -> np.ndarray:
        return self.user[self.first]

    @cached_property
    def pair_item(self) -> np.ndarray:
        return self.item[self.first]

    @cached_property
    def keys(self) -> np.ndarray:
        """(pairs,): a number for each pair, in rising order."""
        return self.key(self.pair_user, self.pair_item)

    @cached_property
    def buyers(self) -> np.ndarray:
        return np.bincount(self.pair_item, minlength=self.shape[1])

    @cached_property
    def breadth(self) -> np.ndarray:
        """(users,): how many items each has bought."""
        return np.bincount(self.pair_user, minlength=self.shape[0])

    @cached_property
    def visits(self) -> np.ndarray:
        return np.bincount(self.visit_user, minlength=self.shape[0])

    @cached_property
    def visit_size(self) -> np.ndarray:
        return np.bincount(self.visit).astype(np.float32)

    @cached_property
    def visits_since(self) -> np.ndarray:
        """(visits,): how many the same user has made since."""
        return (np.cumsum(self.visits)[self.visit_user] - 1 - np.arange(len(self.visit_user))).astype(np.float32)

    @cached_property
    def volume(self) -> np.ndarray:
        """(days,): the lines of each age."""
        return np.bincount(self.age, minlength=self.days)

    @cached_property
    def mean_spend(self) -> float:
        return float(self.spend.mean(dtype=float)) or 1.0

    def ratings(self) -> Ratings:
        """Each pair as a like."""
        return Ratings(self.pair_user, self.pair_item, np.ones(len(self.first), np.float32), self.shape, 1.0, True)

    def key(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return users.astype(np.int64) * self.shape[1] + items

    def find(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """The place of each of these pairs, or -1."""
        wanted = self.key(users, items)
        if not len(self):
            return np.full(len(wanted), -1)
        place = np.searchsorted(self.keys, wanted).clip(max=len(self.keys) - 1)
        return np.where(self.keys[place] == wanted, place, -1)

    def fading(self, half_life: float) -> np.ndarray:
        """(lines,): 1 on the last day, and half as much every `half_life` days before."""
        return np.exp2(-np.arange(self.days, dtype=np.float32) / np.float32(half_life))[self.age]

    def by_user(self, values: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(self.user, values, self.shape[0])

    def by_item(self, values: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(self.item, values, self.shape[1])

    def by_pair(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self.first)

    def matrix(self, values: np.ndarray | None = None) -> sp.csr_array:
        """(users, items), holding one of `values`, or 1, for each pair."""
        values = np.ones(len(self.first), np.float32) if values is None else values.astype(np.float32, copy=False)
        return sp.csr_array((values, self.pair_item, np.r_[0, np.cumsum(self.breadth)].astype(np.int32)), self.shape)


def opens(*columns: np.ndarray) -> np.ndarray:
    """Whether each row differs from the one before."""
    differs = np.logical_or.reduce([column[1:] != column[:-1] for column in columns])
    return np.r_[True, differs][: len(columns[0])]
