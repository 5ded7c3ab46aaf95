"""Product families: the phrases and categories of the catalogue whose items lie together on a map."""

from dataclasses import dataclass, replace

import numpy as np

from data.store.runs import Run
from models.core.attributes import attributes
from models.core.cache import per_run
from models.segments import terms
from models.segments.terms import Term
from models.training.stored import stored_map

MOST_ITEMS = 3000  # the best known, whose places are the surest
MOST_TERMS = 500  # those with the most likes
MOST_FAMILIES = 150
FEWEST_MEMBERS = 4
NEARBY = {2: 0.2, 3: 0.3}  # by dimensions: a family's radius, in the items' median distance from their middle
TRIED = 40  # of a term's items, as the middle of its family
TOGETHER = 0.5  # the share of a term's items that lie together, or of the items there that have the term
LIFT = 3  # how much commoner a term must be there than on the whole map
SAME = 0.5  # the share of a family's items that a better one must hold to replace it


@dataclass(frozen=True, eq=False)
class Family:
    name: str
    items: np.ndarray  # the rows of those that lie together
    at: np.ndarray  # (dims,): their middle
    weight: float


@per_run
def families(run: Run, model: str, dims: int, fewest_likes: int = 1) -> list[Family]:
    """The weightiest first: those with many likes and few items elsewhere. Only items with `fewest_likes` count."""
    rows, candidates = _candidates(run, fewest_likes)
    if not candidates:
        return []
    points, likes = stored_map(run, model, dims).items[rows], run.ratings.item_likes[rows]
    radius = NEARBY[dims] * float(np.median(np.linalg.norm(points - np.median(points, axis=0), axis=1)))
    found = [family for term in candidates if (family := _gathered(term, points, likes, radius))]
    kept: list[Family] = []
    claimed = np.zeros(len(rows), bool)
    for family in sorted(found, key=lambda each: -each.weight):
        if claimed[family.items].mean() < SAME and all(family.name != other.name for other in kept):
            claimed[family.items] = True
            kept.append(replace(family, items=rows[family.items]))
    return kept[:MOST_FAMILIES]


@per_run
def _candidates(run: Run, fewest_likes: int) -> tuple[np.ndarray, list[Term]]:
    """The rows of the items that count, most liked first, and terms whose items are places among those rows."""
    likes = run.ratings.item_likes
    rows = np.argsort(-likes, kind="stable")[: min(MOST_ITEMS, np.count_nonzero(likes >= fewest_likes))]
    places = np.full(len(likes), -1)
    places[rows] = np.arange(len(rows))
    labels = [term for attribute in terms.categories(attributes(run, "items").values()) for term in attribute]
    found = [replace(term, items=np.setdiff1d(places[term.items], -1)) for term in labels]
    found += terms.phrases(run.dataset.items.iloc[rows])
    found = [term for term in found if len(term.items) >= FEWEST_MEMBERS]
    return rows, sorted(found, key=lambda term: -likes[rows[term.items]].sum())[:MOST_TERMS]


def _gathered(term: Term, points: np.ndarray, likes: np.ndarray, radius: float) -> Family | None:
    """The term's items round its densest spot, if they make a family."""
    own = points[term.items]
    near = np.linalg.norm(own[:TRIED, None] - own, axis=2) <= radius
    members = term.items[near[near.sum(axis=1).argmax()]]
    if len(members) < FEWEST_MEMBERS:
        return None
    middle = points[members].mean(axis=0)
    squared_distances = sum(np.square(axis - centre) for axis, centre in zip(points.T, middle, strict=True))
    all_there = int(np.count_nonzero(squared_distances <= radius**2))
    recall, precision = len(members) / len(own), len(members) / max(all_there, len(members))
    if max(recall, precision) < TOGETHER or precision < LIFT * len(own) / len(points):
        return None
    weight = float(likes[members].sum()) * recall
    return Family(term.text, members, middle, weight if term.thing else weight / 2)
