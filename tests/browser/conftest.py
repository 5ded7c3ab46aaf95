"""A real server and a real browser. A console error, or a request to another site, fails the test."""

import os
import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.serving import COOKIE, PATIENCE, Server

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
TIMEOUT = 1000 * PATIENCE / 2


@pytest.fixture(scope="session")
def browser():
    path = os.environ.get("TASTEMAP_TEST_BROWSER") or next(filter(None, map(shutil.which, BROWSERS)), None)
    if not path:
        pytest.skip("Chromium is not on PATH, and TASTEMAP_TEST_BROWSER is not set")
    expect.set_options(timeout=TIMEOUT)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="session")
def shared_server(copy_home, tmp_path_factory):
    """Serves the trained shop to all tests that leave its data set and its run in place."""
    with Server(copy_home(tmp_path_factory.mktemp("shared") / "home")) as server:
        yield server


@pytest.fixture
def server(serve, home):
    """Serves a copy of the trained shop to this test alone."""
    return serve(home)


@pytest.fixture
def problems():
    """What the pages did wrong. A test that provokes an error checks it, and then clears this list."""
    return []


@pytest.fixture
def new_page(browser, problems):
    """Each call gives another viewer, with cookies of their own. Keywords are those of a Playwright context."""
    contexts = []

    def open_page(*, with_key=True, **options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1366, "height": 768}} | options))
        if with_key:
            contexts[-1].add_cookies([COOKIE])
        contexts[-1].set_default_timeout(TIMEOUT)
        page = contexts[-1].new_page()
        page.on("console", lambda message: problems.append(message.text) if message.type == "error" else None)
        page.on("filechooser", lambda _: None)  # Playwright begins to catch them a moment after it is asked
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("request", lambda request: problems.append(request.url) if is_outside(request.url) else None)
        return page

    yield open_page
    for context in contexts:
        context.close()


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """Checked before fixtures are torn down, since a page rightly complains when its server stops."""
    result = yield
    assert not item.funcargs.get("problems")
    return result


def is_outside(url):
    parts = urlsplit(url)
    return parts.scheme not in ("data", "blob", "file") and parts.hostname not in ("127.0.0.1", "localhost")
