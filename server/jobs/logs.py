"""Logs: warnings on the terminal, and more in a file in the store."""

import logging
import os
import shutil
from logging.handlers import RotatingFileHandler
from pathlib import Path


def keep(home: Path, name: str) -> None:
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.WARNING)
    path = home / "server" / f"{name}.log"
    file = RotatingFileHandler(path, maxBytes=2 << 20, backupCount=2, encoding="utf-8", delay=True)
    file.rotator = _copy_and_empty
    logging.raiseExceptions = False  # a line that a full disk refuses is still on the terminal
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s", handlers=[terminal, file])
    logging.getLogger("server").setLevel(logging.INFO)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns of every request that has to wait


def _copy_and_empty(log: str, backup: str) -> None:
    """Windows would refuse to rename a log that another process has open."""
    shutil.copyfile(log, backup)
    os.truncate(log, 0)
