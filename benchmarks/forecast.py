"""
Back-tests the forecast beside the simple rules, and times it. Without a PATH it takes the demo shop.

    python -m benchmarks.forecast [PATH] [--back 0 3 6]    the last 30 days, after dropping so many such periods
    python -m benchmarks.forecast [PATH] --speed           the three commands from an empty store, and a campaign
    python -m benchmarks.forecast --scale                  offers for 160,000 customers and 60,000 products
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import timing
from benchmarks.timing import show
from data.history.dataset import Dataset
from data.reading import read_dataset
from data.samples import demo, demo_orders
from data.store import Store
from models.analysis.marketing import campaigns
from models.evaluation import backtest
from models.forecast import windows
from models.forecast.config import HORIZON
from models.training import forecast_builder
from models.training.settings import Settings

REPEATS = 20


def quality(dataset: Dataset, back: int) -> None:
    """Each cell is the forecast's score, then the best rule's. A star marks a difference of more than luck."""
    whole = windows.history_of(dataset)
    dataset = forecast_builder.before(dataset, whole.date(whole.days - back * HORIZON))
    held = forecast_builder.hold(dataset, windows.history_of(dataset), Settings())
    tables, facts = backtest.judge(held, events=dataset.kind == "events")
    cells = {}
    for measure, rows in tables["scores"].groupby("measure", sort=False):
        ours, rule = (rows[(rows["method"] == backtest.FORECAST) == wanted].iloc[0] for wanted in (True, False))
        cells[measure] = f"{ours['score']:.3f} / {rule['score']:.3f}{'*' * abs(rule['lead'])}"
    cells["expected / came"] = f"{facts['expected'] / facts['came']:.2f}"
    cells["range held"] = f"{facts['held'] / facts['campaigns']:.0%}"
    show("From", " | ".join(cells))
    show(str(held.cut.date()), " | ".join(cells.values()))


def speed(source: Path, dataset: Dataset, folder: Path) -> None:
    home, hit = folder / "home", dataset.items["id"].iat[dataset.ratings().item_likes.argmax()]
    for verb, *flags in (["customers"], ["offers"], ["audience", "--item", hit, "--size", 1000]):
        seconds, gigabytes = timing.process(home, "cli.py", verb, source, "--out", folder / f"{verb}.csv", *flags)
        show(f"tastemap {verb}{' (empty store)' * (verb == 'customers')}", f"{seconds:.1f} s, {gigabytes:.1f} GB")
    store, rng = Store(home), np.random.default_rng(0)
    run = store.run(store.runs()[0].key)
    for count in (1, 20, 500):
        seconds = []
        for _ in range(REPEATS):
            began = time.perf_counter()
            campaigns.plan(run, rng.choice(len(dataset.items), count), 1000)
            seconds.append(time.perf_counter() - began)
        show(
            f"A campaign for {count}, median and longest",
            f"{np.median(seconds) * 1e3:.0f} ms, {max(seconds) * 1e3:.0f} ms",
        )


def scale(folder: Path) -> None:
    source = write_orders(
        demo.shop(160_000, 60_000, 25_000_000, events=True).dataset, folder / "data" / "orders.parquet"
    )
    seconds, gigabytes = timing.process(folder / "home", "cli.py", "offers", source, "--out", folder / "offers.csv")
    show("From the file to offers, with the map", f"{seconds:.0f} s, {gigabytes:.1f} GB")


def write_orders(dataset: Dataset, path: Path) -> Path:
    lines = dataset.interactions
    ids = {
        side: pd.Categorical.from_codes(lines[side], dataset.everyone(f"{side}s")["id"]) for side in ("user", "item")
    }
    path.parent.mkdir()
    pd.DataFrame(ids | {"date": lines["time"], "quantity": lines["quantity"], "line total": lines["spend"]}).to_parquet(
        path
    )
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path", nargs="?", type=Path)
    parser.add_argument("--back", type=int, nargs="+", default=[0])
    parser.add_argument("--speed", action="store_true")
    parser.add_argument("--scale", action="store_true")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        if args.scale:
            return scale(Path(name))
        dataset = read_dataset(args.path) if args.path else demo_orders.shop().dataset
        if args.speed:
            source = args.path.resolve() if args.path else write_orders(dataset, Path(name) / "data" / "orders.parquet")
            return speed(source, dataset, Path(name))
        for back in args.back:
            quality(dataset, back)


if __name__ == "__main__":
    main()
