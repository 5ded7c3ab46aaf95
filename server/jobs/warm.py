"""
A process that has imported TensorFlow before it is needed, and the Dash manager that runs callbacks in it.

Dash's own manager forks the server for each call, which would pay for the import every time.
"""

import logging
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import diskcache
from dash import DiskcacheManager
from dash.background_callback.managers import BaseBackgroundCallbackManager

ROOT = Path(__file__).resolve().parents[2]

log = logging.getLogger(__name__)


class WarmManager(DiskcacheManager):
    """Its cache is opened at the first call, so that a server starts on a full disk."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.RLock()
        self.expire = None
        BaseBackgroundCallbackManager.__init__(self, cache_by=None)

    @cached_property
    def handle(self) -> diskcache.Cache:  # type: ignore[override]
        return diskcache.Cache(self._home / "server" / "callbacks")

    @property
    def has_died(self) -> bool:
        return self._process is not None and self._process.poll() is not None

    def start(self) -> subprocess.Popen[bytes]:
        """The worker, started if there is none. It runs from our own folder, so no module of the user's is found."""
        with self._lock:
            if self._process and self.has_died:
                log.warning("The training process ended with status %s", self._process.returncode)
                self.stop()
            if self._process is None:
                self._process = subprocess.Popen(
                    [sys.executable, "-m", "server.jobs.process"],
                    stdin=subprocess.PIPE,
                    cwd=ROOT,
                    env=os.environ | {"TASTEMAP_HOME": str(self._home)},
                )
            return self._process

    def stop(self) -> None:
        with self._lock:
            if self._process:
                self._process.kill()
                self._process.communicate()
                self._process = None

    def make_job_fn(self, fn: Any, progress: Any, key: Any = None) -> Any:
        return partial(super().make_job_fn, fn, progress, key)

    def call_job_fn(self, key: str, job_fn: Any, args: Any, context: Any) -> int:
        return self.call(job_fn(), key, self._make_progress_key(key), args, context, self.UNCACHED_RESULT_EXPIRE)

    def call(self, function: Callable[..., object], *arguments: object) -> int:
        """In the worker, after its earlier calls. Returns its process id at once."""
        import dill  # importing it writes a temporary file

        with self._lock:
            process = self.start()
            assert process.stdin
            with suppress(OSError):  # it has just died, and the next one is woken for what is queued
                process.stdin.write(dill.dumps((function, arguments)).hex().encode() + b"\n")
                process.stdin.flush()
        return process.pid

    def terminate_job(self, job: object) -> None:
        """The worker outlives each call. Jobs are cancelled on the queue."""
