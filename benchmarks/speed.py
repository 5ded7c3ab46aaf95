"""
Times each feature through the command line and a real browser, beside ALS plus UMAP, as Markdown.

    uv run --group peers python -m benchmarks.speed PATH [--only commands dashboard clicks recipes exports]

Ours and the peer take turns, each in a fresh store, since a machine's pace drifts. The medians count.
"""

import argparse
import random
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from statistics import median

from benchmarks import timing
from benchmarks.timing import show
from components.figures import colours
from data.history.dataset import Dataset
from data.reading import read_dataset
from data.store import Store
from models.analysis.items import similar
from models.training.stored import stored_segments
from tests.browser import exploring
from tests.serving import Server

SETTLE = 10  # seconds that a user spends on the Data view, in which the worker loads TensorFlow and compiles
CLICKS = 20
TURNS = 5


@dataclass
class Trial:
    path: Path
    folder: Path

    def fresh(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.folder)) / "home"

    @cached_property
    def dataset(self) -> Dataset:
        return read_dataset(self.path)

    @cached_property
    def plain(self) -> Path:
        return timing.write_csv(self.dataset, self.folder / "ratings.csv")

    def peer(self) -> float:
        words = "-m", "benchmarks.peers", self.plain, self.dataset.like, self.folder / "peer"
        return timing.process(self.fresh(), *words)[0]

    def train(self) -> float:
        return timing.process(self.fresh(), "cli.py", "train", self.path, "--export", self.folder / "ours")[0]

    @cached_property
    def trained(self) -> Path:
        with Server(self.fresh(), self.path) as server:
            timing.wait_until_trained(server.home)
        return server.home

    def against_peer(self, what: str, ours: Callable[[], float]) -> None:
        seconds, peer = map(median, zip(*[(ours(), self.peer()) for _ in range(TURNS)], strict=True))
        show(what, f"{seconds:.1f} s, {seconds / peer:.2f} × ALS plus UMAP's {peer:.1f} s")


def commands(trial: Trial) -> None:
    trial.against_peer("`tastemap train`, whole process", trial.train)
    for words in (["--help"], ["inspect", trial.path]):
        show(f"`tastemap {words[0]}`", f"{timing.process(trial.fresh(), 'cli.py', *words)[0]:.2f} s")


def dashboard(trial: Trial) -> None:
    trial.against_peer("From pressing Train to the map and its neighbours", partial(_press_train, trial))
    show("Start with a stored run, to the first map", f"{[timing.start(trial.trained) for _ in range(2)][1]:.1f} s")
    show("Very first start, to the demo shop's map", f"{timing.start(trial.fresh()):.1f} s")


def clicks(trial: Trial) -> None:
    run, chance = timing.wait_until_trained(trial.trained), random.Random(0)
    names, likes = run.dataset.items["name"].tolist(), run.ratings.item_likes.tolist()
    shades = [option["value"] for group in colours.options(run) for option in group.get("items", [group])]
    groups = range(len(stored_segments(run).names))
    changes = {
        "item": [
            {"selection": {"kind": "item", "row": row}} for row in chance.choices(range(len(names)), likes, k=CLICKS)
        ],
        "nu": [{"nu": chance.uniform(*similar.nu_range(run, 0))} for _ in range(CLICKS)],
        "segment": [{"selection": {"kind": "group", "group": {"segment": each}, "versus": None}} for each in groups],
        "colour": [{"colour": shade} for shade in shades],
    }
    with Server(trial.trained) as server, timing.browser_page() as page:
        exploring.open_map(page, server.url)
        time.sleep(SETTLE)
        actions = {
            name: [partial(page.evaluate, "change => tastemap.set(change)", change) for change in each]
            for name, each in changes.items()
        }
        actions["search"] = [partial(page.fill, "#search", name[:5]) for name in chance.choices(names, k=CLICKS)]
        answers = timing.server_answers(server, run, 3 * CLICKS)
        for name, each in actions.items():
            redraw = timing.redraws(page, each)
            show(
                f"Choosing {name}, 95th percentile",
                f"{answers[name]:.0f} ms on the server, {redraw:.0f} ms to the page",
            )


def exports(trial: Trial) -> None:
    with Server(trial.trained) as server, timing.browser_page() as page:
        exploring.open_map(page, server.url)
        time.sleep(SETTLE)
        for kind in ("png", "svg"):
            show(
                f"Saving the map as {kind.upper()}",
                f"{timing.timed(partial(exploring.export, page, 'map', kind)):.1f} s",
            )
        for what, change in (("Turning to 3D", {"dims": 3}), ("Opening Compare", {"view": "compare", "dims": 2})):
            show(what, f"{timing.redraws(page, [partial(page.evaluate, 'to => tastemap.set(to)', change)]):.0f} ms")
    for command, out in (("report", "report.html"), ("evaluate", "evaluation")):
        seconds, _ = timing.process(trial.trained, "cli.py", command, trial.path, "--out", trial.folder / out)
        show(f"`tastemap {command}` on the stored run", f"{seconds:.1f} s")


def recipes(trial: Trial) -> None:
    from benchmarks import recipes

    ours, seconds = trial.train(), sum(recipes.seconds(trial.dataset.ratings()).values())
    show(
        "The papers' recipes in plain Keras, extrapolated", f"{seconds:.0f} s, {seconds / ours:.0f} × `tastemap train`"
    )


def _press_train(trial: Trial) -> float:
    store = Store(trial.fresh())
    store.save_dataset(trial.dataset)
    with Server(store.home) as server, timing.browser_page() as page:
        page.goto(f"{server.url}?view=data")
        time.sleep(SETTLE)
        return timing.until_map(page, page.get_by_role("button", name="Train", exact=True).click)


def main() -> None:
    sections = {section.__name__: section for section in (commands, dashboard, clicks, exports, recipes)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path", type=Path, help="a data set, such as the MovieLens 1M folder")
    parser.add_argument("--only", nargs="+", choices=sections, default=list(sections))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(args.path.resolve(), Path(folder))
        for name in args.only:
            sections[name](trial)


if __name__ == "__main__":
    main()
