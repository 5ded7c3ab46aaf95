"""The figures of one model at one size, from a fit that never saw the held-out ratings."""

import numpy as np

from data.folders import Part
from data.ratings import Ratings
from models.bench import Bench
from models.embedding import Embedding
from models.maps import rules
from models.measures import error, spread
from models.measures.ranking import Ranking
from models.progress import Tick, span


def figures(bench: Bench, tick: Tick, *, model: str, dims: int) -> Part:
    """Facts only. A figure that the held-out ratings cannot give is None."""
    embedding = bench.train.embedding(model, dims, span(tick, 0, 0.8))
    ranking = Ranking(bench.train.ratings, bench.held)
    ranks = {
        "ranking": ranking.of_predictions(embedding),
        "nearest_ten": ranking.of_distance(embedding),
        "near_is_liked": ranking.near_is_liked(embedding),
    }
    return Part(facts=_errors(embedding, bench.held) | _spreads(embedding) | ranks | ranking.counts)


def _errors(embedding: Embedding, held: Ratings) -> dict[str, float | None]:
    if held.events or not len(held):
        return {"mae": None, "rmse": None}
    predicted = rules.predict(embedding, held.user, held.item)
    return {"mae": error.mae(predicted, held.value), "rmse": error.rmse(predicted, held.value)}


def _spreads(embedding: Embedding) -> dict[str, float]:
    whole_map = np.vstack([embedding.users, embedding.items])
    found = {}
    for side, points in (("users", embedding.users), ("items", embedding.items)):
        found[f"unpacking_{side}"] = spread.unpacking(points)
        found[f"legible_{side}"] = spread.legibility(points, whole_map)
    return found
