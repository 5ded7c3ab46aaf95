"""
What each departure from the papers gains: the default models with one of them turned off, as Markdown.

    python -m benchmarks.departures PATH
"""

import sys
from pathlib import Path

import pandas as pd

from benchmarks.quality import Judge, Metrics, print_table
from data.reading import read_dataset
from models.core.catalogue import product_table
from models.embeddings.taste import TasteConfig
from models.neighbours.dgn import DGNConfig
from models.training.context import Fitter
from models.training.registry import UNTRAINED
from models.training.settings import Settings

MAP = {
    "Users near their neighbours": {"loss": {"user_neighbours": 0}},
    "Users near their candidates": {"loss": {"candidates": 0}},
    "Users near their likes": {"loss": {"likes": 0}},
    "Users not hiding one another": {"loss": {"overlap_weight": 0}},
    "The bonus within a segment": {"links": {"within": 0}},
}
NEIGHBOURS = {
    "Linear path": {"classifier": {"direct": 0}},
    "Training (the closed form)": UNTRAINED,
    "Low ratings as part of a like": {"colikes": {"tried": 0}},
    "Agreement between ratings": {"colikes": {"agreement": 0}},
    "A short walk (50 times as long instead)": {"localise": {"length": 50}},
    "Weight for a neighbour's likes in offers": {"offer_power": 0},
}


def of_map(judge: Judge, fitter: Fitter) -> Metrics:
    embedding = fitter.embedding("taste", 2)
    return judge.map(embedding, fitter.mixture().segment) | judge.errors(
        embedding.predict(judge.held.user, judge.held.item)
    )


def of_neighbours(judge: Judge, fitter: Fitter) -> Metrics:
    return judge.lists(fitter.neighbours(), fitter.offer_neighbours())


def main(path: Path) -> None:
    dataset = read_dataset(path)
    judge = Judge(dataset, seed=0)
    maps = {name: Settings(models={"taste": TasteConfig(**change)}) for name, change in MAP.items()}
    lists = {name: Settings(methods={"default": DGNConfig(**change)}) for name, change in NEIGHBOURS.items()}
    for trials, measure in ((maps, of_map), (lists, of_neighbours)):
        rows = {
            name: measure(judge, Fitter(judge.train, settings, product_table(dataset)))
            for name, settings in ({"Nothing": Settings()} | trials).items()
        }
        print_table("Turned off", pd.DataFrame(rows, dtype=float).dropna().T.map("{:.3f}".format))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
