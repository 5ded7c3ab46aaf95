"""A run's fitted models, as they were stored. NumPy only."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from data.store.folders import Artifact
from data.store.runs import Run
from models.core.cache import per_run
from models.embeddings.embedding import Embedding
from models.neighbours.lists import Neighbours
from models.segments import mixture
from models.training.artifacts import SEGMENTS, map_name


def stored_map(run: Run, model: str = "taste", dims: int = 2) -> Embedding:
    return Embedding.from_artifact(run.read(map_name(model, dims)))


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
    terms: list[list[str]]  # the words or categories in each given name, if it has any
    covers: list[tuple[float, float] | None]  # their share of the segment's likes, and of everyone else's
    loose: list[bool]  # whether a segment failed to come back when the search was repeated
    tasteless: bool  # whether there is one segment because no groups beat chance

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.users, minlength=len(self.names))


def stored_segments(run: Run) -> Segments:
    artifact = run.read(SEGMENTS)
    facts, given = artifact.facts, artifact.facts["names"]
    ids = facts.get("ids") or new_segment_ids(run, len(given))
    return Segments(
        names=[run.segment_names.get(id, name) for id, name in zip(ids, given, strict=False)],
        users=artifact.arrays["user_segment"],
        items=artifact.arrays["item_segment"],
        ids=ids,
        colours=facts.get("colours", list(range(len(given)))),
        given_names=given,
        sentences=facts.get("sentences", [""] * len(given)),
        terms=facts.get("terms", [[]] * len(given)),
        covers=[cover and tuple(cover) for cover in facts.get("covers", [None] * len(given))],
        loose=facts.get("loose", [False] * len(given)),
        tasteless=facts.get("tasteless", len(given) == 1 and "gain" in facts),
    )


@per_run
def segment_tastes(run: Run) -> np.ndarray:
    """(segments, items): each item's share of a segment's likes. Format 1 stored none, so its members give them."""
    stored, found = run.read(SEGMENTS).arrays, stored_segments(run)
    return stored["tastes"] if "tastes" in stored else mixture.tastes_of(run.ratings.likes, found.users, len(found.ids))


def assign_segments(run: Run, likes: sp.csr_array) -> np.ndarray:
    """(users,): the segment that fits each row of (users, the run's items) likes best, or -1 for a row with none."""
    return np.where(likes.sum(axis=1) > 0, mixture.assign(segment_tastes(run), likes), -1)


def new_segment_ids(run: Run, count: int) -> list[str]:
    return [f"{run.key}-{number}" for number in range(count)]


def stored_lists(artifact: Artifact, method: str) -> Neighbours:
    """Empty for a method that is newer than the artifact."""
    if f"{method}-index" not in artifact.arrays:
        first = Neighbours.from_artifact(artifact, "default-")
        return Neighbours(np.full_like(first.index, -1), 0 * first.strength)
    return Neighbours.from_artifact(artifact, f"{method}-")
