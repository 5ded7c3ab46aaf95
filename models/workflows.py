"""The use cases, once, for the page and the command line."""

from dataclasses import asdict, replace

from data.errors import DataError
from data.runs import Run
from data.store import Store
from models.settings import Settings


def open_run(store: Store, dataset: str, settings: Settings) -> Run:
    ratings = store.dataset(dataset).ratings(settings.like)
    if not ratings.liked.any():
        raise DataError(f"No rating reaches {ratings.like:g}, so nothing is liked. Choose a lower threshold.")
    return store.open_run(dataset, asdict(replace(settings, like=float(ratings.like))))
