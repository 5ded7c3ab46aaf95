"""What the dashboard opens with: the path that it was given, what is already stored, or the demo shop."""

import logging
from pathlib import Path

from data.choices import Choices
from data.errors import StoreError
from models.settings import Settings
from server.services import Services

log = logging.getLogger(__name__)


def prepare(services: Services, path: Path | None, choices: Choices) -> None:
    store, jobs = services.store, services.jobs
    if not store.runs():
        jobs.warm_up()  # there will be training, so TensorFlow loads while the data is read
    if path:
        from data.reading import read_dataset

        services.asked_for = jobs.train(store.save_dataset(read_dataset(path, choices)), Settings())
    elif not store.datasets():
        from data.demo import shop

        jobs.train(store.save_dataset(shop().dataset), Settings())
    elif key := services.opening:
        try:
            jobs.complete(key)
        except StoreError as error:  # the page says so too, and the other runs still open
            log.warning("Cannot open run %s: %s", key, error)
