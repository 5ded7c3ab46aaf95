"""A small generated shop, trained once, and a private copy of its store for each test."""

import os
import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest

from data.samples import demo
from data.store import Store
from models.training.artifacts import FIRST, follow_up
from models.training.settings import Settings
from models.workflows import open_run
from tests.sabotage.orders import Sabotage
from tests.serving import Server


@pytest.fixture(autouse=True)
def _own_store(tmp_path, monkeypatch):
    """No test can reach the store or the Redis of whoever runs it."""
    monkeypatch.setenv("TASTEMAP_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("TASTEMAP_REDIS", raising=False)


@pytest.fixture(scope="session")
def shop():
    return demo.shop(users=1200, items=240)


@pytest.fixture(scope="session")
def trained_home(shop, tmp_path_factory):
    """Holds the shop and its finished run. Tests that write use `home`."""
    from models.training import pipeline

    store = Store(tmp_path_factory.mktemp("trained"))
    pipeline.build(open_run(store, store.save_dataset(shop.dataset), Settings()), FIRST + follow_up(events=False))
    return store.home


@pytest.fixture(scope="session")
def run(shop, trained_home):
    """The shop's finished run, to read."""
    return open_run(Store(trained_home), shop.dataset.key, Settings())


@pytest.fixture(scope="session")
def copy_home(trained_home):
    return lambda folder: shutil.copytree(trained_home, folder, ignore=shutil.ignore_patterns("scratch"))


@pytest.fixture
def home(copy_home, tmp_path):
    """A copy of the trained store, which TASTEMAP_HOME names."""
    return copy_home(tmp_path / "home")


@pytest.fixture
def store(home):
    return Store(home)


@pytest.fixture
def services(store):
    """Its jobs are queued on the queue, and no worker takes them."""
    from server.services import Services

    return Services(store)


@pytest.fixture
def client(services):
    """Flask's test client on the whole app."""
    from app import create_app
    from server.access import gate_of

    server = create_app(services).server
    client = server.test_client()
    client.get("/", query_string={"key": gate_of(server).key})
    return client


@pytest.fixture
def serve():
    """`serve(home, *arguments, **environment)` starts a real server, which ends with the test."""
    with ExitStack() as servers:
        yield lambda *arguments, **settings: servers.enter_context(Server(*arguments, **settings))


@pytest.fixture
def sabotage(tmp_path, run):
    return Sabotage(tmp_path, run)


@pytest.fixture(scope="session")
def real_data():
    """The folder of public data sets, which are not ours to ship."""
    if not os.environ.get("TASTEMAP_TEST_DATA"):
        pytest.skip("TASTEMAP_TEST_DATA is not set")
    return Path(os.environ["TASTEMAP_TEST_DATA"])
