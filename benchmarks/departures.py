"""
What each departure from the papers gains: the default models with one of them turned off, as Markdown.

    python -m benchmarks.departures PATH
"""

import sys
from pathlib import Path
from unittest.mock import patch

import pandas as pd

from benchmarks.quality import Figures, Judge, print_table
from data.reading import read_dataset
from models.context import Fitter
from models.embeddings import rules
from models.settings import Settings

MAP = {
    "Start from the ratings' residual factors": ("maps.taste.LEAN", 0.0),
    "Users near their candidates": ("maps.variational.WISH", 1e-6),
    "Users keeping apart": ("maps.variational.ELBOW", 0.0),
    "Rating error in the joint fit": ("maps.variational.RATING", 0.0),
}
NEIGHBOURS = {
    "Linear path": ("neighbours.classifier.DIRECT", 0.0),
    "Training after the spectral start": ("neighbours.classifier.RATE", 0.0),
    "Low ratings as half a like": ("neighbours.colikes.TRIED", 0.0),
    "A short walk (50 times as long instead)": ("neighbours.localise.LENGTH", 50.0),
    "Weight for a neighbour's likes": ("neighbours.dgn.TRUST", 0.0),
    "Less weight for a hit's list": ("neighbours.dgn.FOCUS", 0.0),
}


def of_map(judge: Judge, fitter: Fitter) -> Figures:
    embedding = fitter.embedding("taste", 2)
    return judge.map(embedding) | judge.errors(rules.predict(embedding, judge.held.user, judge.held.item))


def of_neighbours(judge: Judge, fitter: Fitter) -> Figures:
    return judge.lists(fitter.neighbours())


def main(path: Path) -> None:
    dataset = read_dataset(path)
    judge = Judge(dataset, seed=0)

    for changes, measure in ((MAP, of_map), (NEIGHBOURS, of_neighbours)):
        rows = {"Nothing": measure(judge, Fitter(judge.train, Settings(), dataset.items["id"]))}
        for name, (constant, value) in changes.items():
            with patch(f"models.{constant}", value):
                rows[name] = measure(judge, Fitter(judge.train, Settings(), dataset.items["id"]))
        print_table("Turned off", pd.DataFrame(rows, dtype=float).dropna().T.map("{:.3f}".format))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
