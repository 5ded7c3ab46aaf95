"""
How firm the segments are, and how much of what they buy their names cover.

    python -m benchmarks.segments PATH... [--names]

The search is repeated with other seeds, each time without a random twentieth of the lines. Segments are matched one to
one, and the figure is the share of users who are in the matching segment.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from data.reading import read_dataset
from data.store import Store
from models import workflows
from models.core.catalogue import product_table
from models.segments import naming
from models.training.context import Fitter
from models.training.settings import Settings

DROPPED, REPEATS = 0.05, 5


def share_staying(first, second):
    common = np.zeros((first.max() + 1, second.max() + 1))
    np.add.at(common, (first, second), 1)
    return common[linear_sum_assignment(common, maximize=True)].sum() / len(first)


def measure(dataset, store):
    """A row of the table, and the segments' names."""
    products = product_table(dataset)
    found = Fitter(dataset.ratings(), Settings(), products).mixture()
    staying = []
    for seed in range(1, REPEATS + 1):
        kept = np.random.default_rng(seed).random(len(dataset.interactions)) >= DROPPED
        fewer = replace(dataset, interactions=dataset.interactions[kept]).ratings()
        again, present = Fitter(fewer, Settings(seed=seed), products).mixture(), fewer.user_likes > 0
        staying.append(share_staying(found.segment[present], again.segment[present]))
    run = workflows.open_run(store, store.save_dataset(dataset), Settings())
    names = naming.describe(run, found.segment, len(found.tastes), {})
    cover = np.median([name.cover or 0 for name in names])
    cells = (
        dataset.name,
        len(names),
        f"{np.mean(staying):.0%}",
        f"{min(staying):.0%}",
        found.loose.sum(),
        f"{cover:.0%}",
    )
    return f"| {' | '.join(map(str, cells))} |", names


if __name__ == "__main__":
    print(
        "| Data | Segments | Users who stay | In the worst repeat | Loose | Median cover |\n|---|---|---|---|---|---|"
    )
    for argument in (each for each in sys.argv[1:] if each != "--names"):
        with tempfile.TemporaryDirectory() as home:
            row, names = measure(read_dataset(argument), Store(Path(home)))
        print(row, *(f"{name.text}: {name.sentence}" for name in names if "--names" in sys.argv), sep="\n", flush=True)
