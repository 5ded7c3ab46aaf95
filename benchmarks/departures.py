"""
What each departure from the papers gains: the default models with one of them turned off, as Markdown.

    python -m benchmarks.departures PATH
"""

import sys
from pathlib import Path

import pandas as pd

from benchmarks.quality import Judge, Metrics, print_table
from data.reading import read_dataset
from models.context import Fitter
from models.embeddings.taste import TasteConfig
from models.neighbours.dgn import DGNConfig
from models.settings import Settings

MAP = {
    "Start from the ratings' residual factors": {"lean": 0},
    "Users near their candidates": {"joint": {"candidates": 1e-6}},
    "Users keeping apart": {"joint": {"elbow": 0}},
    "Rating error in the joint fit": {"joint": {"rating": 0}},
}
NEIGHBOURS = {
    "Linear path": {"classifier": {"direct": 0}},
    "Training after the spectral start": {"classifier": {"rate": 0}},
    "Low ratings as half a like": {"colikes": {"tried": 0}},
    "A short walk (50 times as long instead)": {"localise": {"length": 50}},
    "Weight for a neighbour's likes": {"trust": 0},
    "Less weight for a hit's list": {"focus": 0},
}


def of_map(judge: Judge, fitter: Fitter) -> Metrics:
    embedding = fitter.embedding("taste", 2)
    return judge.map(embedding) | judge.errors(embedding.predict(judge.held.user, judge.held.item))


def of_neighbours(judge: Judge, fitter: Fitter) -> Metrics:
    return judge.lists(fitter.neighbours())


def main(path: Path) -> None:
    dataset = read_dataset(path)
    judge = Judge(dataset, seed=0)
    maps = {name: Settings(models={"taste": TasteConfig(**change)}) for name, change in MAP.items()}
    lists = {name: Settings(methods={"default": DGNConfig(**change)}) for name, change in NEIGHBOURS.items()}
    for trials, measure in ((maps, of_map), (lists, of_neighbours)):
        rows = {
            name: measure(judge, Fitter(judge.train, settings, dataset.items["id"]))
            for name, settings in ({"Nothing": Settings()} | trials).items()
        }
        print_table("Turned off", pd.DataFrame(rows, dtype=float).dropna().T.map("{:.3f}".format))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
