"""The server's side of training: asking for jobs, cancelling them, and seeing that a worker takes them."""

import logging
import os
import threading
import time
from collections.abc import Callable, Sequence

from dash import Dash

from data.errors import NotFound
from data.runs import PART_NAME
from data.store import Store
from models.parts import FIRST, FOLLOW_UP
from models.settings import Settings, open_run
from server.jobs import callback, cluster
from server.jobs.board import Board, Job
from server.jobs.warm import WarmManager

WARM_AFTER = 4.0  # seconds: the first page has the processors to itself
LOOK_EVERY = 0.5

log = logging.getLogger(__name__)


class Jobs:
    """`guard` raises if the viewer who is asking may not train."""

    def __init__(self, store: Store, guard: Callable[[], None]) -> None:
        self.store = store
        self.board = Board(store)
        self._guard = guard
        redis = os.environ.get(cluster.SETTING)
        self._local = None if redis else WarmManager(store.home)
        self.manager = cluster.ClusterManager(redis) if redis else self._local
        self._stopping = threading.Event()
        self._supervisor = threading.Thread(target=self._supervise, daemon=True)

    def register(self, app: Dash) -> None:
        self._wake_worker = callback.register(app, self.manager)

    def submit(self, run: str, parts: Sequence[str]) -> None:
        """Queues these parts of a run. The same job asked for twice runs once, and a failed one is tried again."""
        self._guard()
        self.store.run_facts(run)
        if not all(PART_NAME.fullmatch(name) for name in parts):
            raise NotFound("There is no such map or result. Choose one from the list.")
        self.board.add(run, parts)

    def train(self, dataset: str, settings: Settings) -> str:
        """Queues the first map of this data set, and what follows it. Returns the run's key."""
        self._guard()
        key = open_run(self.store, dataset, settings).key
        self.complete(key)
        return key

    def complete(self, run: str) -> None:
        """Queues what the run lacks, and what is damaged."""
        self._guard()
        self.store.discard_damaged_parts(run)
        self.submit(run, FOLLOW_UP if self.store.has_run(run, *FIRST) else FIRST)

    def cancel(self, id: str) -> None:
        """Stops a job, or dismisses a failed one. The parts that it finished are kept."""
        self._guard()
        self.board.remove(id)

    def retry(self, id: str) -> None:
        if job := self.board.get(id):
            self.submit(job.run, job.parts)

    def find(self, run: str, part: str) -> Job | None:
        """The job that is to make this part, or that failed to."""
        found = [job for job in self.board.jobs() if job.run == run and part in job.parts]
        return min(found, key=lambda job: job.state == "failed", default=None)

    def warm_up(self) -> None:
        if self._local:
            self._local.start()

    def start(self) -> None:
        self.board.tidy()
        self._supervisor.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._local:
            if self._supervisor.is_alive():
                self._supervisor.join()
            self._local.stop()

    def _supervise(self) -> None:
        """Replaces a dead worker, and calls one for any job that no page has called for, or whose call was lost."""
        warm_at = time.monotonic() + WARM_AFTER
        served: object = None
        while not self._stopping.is_set():
            try:
                if self._local and self._local.has_died:
                    served = None
                    self.warm_up()
                served = self._wake_if_needed(served)
                if time.monotonic() > warm_at:
                    warm_at = float("inf")
                    self.warm_up()
            except Exception:
                log.exception("Could not reach a worker")
            self._stopping.wait(LOOK_EVERY)

    def _wake_if_needed(self, served: object) -> object:
        now = [(job.id, job.asked, job.state) for job in self.board.jobs()]
        if now != served and any(state == "queued" for *_, state in now):
            self._wake_worker()
        return now
