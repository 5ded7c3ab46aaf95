"""Taste segments: groups of users who like the same items, with their names. NumPy only."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import scipy.sparse as sp

from data.folders import Artifact
from data.runs import Run
from models.analysis import naming
from models.analysis.cache import per_run
from models.artifacts import SEGMENTS
from models.embeddings import mixture
from models.embeddings.embedding import Embedding, stored_map
from models.embeddings.mixture import Mixture
from models.neighbours.lists import FEWEST_LIKES
from models.progress import Tick
from models.succession import Succession

if TYPE_CHECKING:
    from models.context import FitContext

SAME = 0.4  # the share of two segments' members that they must have in common to be one segment
COLOURS = 10


@dataclass(frozen=True, eq=False)
class Segments:
    """
    `users` (users,) and `items` (items,) index the lists, which on a new map have the largest segment first. An item
    with too few likes to tell is in segment -1. A segment keeps its id and its colour from one version to the next.
    """

    names: list[str]  # as shown: an editor's, or else the given one
    users: np.ndarray
    items: np.ndarray
    ids: list[str]
    colours: list[int]  # places in the palette
    given_names: list[str]
    sentences: list[str]  # on what sets each apart; empty in format 1
    tasteless: bool  # whether there is one segment because no groups beat chance

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.users, minlength=len(self.names))


def of(run: Run) -> Segments:
    artifact = run.read(SEGMENTS)
    facts, given = artifact.facts, artifact.facts["names"]
    ids = facts.get("ids") or _new_ids(run, len(given))
    return Segments(
        names=[run.segment_names.get(id, name) for id, name in zip(ids, given, strict=False)],
        users=artifact.arrays["user_segment"],
        items=artifact.arrays["item_segment"],
        ids=ids,
        colours=facts.get("colours", list(range(len(given)))),
        given_names=given,
        sentences=facts.get("sentences", [""] * len(given)),
        tasteless=len(given) == 1 and "gain" in facts,
    )


def flat_map(run: Run) -> Embedding:
    """The map on which outlines and densities lie."""
    return stored_map(run)


@per_run
def tastes(run: Run) -> np.ndarray:
    """(segments, items): each item's share of a segment's likes. Format 1 stored none, so its members give them."""
    stored, found = run.read(SEGMENTS).arrays, of(run)
    return stored["tastes"] if "tastes" in stored else mixture.tastes_of(run.ratings.likes, found.users, len(found.ids))


def assign(run: Run, likes: sp.csr_array) -> np.ndarray:
    """(users,): the segment that fits each row of (users, the run's items) likes best, or -1 for a row with none."""
    return np.where(likes.sum(axis=1) > 0, mixture.assign(tastes(run), likes), -1)


def build(context: "FitContext", tick: Tick) -> Artifact:
    return _described(context.run, context.whole.mixture(), context.following)


def carried(following: Succession) -> Mixture:
    """The base's segments. Whoever is new or has changed joins the one that fits them best."""
    base, ratings = following.base, following.run.ratings
    segment = np.where(following.changed, _by_earlier_tastes(following), of(base).users[following.users])
    return Mixture(
        segment, mixture.tastes_of(ratings.likes, segment, len(of(base).ids)), base.read(SEGMENTS).facts["gain"]
    )


def inherited(following: Succession) -> np.ndarray:
    """(users,): the base's segment that each was in, or would have been."""
    return np.where(following.users >= 0, of(following.base).users[following.users], _by_earlier_tastes(following))


def _by_earlier_tastes(following: Succession) -> np.ndarray:
    profiles = following.run.ratings.profiles(mixture.MixtureConfig().tried)
    return mixture.assign(tastes(following.base), following.in_base(profiles))


def _described(run: Run, found: Mixture, following: Succession | None) -> Artifact:
    count = len(found.tastes)
    items = np.where(run.ratings.item_likes >= FEWEST_LIKES, found.tastes.argmax(axis=0), -1).astype(np.int32)
    ids, colours, kept = _new_ids(run, count), list(range(count)), {}
    if following:
        earlier = of(following.base)
        heirs = dict(enumerate(range(count))) if following.carried else _matches(found, following)
        ids = [earlier.ids[heirs[number]] if number in heirs else id for number, id in enumerate(ids)]
        colours = _colours(count, heirs, earlier.colours)
        kept = {new: earlier.given_names[old] for new, old in heirs.items() if earlier.sentences[old]}  # not format 1's
        if following.carried:
            before = np.where(following.items >= 0, earlier.items[following.items], -1)
            items = np.where(before >= 0, before, items)
    liked = (run.ratings.likes.T @ np.eye(count, dtype=np.float32)[found.segment]).T
    names, sentences = naming.describe(run, liked, kept)
    return Artifact(
        arrays={"user_segment": found.segment, "item_segment": items, "tastes": found.tastes},
        facts={"names": names, "sentences": sentences, "ids": ids, "colours": colours, "gain": found.gain},
    )


def _matches(found: Mixture, following: Succession) -> dict[int, int]:
    """For each segment that has much the same members as an earlier one, that one's number."""
    from scipy.optimize import linear_sum_assignment  # slow to import, and browsing never needs it

    earlier = of(following.base)
    if (len(found.tastes) == 1) != (len(earlier.ids) == 1):
        return {}
    common = np.zeros((len(found.tastes), len(earlier.ids)))
    np.add.at(common, (found.segment, inherited(following)), 1)
    overlap = 2 * common / (common.sum(axis=1, keepdims=True) + common.sum(axis=0))
    pairs = zip(*linear_sum_assignment(overlap, maximize=True), strict=True)
    return {int(new): int(old) for new, old in pairs if overlap[new, old] >= SAME}


def _colours(count: int, heirs: dict[int, int], earlier: list[int]) -> list[int]:
    """A new segment takes a colour that no earlier one had, while any is left."""
    taken = {earlier[old] for old in heirs.values()}
    free = iter(sorted(set(range(max(count, COLOURS))) - taken, key=lambda colour: (colour in earlier, colour)))
    return [earlier[heirs[number]] if number in heirs else next(free) for number in range(count)]


def _new_ids(run: Run, count: int) -> list[str]:
    return [f"{run.key}-{number}" for number in range(count)]
