"""The queue and the worker's loop, in one process, with a pipeline that makes empty artifacts."""

import pytest

from data.errors import NotFound
from data.samples import demo
from data.store import Store
from data.store.folders import Artifact
from models.training import pipeline
from models.training.artifacts import FIRST, follow_up
from models.training.settings import Settings
from server.jobs import dispatch, work
from server.jobs.dispatch import Jobs
from server.jobs.queue import LOST

FOLLOW_UP = follow_up(events=False)


@pytest.fixture
def jobs():
    return Jobs(Store(), guard=lambda: None)


@pytest.fixture
def train(jobs):
    dataset = jobs.store.save_dataset(demo.shop(users=40, items=16).dataset)
    return lambda seed=0: jobs.train(dataset, Settings(seed=seed))


class Models:
    """Notes each artifact that is finished. `during[name]` happens once, in the middle of making that artifact."""

    def __init__(self):
        self.made, self.during = [], {}

    def build(self, name, context, tick):
        self.during.pop(name, lambda: None)()
        tick(0.5, 1.0)
        self.made.append((context.run.key, name))
        return Artifact()


@pytest.fixture
def models(monkeypatch):
    models = Models()
    monkeypatch.setattr(work, "REPORT_EVERY", 0)
    monkeypatch.setattr(pipeline, "_builder", lambda name: (name, lambda *given: models.build(name, *given)))
    return models


def of(run, names):
    return [(run, name) for name in names]


def test_the_same_job_runs_once_and_the_rest_follows_by_itself(jobs, train, models):
    run = train()
    train()
    models.during[FIRST[1]] = train
    work.train()
    train()
    assert models.made == of(run, FIRST + FOLLOW_UP)
    assert jobs.queue.jobs() == []


def test_first_maps_go_in_order_and_before_any_follow_up(train, models):
    one, two = train(1), train(2)
    work.train()
    assert models.made == of(one, FIRST) + of(two, FIRST) + of(one, FOLLOW_UP) + of(two, FOLLOW_UP)


def test_a_new_first_map_interrupts_a_follow_up_which_then_resumes(train, models):
    one, later = train(1), []
    models.during[FOLLOW_UP[1]] = lambda: later.append(train(2))
    work.train()
    expected = of(one, FIRST + FOLLOW_UP[:1]) + of(later[0], FIRST) + of(one, FOLLOW_UP[1:]) + of(later[0], FOLLOW_UP)
    assert models.made == expected


def test_a_result_that_was_asked_for_waits_for_one_artifact_only(jobs, train, models):
    run = train()
    models.during[FOLLOW_UP[1]] = lambda: jobs.submit(run, ["asked"])
    work.train()
    assert models.made == of(run, (*FIRST, *FOLLOW_UP[:2], "asked", *FOLLOW_UP[2:]))


def test_cancelling_keeps_finished_artifacts_and_starts_no_follow_up(jobs, train, models):
    run = train()
    models.during[FIRST[1]] = lambda: jobs.cancel(jobs.find(run, FIRST[1]).id)
    work.train()
    assert jobs.store.artifacts(run) == [FIRST[0]]
    assert jobs.queue.jobs() == []


def test_deleting_a_run_ends_its_job(jobs, train, models):
    run = train()
    models.during[FIRST[0]] = lambda: jobs.store.delete_run(run)
    work.train()
    jobs.queue.tidy()
    assert (models.made, jobs.store.runs()) == ([], [])
    assert {path.name for path in jobs.queue.folder.iterdir()} <= {"queue.lock"}


def test_a_run_that_is_deleted_and_trained_again_starts_afresh(jobs, train):
    run = train()
    jobs.submit(run, ["asked"])
    jobs.store.delete_run(run)
    assert train() == run
    assert [tuple(job.artifacts) for job in jobs.queue.jobs()] == [FIRST]


def test_a_failure_does_not_hold_up_the_queue(jobs, train, models):
    one, two = train(1), train(2)
    models.during[FIRST[0]] = lambda: 1 / 0
    work.train()
    assert models.made == of(two, FIRST + FOLLOW_UP)
    assert jobs.find(one, FIRST[0]).state == "failed"


def test_a_job_whose_worker_let_go_is_failed_until_it_is_retried(jobs, train):
    run = train()
    with jobs.queue.claim() as job:
        assert jobs.find(run, FIRST[0]).state == "running"
    assert jobs.find(run, FIRST[0]).problem == LOST
    jobs.retry(job.id)
    assert jobs.find(run, FIRST[0]).state == "queued"


def test_a_restart_resumes_what_was_interrupted_but_not_what_had_failed(jobs, train, monkeypatch):
    monkeypatch.setattr(dispatch, "FAIL_AFTER", 0)
    failed, interrupted = train(1), train(2)
    with jobs.queue.claim():
        pass
    jobs._fail_abandoned()
    with jobs.queue.claim():
        pass
    jobs.queue.resume()
    assert {job.run: job.state for job in jobs.queue.jobs()} == {failed: "failed", interrupted: "queued"}


def test_two_workers_never_work_on_one_run(jobs, train):
    one = train(1)
    jobs.submit(one, ["asked"])
    two = train(2)
    with jobs.queue.claim() as first, jobs.queue.claim() as second, jobs.queue.claim() as third:
        assert (first.run, second.run, third) == (one, two, None)


def test_names_from_a_browser_reach_no_other_file(jobs, train):
    run = train()
    with pytest.raises(NotFound):
        jobs.submit(run, ["../x"])
    jobs.cancel(f"../runs/{run}/manifest")
    assert jobs.store.run_facts(run)


def test_an_idle_worker_compiles_for_the_last_data_shown_and_a_busy_one_is_left_alone(jobs, train, monkeypatch):
    compiled = []
    monkeypatch.setattr(pipeline, "expect", compiled.append)
    monkeypatch.setattr(jobs.manager, "call", lambda function, *arguments: function(*arguments))
    jobs.expect(10, 20)
    jobs.expect(40, 16)
    jobs._prepare_worker()
    jobs._prepare_worker()
    train()
    jobs.expect(50, 16)
    jobs._prepare_worker()
    assert compiled == [(40, 16)]
