"""Changes to the disk that happen wholly or not at all, and that several processes can make at once."""

import atexit
import json
import os
import random
import re
import secrets
import shutil
import sys
import tempfile
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from filelock import BaseFileLock, FileLock, Timeout

from data.errors import StoreError, explain

BUSY_FOR = 5.0  # seconds that another process may keep a file from us

T = TypeVar("T")

_scratches: dict[tuple[Path, int], Path] = {}


def lock(path: Path) -> BaseFileLock:
    """The system releases it when its holder dies, which is how the living are told from the dead."""
    return FileLock(path, mode=0o600, thread_local=False)


def reentrant_lock(path: Path) -> BaseFileLock:
    """One thread of one process holds it at a time, and may take it again."""
    return FileLock(path, mode=0o600, is_singleton=True)


def is_held(path: Path) -> bool:
    try:
        with lock(path).acquire(blocking=False):
            return False
    except Timeout:
        return True


def own_scratch(parent: Path) -> Path:
    """This process's folder for unfinished work. It is locked for as long as the process lives."""
    owner = parent, os.getpid()
    if owner not in _scratches:
        folder = parent / secrets.token_hex(8)
        held = lock(folder.with_suffix(".lock"))
        held.acquire()
        atexit.register(held.release)
        folder.mkdir(mode=0o700)
        _scratches[owner] = folder
    return _scratches[owner]


def clear_leftovers(parent: Path) -> None:
    """Removes the scratch folders of processes that have ended."""
    for folder in parent.iterdir():
        guard = folder.with_suffix(".lock")
        if is_key(folder.name) and not is_held(guard):
            shutil.rmtree(folder, ignore_errors=True)
            discard(guard)


def is_key(name: object) -> bool:
    """Whether it has the shape of a name that we made. Nothing else from a browser may become part of a path."""
    return isinstance(name, str) and re.fullmatch("[0-9a-f]{16}", name) is not None


@contextmanager
def aside(scratch: Path) -> Iterator[Path]:
    """An empty folder to work in. What is left in it afterwards is removed, and a failing disk is explained."""
    try:
        with tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as folder:
            yield Path(folder)
    except OSError as error:
        raise StoreError(explain(error)) from error


def read(path: Path) -> bytes:
    """For a file that may be replaced at this moment."""
    return _when_free(path.read_bytes)


def stamp(path: Path) -> tuple[int, int, int] | None:
    """Differs once the file has been changed or replaced."""
    with suppress(OSError):
        state = path.stat()
        return state.st_ino, state.st_mtime_ns, state.st_size
    return None


def replace(new: Path, path: Path) -> None:
    _when_free(lambda: new.replace(path))


def rename(folder: Path, place: Path) -> None:
    _when_free(lambda: folder.rename(place))


def unlink(path: Path) -> None:
    """It may be gone already."""
    _when_free(lambda: path.unlink(missing_ok=True))


def discard(path: Path) -> None:
    """For tidying up: a file that is in use is left for the next time."""
    with suppress(FileNotFoundError, PermissionError):
        path.unlink()


def _when_free(action: Callable[[], T]) -> T:
    """
    Windows refuses to move or delete an open file or a folder that holds one, and to open a file while it is moved.
    Our own readers, virus scanners and indexers all let go soon.
    """
    deadline = time.monotonic() + BUSY_FOR
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            return action()
        time.sleep(random.uniform(0.001, 0.02))
    return action()


def write_error(folder: Path) -> OSError | None:
    """What writing a file here meets, as on a full disk."""
    try:
        with tempfile.TemporaryFile(dir=folder) as file:
            file.write(os.urandom(1 << 16))  # too much to fit beside a file's name, and nothing to compress
    except OSError as error:
        return error
    return None


def showable(content: Any) -> Any:
    """JSON content with "?" for what is no character, as in a file's name in an old encoding. No page can hold that."""
    return json.loads(json.dumps(content, ensure_ascii=False).encode(errors="replace"))


def replace_json(path: Path, content: Any, *, scratch: Path, durable: bool = True) -> None:
    with aside(scratch) as folder:
        new = folder / path.name
        new.touch(mode=0o600)
        new.write_text(json.dumps(content))
        if durable:
            flush(new)
        replace(new, path)


def remove(folder: Path, *, scratch: Path) -> None:
    """It leaves its place in one step that needs no free space, and is emptied afterwards."""
    doomed = scratch / secrets.token_hex(8)
    rename(folder, doomed)
    flush(folder.parent)
    shutil.rmtree(doomed, ignore_errors=True)


def flush(path: Path) -> None:
    """Returns once a file, or a folder's list of files, would survive a power cut."""
    if sys.platform == "win32" and path.is_dir():
        return
    handle = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)


def checksum(path: Path) -> int:
    total = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            total = zlib.crc32(block, total)
    return total
