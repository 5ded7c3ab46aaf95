"""A product that does not exist yet: what it would be like, and where it would land. Needs no TensorFlow."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from data.history.dataset import LABELS
from data.store.runs import Run
from data.words import words_for
from models.analysis.items import basis
from models.core import likeness
from models.core.catalogue import PRICE
from models.core.factors import unit
from models.core.top_k import best
from models.embeddings import taste
from models.neighbours import dgn
from models.training.settings import Settings
from models.training.stored import stored_map


@dataclass(frozen=True, eq=False)
class Idea:
    """
    `similar` has the `row`, `name`, `strength` (1 for the first) and `basis` of each sold item that it is like,
    strongest first. `position` is (dims,) on the taste map. If nothing is like it, there is only the `reason`.
    """

    similar: pd.DataFrame
    position: np.ndarray | None = None
    reason: str = ""


def choices(run: Run) -> dict[str, list[str]]:
    """By column, the categories and brands that an idea can be given: those that count in this data."""
    items = run.dataset.items
    labelled = items.drop(columns=LABELS).select_dtypes(exclude="number")
    columns = [name for name in basis.columns_used(run) if name in labelled]
    return {name: sorted(items[name].explode().dropna().astype(str).unique()) for name in columns}


def takes_price(run: Run) -> bool:
    return PRICE in basis.columns_used(run)


def place(
    run: Run, name: str, categories: Mapping[str, str] | None = None, price: float | None = None, *, dims: int = 2
) -> Idea:
    """`categories` has a value for any of the columns in `choices`."""
    words, stored = words_for(run.dataset.kind), basis.stored_likeness(run)
    nothing = pd.DataFrame({"row": np.empty(0, int), "name": "", "strength": 0.0, "basis": ""})
    if stored is None:
        reason = "No names or categories tell which {items} go together here. Import a list of {items} that has them."
        return Idea(nothing, reason=words.fill(reason))
    settings, likes = Settings.from_manifest(run.settings), run.ratings.item_likes
    config, catalogue = settings.method("default"), stored.catalogue
    described = pd.DataFrame([{**(categories or {}), "name": name, PRICE: price}])
    cosines = catalogue.features @ catalogue.features_for(described).toarray()[0]
    factors = unit(likeness.kernel(cosines[stored.landmarks])[None] @ stored.coefficients)[0]
    scores = likeness.score(stored.factors @ factors, cosines, likes, config.likeness) * (likes > 0)
    nearest, top_scores = best(scores[None], likeness.LISTED)
    rows, strength = nearest[0], dgn.relative_strengths(top_scores.clip(0), config)[0]
    reasons = basis.in_catalogue(run, stored, [field.read(described) for field in catalogue.fields], factors, rows)
    listed = (reasons != "") & (strength > 0)
    if not listed.any():
        reason = "No {item} is like it. Try words that are in the names of your {items}, or a category."
        return Idea(nothing, reason=words.fill(reason))
    rows, strength = rows[listed], strength[listed] / strength[listed][0]
    names = run.dataset.items["name"].array.take(rows)
    similar = pd.DataFrame({"row": rows, "name": names, "strength": strength, "basis": reasons[listed]})
    return Idea(similar, taste.place_item(stored_map(run, dims=dims), likes, rows, strength, settings.model("taste")))
