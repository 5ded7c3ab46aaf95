"""
What the catalogue adds on hidden likes, in the whole data and in a small shop that is cut from it, as Markdown.

    python -m benchmarks.catalogue PATH...
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from data.history.ratings import Ratings
from data.history.splits import RandomSplit
from data.reading import read_dataset
from models.core.catalogue import product_table
from models.evaluation.catalogue_gain import measure_gain
from models.evaluation.ranking import Ranking
from models.training.context import Fitter
from models.training.settings import Settings

USERS, ITEMS, MOST_KEPT = 1500, 1000, 6


def small_shop(ratings: Ratings) -> tuple[Ratings, Ratings]:
    """Some users, who each keep one to six likes of the best-sellers. Their other likes of those are hidden."""
    rng = np.random.default_rng(0)
    likes = ratings.where(ratings.liked & np.isin(ratings.item, np.argsort(-ratings.item_likes)[:ITEMS]))
    users = np.sort(rng.permutation(np.flatnonzero(likes.user_likes >= 2 * MOST_KEPT))[:USERS])
    likes = likes.where(rng.permutation(np.flatnonzero(np.isin(likes.user, users))))
    number = np.searchsorted(users, likes.user).astype(np.int32)
    likes = replace(likes, user=number, shape=(len(users), likes.shape[1]))
    kept = pd.Series(number).groupby(number).cumcount().to_numpy() <= rng.integers(MOST_KEPT, size=len(users))[number]
    return likes.where(kept), likes.where(~kept)


def row(title: str, train: Ratings, held: Ratings, items: pd.DataFrame) -> str:
    fitter = Fitter(train, Settings(), items)
    fitted = [(each.neighbours(), each.embedding("taste", 2)) for each in (fitter.without_catalogue(), fitter)]
    gain = measure_gain(Ranking(train, held), *fitted)
    cells = [f"{before:.3f} → {after:.3f}" for before, after in zip(gain["without"], gain["with"], strict=True)]
    shuffled = items.sample(frac=1, random_state=0).reset_index(drop=True)
    is_fooled = Fitter(train, Settings(), shuffled).likeness is not None
    return f"| {title} | {' | '.join(cells)} | {'used' if is_fooled else 'left out'} |"


if __name__ == "__main__":
    print("| Data | Similar | for rare items | Near | for rare items | A shuffled catalogue |\n" + "|---" * 6 + "|")
    for dataset in (read_dataset(Path(argument)) for argument in sys.argv[1:]):
        ratings, table = dataset.ratings(), product_table(dataset)
        print(row(dataset.name, *RandomSplit(0).divide(ratings), table), flush=True)
        print(row(f"{dataset.name}, small", *small_shop(ratings), table), flush=True)
