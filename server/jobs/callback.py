"""Training as a Dash background callback, under either manager."""

import secrets
from collections.abc import Callable
from functools import partial
from typing import Any

from dash import Dash, Input

from server.jobs import work

REQUEST = "training-request"
"""The Store that a page writes once it has put a job on the queue."""


def register(app: Dash, manager: Any) -> Callable[[], None]:
    """Returns a function that makes the same call without a page, for the jobs that the server itself asks for."""
    app.callback(Input(REQUEST, "data"), background=True, manager=manager, interval=3000)(work.train)
    return partial(_call, manager, manager.make_job_fn(work.train, False, "wake"))


def _call(manager: Any, job_fn: Any) -> None:
    manager.call_job_fn(secrets.token_hex(16), job_fn, [], {})
