"""What a user may choose about a run. Everything else follows from the data's size and shape."""

from dataclasses import asdict, dataclass, replace
from typing import Literal

from data.errors import DataError
from data.runs import Run
from data.store import Store


@dataclass(frozen=True)
class Settings:
    like: float | None = None  # the lowest rating that counts as a like; by default the data set's own
    seed: int = 0
    hidden: int = 200
    dgn: Literal["default", "published"] = "default"  # which neighbour lists are shown


def open_run(store: Store, dataset: str, settings: Settings) -> Run:
    ratings = store.dataset(dataset).ratings(settings.like)
    if not ratings.liked.any():
        raise DataError(f"No rating reaches {ratings.like:g}, so nothing is liked. Choose a lower threshold.")
    return store.open_run(dataset, asdict(replace(settings, like=float(ratings.like))))
