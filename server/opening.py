"""What the dashboard opens with: the path that it was given, what is already stored, or the demo shop."""

import json
import logging
import sys
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import data
from data import disk
from data.choices import Choices
from data.errors import StoreError, explain
from data.sources.databases import is_address
from data.store import key_of
from models import workflows
from models.training.settings import Settings
from server.services import Services

log = logging.getLogger(__name__)


def prepare(services: Services, source: str | Path | None, choices: Choices) -> None:
    """On a full disk the server starts all the same, so that things can be deleted on its page."""
    try:
        _prepare(services, source, choices)
    except (StoreError, OSError) as error:
        if not disk.write_error(services.store.home / "scratch"):
            raise
        log.warning("Starting with what is already stored. %s", explain(error))


def _prepare(services: Services, source: str | Path | None, choices: Choices) -> None:
    store, jobs = services.store, services.jobs
    if source and workflows.names_stored_data(source):
        version = workflows.stored_version(store, str(source), choices)
        settings = workflows.dataset_settings(store, store.dataset_of(version).id, like=choices.like)
        services.asked_for = jobs.train(version, settings)
    elif source:
        read = _import if is_address(source) else _import_if_changed  # a database does not tell when it has changed
        services.asked_for = jobs.train(read(services, source, choices), Settings())
    elif not store.datasets():
        jobs.warm_up()
        from data.samples.demo_orders import shop

        jobs.train(workflows.import_dataset(store, shop().dataset).version, Settings())
    elif key := services.opening:
        try:
            store.run(key)  # read now, while the browser loads the page
            if not store.damaged_artifacts(key):  # else the page reports it and offers to train again
                jobs.complete(key)
        except StoreError as error:
            log.warning("Cannot open run %s: %s", key, error)


def _import_if_changed(services: Services, path: str | Path, choices: Choices) -> str:
    """The version's key. Files that have not changed since the last start are not read again."""
    store, stamp = services.store, _stamp(Path(path), choices)
    memo = store.home / "server" / "opened.json"
    with suppress(OSError, ValueError, KeyError, StoreError):
        key = json.loads(disk.read(memo))[stamp]
        store.dataset(key)
        print(workflows.already_stored(store.dataset_of(key), key), file=sys.stderr)
        return key
    key = _import(services, path, choices)
    with suppress(StoreError):
        disk.replace_json(memo, {stamp: key}, scratch=store.scratch, durable=False)
    return key


def _import(services: Services, source: str | Path, choices: Choices) -> str:
    services.jobs.warm_up()  # TensorFlow loads while the files are read
    imported = workflows.import_files(services.store, source, choices)
    if imported.message:
        print(imported.message, file=sys.stderr)
    return imported.version


def _stamp(path: Path, choices: Choices) -> str:
    """Changes with the choices, with any file that the reader may look at, and with the reader itself."""
    depths = ("*", "*/*", "*/*/*") if path.is_dir() else ("*",)
    near = [file for depth in depths for file in (path if path.is_dir() else path.parent).glob(depth)]
    named = [folder / name for name in (choices.users, choices.items) if name for folder in (Path(), path.parent)]
    reader = Path(data.__file__).parent.rglob("*.py")
    states = {}
    for file in (*near, *named, *reader):
        with suppress(OSError):
            if file.is_file():
                state = file.stat()
                states[str(file.absolute())] = state.st_size, state.st_mtime_ns, state.st_ctime_ns
    return key_of(str(path.absolute()), asdict(choices), states)
