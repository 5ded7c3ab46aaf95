"""Each item's (or user's) most similar others, whichever method found them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from data.store.folders import Artifact
from models.core.blocks import blocks
from models.core.progress import Tick, silent
from models.core.top_k import best

LISTED = 50
FEWEST_LIKES = 3  # with fewer, a list would be noise

Rows = Callable[[np.ndarray], np.ndarray]
"""From item rows to a (those items, all items) block in which larger is more similar."""


@dataclass(frozen=True, eq=False)
class Neighbours:
    """`index` and `strength` are (rows, at most LISTED), strongest first. A short list is padded with -1 and 0."""

    index: np.ndarray
    strength: np.ndarray

    def listed(self, row: int) -> tuple[np.ndarray, np.ndarray]:
        listed = self.index[row] >= 0
        return self.index[row, listed], self.strength[row, listed]

    def first(self, count: int) -> "Neighbours":
        return Neighbours(self.index[:, :count], self.strength[:, :count])

    def matrix(self) -> sp.csr_array:
        """(rows, rows): the strength of each column's place in each row's list."""
        row, place = np.nonzero(self.index >= 0)
        return sp.csr_array((self.strength[row, place], (row, self.index[row, place])), (len(self.index),) * 2)

    def arrays(self, prefix: str = "") -> dict[str, np.ndarray]:
        """Under a prefix, several sets of lists fit in one artifact."""
        return {f"{prefix}index": self.index, f"{prefix}strength": self.strength}

    def to_artifact(self) -> Artifact:
        return Artifact(arrays=self.arrays())

    @classmethod
    def from_artifact(cls, artifact: Artifact, prefix: str = "") -> "Neighbours":
        return cls(artifact.arrays[f"{prefix}index"], artifact.arrays[f"{prefix}strength"])


@dataclass(frozen=True, eq=False)
class Nearest:
    """What the default method finds: `similar` items, and those `offered`, in which a neighbour's likes count too."""

    similar: Neighbours
    offered: Neighbours

    def arrays(self) -> dict[str, np.ndarray]:
        return self.similar.arrays("similar-") | self.offered.arrays("offered-")

    @classmethod
    def from_artifact(cls, artifact: Artifact) -> "Nearest":
        return cls(Neighbours.from_artifact(artifact, "similar-"), Neighbours.from_artifact(artifact, "offered-"))


def for_offers(artifact: Artifact) -> Neighbours:
    """From a run's neighbours: the lists whose strengths, summed over a user's likes, rank what to offer them."""
    return Neighbours.from_artifact(artifact, "offered-")


def strongest(scores: np.ndarray) -> Neighbours:
    """Lists from a block of similarities, in which -inf marks what must not be listed."""
    index, strength = best(scores, LISTED)
    listed = np.isfinite(strength)
    return Neighbours(np.where(listed, index, -1), np.where(listed, strength, 0).astype(np.float32))


@dataclass(frozen=True, eq=False)
class Similarity:
    """Between all items, but only ever held a block of rows at a time."""

    rows: Rows
    item_likes: np.ndarray

    def lists(self, tick: Tick = silent) -> Neighbours:
        return lists_of({"": self.rows}, self.item_likes, tick)[""]


def lists_of(methods: Mapping[str, Rows], item_likes: np.ndarray, tick: Tick = silent) -> dict[str, Neighbours]:
    """Each method's most similar other items. The methods take each block in turn, so that they can share work."""
    count = len(item_likes)
    shape = count, min(count, LISTED)
    found = {name: Neighbours(np.full(shape, -1, np.int32), np.zeros(shape, np.float32)) for name in methods}
    for items in blocks(np.flatnonzero(item_likes >= FEWEST_LIKES), count):
        for name, rows in methods.items():
            scores = rows(items)
            scores = np.where(scores > 0, scores, -np.inf)
            scores[np.arange(len(items)), items] = -np.inf
            block = strongest(scores)
            found[name].index[items], found[name].strength[items] = block.index, block.strength
        tick((items[-1] + 1) / count, None)
    return found


def standardised(block: np.ndarray, items: np.ndarray) -> np.ndarray:
    """Z-scores within each item's row. The item itself takes no part and scores 0, as does all of a flat row."""
    others = np.ones(block.shape, bool)
    others[np.arange(len(items)), items] = False
    count = max(1, block.shape[1] - 1)
    mean = block.sum(1, np.float64, where=others, keepdims=True) / count
    centred = np.where(others, block - mean, 0)
    deviation = np.sqrt(np.square(centred).sum(1, keepdims=True) / count)
    return (centred / np.where(deviation > 1e-9 * np.abs(mean), deviation, np.inf)).astype(np.float32)
