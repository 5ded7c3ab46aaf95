import socket

import pytest

import app
from data import reading
from data.choices import Choices
from data.errors import SetupError
from data.store import Store
from models.training.artifacts import FIRST, follow_up
from server import opening
from server.address import Address
from server.jobs.dispatch import Jobs
from server.services import Services

FOLLOW_UP = follow_up(events=False)


@pytest.fixture
def start(monkeypatch):
    """Prepares as a starting server does, with no worker."""
    monkeypatch.setattr(Jobs, "warm_up", lambda _: None)

    def start(path=None, **choices):
        services = Services(Store())
        opening.prepare(services, path, Choices(**choices))
        return services

    return start


def queued(services):
    return [(job.run, tuple(job.artifacts)) for job in services.jobs.queue.jobs()]


def test_the_first_start_trains_the_demo(start):
    services = start()
    assert services.run(services.opening).dataset.generated
    assert queued(services) == [(services.opening, FIRST)]


def test_a_finished_run_is_reused(start, home, run):
    services = start()
    assert (services.opening, queued(services)) == (run.key, [])


def test_a_stored_data_set_is_opened_by_its_name(start, home, run):
    services = start(run.dataset.name)
    assert (services.asked_for, queued(services)) == (run.key, [])


def test_an_interrupted_run_is_finished(start, home, run):
    (home / "runs" / run.key / FOLLOW_UP[-1]).rename(home / "elsewhere")
    assert queued(start()) == [(run.key, FOLLOW_UP)]


def test_a_path_is_read_again_only_when_something_changed(start, shop, tmp_path, monkeypatch):
    path = tmp_path / "files" / "ratings.csv"
    path.parent.mkdir()
    ratings = shop.dataset.pairs[["user", "item", "value"]].rename(columns={"value": "rating"})
    ratings[:3000].to_csv(path, index=False)
    first = start(path).opening
    with monkeypatch.context() as patch:
        patch.delattr(reading, "read_dataset")
        assert start(path).opening == first
    ratings[:3001].to_csv(path, index=False)
    longer = start(path).opening
    (path.parent / "items.csv").write_text("item,title\n" + "".join(f"{row},Film {row}\n" for row in range(240)))
    assert len({first, longer, start(path).opening, start(path, like=5).opening}) == 4


def test_a_busy_port_says_what_to_do():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SetupError, match=r"in use.*--port"):
        Address(port=taken.getsockname()[1]).listen()


def test_a_shared_address_is_refused_before_anything_listens(monkeypatch):
    monkeypatch.delattr(Address, "listen")
    with pytest.raises(SetupError, match="tastemap login add"):
        app.serve(host="0.0.0.0")
