"""Logins and roles behind nginx, with TLS and a path prefix, set up by the documented configuration."""

import http.client
import shutil
import ssl
import subprocess
from contextlib import closing
from urllib.parse import urlsplit

import pytest
import requests
from playwright.sync_api import expect

from data.store import Store
from server.accounts import Accounts
from server.jobs.queue import JobQueue
from tests.serving import ROOT, Server, free_port, is_listening, wait_for
from tests.tab import Tab, new_session

PASSWORD = "correct horse battery"
CERTIFY = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=localhost "
    "-addext subjectAltName=IP:127.0.0.1 -keyout tastemap.key -out tastemap.crt"
)


def write_configuration(folder, public, private):
    site = (ROOT / "docs" / "nginx.conf").read_text()
    for documented, ours in {"443": f"127.0.0.1:{public}", ":8050": f":{private}", "/etc/ssl": str(folder)}.items():
        assert site.count(documented) in (1, 2)
        site = site.replace(documented, ours, 1 if documented == "443" else -1)
    temporary = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    main = f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {temporary} {site} }}"
    (folder / "nginx.conf").write_text(main)


@pytest.fixture(scope="module")
def server(copy_home, tmp_path_factory):
    nginx = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if not (nginx and shutil.which("openssl")):
        pytest.skip("nginx and openssl are needed")
    folder = tmp_path_factory.mktemp("proxy")
    home = copy_home(folder / "home")
    for role in ("viewer", "editor"):
        Accounts(Store(home)).add(role, PASSWORD, role)
    public, private = free_port(), free_port()
    subprocess.run(CERTIFY.split(), cwd=folder, check=True, capture_output=True)
    write_configuration(folder, public, private)
    with subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as proxy:
        try:
            wait_for(lambda: is_listening(public), "nginx to start")
            with Server(home, "--url", f"https://127.0.0.1:{public}/tastemap/", port=private) as server:
                yield server
        finally:
            proxy.kill()


def signed_in(server, role):
    session = new_session(with_key=False)
    session.verify = str(server.home.with_name("tastemap.crt"))
    session.post(f"{server.url}login", data={"name": role, "password": PASSWORD}).raise_for_status()
    (cookie,) = session.cookies
    assert (cookie.secure, cookie.path) == (True, "/tastemap/")
    return Tab(server.url, session).open()


def test_a_viewer_follows_a_link_signs_in_and_browses(server, run, new_page):
    page, paths = new_page(ignore_https_errors=True), []
    page.add_init_script(  # what an editor's unfinished upload leaves in the tab
        f"sessionStorage.upload ??= JSON.stringify({{id: '{'0' * 16}'}}); sessionStorage['upload-timestamp'] ??= 1"
    )
    page.on("request", lambda request: paths.append(request.url) if request.url.startswith("http") else None)
    page.goto(f"{server.url}?run={run.key}&item=3")
    page.get_by_label("Name").fill("viewer")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page.locator("#panel .panel-title")).to_have_text(run.dataset.items["name"][3])
    expect(page.locator("#map .overlay .label").first).to_be_attached()
    page.get_by_role("tab", name="Data").click()
    expect(page.get_by_text("Editors train maps")).to_be_visible()
    expect(page.locator("#preview")).to_be_hidden()
    expect(page.get_by_role("button", name="Delete")).to_have_count(0)
    assert all(path.startswith(server.url) for path in paths)


def test_the_server_refuses_every_change_from_a_viewer(server, run):
    viewer, store = signed_in(server, "viewer"), Store(server.home)
    viewer.change({"training-dgn": {"value": "default"}})
    buttons = [("training-run", act, run.key) for act in ("delete", "complete")]
    buttons += [("training-job", act, run.key) for act in ("cancel", "repair")]
    buttons += [("data-set", "delete", run.dataset.key), ("data-samples", "add", "demo")]
    ids = [dict(zip(("group", "act", "key"), button, strict=True)) for button in buttons]
    attempts = [lambda id=id: viewer.press(id) for id in (*ids, "train", "data-new-name-save", "preview-confirm")]
    attempts += [lambda: viewer.upload("a.csv", b"a,b"), lambda: viewer.set(**{"compare-wanted": ["map-ncf-2"]})]
    before = store.datasets(), store.runs(), JobQueue(store).jobs()
    for attempt in attempts:
        with pytest.raises(requests.HTTPError, match=r"^403"):
            attempt()
    assert (store.datasets(), store.runs(), JobQueue(store).jobs()) == before


def test_the_proxy_takes_no_large_body_from_a_stranger(server):
    trust = ssl.create_default_context(cafile=server.home.with_name("tastemap.crt"))
    with closing(http.client.HTTPSConnection(urlsplit(server.url).netloc, context=trust, timeout=30)) as connection:
        connection.request("PUT", "/tastemap/uploads/x", b"the start", {"Content-Length": str(10**9)})
        assert connection.getresponse().status == 413


def test_an_editor_uploads_and_renames_through_the_proxy(server, shop):
    editor = signed_in(server, "editor")
    ratings = shop.dataset.pairs[["user", "item", "value"]].rename(columns={"value": "rating"})
    editor.upload("ratings.csv", ratings.to_csv(index=False))
    assert not editor.props["preview-confirm"]["disabled"]
    editor.show_data()
    editor.change({"data-new-name": {"value": "Renamed"}})
    editor.press("data-new-name-save")
    assert Store(server.home).datasets()[0].name == "Renamed"
