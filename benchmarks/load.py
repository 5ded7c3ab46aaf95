"""
Viewers click about once a second on a real server while it trains.

    python -m benchmarks.load PATH [--viewers 20] [--seconds 60]

Each viewer makes the requests of a real page, its polling included. A click's time is the sum of all the requests that
it causes, which a browser would overlap.
"""

import argparse
import itertools
import json
import random
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import requests

from components.figures import colours
from data.store import Store
from data.store.runs import Run
from models.analysis.items import similar
from models.training.artifacts import FIRST
from models.training.stored import stored_segments
from server.jobs.queue import JobQueue
from tests.serving import Server, wait_for
from tests.tab import Tab

MIX = {"item": 10, "nu": 3, "search": 2, "user": 2, "colour": 2, "segment": 1}
TARGET = 0.5  # seconds, at the 95th percentile


@dataclass
class Viewer:
    tab: Tab
    run: Run
    chance: random.Random
    times: list[tuple[str, float]] = field(default_factory=list)
    mix_ups: int = 0

    def browse(self, until: float) -> None:
        due = time.monotonic() + self.chance.random()
        while due < until:
            time.sleep(max(0.0, due - time.monotonic()))
            (action,) = self.chance.choices(list(MIX), list(MIX.values()))
            began = time.monotonic()
            try:
                getattr(self, action)()
                self.times.append((action, time.monotonic() - began))
                self.tab.poll()
            except requests.RequestException as error:
                self.tab.errors.append(str(error))
            due = began + self.chance.uniform(0.5, 1.5)

    def item(self) -> None:
        (row,) = self.chance.choices(range(len(self.run.dataset.items)), self.run.ratings.item_likes.tolist())
        self.tab.set(selection={"kind": "item", "row": row})
        self._expect(self.run.dataset.items["name"].iat[row])

    def user(self) -> None:
        row = self.chance.randrange(len(self.run.dataset.users))
        self.tab.set(selection={"kind": "user", "row": row})
        self._expect(self.run.dataset.users["name"].iat[row])

    def segment(self) -> None:
        names = stored_segments(self.run).names
        number = self.chance.randrange(len(names))
        self.tab.set(selection={"kind": "group", "group": {"segment": number}, "versus": None})
        self._expect(names[number])

    def nu(self) -> None:
        self.tab.set(nu=self.chance.uniform(*similar.nu_range(self.run, 0)))

    def search(self) -> None:
        self.tab.change({"search": {"searchValue": self.chance.choice(self.run.dataset.items["name"].array)[:5]}})

    def colour(self) -> None:
        choices = [option["value"] for group in colours.options(self.run) for option in group.get("items", [group])]
        self.tab.set(colour=self.chance.choice(choices))

    def _expect(self, name: str) -> None:
        """The panel must be headed by this viewer's own selection."""
        heading = self.tab.text("panel-body").partition('"panel-title"')[0]
        self.mix_ups += json.dumps(name, ensure_ascii=False)[1:-1] not in heading


def keep_training(editor: Tab, queue: JobQueue, until: float) -> float:
    """Presses Train with a new seed whenever the queue is about to empty. Returns the share of time spent training."""
    seeds, busy = itertools.count(1), []
    while time.monotonic() < until:
        jobs = queue.jobs()
        busy.append(any(job.state == "running" for job in jobs))
        if len(jobs) < 2:
            editor.train(next(seeds))
        time.sleep(0.25)
    return float(np.mean(busy))


def measure(path: Path, home: Path, count: int, seconds: float) -> tuple[list[Viewer], float]:
    with Server(home, path) as server:
        store, editor = Store(home), Tab(server.url).open()
        key = editor.props["run"]["data"]
        wait_for(lambda: store.has_run(key, *FIRST) or "Traceback" in server.output, "the first map")
        assert store.has_run(key, *FIRST), server.output
        tabs = [Tab(server.url).open(f"run={key}") for _ in range(count)]
        viewers = [Viewer(tab, store.run(key), random.Random(seed)) for seed, tab in enumerate(tabs)]
        until = time.monotonic() + seconds
        with ThreadPoolExecutor(count + 1) as pool:
            training = pool.submit(keep_training, editor, JobQueue(store), until)
            list(pool.map(lambda viewer: viewer.browse(until), viewers))
        return viewers, training.result()


def report(viewers: list[Viewer], training: float) -> bool:
    times = [each for viewer in viewers for each in viewer.times]
    errors = [error for viewer in viewers for error in viewer.tab.errors]
    mix_ups = sum(viewer.mix_ups for viewer in viewers)
    print(f"{'':8}{'clicks':>8}{'median':>10}{'95th':>10}")
    for name in (*MIX, "all"):
        if taken := [seconds for action, seconds in times if name in (action, "all")]:
            median, high = 1000 * np.percentile(taken, [50, 95])
            print(f"{name:8}{len(taken):8}{median:7.0f} ms{high:7.0f} ms")
    print(f"{len(errors)} errors, {mix_ups} wrong selections; a job was training {training:.0%} of the time")
    print(*set(errors), sep="\n", end="")
    return not (errors or mix_ups) and np.percentile([seconds for _, seconds in times], 95) < TARGET


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path", type=Path, help="a data set, such as the MovieLens 1M folder")
    parser.add_argument("--viewers", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=60)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        passed = report(*measure(args.path, Path(folder) / "home", args.viewers, args.seconds))
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
