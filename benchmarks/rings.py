"""
Whether the ring holds what the page says, for users whom the map has never seen.

    python -m benchmarks.rings PATH...
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import scipy.sparse as sp

from data.history.ratings import Ratings
from data.reading import read_dataset
from models.embeddings import rings, taste
from models.embeddings.links import Linker
from models.training.context import Fitter
from models.training.settings import Settings


def of_strangers(ratings: Ratings, strangers: int) -> dict[str, float]:
    """
    Draws the map without some users, then places each from either half of their likes. `held` is how often the first
    place's ring holds the second, and `radius` is the median ring's, over the users' distance from their centre.
    """
    rng, config = np.random.default_rng(0), taste.TasteConfig()
    left_out = np.isin(
        np.arange(ratings.shape[0]), rng.permutation(np.flatnonzero(ratings.user_likes >= 2))[:strangers]
    )
    rest = ratings.where(~left_out[ratings.user])
    number = (np.cumsum(~left_out) - 1).astype(np.int32)
    rest = replace(rest, user=number[rest.user], shape=(int((~left_out).sum()), ratings.shape[1]))
    fitter = Fitter(rest, Settings())
    embedding = fitter.embedding("taste", 2)
    linker = Linker(
        rest, fitter.nearest(), None, fitter.mixture().segment, np.ones(sum(rest.shape), bool), config.links, 0
    )
    placer = taste.placer(linker, np.vstack([embedding.users, embedding.items]), config)
    rows = np.flatnonzero(left_out)
    halves = rings.halves(ratings.likes[rows], rng)
    first, second = np.split(placer.users(linker.users(np.full(2 * len(rows), -1), sp.csr_array(sp.vstack(halves)))), 2)
    radius = rings.DEVIATIONS * rings.spreads(first, halves[0], embedding.items, embedding.weights["ring_users"])[:, 0]
    return {
        "stated": float(embedding.weights["ring_holds"]),
        "held": float(np.mean(np.linalg.norm(first - second, axis=1) <= radius)),
        "radius": float(np.median(radius) / np.sqrt(embedding.users.var(axis=0).sum())),
    }


if __name__ == "__main__":
    print("| Data | Stated | Held | Radius |\n|---|---|---|---|")
    for dataset in (read_dataset(Path(argument)) for argument in sys.argv[1:]):
        found = of_strangers(dataset.ratings(), min(1000, len(dataset.users) // 4))
        print(f"| {dataset.name} | {found['stated']:.0%} | {found['held']:.0%} | {found['radius']:.2f} |", flush=True)
