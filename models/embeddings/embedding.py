"""A fitted map, and the predictions that follow from it."""

import importlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from data.errors import TrainingError
from data.store.folders import Artifact

BLOCK = 2**18
POINTS = ("users", "items", "user_spread", "item_spread")
USER_BIAS, ITEM_BIAS = "user_offset", "item_offset"  # as stores and exports call them


@dataclass(frozen=True, eq=False)
class Embedding:
    """
    `users` is (users, dims) and `items` is (items, dims). `user_spread` and `item_spread` have the same shapes: the
    standard deviation of each point along each axis, zero in a model that is not variational. `weights` holds whatever
    else the model's `score` predicts from.
    """

    model: str
    users: np.ndarray
    items: np.ndarray
    user_spread: np.ndarray
    item_spread: np.ndarray
    weights: dict[str, np.ndarray] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not all(np.isfinite(array).all() for array in self.to_artifact().arrays.values()):
            raise TrainingError("Training diverged. Try again with another seed.")

    def predict(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """A rating for each pair of rows, unrounded and within the scale. For events, a score: higher is likelier."""
        scores = self.score(users, items)
        return scores.clip(*self.weights["scale"]) if "scale" in self.weights else scores

    def score(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """Predictions before they are clipped to the scale, which keeps a user's best items in order."""
        rule = importlib.import_module(f"models.embeddings.{self.model}").score  # a model is named after its module
        starts = range(0, max(len(users), 1), BLOCK)
        return np.concatenate([rule(self, users[at : at + BLOCK], items[at : at + BLOCK]) for at in starts])

    def to_artifact(self) -> Artifact:
        points = {name: getattr(self, name) for name in POINTS}
        return Artifact(arrays=points | self.weights, facts={"model": self.model})

    @classmethod
    def from_artifact(cls, artifact: Artifact) -> "Embedding":
        points: dict[str, Any] = {name: artifact.arrays[name] for name in POINTS}
        weights = {name: array for name, array in artifact.arrays.items() if name not in POINTS}
        return cls(artifact.facts["model"], weights=weights, **points)
