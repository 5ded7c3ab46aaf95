"""The queue of jobs, as files in the store, so that every tab, server and worker sees the same one."""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from filelock import BaseFileLock

from data import disk
from data.store import Store, key_of
from models.training.artifacts import FIRST, follow_up

LOST = "Training stopped unexpectedly. Its process was ended, or memory or disk space ran out."


@dataclass(frozen=True)
class Job:
    """Some artifacts of a run that are still to be made. A job that is finished or cancelled is removed."""

    run: str
    artifacts: list[str]
    asked: float
    state: Literal["queued", "running", "failed"] = "queued"
    stage: str = ""
    done: float = 0
    losses: list[float] = field(default_factory=list)
    problem: str = ""

    @property
    def id(self) -> str:
        return key_of(self.run, self.artifacts)

    @property
    def is_first_map(self) -> bool:
        return tuple(self.artifacts) == FIRST

    @property
    def is_follow_up(self) -> bool:
        return tuple(self.artifacts) in (follow_up(events=True), follow_up(events=False))

    @property
    def rank(self) -> int:
        """Lower goes first: a first map, then what someone asked for, then what follows by itself."""
        return 0 if self.is_first_map else 2 if self.is_follow_up else 1


class JobQueue:
    """A worker holds a lock on the job that it runs. A running job whose lock is free has lost its worker."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.folder = store.home / "jobs"

    def jobs(self) -> list[Job]:
        """In the order in which they are served."""
        found = [self.get(path.stem) for path in self.folder.glob("*.json")]
        return sorted(filter(None, found), key=lambda job: (job.rank, job.asked))

    def get(self, id: str) -> Job | None:
        job = self._read(id)
        if job and job.state == "running" and not disk.is_held(self._claim_path(job)):
            # A worker writes its outcome before it lets go, so a job that still reads the same was left behind.
            again = self._read(id)
            return replace(job, state="failed", problem=LOST) if again == job else again
        return job

    def follow_up(self, run: str) -> tuple[str, ...]:
        """The artifacts that follow this run's first map."""
        return follow_up(events=self.store.version_facts(self.store.run_facts(run)["version"])["kind"] == "events")

    def add(self, run: str, artifacts: Sequence[str]) -> None:
        """Queues it, unless it is already queued, running or done."""
        job = Job(run, list(artifacts), time.time())
        with self._exclusive():
            present = self.get(job.id)
            if present and present.state != "failed":
                return
            if self.store.has_run(run, *artifacts):
                disk.unlink(self._path(job.id))
            else:
                self._write(job)

    def follow_on(self, run: str) -> None:
        """Queues the follow-up of a run that a command made, in place of its parent's, for a dashboard to take."""
        if self.store.has_run(parent := self.store.run_facts(run).get("parent", "")):
            self.remove(Job(parent, list(self.follow_up(parent)), 0).id)
        self.add(run, self.follow_up(run))

    def remove(self, id: str) -> None:
        """A worker that is running it notices, and stops."""
        with self._exclusive():
            if disk.is_key(id):
                disk.unlink(self._path(id))

    @contextmanager
    def claim(self) -> Iterator[Job | None]:
        """The next job, ours for the length of the block. Jobs of one run take turns, as they build on each other."""
        with ExitStack() as held:
            with self._exclusive():
                queued = (job for job in self.jobs() if job.state == "queued")
                job = next((job for job in queued if not disk.is_held(self._run_path(job))), None)
                if job:
                    held.enter_context(disk.lock(self._run_path(job)))
                    held.enter_context(disk.lock(self._claim_path(job)))
                    job = replace(job, state="running")
                    self._write(job)
            yield job

    def is_current(self, job: Job) -> bool:
        """False once it has been cancelled, even if it was then asked for again."""
        present = self._read(job.id)
        return present is not None and present.asked == job.asked

    def update(self, job: Job, **changes: Any) -> None:
        with self._exclusive():
            if self.is_current(job):
                self._write(replace(job, **changes))

    def finish(self, job: Job) -> None:
        with self._exclusive():
            if self.is_current(job):
                disk.unlink(self._path(job.id))

    def abandoned(self) -> list[Job]:
        """The jobs that have lost their worker, where nobody has yet settled whether to resume or to fail them."""
        lost = (self._read(job.id) for job in self.jobs() if job.problem == LOST)
        return [job for job in lost if job and job.state == "running"]

    def resume(self) -> None:
        with self._exclusive():
            for job in self.abandoned():
                self._write(Job(job.run, job.artifacts, job.asked))

    def tidy(self) -> None:
        """Removes the locks of past jobs, and the jobs of deleted runs."""
        with self._exclusive():
            live = {name for job in self.jobs() for name in (job.id, job.run)}
            for path in self.folder.iterdir():
                if disk.is_key(path.stem) and path.stem not in live and not disk.is_held(path):
                    disk.discard(path)

    def _exclusive(self) -> BaseFileLock:
        return disk.lock(self.folder / "queue.lock")

    def _path(self, id: str) -> Path:
        return self.folder / f"{id}.json"

    def _claim_path(self, job: Job) -> Path:
        return self.folder / f"{job.id}.lock"

    def _run_path(self, job: Job) -> Path:
        return self.folder / f"{job.run}.lock"

    def _read(self, id: str) -> Job | None:
        """A job whose run was deleted is gone with it, and so is one that a power cut left unreadable."""
        if disk.is_key(id):
            with suppress(FileNotFoundError, ValueError, TypeError):
                job = Job(**json.loads(disk.read(self._path(id))))
                return job if self.store.has_run(job.run) else None
        return None

    def _write(self, job: Job) -> None:
        disk.replace_json(self._path(job.id), asdict(job), scratch=self.store.scratch, durable=False)
