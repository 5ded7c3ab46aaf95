"""A fitted map, and the predictions that follow from it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from data.errors import TrainingError
from data.folders import Artifact


@dataclass(frozen=True, eq=False)
class Embedding:
    """
    `users` is (users, dims) and `items` is (items, dims). `user_spread` and `item_spread` have the same shapes: the
    standard deviation of each point along each axis, zero in a model that is not variational. `weights` holds whatever
    else the model's rule in `models.embeddings.rules` predicts from.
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

    def to_artifact(self) -> Artifact:
        points = {name: getattr(self, name) for name in POINTS}
        return Artifact(arrays=points | self.weights, facts={"model": self.model})

    @classmethod
    def from_artifact(cls, artifact: Artifact) -> "Embedding":
        points: dict[str, Any] = {name: artifact.arrays[name] for name in POINTS}
        weights = {name: array for name, array in artifact.arrays.items() if name not in POINTS}
        return cls(artifact.facts["model"], weights=weights, **points)


POINTS = ("users", "items", "user_spread", "item_spread")
