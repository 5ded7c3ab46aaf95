"""A run's fitted models, as they were stored. NumPy only."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from data.store.folders import Artifact
from data.store.runs import Run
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
    sentences: list[str]  # on what sets each apart, if anything is known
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
    typed = run.segment_names
    return Segments(
        names=[typed.get(id, name) for id, name in zip(facts["ids"], given, strict=True)],
        users=artifact.arrays["user_segment"],
        items=artifact.arrays["item_segment"],
        given_names=given,
        covers=[cover and tuple(cover) for cover in facts["covers"]],
        **{name: facts[name] for name in ("ids", "colours", "sentences", "terms", "loose", "tasteless")},
    )


def segment_tastes(run: Run) -> np.ndarray:
    """(segments, items): each item's share of a segment's likes."""
    return run.read(SEGMENTS).arrays["tastes"]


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
