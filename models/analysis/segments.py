"""Taste segments: groups of users who like the same items, with their names. NumPy only."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import scipy.sparse as sp

from data.folders import Artifact
from data.runs import Run
from models.analysis import mixture, naming
from models.analysis.cache import per_run
from models.analysis.mixture import Mixture
from models.artifacts import SEGMENTS, map_name
from models.embeddings.embedding import Embedding
from models.neighbours.lists import FEWEST_LIKES
from models.progress import Tick

if TYPE_CHECKING:
    from models.context import FitContext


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
    return Embedding.from_artifact(run.read(map_name("taste", 2)))


@per_run
def tastes(run: Run) -> np.ndarray:
    """(segments, items): each item's share of a segment's likes. Format 1 stored none, so its members give them."""
    stored, found = run.read(SEGMENTS).arrays, of(run)
    return stored["tastes"] if "tastes" in stored else mixture.tastes_of(run.ratings.likes, found.users, len(found.ids))


def assign(run: Run, likes: sp.csr_array) -> np.ndarray:
    """(users,): the segment that fits each row of (users, the run's items) likes best, or -1 for a row with none."""
    return np.where(likes.sum(axis=1) > 0, mixture.assign(tastes(run), likes), -1)


def build(context: "FitContext", tick: Tick) -> Artifact:
    return described(context.run, context.whole.mixture())


def find(run: Run) -> Artifact:
    """By the default config."""
    return described(run, mixture.fit(run.ratings, mixture.MixtureConfig(), seed=run.settings["seed"]))


def described(run: Run, found: Mixture) -> Artifact:
    count = len(found.tastes)
    items = np.where(run.ratings.item_likes >= FEWEST_LIKES, found.tastes.argmax(axis=0), -1).astype(np.int32)
    liked = (run.ratings.likes.T @ np.eye(count, dtype=np.float32)[found.segment]).T
    names, sentences = naming.describe(run, liked)
    return Artifact(
        arrays={"user_segment": found.segment, "item_segment": items, "tastes": found.tastes},
        facts={
            "names": names,
            "sentences": sentences,
            "ids": _new_ids(run, count),
            "colours": list(range(count)),
            "gain": found.gain,
        },
    )


def _new_ids(run: Run, count: int) -> list[str]:
    return [f"{run.key}-{number}" for number in range(count)]
