"""What a worker does, on this machine or under Celery: take jobs from the queue and run the pipeline."""

import importlib
import logging
import math
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from data.errors import Rewritten, explain
from data.store import Store
from models.core.progress import Step
from server.jobs.queue import Job, JobQueue

REPORT_EVERY = 0.1  # seconds
PATIENCE = 2.0  # seconds that a cancelled job has to stop by itself
PAGE_FIRST = 1.0  # seconds for which the page has the processors to itself, to draw a first map
CURVE_POINTS = 200

log = logging.getLogger(__name__)


class Interrupted(BaseException):
    """The job was cancelled, or makes way for a more urgent one."""


def train(_request: object = None) -> None:
    """The background callback. It takes its orders from the queue, where only editors write, never from the page."""
    queue = JobQueue(Store())
    while run_next(queue):
        pass


def warm_up() -> None:
    with _preparing():
        importlib.import_module("models.training.pipeline").warm_up()
        importlib.import_module("dash")
        log.info("Ready to train")


def expect(shape: tuple[int, int]) -> None:
    with _preparing():
        importlib.import_module("models.training.pipeline").expect(shape)
        log.info("Ready for %s users and %s items", *shape)


@contextmanager
def _preparing() -> Iterator[None]:
    """A failure here is left for the first job to meet again, where the page can show it."""
    try:
        yield
    except Exception:
        log.exception("Could not prepare for training")


def run_next(queue: JobQueue) -> bool:
    """Whether there was a job to take."""
    with queue.claim() as job:
        if job:
            with _watchdog(queue, job):
                _run(queue, job)
    return job is not None


def _run(queue: JobQueue, job: Job) -> None:
    log.info("Making %s for run %s", ", ".join(job.artifacts), job.run)
    try:
        from models.training import pipeline  # kept out of the server's start

        pipeline.build(queue.store.run(job.run), job.artifacts, _Reporter(queue, job))
        if job.is_first_map and queue.is_current(job):
            queue.add(job.run, queue.follow_up(job.run))
        queue.finish(job)
        time.sleep(PAGE_FIRST if job.is_first_map else 0)
    except (Interrupted, Rewritten):
        queue.update(job, state="queued")
    except Exception as error:
        log.exception("Training failed for run %s", job.run)
        queue.update(job, state="failed", problem=explain(error))


class _Reporter:
    """Puts progress on the queue, and interrupts the pipeline when the queue says so."""

    def __init__(self, queue: JobQueue, job: Job) -> None:
        self.queue, self.job = queue, job
        self.reported = 0.0
        self.made = self._count_made()
        self.curve_stage = ""
        self.losses: list[float] = []

    def __call__(self, step: Step) -> None:
        if step.loss is not None and math.isfinite(step.loss):
            self._note_loss(step.stage, float(step.loss))
        if step.stage == self.job.stage and time.monotonic() < self.reported + REPORT_EVERY:
            return
        if not self.queue.is_current(self.job) or self._must_make_way():
            raise Interrupted
        curve = self.losses[:: len(self.losses) // CURVE_POINTS + 1]
        self.job = replace(self.job, stage=step.stage, done=float(step.done), losses=curve)
        self.queue.update(self.job)
        self.reported = time.monotonic()

    def _note_loss(self, stage: str, loss: float) -> None:
        if stage != self.curve_stage:  # losses of different models are not on one scale
            self.curve_stage, self.losses = stage, []
        self.losses.append(loss)

    def _must_make_way(self) -> bool:
        """A first map takes over at once. Anything else waits for the end of an artifact, where no work is lost."""
        before, self.made = self.made, self._count_made()
        if self.made == len(self.job.artifacts):
            return False
        urgent = [job for job in self.queue.jobs() if job.state == "queued" and job.rank < self.job.rank]
        return any(job.is_first_map or self.made > before for job in urgent)

    def _count_made(self) -> int:
        return sum(self.queue.store.has_run(self.job.run, name) for name in self.job.artifacts)


@contextmanager
def _watchdog(queue: JobQueue, job: Job) -> Iterator[None]:
    """Ends the process if a cancelled job is stuck in one long step. Whoever started the process starts another."""
    over = threading.Event()

    def watch() -> None:
        while not over.wait(PATIENCE / 4):
            if not queue.is_current(job) and not over.wait(PATIENCE):
                log.warning("Ending this worker, to stop the cancelled job of run %s", job.run)
                os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        over.set()
