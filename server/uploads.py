"""Files on their way from a browser to a data set. They wait in the scratch folder while the user checks them."""

import json
import re
import secrets
import shutil
import time
from functools import lru_cache
from itertools import chain, count
from pathlib import Path
from typing import IO, Any

from flask import Flask, request

from data import disk
from data.choices import Choices
from data.errors import DataError, NotFound
from data.reading.files import Files
from data.reading.reader import Reading
from data.sources import limits
from data.store import Store
from server.services import Services

KEPT_FOR = 12 * 3600  # seconds
CHUNK = 1 << 20
LONGEST_NAME = 200  # bytes


def register(server: Flask, services: Services) -> None:
    @server.post("/uploads")
    def begin_upload() -> dict[str, str]:
        services.require_editor()
        return {"upload": begin(services.store)}

    @server.put("/uploads/<upload>")
    def upload_file(upload: str) -> dict[str, str]:
        services.require_editor()
        name = request.args.get("name", "")
        return {"name": receive(services.store, upload, name, request.stream, request.content_length or 0)}


def begin(store: Store) -> str:
    """A new, empty upload. Those that were abandoned long ago are cleared."""
    shelf = store.scratch / "uploads"
    shelf.mkdir(exist_ok=True)
    for folder in shelf.iterdir():
        if folder.stat().st_mtime < time.time() - KEPT_FOR:
            discard(store, folder.name)
    upload = secrets.token_hex(8)
    (shelf / upload).mkdir()
    return upload


def receive(store: Store, upload: str, name: str, stream: IO[bytes], size: int) -> str:
    """Adds a file whole or not at all, and returns the name that it was given. It replaces no other."""
    folder = _folder(store, upload)
    others, name = list(folder.iterdir()), _unused(folder, safe_name(name))
    held = sum(path.stat().st_size for path in others)
    limits.FILES.check(len(others) + 1, "This upload")
    limits.SIZE.check(held + size, "This upload")
    with disk.aside(store.scratch) as aside:
        with (aside / name).open("wb") as file:
            shutil.copyfileobj(stream, file, CHUNK)
        if (aside / name).stat().st_size != size:
            raise DataError(f"{name} did not arrive whole. Add it again.")
        disk.replace(aside / name, folder / name)
    _forget()
    return name


def remove(store: Store, upload: str, name: str) -> None:
    _forget()
    if name in names(store, upload):
        disk.unlink(_folder(store, upload) / name)


def _unused(folder: Path, name: str) -> str:
    stem, dot, suffixes = name.partition(".")
    numbered = (f"{stem} ({number}){dot}{suffixes}" for number in count(2))
    return next(each for each in chain([name], numbered) if not (folder / each).exists())


def safe_name(name: str) -> str:
    """One path component that any system accepts, and that still tells the user which file it was."""
    plain = re.sub(r"[^\w .,()&+'=-]", "_", re.split(r"[/\\]", name)[-1]).strip(". ")
    short = plain.encode()[-LONGEST_NAME:].decode(errors="ignore").lstrip(". ") or "file"
    return f"_{short}" if re.match(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)", short) else short


def names(store: Store, upload: str) -> list[str]:
    return sorted(path.name for path in _folder(store, upload).iterdir())


def reading(
    store: Store, upload: str, choices: Choices, earlier: dict[str, Any] | None = None, adding: bool = False
) -> Reading:
    """Sequences in `choices` must be tuples. The latest reading is kept, so that confirming it is quick."""
    return _reading(_folder(store, upload), choices, json.dumps(earlier), adding)


def discard(store: Store, upload: str) -> None:
    _forget()
    if disk.is_key(upload):
        shutil.rmtree(store.scratch / "uploads" / upload, ignore_errors=True)


def _folder(store: Store, upload: str) -> Path:
    if not (disk.is_key(upload) and (store.scratch / "uploads" / upload).is_dir()):
        raise NotFound("These files are no longer waiting on the server. Add them again.")
    return store.scratch / "uploads" / upload


_files = lru_cache(1)(Files.at)


@lru_cache(1)
def _reading(folder: Path, choices: Choices, earlier: str, adding: bool) -> Reading:
    return Reading(_files(folder), choices, json.loads(earlier), adding=adding)


def _forget() -> None:
    _reading.cache_clear()
    _files.cache_clear()
