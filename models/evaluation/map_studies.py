"""The metrics of one model at one size, from a fit that never saw the held-out ratings."""

import numpy as np

from data.folders import Artifact
from data.ratings import Ratings
from models.context import FitContext
from models.embeddings.embedding import Embedding
from models.evaluation import error, spread
from models.evaluation.ranking import Ranking
from models.progress import Tick, span


def metrics(context: FitContext, tick: Tick, *, model: str, dims: int) -> Artifact:
    """Facts only. A metric that the held-out ratings cannot give is None."""
    embedding = context.train.embedding(model, dims, span(tick, 0, 0.8))
    ranking = Ranking(context.train.ratings, context.held)
    ranks = {
        "ranking": ranking.of_predictions(embedding),
        "nearest_ten": ranking.of_distance(embedding),
        "near_is_liked": ranking.near_is_liked(embedding),
    }
    return Artifact(facts=_errors(embedding, context.held) | _spreads(embedding) | ranks | ranking.counts)


def _errors(embedding: Embedding, held: Ratings) -> dict[str, float | None]:
    if held.events or not len(held):
        return {"mae": None, "rmse": None}
    predicted = embedding.predict(held.user, held.item)
    return {"mae": error.mae(predicted, held.value), "rmse": error.rmse(predicted, held.value)}


def _spreads(embedding: Embedding) -> dict[str, float]:
    whole_map = np.vstack([embedding.users, embedding.items])
    found = {}
    for side, points in (("users", embedding.users), ("items", embedding.items)):
        found[f"unpacking_{side}"] = spread.unpacking(points)
        found[f"legible_{side}"] = spread.legibility(points, whole_map)
    return found
