import os

import pytest

from data.store import Store
from server.accounts import Accounts
from server.jobs.queue import JobQueue
from tests.serving import ROOT
from tests.tab import Tab, new_session

PASSWORD = "correct horse battery"


@pytest.mark.parametrize("with_login", [False, True])
def test_a_server_starts_on_a_full_disk_says_so_and_deletes(serve, home, run, tmp_path, with_login):
    full, store = tmp_path / "full", Store(home)
    full.touch()
    if with_login:
        Accounts(store).add("ed", PASSWORD, "editor")
    path = os.pathsep.join(map(str, (ROOT / "tests" / "full_disk", ROOT)))
    server = serve(home, key=None, PYTHONPATH=path, FULL_DISK=str(full))
    session = new_session(with_key=False)
    health = session.get(f"{server.url}health")
    assert (health.status_code, health.json()) == (503, {"status": "the disk is full"})

    session.get(server.link)
    session.post(f"{server.url}login", data={"name": "ed", "password": PASSWORD})
    assert session.get(f"{server.url}_dash-component-suites/plotly/package_data/plotly.min.js").ok
    tab = Tab(server.url, session).open()
    assert tab.props["ready"]["data"] == run.key
    tab.train(1)
    assert [error.split(".")[0] for error in tab.errors] == ["The disk is full"]
    tab.press({"group": "training-run", "act": "delete", "key": run.key})
    assert store.runs() == []

    full.unlink()
    assert session.get(f"{server.url}health").json() == {"status": "ok"}
    assert [tab.train(1)] == [job.run for job in JobQueue(store).jobs()]
    assert len(tab.errors) == 1
    assert "Traceback" not in server.output
