"""The key in the address, as a browser keeps it."""

from playwright.sync_api import expect

from data.store import Store
from server import keys
from tests.serving import KEY, wait_for


def test_one_browser_remembers_the_keys_of_two_servers(
    shared_server, serve, home, run, new_page, problems, monkeypatch
):
    other, page = serve(home, key=None), new_page(with_key=False)
    page.goto(shared_server.url)
    expect(page.get_by_role("heading")).to_have_text("Tastemap needs its key")
    problems.clear()

    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    keys.open_browser(shared_server.url, KEY, Store(home))
    page.goto(wait_for(lambda: opened)[0], wait_until="commit")
    expect(page.locator("#showing")).to_contain_text(run.dataset.name)
    page.goto(f"{other.link}&run={run.key}&item=3")
    expect(page.locator("#panel .panel-title")).to_have_text(run.dataset.items["name"][3])
    assert "key" not in page.url and "token" not in page.url

    kept = page.context.storage_state()
    lasting = [cookie for cookie in kept["cookies"] if cookie["expires"] > 0]
    reopened = new_page(with_key=False, storage_state=kept | {"cookies": lasting})
    for each in (shared_server, other):
        reopened.goto(each.url)
        expect(reopened.locator("#showing")).to_contain_text(run.dataset.name)

    cookies_alone = new_page(with_key=False, storage_state={"cookies": lasting})  # all that another port is sent
    assert cookies_alone.request.get(f"{other.url}_dash-layout").status == 401
    cookies_alone.goto(other.url)
    expect(cookies_alone.get_by_role("heading")).to_have_text("Tastemap needs its key")
    problems.clear()

    key = other.link.partition("key=")[2]
    assert other.output.count(key) == 1
    assert not any(key in log.read_text() for log in (home / "server").glob("*.log"))
