"""The numbers that models are fitted to."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy.sparse as sp

ESTABLISHED = 10  # the likes that an item needs before its place on a map is relied on


@dataclass(frozen=True, eq=False)
class Ratings:
    """Distinct (user, item) pairs as row numbers. For events every value is 1, and so is `like`."""

    user: np.ndarray
    item: np.ndarray
    value: np.ndarray
    shape: tuple[int, int]
    like: float
    events: bool

    def __len__(self) -> int:
        return len(self.value)

    @cached_property
    def liked(self) -> np.ndarray:
        return self.value >= np.float32(self.like)

    @cached_property
    def likes(self) -> sp.csr_array:
        """(users, items), 1 for a like."""
        return self.where(self.liked).seen

    @cached_property
    def fans(self) -> sp.csr_array:
        """(items, users): `likes`, quick to read by item."""
        return self.likes.T.tocsr()

    @cached_property
    def seen(self) -> sp.csr_array:
        """(users, items), 1 for every pair, liked or not."""
        return self.matrix(np.ones(len(self), np.float32))

    @cached_property
    def user_likes(self) -> np.ndarray:
        return np.diff(self.likes.indptr)

    @cached_property
    def item_likes(self) -> np.ndarray:
        return np.bincount(self.likes.indices, minlength=self.shape[1])

    @cached_property
    def unit(self) -> float:
        """The standard deviation of the values, so that one set of defaults suits any scale."""
        return float(self.value.std(dtype=float)) or 1.0

    def profiles(self, tried: float) -> sp.csr_array:
        """(users, items), 1 for a like and `tried` for any other rating."""
        return self.matrix(np.where(self.liked, np.float32(1), np.float32(tried)))

    def matrix(self, values: np.ndarray) -> sp.csr_array:
        """(users, items), holding one of `values` for each pair."""
        return sp.csr_array((values, (self.user, self.item)), self.shape)

    def where(self, keep: np.ndarray) -> "Ratings":
        """Some of the pairs, among the same users and items."""
        return replace(self, user=self.user[keep], item=self.item[keep], value=self.value[keep])

    def transposed(self) -> "Ratings":
        """Users and items trade places, so that a method for items serves users too."""
        return replace(self, user=self.item, item=self.user, shape=self.shape[::-1])
