"""With this folder on PYTHONPATH, every disk is full while the file that FULL_DISK names exists. Locks take no room."""

import errno
import os
import sys
from pathlib import Path


def needs_room(event, arguments):
    if event == "open":
        path, _, flags = arguments
        is_file = not isinstance(path, int) and not str(path).endswith((".lock", os.devnull))
        return is_file and flags & (os.O_WRONLY | os.O_RDWR)
    return event in ("os.mkdir", "sqlite3.connect")


def refuse(event, arguments):
    if needs_room(event, arguments) and Path(os.environ["FULL_DISK"]).exists():
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


sys.addaudithook(refuse)
