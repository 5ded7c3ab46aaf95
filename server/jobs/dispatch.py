"""The server's side of training: asking for jobs, cancelling them, and seeing that a worker takes them."""

import logging
import math
import os
import secrets
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from dash import Dash, Input

from data import disk
from data.errors import StoreError
from data.store import Store
from data.store.runs import checked
from models.training.artifacts import FIRST
from models.training.runs import open_run
from models.training.settings import Settings
from server.jobs import cluster, work
from server.jobs.queue import LOST, Job, JobQueue
from server.jobs.warm import WarmManager

REQUEST = "training-request"
"""The Store that a page writes once it has put a job on the queue."""

WARM_AFTER = 4.0  # seconds: the first page has the processors to itself
LOOK_EVERY = 0.5
CALL_AGAIN_AFTER = 30
FAIL_AFTER = 2  # a stop or a shutdown may end the worker a moment before it ends the server

log = logging.getLogger(__name__)


def register_callback(app: Dash, manager: Any) -> Callable[[], None]:
    """
    Makes training a background callback, under either manager. Returns a function that makes the same call without a
    page, for the jobs that the server itself asks for.
    """
    app.callback(Input(REQUEST, "data"), background=True, manager=manager, interval=3000)(work.train)
    return partial(_call, manager, manager.make_job_fn(work.train, False, "wake"))


def _call(manager: Any, job_fn: Any) -> None:
    manager.call_job_fn(secrets.token_hex(16), job_fn, [], {})


class Jobs:
    """`guard` raises if the viewer who is asking may not train."""

    def __init__(self, store: Store, guard: Callable[[], None]) -> None:
        self.store = store
        self.queue = JobQueue(store)
        self._guard = guard
        redis = os.environ.get(cluster.SETTING)
        self.manager = cluster.ClusterManager(redis) if redis else WarmManager(store.home)
        self._expected: deque[tuple[int, int]] = deque(maxlen=1)
        self._cancelled: set[str] = set()  # runs, since the server started
        self._at_last_call: object = None
        self._at_last_death: list[Job] | None = None
        self._abandoned_since: dict[tuple[str, float], float] = {}
        self._stopping = threading.Event()
        self._supervisor = threading.Thread(target=self._supervise, daemon=True)

    def register(self, app: Dash) -> None:
        self._wake_worker = register_callback(app, self.manager)

    def submit(self, run: str, artifacts: Sequence[str]) -> None:
        """Queues these artifacts of a run. The same job asked for twice runs once, and a failed one is tried again."""
        self._guard()
        self.store.run_facts(run)
        self.queue.add(run, [checked(name) for name in artifacts])

    def train(self, dataset: str, settings: Settings) -> str:
        """Queues the first map of this data set, and what follows it. Returns the run's key."""
        self._guard()
        self.queue.tidy()  # a run that was deleted must not get its old jobs back
        key = open_run(self.store, dataset, settings).key
        self.complete(key)
        return key

    def complete(self, run: str) -> None:
        """Queues what the run lacks, and what is damaged."""
        self._guard()
        self._cancelled.discard(run)
        follow_up = self.queue.follow_up(run)
        others = [name for name in self.store.damaged_artifacts(run) if name not in FIRST + follow_up]
        self.store.discard_damaged_artifacts(run)
        self.submit(run, follow_up if self.store.has_run(run, *FIRST) else FIRST)
        if others:
            self.submit(run, others)

    def supply(self, run: str) -> None:
        """
        Queues what a run that someone is looking at should have: its map if that was pruned, and else what follows the
        map, which commands and erasures leave unmade. No editor need ask, but one who has cancelled it is obeyed.
        """
        if run in self._cancelled or any(job.run == run for job in self.queue.jobs()):
            return
        with suppress(StoreError, OSError):
            if self.store.has_run(run, *FIRST):
                self.queue.add(run, self.queue.follow_up(run))
            elif self.store.is_pruned(run):
                self.queue.add(run, FIRST)

    def was_cancelled(self, run: str) -> bool:
        return run in self._cancelled

    def cancel(self, id: str) -> None:
        """Stops a job, or dismisses a failed one. The artifacts that it finished are kept."""
        self._guard()
        if job := self.queue.get(id):
            self._cancelled.add(job.run)
        self.queue.remove(id)

    def retry(self, id: str) -> None:
        if job := self.queue.get(id):
            self.submit(job.run, job.artifacts)

    def find(self, run: str, artifact: str) -> Job | None:
        """The job that is to make this artifact, or that failed to."""
        found = [job for job in self.queue.jobs() if job.run == run and artifact in job.artifacts]
        return min(found, key=lambda job: job.state == "failed", default=None)

    def has_room(self) -> bool:
        """Without it no worker is started or called, and queued jobs wait."""
        return disk.write_error(self.store.home / "scratch") is None

    def warm_up(self) -> None:
        if isinstance(self.manager, WarmManager) and self.has_room():
            self.manager.start()

    def expect(self, users: int, items: int) -> None:
        """An editor is about to train data of this size, so an idle worker may compile for it meanwhile."""
        self._expected.append((users, items))

    def start(self) -> None:
        """What was running when the last server ended, however it ended, goes on."""
        with suppress(StoreError, OSError):  # on a full disk such jobs show as failed, to be tried again
            self.queue.tidy()
            self.queue.resume()
        self._supervisor.start()

    def stop(self) -> None:
        """Celery's workers are their own processes, and finish what they have begun."""
        self._stopping.set()
        if isinstance(self.manager, WarmManager):
            if self._supervisor.is_alive():
                self._supervisor.join()
            self.manager.stop()
            with suppress(StoreError, OSError):
                self.queue.resume()  # for any other server on this store

    def _supervise(self) -> None:
        """Replaces a dead worker, and calls one for any job that no page has called for, or whose call was lost."""
        warm_at = time.monotonic() + WARM_AFTER
        while not self._stopping.is_set():
            try:
                self._fail_abandoned()
                self._replace_dead_worker()
                self._call_worker()
                if time.monotonic() > warm_at:
                    warm_at = math.inf
                    self.warm_up()
                elif warm_at == math.inf:
                    self._prepare_worker()
            except Exception:
                log.exception("Could not reach a worker")
                self._stopping.wait(CALL_AGAIN_AFTER / 4)
            self._stopping.wait(LOOK_EVERY)

    def _prepare_worker(self) -> None:
        if self._expected and isinstance(self.manager, WarmManager):
            shape = self._expected.pop()
            if not self.queue.jobs() and self.has_room():
                self.manager.call(work.expect, shape)

    def _fail_abandoned(self) -> None:
        """A job that loses its worker while the server goes on has really failed, and a restart must not hide that."""
        now, before = time.monotonic(), self._abandoned_since
        self._abandoned_since = {}
        for job in self.queue.abandoned():
            since = self._abandoned_since[job.id, job.asked] = before.get((job.id, job.asked), now)
            if now - since >= FAIL_AFTER and self.has_room():
                self.queue.update(job, state="failed", problem=LOST)

    def _replace_dead_worker(self) -> None:
        if not (isinstance(self.manager, WarmManager) and self.manager.has_died and self.has_room()):
            return
        jobs = self.queue.jobs()
        if jobs != self._at_last_death:
            self._at_last_death, self._at_last_call = jobs, None
            self.manager.start()
            return
        log.error("The training process keeps ending before it takes a job")
        self.manager.stop()
        for job in jobs:
            if job.state == "queued":
                self.queue.update(job, state="failed", problem=LOST)

    def _call_worker(self) -> None:
        states = {(job.id, job.asked): job.state for job in self.queue.jobs()}
        now = states, time.monotonic() // CALL_AGAIN_AFTER
        if now != self._at_last_call and "queued" in states.values():
            if not self.has_room():
                return
            self._wake_worker()
        self._at_last_call = now
