"""Logs: warnings on the terminal, and more in a file in the store."""

import logging
from logging.handlers import RotatingFileHandler
from pathlib import Path


def keep(home: Path, name: str) -> None:
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.WARNING)
    file = RotatingFileHandler(home / "server" / f"{name}.log", maxBytes=2 << 20, backupCount=2, encoding="utf-8")
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s", handlers=[terminal, file])
    logging.getLogger("server").setLevel(logging.INFO)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns of every request that has to wait
