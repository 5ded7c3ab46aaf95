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
from data.errors import StoreError
from data.store import key_of
from models import workflows
from models.settings import Settings
from server.services import Services

log = logging.getLogger(__name__)


def prepare(services: Services, path: Path | None, choices: Choices) -> None:
    store, jobs = services.store, services.jobs
    if path:
        services.asked_for = jobs.train(_import(services, path, choices), Settings())
    elif not store.datasets():
        jobs.warm_up()
        from data.demo import shop

        jobs.train(workflows.import_dataset(store, shop().dataset).version, Settings())
    elif key := services.opening:
        try:
            store.run(key)  # read now, while the browser loads the page
            if not store.damaged_artifacts(key):  # else the page reports it and offers to train again
                jobs.complete(key)
        except StoreError as error:
            log.warning("Cannot open run %s: %s", key, error)


def _import(services: Services, path: Path, choices: Choices) -> str:
    """The version's key. Files that have not changed since the last start are not read again."""
    store, stamp = services.store, _stamp(path, choices)
    memo = store.home / "server" / "opened.json"
    with suppress(OSError, ValueError, KeyError, StoreError):
        key = json.loads(memo.read_bytes())[stamp]
        store.dataset(key)
        print(workflows.already_stored(store.dataset_of(key), key), file=sys.stderr)
        return key
    services.jobs.warm_up()  # TensorFlow loads while the files are read
    imported = workflows.import_files(store, path, choices)
    if imported.message:
        print(imported.message, file=sys.stderr)
    with suppress(StoreError):
        disk.replace_json(memo, {stamp: imported.version}, scratch=store.scratch, durable=False)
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
