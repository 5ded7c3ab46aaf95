import io
import re

import pytest

from app import create_app
from data.errors import SetupError
from server import logins
from server.accounts import Accounts
from server.address import Address

PASSWORD = "correct horse battery"


@pytest.fixture
def accounts(store):
    accounts = Accounts(store)
    accounts.add("Vera", PASSWORD, "viewer")
    return accounts


@pytest.fixture
def guarded(accounts, services):
    return create_app(services).server.test_client()


def sign_in(client, name="vera", password=PASSWORD, query="", **options):
    return client.post(f"/login{query}", data={"name": name, "password": password}, **options)


def test_only_our_own_host_names_are_answered(client):
    hosts = {"localhost:8050": 200, "127.0.0.1:9": 200, "[::1]:8050": 200, "evil.test": 400, "localhost.evil.test": 400}
    assert {host: client.get("/health", headers={"Host": host}).status_code for host in hosts} == hosts


def test_pages_of_other_sites_are_refused(client):
    origins = {"http://localhost": 200, "http://evil.test": 403, "http://localhost:81": 403, "null": 403}
    assert {origin: client.post("/uploads", headers={"Origin": origin}).status_code for origin in origins} == origins


def test_browsers_may_keep_scripts_but_no_data(client):
    assert client.get("/_dash-layout").headers["Cache-Control"] == "no-store"
    assert (
        client.get("/_dash-component-suites/plotly/package_data/plotly.min.js").headers["Cache-Control"] == "no-cache"
    )


@pytest.mark.parametrize("path", ["/assets/../app.py", "/assets/%2e%2e/app.py", "/assets/..%2fapp.py"])
def test_a_path_cannot_leave_the_assets(client, path):
    assert b"def serve" not in client.get(path).data


@pytest.mark.parametrize("address", [Address("0.0.0.0"), Address("::"), Address(url="https://shop.test/maps/")])
def test_a_shared_address_needs_a_login_first(services, address):
    with pytest.raises(SetupError, match="tastemap login add"):
        create_app(services, address)


def test_nothing_but_signing_in_and_health_is_open(guarded):
    opened = set()
    for rule in guarded.application.url_map.iter_rules():
        for method in rule.methods:
            response = guarded.open(re.sub("<[^>]*>", "x", rule.rule), method=method)
            if response.status_code != 401 and response.location != "/login":
                opened.add(rule.rule)
    assert opened == {"/health", "/login"}


def test_a_link_survives_signing_in_and_signing_out_ends_access(guarded):
    assert guarded.get("/?run=a&item=3").location == "/login?run=a&item=3"
    response = sign_in(guarded, " VERA", query="?run=a&item=3")
    assert response.location == "/?run=a&item=3"
    assert "HttpOnly" in response.headers["Set-Cookie"]
    assert guarded.get("/_dash-layout").status_code == 200
    guarded.post("/logout")
    assert guarded.get("/_dash-layout").status_code == 401


def test_a_new_password_or_a_removal_signs_out_at_once(guarded, accounts):
    for change in (lambda: accounts.add("vera", PASSWORD, "viewer"), lambda: accounts.remove("vera")):
        sign_in(guarded)
        assert guarded.get("/_dash-layout").status_code == 200
        change()
        assert guarded.get("/_dash-layout").status_code == 401


def test_attempts_at_one_name_are_limited_wherever_they_come_from(guarded):
    places = [{"REMOTE_ADDR": f"127.0.0.{number}"} for number in range(1, 12)]
    assert [sign_in(guarded, password="wrong", environ_base=at).status_code for at in places] == [401] * 10 + [429]
    assert sign_in(guarded).status_code == 429
    assert sign_in(guarded, "another").status_code == 401


def test_a_name_stays_text_on_the_form(guarded):
    assert b"<b>x</b>" not in sign_in(guarded, '"><b>x</b>').data


def test_the_login_commands_keep_no_password(store, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO(f"short\n{PASSWORD}\n"))
    with pytest.raises(SetupError, match="at least"):
        logins.add("ed", "editor")
    logins.add("ed", "editor")
    logins.show()
    assert capsys.readouterr().out.endswith("editor  ed\n")
    assert Accounts(store).check("ed", PASSWORD).role == "editor"
    file = store.home / "server" / "logins.json"
    assert PASSWORD not in file.read_text()
    assert file.stat().st_mode & 0o077 == 0
