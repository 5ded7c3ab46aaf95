"""Similarities between all items, which are only ever held a block of rows at a time."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from models.core.blocks import blocks
from models.core.progress import Tick, silent
from models.neighbours.lists import FEWEST_LIKES, LISTED, Neighbours, strongest

Rows = Callable[[np.ndarray], np.ndarray]
"""From item rows to a (those items, all items) block in which larger is more similar."""


@dataclass(frozen=True, eq=False)
class Similarity:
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
