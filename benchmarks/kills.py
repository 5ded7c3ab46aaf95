"""
Kills the server and its worker at random moments of importing, saving and deleting, and checks the store each time.

    python -m benchmarks.kills [--kills 100] [--seed 0]

The server is the real one. Its worker saves a run's real artifacts, which it copies instead of training, so that most
of its time goes into saving. Half of the kills wait for a write to be under way.
"""

import argparse
import itertools
import random
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np
import requests

from data import disk
from data.samples import demo
from data.store import Store, folders
from data.store.runs import Run
from models.training import pipeline
from models.training.artifacts import FIRST, follow_up
from models.training.settings import Settings
from models.workflows import open_run
from tests.sabotage.orders import Sabotage
from tests.serving import Server, wait_for
from tests.tab import Tab

LONGEST_WAIT = 1.5  # seconds from the worker's first artifact to the kill
KEPT = 4  # data sets; older ones are deleted through the page


class Editor(threading.Thread):
    """Imports one data set after another until the server is gone, and notes what it was told is stored."""

    def __init__(self, url: str, run: Run, seed: int, promised: list[str]) -> None:
        super().__init__()
        self.tab, self.seed, self.promised = Tab(url).open(), seed, promised
        self.ratings = run.dataset.pairs[["user", "item", "value"]].rename(columns={"value": "rating"})

    def run(self) -> None:
        with suppress(requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
            for number in itertools.count():
                self._import(self.ratings.sample(frac=0.9, random_state=1000 * self.seed + number))
                if len(self.promised) > KEPT:
                    self.tab.press({"group": "data-set", "act": "delete", "key": self.promised.pop(0)})

    def _import(self, ratings) -> None:
        self.tab.upload("ratings.csv", ratings.to_csv(index=False))
        self.tab.press("preview-confirm")
        self.promised.append(self.tab.show_data())


def is_writing(home: Path) -> bool:
    """Whether a data set, a run or an artifact is half way to its place."""
    with suppress(OSError):
        return any(path.is_dir() for path in home.glob("scratch/*/tmp*/*"))
    return False


def check_store(store: Store, original: Run, promised: list[str]) -> int:
    """Reads everything back, and returns the number of folders read."""
    stored = [entry.id for entry in store.datasets()]
    assert set(promised) <= set(stored), "a confirmed data set is lost"
    assert all(store.dataset(key).key == key for key in stored), "a data set differs from its hash"
    artifacts = [(store.run(entry.key), name) for entry in store.runs() for name in store.artifacts(entry.key)]
    for run, name in artifacts:
        read, written = folders.read(run.folder / name), original.read(name)
        assert read.facts == written.facts
        np.testing.assert_equal(read.arrays, written.arrays)
    return len(stored) + len(store.runs()) + len(artifacts)


def leftovers(home: Path) -> list[Path]:
    folders = [path for path in (home / "scratch").iterdir() if path.is_dir()]
    return [path for path in folders if not disk.is_held(path.with_suffix(".lock"))]


def survive(folder: Path, kills: int, seed: int) -> Counter[str]:
    source = Store(folder / "source")
    original = open_run(source, source.save_dataset(demo.shop(users=600, items=160).dataset), Settings())
    pipeline.build(original, FIRST + follow_up(events=False))
    sabotage, store, chance = Sabotage(folder, original), Store(folder / "home"), random.Random(seed)
    sabotage.order("copy")
    store.save_dataset(original.dataset)
    counts: Counter[str] = Counter()
    promised: list[str] = []
    for number in range(kills + 1):
        begun = len(sabotage.begun())
        with Server(store.home, **sabotage.settings) as server:
            assert not leftovers(store.home), "a restart left a dead process's files"
            if number == kills:
                break
            editor = Editor(server.url, original, number, promised)
            editor.start()
            wait_for(lambda begun=begun: len(sabotage.begun()) > begun, "the worker to begin")
            time.sleep(chance.uniform(0, LONGEST_WAIT))
            while number % 2 and editor.is_alive() and not is_writing(store.home):
                time.sleep(0.001)
            assert editor.is_alive(), server.output
        editor.join()
        assert not editor.tab.errors, editor.tab.errors
        counts.update({"kills": 1, "kills that cut a write short": is_writing(store.home)})
        counts["folders read back whole"] += check_store(store, original, promised)
        print(f"{number + 1} of {kills}", end="\r", flush=True)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name, count in survive(Path(folder), args.kills, args.seed).items():
            print(f"{count:6,} {name}")
    print("Nothing was lost, damaged or left behind.")


if __name__ == "__main__":
    main()
