"""What happens when a request fails: the cause goes to the log, and plain words go to the viewer."""

import errno
import logging

from dash import set_props
from flask import Flask
from werkzeug.exceptions import HTTPException

from data import disk
from data.errors import Forbidden, NotFound, TastemapError, explain
from data.store import Store

NOTICES = "notices"
"""The id of the page's container of notifications."""

log = logging.getLogger(__name__)


def register(server: Flask, store: Store) -> None:
    server.register_error_handler(Exception, _answer)
    server.add_url_rule("/health", "health", lambda: _health(store))


def on_callback_error(error: Exception) -> None:
    if isinstance(error, Forbidden):
        raise error  # it becomes a 403, whose reason assets/connection.js shows
    _log(error)
    notify(explain(error), colour="red")


def notify(message: str, *, colour: str | None = None) -> None:
    """For a callback: a passing notice in the corner of the page."""
    notice = {"action": "show", "id": message, "message": message, "color": colour, "autoClose": 12_000}
    set_props(NOTICES, {"sendNotifications": [notice]})


def _answer(error: Exception) -> HTTPException | tuple[dict[str, str], int]:
    if isinstance(error, HTTPException):
        return error
    _log(error)
    statuses = ((Forbidden, 403), (NotFound, 404), (TastemapError, 400), (Exception, 500))
    return {"error": explain(error)}, next(status for kind, status in statuses if isinstance(error, kind))


def _log(error: Exception) -> None:
    if isinstance(error, TastemapError):
        log.warning("%s%s", error, f" Cause: {error.__cause__!r}" if error.__cause__ else "")
    else:
        log.error("A request failed", exc_info=error)


def _health(store: Store) -> tuple[dict[str, str], int]:
    """Open to monitors without a login, so it tells nothing about the data."""
    error = disk.write_error(store.home / "scratch")
    if error is None:
        return {"status": "ok"}, 200
    is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
    return {"status": "the disk is full" if is_full else "the store cannot be written to"}, 503
