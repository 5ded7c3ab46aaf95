"""Who pulls whom on the taste map. Points are numbered users first, then items."""

import numpy as np
import scipy.sparse as sp

from data.history.ratings import Ratings
from models.core import blocks, factors
from models.core.config import Config, Count, Share, Weight
from models.core.likeness import Likeness
from models.core.tensors import Arrays
from models.core.top_k import best, best_of_rows
from models.neighbours.lists import Nearest
from models.segments import mixture

SAMPLE = 500  # of users, to find the bonus by


class LinksConfig(Config):
    rank: Count = 24
    catalogue_rank: Count = 48
    tried: Share = 0.5  # what a rating below the threshold counts for in the factors
    tried_weight: Share = 0.05  # and in where a user or an item is drawn, so that one with no likes has a place too
    user_neighbours: Count = 16
    user_neighbour_sharpness: Weight = 5.0
    most_searched: Count = 10_000  # the users among whom neighbours are sought
    within: Share = 0.925  # of user neighbours, at least, are in a user's own segment
    candidates: Count = 12
    neighbours_used: Count = 32  # of each of a user's likes, to find the candidates by
    candidate_sharpness: Weight = 5.6
    own: Share = 0.45  # what a like that the user has had counts for as a candidate, beside one that is still to come
    popularity_penalty: Weight = 0.75  # a power of a candidate's likes, lest everyone settle beside the hits
    likes: Count = 96  # draws from a user's own likes
    like_popularity_penalty: Weight = 0.2
    neighbours: Count = 10
    neighbour_sharpness: Weight = 2.5
    wide_neighbours: Count = 24  # for an item that is placed with the help of the catalogue


class Linker:
    """
    Links from any users or items to the points that are `known`, a mask over all points. Each kind of link is an array
    of points, (rows, links), and one of weights that sum to 1 in each row, or to 0 where there is nothing to link to.
    """

    def __init__(
        self,
        ratings: Ratings,
        nearest: Nearest,
        likeness: Likeness | None,
        segment: np.ndarray,
        known: np.ndarray,
        config: LinksConfig,
        seed: int,
    ) -> None:
        self.ratings, self.nearest, self.segment, self.config, self.seed = ratings, nearest, segment, config, seed
        self.profiles = ratings.profiles(config.tried)
        self.projection = factors.projection(self.profiles, config.rank)
        self.fan_share = likeness.fan_share if likeness else np.ones(ratings.shape[1], np.float32)
        if likeness:
            self.projection = _with_catalogue(self.projection, likeness, ratings, config)
        self.factors = factors.unit(self.profiles @ self.projection)
        self._tastes = mixture.tastes_of(ratings.likes, segment, likeness=likeness)
        self._first_item = ratings.shape[0]
        self.know(known)
        self._bonus = self._least_bonus()

    def know(self, known: np.ndarray) -> None:
        self.known, self._known_items = known, known[self._first_item :].astype(np.float32)
        config = self.config
        penalty = (1 + self.ratings.item_likes) ** -(config.popularity_penalty / config.candidate_sharpness)
        offers = self.nearest.offered.first(config.neighbours_used).matrix()
        self._offers = sp.csr_array(offers @ sp.diags_array(self._known_items * penalty), dtype=np.float32)
        self._anchors = _some(np.flatnonzero(known[: self._first_item]), self.config.most_searched)

    def users(self, rows: np.ndarray, profiles: sp.csr_array | None = None, *, alone: bool = True) -> Arrays:
        """
        `user_neighbour`, `candidate` and `like`, each with its `_weight`. `profiles` stand in for the
        users' own, and then a stranger's row is -1. Unless `alone`, a known user may be their own neighbour.
        """
        given = self.profiles[rows] if profiles is None else profiles
        segment = self.segment[rows] if profiles is None else mixture.assign(self._tastes, profiles)
        anchors = self._with_segment(self.factors[self._anchors], self.segment[self._anchors]).T

        def link_block(part: np.ndarray) -> tuple[np.ndarray, ...]:
            own, users = given[part], rows[part]
            alike = self._with_segment(factors.unit(own @ self.projection), segment[part]) @ anchors
            if alone:
                _leave_out(alike, self._anchors, users)
            return *self._user_neighbours(alike), *self._candidates(own), *self._likes(own, self.config.likes)

        names = [f"{kind}{part}" for kind in ("user_neighbour", "candidate", "like") for part in ("", "_weight")]
        return dict(zip(names, blocks.stack(link_block, len(rows), width=max(len(self._anchors), 1024)), strict=True))

    def items(self, rows: np.ndarray, *, wide: bool = False) -> Arrays:
        """
        `link` and its `_weight`: to an item's strongest neighbours, or what its fans like, or the best-sellers.
        The links are flatter as far as its list rests on the catalogue, and there are more of them if `wide`.
        """
        similar, config = self.nearest.similar, self.config
        count, index = config.wide_neighbours if wide else config.neighbours, similar.index[rows].clip(0)
        sharpness = 1 + (config.neighbour_sharpness - 1) * self.fan_share[rows, None]
        strength = similar.strength[rows] * self._known_items[index]
        links = to_neighbours(index + self._first_item, strength, count, sharpness)
        link, weight = links["link"], links["link_weight"]
        if len(unlisted := np.flatnonzero(~weight.any(axis=1))):
            by_item = sp.csr_array(self.profiles[:, rows[unlisted]].T)
            fans = self.of_fans(self._weighted_likes(by_item), count)
            users, which = np.unique(fans["link"], return_inverse=True)
            (liked, share), turn = self._likes(self.profiles[users], count), np.arange(count)
            link[unlisted], weight[unlisted] = liked[which, turn], _shares(share[which, turn] * fans["link_weight"])
        unknown = ~weight.any(axis=1)
        link[unknown] = self._first_item + _top(self.ratings.item_likes[None] * self._known_items, count)[0]
        weight[unknown] = 1 / count
        return links

    def of_fans(self, fans: sp.csr_array, count: int) -> Arrays:
        """Items' links to users, drawn from (items, users) weights."""
        return dict(zip(("link", "link_weight"), _draws(fans, count, np.random.default_rng(self.seed)), strict=True))

    def _with_segment(self, tastes: np.ndarray, segment: np.ndarray) -> np.ndarray:
        """Factors whose product is the cosine, plus the bonus between users of one segment."""
        marks = np.sqrt(self._bonus) * np.eye(self.segment.max() + 1)
        return np.hstack([tastes, marks[segment]], dtype=np.float32)

    def _least_bonus(self) -> float:
        """Just enough for each segment to show as a region. More would cut a smooth change of taste into islands."""
        users = _some(self._anchors, SAMPLE)
        alike = self.factors[users] @ self.factors[self._anchors].T
        _leave_out(alike, self._anchors, users)
        own = self.segment[users, None] == self.segment[self._anchors]
        inside, outside = (_top(np.where(side, alike, -9), self.config.user_neighbours)[1] for side in (own, ~own))
        # The n-th of a user's own segment is a neighbour if it beats the n-th last of the best outsiders.
        return float(np.clip(np.quantile(outside[:, ::-1] - inside, self.config.within), 0, 0.5))

    def _user_neighbours(self, alike: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        place, cosine = best(alike, self.config.user_neighbours)
        return self._anchors[place], _shares(np.exp(self.config.user_neighbour_sharpness * cosine) * (cosine > 0))

    def _candidates(self, profiles: sp.csr_array) -> tuple[np.ndarray, np.ndarray]:
        config, weighted_likes = self.config, self._weighted_likes(profiles)
        scores = weighted_likes @ self._offers
        scores = sp.csr_array(scores - scores.multiply(_graded(profiles, 1 - config.own, 1)))
        item, score = best_of_rows(scores, config.candidates)
        weights = (score / (score[:, :1] + 1e-20)) ** config.candidate_sharpness
        return item.clip(0) + self._first_item, _shares(weights)

    def _likes(self, profiles: sp.csr_array, count: int) -> tuple[np.ndarray, np.ndarray]:
        weights = self._weighted_likes(profiles)
        popularity = self.ratings.item_likes[weights.indices] + 5.0
        weights.data *= popularity**-self.config.like_popularity_penalty * self._known_items[weights.indices]
        item, weight = _draws(weights, count, np.random.default_rng(self.seed))
        return item + self._first_item, weight

    def _weighted_likes(self, profiles: sp.csr_array) -> sp.csr_array:
        return _graded(profiles, 1, self.config.tried_weight)


def to_neighbours(points: np.ndarray, strength: np.ndarray, count: int, sharpness: np.ndarray | float) -> Arrays:
    """Items' `link` and its `_weight`, from the points on their lists and those points' strengths."""
    place, strength = _top(strength, count)
    weight = _shares((strength / (strength[:, :1] + 1e-20)) ** sharpness * (strength > 0))
    return {"link": np.take_along_axis(points, place, 1), "link_weight": weight}


def blank(users: int, items: int, config: LinksConfig) -> Arrays:
    """Links of no weight, in the shapes that a `Linker` gives them among so many points."""
    neighbours = min(config.user_neighbours, len(_some(np.arange(users), config.most_searched)))
    widths = {"user_neighbour": neighbours, "candidate": config.candidates, "like": config.likes}
    shapes = {kind: (users, width) for kind, width in widths.items()} | {"link": (items, config.neighbours)}
    parts = {"": np.int32, "_weight": np.float32}
    return {kind + part: np.zeros(shape, dtype) for kind, shape in shapes.items() for part, dtype in parts.items()}


def _with_catalogue(by_fans: np.ndarray, likeness: Likeness, ratings: Ratings, config: LinksConfig) -> np.ndarray:
    """(items, both ranks): a projection of profiles, beside one from the catalogue, each by an item's share."""
    likes, share = ratings.item_likes, likeness.fan_share[:, None]
    centred = likeness.factors - np.average(likeness.factors, axis=0, weights=likes).astype(np.float32)
    axes = np.linalg.eigh(centred.T @ (centred * likes[:, None]))[1][:, -config.catalogue_rank :]
    by_catalogue = centred @ axes
    halves = [half / _typical_length(half, likes) for half in (by_fans, by_catalogue)]
    return np.hstack([share * halves[0], (1 - share) * halves[1]], dtype=np.float32)


def _typical_length(vectors: np.ndarray, weights: np.ndarray) -> float:
    return float(np.sqrt(np.average(np.square(vectors).sum(axis=1), weights=weights))) + 1e-12


def _graded(profiles: sp.csr_array, liked: float, tried: float) -> sp.csr_array:
    values = np.where(profiles.data == 1, np.float32(liked), np.float32(tried))
    return sp.csr_array((values, profiles.indices, profiles.indptr), profiles.shape)


def _some(rows: np.ndarray, most: int) -> np.ndarray:
    return rows[:: -(-len(rows) // most)].astype(np.int32)


def _leave_out(alike: np.ndarray, anchors: np.ndarray, users: np.ndarray) -> None:
    place = np.searchsorted(anchors, users).clip(max=len(anchors) - 1)
    itself = np.flatnonzero(anchors[place] == users)
    alike[itself, place[itself]] = -9


def _shares(weights: np.ndarray) -> np.ndarray:
    return (weights / (weights.sum(axis=1, keepdims=True) + 1e-20)).astype(np.float32)


def _draws(weights: sp.csr_array, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Columns of each row, as often as their weights ask, and an equal weight for each draw."""
    sums = np.r_[0, np.cumsum(weights.data, dtype=float)]
    low, total = sums[weights.indptr[:-1], None], np.diff(sums[weights.indptr])[:, None]
    at = np.searchsorted(sums, low + total * (np.arange(count) + rng.random(low.shape)) / count, side="right") - 1
    return np.r_[weights.indices, 0][at].astype(np.int32), np.repeat(total > 0, count, axis=1) / np.float32(count)


def _top(scores: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """As `best`, but always `count` wide: a short row repeats its first column, with a score of 0."""
    place, top = best(scores, count)
    padding = (0, 0), (0, count - place.shape[1])
    return np.pad(place, padding), np.pad(top, padding)
