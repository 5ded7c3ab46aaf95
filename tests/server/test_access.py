import io
import mimetypes
import os
import re
import socket
import threading
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from app import create_app
from data.errors import SetupError
from server import access, keys, sessions
from server.accounts import Accounts, add_login, show_logins
from server.address import Address
from tests.serving import COOKIE
from tests.tab import new_session

PASSWORD = "correct horse battery"


@pytest.fixture
def accounts(store):
    accounts = Accounts(store)
    accounts.add("Vera", PASSWORD, "viewer")
    return accounts


@pytest.fixture
def guarded(accounts, services):
    return start(services)


def start(services, cookie=None):
    """A browser at a server that has just started."""
    client = create_app(services).server.test_client()
    if cookie:
        client.set_cookie(*cookie)
    return client


def key_at(client):
    return access.gate_of(client.application).key


def cookie_from(response):
    return response.headers["Set-Cookie"].partition(";")[0].split("=", 1)


def is_let_in(client):
    return {200: True, 401: False}[client.get("/_dash-layout").status_code]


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


@pytest.mark.parametrize("names", [[], ["vera"]])
def test_nothing_but_signing_in_and_health_is_open(services, names):
    for name in names:
        Accounts(services.store).add(name, PASSWORD, "editor")
    stranger, opened = start(services), set()
    for rule in stranger.application.url_map.iter_rules():
        for method in rule.methods:
            response = stranger.open(re.sub("<[^>]*>", "x", rule.rule), method=method, query_string="key=é")
            if response.status_code != 401 and response.location != "/login":
                opened.add(rule.rule)
    assert opened == {"/health", "/login"}


def test_the_key_opens_a_view_leaves_the_address_and_outlasts_a_restart(services):
    browser = start(services)
    assert b"where Tastemap was started" in browser.get("/?item=3").data
    key = key_at(browser)
    response = browser.get(f"/?run=a&key={key}&colour=users:Age")
    assert response.location == "/?run=a&colour=users:Age"
    assert {"HttpOnly", "SameSite=Lax", "Max-Age=34560000"} <= set(response.headers["Set-Cookie"].split("; "))
    assert key not in browser.get("/").text
    assert is_let_in(start(services, cookie_from(response)))
    assert keys.path(services.store.home).stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("with_login", [False, True])
def test_what_a_browser_sends_to_another_port_opens_no_data(services, with_login):
    as_browser = {"User-Agent": "Mozilla/5.0"}
    if with_login:
        Accounts(services.store).add("vera", PASSWORD, "editor")
    browser = start(services)
    welcome = (
        sign_in(browser, headers=as_browser)
        if with_login
        else browser.get(f"/?key={key_at(browser)}", headers=as_browser)
    )
    token, cookie = welcome.location.partition("#token=")[2], cookie_from(welcome)
    assert browser.get("/_dash-layout", headers={keys.TOKEN_HEADER: token}).status_code == 200

    other_port = start(services, cookie)
    for address in ("/", f"/?key={cookie[1]}", "/login"):
        answer = other_port.get(address, headers=as_browser)
        assert token not in answer.text + str(answer.headers)
        other_port.get(address)  # nor does it gain by coming as a script
    opened = {
        rule.rule
        for rule in other_port.application.url_map.iter_rules()
        for method in rule.methods - {"OPTIONS", "HEAD"}
        if rule.rule != "/logout"
        and other_port.open(re.sub("<[^>]*>", "x", rule.rule), method=method).status_code != 401
    }
    assert {rule.split("/")[1] for rule in opened} == {"", "health", "login", "assets", "_dash-component-suites"}
    assert other_port.get("/_dash-layout", headers={keys.TOKEN_HEADER: cookie[1]}).status_code == 401


def test_a_new_password_keeps_the_role_unless_one_is_given(accounts):
    roles = [accounts.add("ed", PASSWORD, role).role for role in (None, "editor", None, "viewer")]
    assert roles == ["viewer", "editor", "editor", "viewer"]


def test_the_browser_is_opened_without_the_key_in_its_arguments(store, monkeypatch):
    given, opened = [], threading.Event()
    monkeypatch.setattr("webbrowser.open", lambda target: given.append(target) or opened.set())
    keys.open_browser("http://127.0.0.1:1/", "sesame", store)
    assert opened.wait(30)
    file = Path(urlsplit(given[0]).path)
    assert "sesame" not in given[0]
    assert "url=http://127.0.0.1:1/?key=sesame" in file.read_text()
    assert file.stat().st_mode & 0o077 == 0


def test_a_first_login_shuts_out_the_key_and_removing_it_opens_nothing(services):
    browser, accounts = start(services), Accounts(services.store)
    cookie = cookie_from(browser.get(f"/?key={key_at(browser)}"))
    accounts.add("vera", PASSWORD, "viewer")
    assert not is_let_in(browser)
    sign_in(browser)
    assert is_let_in(browser)
    accounts.remove("vera")
    assert not any(map(is_let_in, (browser, start(services), start(services, cookie))))


def test_a_session_outlasts_a_restart_but_not_signing_out(guarded, services):
    elsewhere = start(services)
    sign_in(elsewhere)
    cookie = cookie_from(sign_in(guarded))
    copy = start(services, cookie)
    assert is_let_in(copy)
    guarded.post("/logout")
    assert [is_let_in(each) for each in (copy, start(services, cookie), elsewhere)] == [False, False, True]


def test_a_session_runs_out(guarded, store):
    sign_in(guarded)
    (file,) = (store.home / "server").glob("*.session")
    os.utime(file, (0, file.stat().st_mtime - sessions.LIFETIME))
    assert not is_let_in(guarded)
    sign_in(guarded)
    assert not file.exists()


def test_a_large_body_is_taken_only_from_a_sender_who_may_send_it(serve, home, store):
    server = serve(home)

    def answer(method, cookie, framing, body=b""):
        head = f"{method} /uploads/x HTTP/1.1\r\nHost: localhost\r\nCookie: {cookie}\r\n{framing}\r\n\r\n"
        with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
            connection.sendall(head.encode() + body)
            return int(connection.recv(100).split()[1])

    def offer(method, cookie, size):
        return answer(method, cookie, f"Expect: 100-continue\r\nContent-Length: {size}")

    owner = f"{COOKIE['name']}={COOKIE['value']}"
    assert [offer("PUT", owner, 10**9), offer("POST", owner, 10**9), offer("PUT", "a=b", 20_000)] == [100, 413, 413]
    assert answer("PUT", "a=b", "Content-Length: 1000000000") == 413
    assert answer("POST", "a=b", "Transfer-Encoding: chunked", b"ffffff\r\n" + bytes(access.SMALL_BODY)) == 413
    for role, status in {"viewer": 413, "editor": 100}.items():
        Accounts(store).add(role, PASSWORD, role)
        session = new_session(with_key=False)
        session.post(f"{server.url}login", data={"name": role, "password": PASSWORD})
        cookie = "=".join(session.cookies.items()[0])
        assert [offer("POST", cookie, 10**6), offer("PUT", cookie, 10**9)] == [100, status]


def test_scripts_keep_their_type_whatever_the_system_says(services):
    for ending in (".js", ".css"):
        mimetypes.add_type("text/plain", ending)
    browser = start(services)
    page = browser.get(f"/?key={key_at(browser)}", follow_redirects=True).text
    kinds = {browser.head(path).mimetype for path in re.findall(r'(?:src|href)="(/[^"]+)"', page)}
    assert kinds == {"text/javascript", "text/css", "image/svg+xml"}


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
        add_login("ed", "editor")
    add_login("ed", "editor")
    show_logins()
    assert capsys.readouterr().out.endswith("editor  ed\n")
    assert Accounts(store).check("ed", PASSWORD).role == "editor"
    file = store.home / "server" / "logins.json"
    assert PASSWORD not in file.read_text()
    assert file.stat().st_mode & 0o077 == 0
