"""The default neighbours: gradient localisation on a trained classifier."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from data.ratings import Ratings
from models import blocks
from models.neighbours import classifier, colikes
from models.neighbours.lists import FEWEST_LIKES, Neighbours, strongest
from models.neighbours.localise import localise
from models.progress import Tick, silent, span

TRUST = 0.3  # the power of a neighbour's likes in its strength
FOCUS = 0.35  # the power by which a hit's strengths are lowered: liking it says less about a user
MOST_PAIRS = 4 * 10**9  # past this many similarities, only the most liked items can be neighbours
FEWEST_INPUTS = 10


@dataclass(frozen=True, eq=False)
class Similarity:
    network: classifier.Classifier
    likes: np.ndarray

    def rows(self, items: np.ndarray) -> np.ndarray:
        """(items, all items). An item with too few likes to be a neighbour scores 0."""
        whole = np.zeros((len(items), len(self.likes)), np.float32)
        whole[:, self.network.inputs] = self._strengths(items)
        return whole

    def lists(self) -> Neighbours:
        """What is shown: nothing for, and no mention of, an item with too few likes."""
        known = self.likes >= FEWEST_LIKES
        listed = (self.nearest.index >= 0) & known[:, None] & known[self.nearest.index]
        order = np.argsort(~listed, axis=1, kind="stable")
        index, strength = np.where(listed, self.nearest.index, -1), np.where(listed, self.nearest.strength, 0)
        return Neighbours(np.take_along_axis(index, order, 1), np.take_along_axis(strength, order, 1))

    @cached_property
    def nearest(self) -> Neighbours:
        """A best guess for every item, however few its likes, since each needs a place on the map."""
        inputs = self.network.inputs.astype(np.int32)

        def of(items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            found = strongest(self._strengths(items))
            speaks_for = found.strength > 0
            return np.where(speaks_for, inputs[found.index], -1), found.strength * speaks_for

        return Neighbours(*blocks.stack(of, len(self.likes), width=len(inputs)))

    def _strengths(self, items: np.ndarray) -> np.ndarray:
        """Signed localised inputs in units of their root mean square, weighted by how well each item is known."""
        inputs, evidence = self.network.inputs, self.network.colikes.evidence
        found = localise(self.network, items)
        place = np.searchsorted(inputs, items).clip(max=len(inputs) - 1)
        itself = np.flatnonzero(inputs[place] == items)
        found[itself, place[itself]] = 0
        spread = np.sqrt(np.einsum("ji,ji->j", found, found) / len(inputs)) + 1e-20
        found *= ((1 + evidence[items] / colikes.SHRINK) ** -FOCUS / spread)[:, None]
        found *= ((1 + self.likes[inputs] / colikes.SHRINK) ** TRUST).astype(np.float32)
        return found


def fit(ratings: Ratings, *, hidden: int = 200, seed: int = 0, tick: Tick = silent) -> Similarity:
    measured = colikes.measure(ratings, rank=hidden)
    network = classifier.train(measured, _inputs(ratings.item_likes), seed=seed, tick=span(tick, 0.2, 0.7))
    return Similarity(network, ratings.item_likes)


def _inputs(likes: np.ndarray) -> np.ndarray:
    count = max(min(np.count_nonzero(likes >= FEWEST_LIKES), MOST_PAIRS // len(likes)), FEWEST_INPUTS)
    return np.sort(np.argsort(-likes, kind="stable")[:count])
