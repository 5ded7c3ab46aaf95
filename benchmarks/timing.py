"""Stopwatches for whole processes, for the server's answers and for the page in a real browser."""

import os
import random
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import Page, sync_playwright

from benchmarks.load import MIX, Viewer
from data.history.dataset import Dataset
from data.store import Store
from data.store.runs import Run
from server.jobs.queue import JobQueue
from tests.serving import COOKIE, ROOT, Server, environment
from tests.tab import Tab

MAP_SHOWN = "#map .overlay .label"
PATIENCE = 3600  # seconds
WATCH = """() => {
    window.began = window.painted = performance.now();
    const shows = ({target}) => target.id !== "react-entry-point";  // where Dash notes each poll
    const paint = () => requestAnimationFrame(() => (painted = performance.now()));
    window.watcher ??= new MutationObserver(changes => changes.some(shows) && paint());
    const attributeFilter = ["data-drawn", "data-marked"];
    watcher.observe(document.body, {subtree: true, childList: true, characterData: true, attributeFilter});
}"""


def show(what: str, figure: str) -> None:
    print(f"| {what} | {figure} |", flush=True)


def write_csv(dataset: Dataset, path: Path) -> Path:
    """A plain `user,item,rating` file."""
    pairs, ids = dataset.pairs, {"user": dataset.users["id"], "item": dataset.items["id"]}
    columns = {side: pd.Categorical.from_codes(pairs[side], known) for side, known in ids.items()}
    pd.DataFrame(columns | {"rating": dataset.ratings().value}).to_csv(path, index=False)
    return path


def process(home: Path, *words: object) -> tuple[float, float]:
    """The seconds and the most gigabytes that `python WORDS` takes."""
    began = time.perf_counter()
    quiet = dict.fromkeys(["stdout", "stderr"], subprocess.DEVNULL)
    child = subprocess.Popen([sys.executable, *map(str, words)], cwd=ROOT, env=environment(home), **quiet)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"This failed: {' '.join(map(str, child.args))}")
    return time.perf_counter() - began, usage.ru_maxrss * 1024 / 1e9


def wait_until_trained(home: Path) -> Run:
    store, deadline = Store(home), time.monotonic() + PATIENCE
    key = store.runs()[0].key
    while not store.has_run(key, *JobQueue(store).follow_up(key)):
        if time.monotonic() > deadline:
            raise SystemExit("Training did not finish.")
        time.sleep(0.5)
    return store.run(key)


@contextmanager
def browser_page() -> Iterator[Page]:
    """A page with nothing cached, in a browser that is already open."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.context.add_cookies([COOKIE])
        page.set_default_timeout(1000 * PATIENCE / 6)
        yield page


def until_map(page: Page, action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    page.wait_for_function(f"document.querySelector('{MAP_SHOWN}')", polling=20)
    return time.perf_counter() - began


def start(home: Path) -> float:
    """From starting the command to the first map."""
    with browser_page() as page:
        began = time.perf_counter()
        with Server(home) as server:
            return time.perf_counter() - began + until_map(page, lambda: page.goto(server.url, wait_until="commit"))


def server_answers(server: Server, run: Run, repeats: int) -> dict[str, float]:
    """The 95th percentile in milliseconds, for each kind of click, of all the requests that it causes together."""
    viewer, times = Viewer(Tab(server.url).open(), run, random.Random(0)), {}
    for action in MIX:
        viewer.item()
        times[action] = _percentile([timed(getattr(viewer, action)) for _ in range(repeats)])
    return times


def redraws(page: Page, actions: list[Callable[[], object]]) -> float:
    """The 95th percentile in milliseconds from an action to the frame after the last change that it makes."""
    times = []
    for action in actions:
        page.evaluate(WATCH)
        action()
        page.wait_for_function("performance.now() - painted > 900", polling=250)
        times.append(page.evaluate("painted - began") / 1000)
    return _percentile(times)


def timed(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def _percentile(seconds: list[float]) -> float:
    return 1000 * float(np.percentile(seconds, 95))
