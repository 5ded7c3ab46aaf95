"""
The default map and neighbours beside their peers, on a held-out fifth, as Markdown.

    uv run --group peers python -m benchmarks.quality PATH... [--seeds 3] [--dims 2]
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.spatial import KDTree

from benchmarks import peers
from data.history.dataset import Dataset
from data.history.splits import RandomSplit
from data.reading import read_dataset
from models.core import biases
from models.embeddings.embedding import Embedding
from models.evaluation import map_metrics
from models.evaluation.ranking import TOP, Ranking
from models.neighbours.lists import FEWEST_LIKES, Neighbours
from models.segments import mixture
from models.training.context import Fitter
from models.training.settings import Settings

Metrics = dict[str, float | None]


class Judge:
    def __init__(self, dataset: Dataset, seed: int) -> None:
        self.train, self.held = RandomSplit(seed).divide(dataset.ratings())
        self.ranking = Ranking(self.train, self.held)
        self.known = self.ranking.established
        self.genres = dataset.items["Genres"].map(set).to_numpy() if "Genres" in dataset.items else None

    def map(self, embedding: Embedding, segment: np.ndarray) -> Metrics:
        users, items = embedding.users, embedding.items
        near = self.ranking.of_distance(embedding)
        swapped = self.ranking.of_distance(replace(embedding, users=np.random.default_rng(0).permutation(users)))
        around = KDTree(items[self.known]).query(items[self.known], TOP + 1)[1][:, 1:]
        beside = KDTree(users).query(users, TOP + 1)[1][:, 1:]
        spreads = map_metrics.spreads(embedding, self.train)
        judged, tastes = self.ranking.users, mixture.tastes_of(self.train.likes, segment)
        return {
            "Nearest ten": near,
            "Personal": near - swapped,
            "Broad": self.ranking.near_is_liked(embedding),
            "User neighbours": _cosines(
                self.held.likes, self.train.likes, judged.repeat(TOP), beside[judged].ravel()
            ).mean(),
            "Segment gain": mixture.bits_saved(
                tastes, mixture.overall(self.train.likes), self.held.likes, segment
            ).mean(),
            "Segment shape": np.mean(segment[beside] == segment[:, None]),
            "Map kinship": self._kinship(self.known[around]),
            "Legible users": spreads["legible_users"],
            "Legible items": spreads["legible_items"],
        }

    def errors(self, predicted: np.ndarray) -> Metrics:
        if self.held.events:
            return {}
        predicted = predicted.clip(self.train.value.min(), self.train.value.max())
        return {
            "MAE": map_metrics.mae(predicted, self.held.value),
            "RMSE": map_metrics.rmse(predicted, self.held.value),
        }

    def lists(self, lists: Neighbours, offered: Neighbours) -> Metrics:
        ten = lists.index[self.known, :TOP]
        item, other = self.known.repeat(TOP)[ten.ravel() >= 0], ten[ten >= 0]
        return {
            "Offers": self.ranking.of_lists(offered),
            "Co-likes": _cosines(self.held.fans, self.train.fans, item, other).sum() / ten.size,
            "Neighbour kinship": self._kinship(ten),
            "Coverage": np.isin(self.known, other).mean(),
            "Hits": np.isin(other, np.argsort(-self.train.item_likes)[: len(self.known) // 20]).mean(),
            "Flukes": np.mean(self.train.item_likes[other] < FEWEST_LIKES),
        }

    def _kinship(self, ten: np.ndarray) -> float | None:
        if self.genres is None:
            return None
        pairs = zip(self.genres[self.known.repeat(TOP)], self.genres[ten.ravel()], strict=True)
        return np.mean([len(own & other) / max(len(own | other), 1) for own, other in pairs] * (ten.ravel() >= 0))


def _cosines(held: sp.csr_array, train: sp.csr_array, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Between the held-out likes of each of the rows, and all the likes of its other."""
    later, ever = held[rows], (train + held)[others]
    return (later * ever).sum(axis=1) / np.sqrt(later.sum(axis=1) * ever.sum(axis=1)).clip(1)


def measure(dataset: Dataset, seed: int, dims: int) -> pd.DataFrame:
    """A row for each metric, and a column for us and for the peer that is strongest at such metrics."""
    judge = Judge(dataset, seed)
    train, held = judge.train, judge.held
    fitter = Fitter(train, Settings(seed=seed), dataset.items[["id"]])  # no catalogue, since genres judge it
    ours = fitter.embedding("taste", dims)
    users, items, factors, _ = peers.als_umap(train.likes)
    ease = peers.ease(train.likes)
    plain = biases.fit(train, train.value, biases.BiasesConfig())
    columns = {
        "ours": judge.map(ours, fitter.mixture().segment)
        | judge.errors(ours.predict(held.user, held.item))
        | judge.lists(fitter.neighbours(), fitter.offer_neighbours()),
        "peer": judge.map(Embedding("peer", users, items, 0 * users, 0 * items), peers.k_means(factors))
        | judge.errors(plain.user[held.user] + plain.item[held.item])
        | judge.lists(ease, ease),
    }
    return pd.DataFrame(columns, dtype=float).dropna()


def print_table(corner: str, table: pd.DataFrame) -> None:
    for cells in ([corner, *table.columns], ["---"] * (table.shape[1] + 1), *table.itertuples()):
        print("|", " | ".join(cells), "|")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--dims", type=int, default=2)
    args = parser.parse_args()
    cells = {}
    for dataset in map(read_dataset, args.paths):
        mean = sum(measure(dataset, seed, args.dims) for seed in range(args.seeds)) / args.seeds
        cells[dataset.name] = {metric: f"{row.ours:.3f} / {row.peer:.3f}" for metric, row in mean.iterrows()}
    print_table("Ours / peer", pd.DataFrame(cells).fillna(""))


if __name__ == "__main__":
    main()
