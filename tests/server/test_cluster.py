"""Celery with a real Redis and two workers."""

import shutil
import subprocess

import psutil
import pytest

from data.store import Store
from models.training.artifacts import FIRST
from server.jobs.queue import JobQueue
from tests.serving import Command, free_port, is_listening, wait_for
from tests.tab import Tab


@pytest.fixture
def redis(tmp_path):
    pytest.importorskip("celery")
    if not shutil.which("redis-server"):
        pytest.skip("redis-server is not on PATH")
    port = free_port()
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as process:
        wait_for(lambda: is_listening(port), "Redis to start")
        yield f"redis://127.0.0.1:{port}/0"
        process.kill()


def test_two_workers_share_jobs_and_one_takes_over_from_the_other(redis, serve, home, sabotage, run, tmp_path):
    (tmp_path / "models.py").write_text("raise SystemExit('a module of the user was imported')")
    options = {"cwd": tmp_path, "TASTEMAP_REDIS": redis, **sabotage.settings}
    with Command(home, "worker", **options) as one, Command(home, "worker", **options) as two:
        server, store = serve(home, **options), Store(home)
        tab = Tab(server.url).open()
        other, key = tab.train(1), tab.train(2)
        ((first, _),), ((second, _),) = (wait_for(lambda each=each: sabotage.begun(each)) for each in (other, key))
        workers = {each.process.pid: each for each in (one, two)}
        assert {psutil.Process(pid).ppid() for pid in (first, second)} == set(workers)
        assert not server.children()

        workers[psutil.Process(second).ppid()].kill()
        wait_for(lambda: tab.poll() or "stopped unexpectedly" in tab.text("training-trouble"), "the page to say so")
        jobs = {job.run: job for job in JobQueue(store).jobs()}
        assert jobs[other].state == "running"

        tab.press({"group": "training-job", "act": "cancel", "key": jobs[other].id})
        tab.press({"group": "training-job", "act": "retry", "key": jobs[key].id})
        wait_for(lambda: len(sabotage.begun(key)) == 2, "the other worker to take over")
        sabotage.order("train")
        wait_for(lambda: store.has_run(key, *FIRST), "the other worker to train the map")
        assert store.run(key).read(FIRST[1]).arrays["users"].shape == (len(run.dataset.users), 2)
        assert sabotage.begun(key)[1][0] != second
        assert "unregistered task" not in one.output + two.output
