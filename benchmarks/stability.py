"""
How alike the map looks with another seed, and before its newest ratings came in.

    python -m benchmarks.stability PATH...
"""

import sys
from pathlib import Path

import numpy as np

from data.history.ratings import ESTABLISHED
from data.reading import read_dataset
from models.core.catalogue import product_table
from models.training.context import Fitter
from models.training.settings import Settings

NEWER = 0.05


def agreement(first: np.ndarray, second: np.ndarray) -> float:
    """The correlation of two (points, dims) maps as they stand, neither turned nor mirrored: 1 at best, 0 by chance."""
    first, second = first - first.mean(axis=0), second - second.mean(axis=0)
    return float(np.sum(first * second) / np.sqrt(np.sum(first**2) * np.sum(second**2)))


def row(path: Path) -> str:
    dataset = read_dataset(path)
    whole, products = dataset.ratings(), product_table(dataset)
    age = np.random.default_rng(0).random(len(whole))
    if "last" in dataset.pairs and dataset.pairs["last"].nunique() > 1:
        age = dataset.pairs["last"].rank(pct=True, ascending=False).to_numpy()
    older = whole.where(age > NEWER)
    first, reseeded, earlier = (
        Fitter(ratings, Settings(seed=seed), products).embedding("taste", 2)
        for ratings, seed in ((whole, 0), (whole, 1), (older, 2))
    )
    items, users = older.item_likes >= ESTABLISHED, older.user_likes > 0
    metrics = [
        agreement(getattr(first, side)[rows], getattr(other, side)[rows])
        for other in (reseeded, earlier)
        for side, rows in (("items", items), ("users", users))
    ]
    return f"| {dataset.name} | " + " | ".join(f"{metric:.2f}" for metric in metrics) + " |"


if __name__ == "__main__":
    print("| Data | Another seed: items | users | 5% fewer ratings: items | users |\n|---|---|---|---|---|")
    for argument in sys.argv[1:]:
        print(row(Path(argument)), flush=True)
