"""What a user may choose about a run. Everything else follows from the data's size and shape."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Settings:
    like: float | None = None  # the lowest rating that counts as a like; by default the data set's own
    seed: int = 0
    hidden: int = 200
    dgn: Literal["default", "published"] = "default"  # which neighbour lists are shown
