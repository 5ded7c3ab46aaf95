"""A fitted map, and the predictions that follow from it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from data.errors import TrainingError
from data.folders import Part


@dataclass(frozen=True, eq=False)
class Embedding:
    """
    `users` is (users, dims) and `items` is (items, dims). `user_spread` and `item_spread` have the same shapes: the
    standard deviation of each point along each axis, zero in a model that is not variational. `weights` holds whatever
    else the model's rule in `models.maps.rules` predicts from.
    """

    model: str
    users: np.ndarray
    items: np.ndarray
    user_spread: np.ndarray
    item_spread: np.ndarray
    weights: dict[str, np.ndarray] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not all(np.isfinite(array).all() for array in self.to_part().arrays.values()):
            raise TrainingError("Training diverged. Try again with another seed.")

    def to_part(self) -> Part:
        points = {name: getattr(self, name) for name in POINTS}
        return Part(arrays=points | self.weights, facts={"model": self.model})

    @classmethod
    def from_part(cls, part: Part) -> "Embedding":
        points: dict[str, Any] = {name: part.arrays[name] for name in POINTS}
        weights = {name: array for name, array in part.arrays.items() if name not in POINTS}
        return cls(part.facts["model"], weights=weights, **points)


POINTS = ("users", "items", "user_spread", "item_spread")
