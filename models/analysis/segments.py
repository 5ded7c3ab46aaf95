"""Taste segments: named regions of the 2D map, each with its users and its items."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from data.folders import Artifact
from data.runs import Run
from models.analysis import naming, regions
from models.artifacts import SEGMENTS, map_name
from models.embeddings.embedding import Embedding
from models.neighbours.lists import FEWEST_LIKES
from models.progress import Tick

if TYPE_CHECKING:
    from models.context import FitContext

ELSEWHERE = 0.05  # enough to name a segment whose region holds no items


@dataclass(frozen=True, eq=False)
class Segments:
    """
    `users` (users,) and `items` (items,) index `names`, which has the largest segment first. An item with too few
    likes to have a place is in segment -1.
    """

    names: list[str]
    users: np.ndarray
    items: np.ndarray

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.users, minlength=len(self.names))


def of(run: Run) -> Segments:
    artifact = run.read(SEGMENTS)
    return Segments(artifact.facts["names"], artifact.arrays["user_segment"], artifact.arrays["item_segment"])


def flat_map(run: Run) -> Embedding:
    """The map on which segments, outlines and densities lie."""
    return Embedding.from_artifact(run.read(map_name("taste", 2)))


def build(context: "FitContext", tick: Tick) -> Artifact:
    return find(context.run)


def find(run: Run) -> Artifact:
    embedding, likes = flat_map(run), run.ratings.likes
    placed = run.ratings.item_likes >= FEWEST_LIKES
    items = np.full(len(placed), -1, np.int32)
    users, items[placed] = regions.cut(embedding.users, embedding.items[placed], likes[:, placed], run.settings["seed"])
    liked = (regions.membership(users, users.max() + 1) @ likes).toarray()
    return Artifact(
        arrays={"user_segment": users, "item_segment": items},
        facts={"names": naming.names(run, _telling(liked, items))},
    )


def _telling(liked: np.ndarray, items: np.ndarray) -> np.ndarray:
    """(segments, items): the likes that a segment gives beyond what its size explains, above all in its own region."""
    expected = liked.sum(1, keepdims=True) * liked.sum(0) / max(liked.sum(), 1)
    return np.maximum(liked - expected, 0) * np.where(items == np.arange(len(liked))[:, None], 1, ELSEWHERE)
