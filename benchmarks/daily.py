"""
The disk that daily updates take, beside one import of the same lines, maps included.

    python -m benchmarks.daily FILE.csv DATE_COLUMN [--days 60] [--keep FOLDER]

The file's last days with any trade are added one by one, as `tastemap update` adds them. The result must have the lines
of one import, and the map of an early update must come back when it is asked for.
"""

import argparse
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import pandas as pd

from data.choices import Choices
from data.history.updates import fingerprints
from data.store import Store
from data.store.runs import Run
from models import workflows
from models.training.artifacts import FIRST
from models.training.stored import stored_segments

MOST = 3  # times the disk of one import


def added(store: Store, rows: pd.DataFrame, folder: Path, to: str | None = None) -> Run:
    rows.to_csv(folder / "orders.csv", index=False)
    version = workflows.import_files(store, folder / "orders.csv", Choices(), adding_to=to).version
    run = workflows.open_run(store, version, workflows.dataset_settings(store, store.dataset_of(version).id))
    workflows.train(store, run, FIRST)
    return run


def megabytes(store: Store) -> float:
    """In whole blocks, where the system tells of them."""
    states = [path.stat() for path in store.home.rglob("*")]
    return sum(getattr(state, "st_blocks", state.st_size / 512) for state in states) * 512 / 1e6


def lines_of(run: Run) -> list[str]:
    return fingerprints(replace(run.dataset, summary={}))


def measure(path: Path, column: str, days: int, folder: Path) -> bool:
    rows = pd.read_csv(path, dtype=str, keep_default_na=False)
    day = pd.to_datetime(rows[column]).dt.normalize()
    last_days = sorted(day.unique())[-days:]
    whole, daily, files = Store(folder / "whole"), Store(folder / "daily"), folder / "files"
    files.mkdir(exist_ok=True)
    once = added(whole, rows, files)
    id = added(daily, rows[day < last_days[0]], files).version
    started = time.process_time()
    keys = [added(daily, rows[day == each], files, id).key for each in last_days]
    print(f"An update takes {(time.process_time() - started) / days:.1f} s of processor time")
    before, after = megabytes(whole), megabytes(daily)
    print(f"One import: {before:.1f} MB. {days} daily updates: {after:.1f} MB, or {after / before:.2f} times as much")

    started = time.process_time()
    last, early = Store(daily.home).run(keys[-1]), daily.run(keys[0])
    print(f"Opening the last version and an early one takes {time.process_time() - started:.1f} s")
    workflows.train(daily, early, FIRST)
    same_lines, same_segments = (
        lines_of(last) == lines_of(once),
        stored_segments(early).ids == stored_segments(last).ids,
    )
    print(f"The same lines as one import: {same_lines}. The early map is rebuilt with its segments: {same_segments}")
    return after <= MOST * before and same_lines and same_segments


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path", type=Path, help="orders as CSV, such as Online Retail's")
    parser.add_argument("column", help="the heading of its dates")
    parser.add_argument("--days", type=int, default=60)
    parser.add_argument("--keep", type=Path, help="an empty folder in which to leave both stores")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(not measure(args.path, args.column, args.days, args.keep or Path(folder)))


if __name__ == "__main__":
    main()
