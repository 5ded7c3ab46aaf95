"""The default neighbours: gradient localisation on a trained classifier."""

from dataclasses import dataclass

import numpy as np

from data.history.ratings import ESTABLISHED, Ratings
from models.core import blocks
from models.core.config import Config, Count, Positive, Share, Weight
from models.core.likeness import Likeness, LikenessConfig
from models.core.progress import Tick, silent, span
from models.core.top_k import best, best_of_rows
from models.neighbours import classifier, colikes
from models.neighbours.classifier import Classifier, ClassifierConfig
from models.neighbours.colikes import ColikesConfig
from models.neighbours.lists import FEWEST_LIKES, LISTED, Nearest, Neighbours


class LocaliseConfig(Config):
    steps: Count = 5
    length: Positive = 1.0  # the most that the walk can move a typical hidden unit; farther, the telling units saturate


class DGNConfig(Config):
    likeness: LikenessConfig = LikenessConfig()
    colikes: ColikesConfig = ColikesConfig()
    classifier: ClassifierConfig = ClassifierConfig()
    localise: LocaliseConfig = LocaliseConfig()
    offered: Count = 80  # the length of the lists for offers
    offer_power: Weight = 0.3  # the power of a neighbour's likes in those lists
    focus: Weight = 0.35  # the power by which a hit's strengths are lowered: liking it says less about a user
    floor: Share = 0.7  # of the last score in a list by the catalogue, that is taken off every score in it
    hit_penalty: Weight = 0.3  # the power by which a more popular neighbour from the catalogue is lowered
    ample_pairs: Count = 15 * 10**7  # past this many similarities, only established items are sure to be neighbours
    most_pairs: Count = 4 * 10**9  # and past this many, only the most liked
    fewest_inputs: Count = 10


@dataclass(frozen=True, eq=False)
class DGN:
    """By fans alone. An item with too few likes has no list, and is on none."""

    network: Classifier
    likes: np.ndarray
    nearest: Nearest
    config: DGNConfig

    def rows(self, items: np.ndarray) -> np.ndarray:
        """(items, all items). An item that cannot be a neighbour scores 0."""
        whole = np.zeros((len(items), len(self.likes)), np.float32)
        whole[:, self.network.inputs] = _strengths(self.network, items, self.config)
        return whole

    def lists(self) -> Neighbours:
        return self.nearest.similar


def fit(ratings: Ratings, config: DGNConfig, *, hidden: int = 200, seed: int = 0, tick: Tick = silent) -> DGN:
    likes = ratings.item_likes
    inputs, listed = _inputs(likes, config), np.flatnonzero(likes >= FEWEST_LIKES)
    measured = colikes.measure(ratings, config.colikes, rank=hidden)
    network = classifier.train(measured, inputs, config.classifier, seed=seed, tick=span(tick, 0.15, 0.6))
    offer_weights = _offer_weights(likes[inputs], config)

    def strongest(strengths: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        place, strength = best(strengths, count)
        return np.where(strength > 0, inputs[place], -1), strength.clip(0)

    def nearest(part: np.ndarray) -> tuple[np.ndarray, ...]:
        strengths = _strengths(network, listed[part], config)
        strengths[:, likes[inputs] < FEWEST_LIKES] = 0
        similar = strongest(strengths, LISTED)
        strengths *= offer_weights
        return *similar, *strongest(strengths, config.offered)

    lists = [_empty(len(likes), min(count, len(inputs))) for count in (LISTED, config.offered)]
    if len(listed):
        found = iter(blocks.stack(nearest, len(listed), width=len(inputs), tick=span(tick, 0.6, 1)))
        for each in lists:
            each.index[listed], each.strength[listed] = next(found), next(found)
    return DGN(network, likes, Nearest(*lists), config)


def with_catalogue(by_fans: Nearest, likeness: Likeness, likes: np.ndarray, config: DGNConfig) -> Nearest:
    """
    Each list mixed with the catalogue's, by the item's `fan_share`, so that even one that nobody likes yet has a list.
    The catalogue's are put on the scale of a typical list by fans. To an established item's list they add no rare
    items, and few best-sellers.
    """
    share, (index, score) = likeness.fan_share[:, None], likeness.similar
    strongest = by_fans.similar.strength[:, 0]
    typical = float(np.median(strongest[strongest > 0])) if strongest.any() else 1.0
    strength = typical * (1 - share) * relative_strengths(score, config)
    established = np.flatnonzero(likes >= ESTABLISHED)
    own, theirs = likes[established, None], likes[index[established]]
    strength[established] *= (theirs >= FEWEST_LIKES) * (own / np.maximum(own, theirs)) ** config.hit_penalty

    def mixed(lists: Neighbours, by_catalogue: np.ndarray, count: int) -> Neighbours:
        total = Neighbours(lists.index, share * lists.strength).matrix() + Neighbours(index, by_catalogue).matrix()
        return Neighbours(*best_of_rows(total, count))

    for_offers = strength * _offer_weights(likes, config)[index]
    return Nearest(mixed(by_fans.similar, strength, LISTED), mixed(by_fans.offered, for_offers, config.offered))


def relative_strengths(scores: np.ndarray, config: DGNConfig) -> np.ndarray:
    """The scores in lists by the catalogue, (lists, count), spread out, with 1 for each list's first."""
    above_floor = (scores - config.floor * scores[:, -1:]).clip(0)
    return above_floor / (above_floor[:, :1] + 1e-9)


def localise(network: Classifier, items: np.ndarray, config: LocaliseConfig) -> np.ndarray:
    """
    (items, inputs): where normalised gradient ascent on each item's score leads from the empty profile.

    Every gradient is a mix of the encoder's columns and the item's direct weights. So the walk is taken in those few
    coordinates, and spelled out over the inputs once, at the end.
    """
    encoder, decoder = network.encoder, network.decoder[items]
    direct = network.direct(items)
    if network.is_closed_form:  # its gradient is the same everywhere
        return direct
    gram, crossed = network.gram, network.crossed(items, direct)
    direct_square = np.einsum("ji,ji->j", direct, direct)[:, None]
    hidden, along_encoder, along_direct = np.zeros_like(decoder), np.zeros_like(decoder), np.zeros_like(direct_square)
    step = config.length / config.steps / float(np.sqrt(gram.diagonal().mean()))
    for _ in range(config.steps):
        gradient = decoder * (1 - np.tanh(hidden) ** 2)
        moved = gradient @ gram + crossed
        square = (gradient * (moved + crossed)).sum(axis=1, keepdims=True) + direct_square
        stride = step / np.sqrt(square.clip(1e-20))
        hidden += stride * moved
        along_encoder += stride * gradient
        along_direct += stride
    direct *= along_direct
    direct += along_encoder @ encoder.T
    return direct


def _offer_weights(likes: np.ndarray, config: DGNConfig) -> np.ndarray:
    return ((1 + likes / config.colikes.shrink) ** config.offer_power).astype(np.float32)


def _empty(rows: int, width: int) -> Neighbours:
    return Neighbours(np.full((rows, width), -1, np.int32), np.zeros((rows, width), np.float32))


def _inputs(likes: np.ndarray, config: DGNConfig) -> np.ndarray:
    """The items that can be neighbours."""
    listed, established = (int(np.count_nonzero(likes >= fewest)) for fewest in (FEWEST_LIKES, ESTABLISHED))
    ample, most = (pairs // max(listed, 1) for pairs in (config.ample_pairs, config.most_pairs))
    count = max(min(listed, max(ample, established), most), config.fewest_inputs)
    return np.sort(np.argsort(-likes, kind="stable")[:count]).astype(np.int32)


def _strengths(network: Classifier, items: np.ndarray, config: DGNConfig) -> np.ndarray:
    """Signed localised inputs, in units of their root mean square."""
    inputs, found = network.inputs, localise(network, items, config.localise)
    place = np.searchsorted(inputs, items).clip(max=len(inputs) - 1)
    itself = np.flatnonzero(inputs[place] == items)
    found[itself, place[itself]] = 0
    spread = np.sqrt(np.einsum("ji,ji->j", found, found) / len(inputs)) + 1e-20
    found *= ((1 + network.colikes.evidence[items] / config.colikes.shrink) ** -config.focus / spread)[:, None]
    return found
