"""Faults in training, against a real server and its real worker."""

import os
import signal

import pytest

from data.store import Store
from models.training.artifacts import FIRST, follow_up
from server.jobs.queue import JobQueue
from tests.sabotage.orders import Sabotage
from tests.serving import Server, has_ended, is_listening, wait_for
from tests.tab import Tab

FOLLOW_UP = follow_up(events=False)


@pytest.fixture(scope="module")
def sabotage(tmp_path_factory, run):
    return Sabotage(tmp_path_factory.mktemp("sabotage"), run)


@pytest.fixture(scope="module")
def server(copy_home, sabotage, tmp_path_factory):
    """Started from a folder whose modules have the names of ours."""
    folder = tmp_path_factory.mktemp("faults")
    for name in ("data", "models", "server"):
        (folder / f"{name}.py").write_text("raise SystemExit('a module of the user was imported')")
    with Server(copy_home(folder / "home"), cwd=folder, **sabotage.settings) as server:
        yield server


@pytest.fixture
def tab(server):
    return Tab(server.url).open()


def shown(tab, words, where="training-trouble"):
    return wait_for(lambda: tab.poll() or words in tab.text(where), f"the page to say {words!r}")


def press(tab, act, home, run):
    (job,) = [job for job in JobQueue(Store(home)).jobs() if job.run == run]
    tab.press({"group": "training-job", "act": act, "key": job.id})


def finish(tab):
    wait_for(lambda: tab.poll() or tab.props["training"]["hidden"], "the jobs to end")
    return set(tab.props["artifacts"]["data"]["names"])


@pytest.mark.parametrize(
    ("seed", "fault", "words", "cause"),
    [
        (1, "raise", "Something went wrong", "ZeroDivisionError: the planted fault"),
        (2, "exhaust memory", "ran out of memory", "MemoryError"),
        (3, "diverge", "diverged", "TrainingError"),
        (4, "fill the disk", "disk is full", "No space left"),
        (5, "be killed", "stopped unexpectedly", "ended with status -9"),
    ],
)
def test_a_fault_is_shown_and_logged_and_a_retry_succeeds(server, tab, sabotage, run, seed, fault, words, cause):
    sabotage.order(fault)
    key = tab.train(seed)
    shown(tab, words)
    assert "Try again" in tab.text("training-trouble")
    assert run.dataset.name in tab.text("training-trouble")
    wait_for(lambda: cause in server.output, "the cause to be logged")
    store = Store(server.home)
    assert (store.artifacts(key), store.artifacts(run.key), store.damaged_artifacts(run.key)) == (
        [],
        run.artifacts(),
        [],
    )

    sabotage.order("copy")
    press(tab, "retry", server.home, key)
    assert finish(tab) == {*FIRST, *FOLLOW_UP}


def test_the_same_job_runs_once_and_another_queues(server, tab, sabotage):
    sabotage.order("hold")
    second = Tab(server.url).open()
    key = tab.train(6)
    wait_for(lambda: sabotage.begun(key))
    assert second.train(6) == key
    other = second.train(7)
    shown(second, "Waiting", "training-list")
    assert not sabotage.begun(other)
    sabotage.order("copy")
    assert finish(second) == finish(tab) == {*FIRST, *FOLLOW_UP}
    assert [name for _, name in sabotage.begun(key)] == [*FIRST, *FOLLOW_UP]


def test_cancel_stops_even_a_job_that_never_reports(server, tab, sabotage):
    sabotage.order("hang")
    key = tab.train(8)
    ((pid, _),) = wait_for(lambda: sabotage.begun(key))
    press(tab, "cancel", server.home, key)
    assert tab.props["training"]["hidden"]
    wait_for(lambda: has_ended(pid), "the worker to end")


def test_a_worker_that_cannot_start_fails_the_job(server, tab, sabotage):
    sabotage.order("crash at start")
    for child in server.children():
        child.kill()
    key = tab.train(9)
    shown(tab, "stopped unexpectedly")
    sabotage.order("copy")
    press(tab, "retry", server.home, key)
    assert finish(tab) == {*FIRST, *FOLLOW_UP}


@pytest.mark.parametrize("way", [signal.SIGTERM, signal.SIGKILL])
def test_stopping_the_server_stops_its_jobs_and_the_next_start_resumes_them(serve, home, run, tmp_path, way):
    sabotage = Sabotage(tmp_path, run)
    server = serve(home, **sabotage.settings)
    key = Tab(server.url).open().train(1)
    ((pid, _),) = wait_for(sabotage.begun)
    os.kill(server.process.pid, way)
    server.process.wait()
    assert not is_listening(server.port)
    wait_for(lambda: has_ended(pid), "the worker to end")
    assert "Traceback" not in server.output

    tab = Tab(serve(home, **sabotage.settings).url).open()
    assert tab.props["run"]["data"] == run.key != key
    assert tab.text("training-trouble") == "[]"
    assert [(job.run, job.problem) for job in JobQueue(Store(home)).jobs()] == [(key, "")]
