"""
A map carried on to newer data, beside one drawn afresh from all of it, as Markdown.

    python -m benchmarks.update PATH [--days 30]

PATH has dates. Its last days are the update. A fifth of all pairs is hidden from every map, to judge them by.
"""

import argparse
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.quality import Judge, print_table
from benchmarks.stability import agreement
from data.history.dataset import Dataset
from data.reading import read_dataset
from data.store.runs import Run
from models.analysis.evidence import conclusions
from models.training import forecast_builder, lineage, pipeline
from models.training.artifacts import FIRST
from models.training.settings import Settings
from models.training.stored import stored_map, stored_segments


def trained(home: Path, dataset: Dataset, base: Run | None = None, *, incremental: bool = False) -> tuple[Run, float]:
    folder = Path(tempfile.mkdtemp(dir=home))
    run = Run(
        folder.name, folder, lambda: home, dataset, Settings().manifest(), parent=lambda: base, incremental=incremental
    )
    _ = run.ratings
    began = time.perf_counter()
    pipeline.build(run, FIRST)
    return run, time.perf_counter() - began


def without_held(dataset: Dataset, judge: Judge) -> Dataset:
    lines, width = dataset.interactions, len(dataset.items)
    held = judge.held.user.astype(np.int64) * width + judge.held.item
    hidden = np.isin(lines["user"].to_numpy(np.int64) * width + lines["item"].to_numpy(), held)
    return replace(dataset, interactions=lines[~hidden].reset_index(drop=True))


def continuity(run: Run, base: Run) -> dict[str, float]:
    traced = lineage.trace(replace(run, parent=lambda: base))
    before, after, same = stored_segments(base), stored_segments(run), ~traced.changed
    kept = np.take(after.ids, after.users[same]) == np.take(before.ids, before.users[traced.users[same]])
    return {
        "Unchanged users who keep their segment": kept.mean(),
        "Their agreement with the earlier map": agreement(
            stored_map(run).users[same], stored_map(base).users[traced.users[same]]
        ),
        "Names kept": np.isin(before.names, after.names).mean(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path", type=Path)
    parser.add_argument("--days", type=int, default=30)
    args = parser.parse_args()
    whole = read_dataset(args.path)
    judge = Judge(whole, seed=0)
    newer = without_held(whole, judge)
    older = forecast_builder.before(newer, newer.interactions["time"].max() - pd.Timedelta(days=args.days))
    with tempfile.TemporaryDirectory() as name:
        home, rows = Path(name), {}
        base, _ = trained(home, older)
        for title, earlier, incremental in (
            ("Carried on", base, True),
            ("Redrawn", base, False),
            ("Afresh", None, False),
        ):
            run, seconds = trained(home, newer, earlier, incremental=incremental)
            found = judge.map(stored_map(run), stored_segments(run).users)
            rows[title] = found | continuity(run, base) | {"Seconds": seconds}
            if fresh := conclusions.freshness(run):
                print(fresh.sentence, end="\n\n")
    print_table("", pd.DataFrame(rows, dtype=float).dropna().map("{:.3f}".format))


if __name__ == "__main__":
    main()
