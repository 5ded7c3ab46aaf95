"""
Trains on a generated shop of any size from a CSV file, checks its planted tastes, and browses it.

    python -m benchmarks.scale [--pairs 25000000] [--users 160000] [--items 60000] [--events] [--no-browsing]
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from scipy.spatial import KDTree

from benchmarks import timing
from benchmarks.timing import show
from data.samples import demo
from tests.serving import Server

CLICKS = 40


def generate(args: argparse.Namespace, source: Path) -> tuple[pd.Series, pd.Series]:
    """Writes the file, and gives each user's and each item's planted taste by id."""
    shop = demo.shop(args.users, args.items, args.pairs, events=args.events)
    timing.write_csv(shop.dataset, source)
    return pd.Series(shop.user_taste, shop.dataset.users["id"]), pd.Series(shop.item_taste, shop.dataset.items["id"])


def check_tastes(out: Path, user_taste: pd.Series, item_taste: pd.Series) -> None:
    ids = dict.fromkeys(["id", "item", "neighbour"], str)
    users, items, lists = (pd.read_csv(out / f"{name}.csv", dtype=ids) for name in ("users", "items", "neighbours"))
    nearest = items["id"].to_numpy()[KDTree(items[["x", "y"]]).query(users[["x", "y"]])[1]]
    at_home = np.mean(user_taste[users["id"]].to_numpy() == item_taste[nearest].to_numpy())
    ten = lists.groupby("item").head(10)
    alike = np.mean(item_taste[ten["item"]].to_numpy() == item_taste[ten["neighbour"]].to_numpy())
    show("Users whose nearest item has their planted taste", f"{at_home:.0%}")
    show("First ten neighbours that have the item's planted taste", f"{alike:.0%}")


def browse(home: Path) -> None:
    with Server(home):
        run = timing.wait_until_trained(home)
    show("Start with the stored run, to the first map", f"{timing.start(home):.1f} s")
    with Server(home) as server, timing.browser_page() as page:
        timing.until_map(page, lambda: page.goto(server.url))
        time.sleep(15)  # the worker loads TensorFlow meanwhile
        answers = timing.server_answers(server, run, CLICKS)
        show("Server's answers, 95th percentile", ", ".join(f"{name} {ms:.0f} ms" for name, ms in answers.items()))
        show("Server's memory", f"{psutil.Process(server.process.pid).memory_info().rss / 1e9:.1f} GB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name, default in (("pairs", 25_000_000), ("users", 160_000), ("items", 60_000)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--events", action="store_true")
    parser.add_argument("--no-browsing", dest="browsing", action="store_false")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        home, source, out = (Path(name) / each for each in ("home", "ratings.csv", "out"))
        planted = generate(args, source)
        seconds, gigabytes = timing.process(home, "cli.py", "train", source, "--export", out)
        show("From CSV to map and neighbours", f"{seconds:.0f} s, {gigabytes:.1f} GB")
        check_tastes(out, *planted)
        if args.browsing:
            browse(home)


if __name__ == "__main__":
    main()
