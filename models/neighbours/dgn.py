"""The default neighbours: gradient localisation on a trained classifier."""

from dataclasses import dataclass

import numpy as np

from data.ratings import Ratings
from models import blocks
from models.config import Config, Count, Weight
from models.neighbours import classifier, colikes
from models.neighbours.classifier import Classifier, ClassifierConfig
from models.neighbours.colikes import ColikesConfig
from models.neighbours.lists import FEWEST_LIKES, Neighbours, strongest
from models.neighbours.localise import LocaliseConfig, localise
from models.progress import Tick, silent, span


class DGNConfig(Config):
    colikes: ColikesConfig = ColikesConfig()
    classifier: ClassifierConfig = ClassifierConfig()
    localise: LocaliseConfig = LocaliseConfig()
    trust: Weight = 0.3  # the power of a neighbour's likes in its strength
    focus: Weight = 0.35  # the power by which a hit's strengths are lowered: liking it says less about a user
    most_pairs: Count = 4 * 10**9  # past this many similarities, only the most liked items can be neighbours
    fewest_inputs: Count = 10


@dataclass(frozen=True, eq=False)
class DGN:
    """`nearest` has a best guess for every item, however few its likes, since each needs a place on the map."""

    network: Classifier
    likes: np.ndarray
    nearest: Neighbours
    config: DGNConfig

    def rows(self, items: np.ndarray) -> np.ndarray:
        """(items, all items). An item with too few likes to be a neighbour scores 0."""
        whole = np.zeros((len(items), len(self.likes)), np.float32)
        whole[:, self.network.inputs] = _strengths(self.network, self.likes, items, self.config)
        return whole

    def lists(self) -> Neighbours:
        """What is shown: nothing for, and no mention of, an item with too few likes."""
        known = self.likes >= FEWEST_LIKES
        listed = (self.nearest.index >= 0) & known[:, None] & known[self.nearest.index]
        order = np.argsort(~listed, axis=1, kind="stable")
        index, strength = np.where(listed, self.nearest.index, -1), np.where(listed, self.nearest.strength, 0)
        return Neighbours(np.take_along_axis(index, order, 1), np.take_along_axis(strength, order, 1))


def fit(ratings: Ratings, config: DGNConfig, *, hidden: int = 200, seed: int = 0, tick: Tick = silent) -> DGN:
    likes = ratings.item_likes
    inputs = _inputs(likes, config)
    measured = colikes.measure(ratings, config.colikes, rank=hidden)
    network = classifier.train(measured, inputs, config.classifier, seed=seed, tick=span(tick, 0.15, 0.6))

    def nearest(items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        found = strongest(_strengths(network, likes, items, config))
        speaks_for = found.strength > 0
        return np.where(speaks_for, inputs[found.index], -1), np.where(speaks_for, found.strength, 0)

    lists = blocks.stack(nearest, len(likes), width=len(inputs), tick=span(tick, 0.6, 1))
    return DGN(network, likes, Neighbours(*lists), config)


def _inputs(likes: np.ndarray, config: DGNConfig) -> np.ndarray:
    """The items that can be neighbours."""
    count = max(
        min(int(np.count_nonzero(likes >= FEWEST_LIKES)), config.most_pairs // len(likes)), config.fewest_inputs
    )
    return np.sort(np.argsort(-likes, kind="stable")[:count]).astype(np.int32)


def _strengths(network: Classifier, likes: np.ndarray, items: np.ndarray, config: DGNConfig) -> np.ndarray:
    """Signed localised inputs in units of their root mean square, weighted by how well each item is known."""
    inputs, found = network.inputs, localise(network, items, config.localise)
    place = np.searchsorted(inputs, items).clip(max=len(inputs) - 1)
    itself = np.flatnonzero(inputs[place] == items)
    found[itself, place[itself]] = 0
    spread = np.sqrt(np.einsum("ji,ji->j", found, found) / len(inputs)) + 1e-20
    found *= ((1 + network.colikes.evidence[items] / config.colikes.shrink) ** -config.focus / spread)[:, None]
    found *= ((1 + likes[inputs] / config.colikes.shrink) ** config.trust).astype(np.float32)
    return found
