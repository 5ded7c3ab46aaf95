"""An item's neighbours as the page shows them: at a threshold, with their evidence, and one step further."""

import numpy as np
import pandas as pd

from data.runs import Run
from models.analysis.cache import per_run
from models.artifacts import NEIGHBOURS
from models.evaluation.names import METHOD_LISTS, METHODS
from models.evaluation.neighbour_studies import stored_lists
from models.neighbours.lists import Neighbours

BRANCHES, TWIGS = 6, 3


def passing(run: Run, row: int, nu: float | None) -> tuple[np.ndarray, np.ndarray]:
    """The rows and strengths of the neighbours whose strength, as displayed, is at least `nu`."""
    rows, strength = Neighbours.from_artifact(run.read(NEIGHBOURS)).of(row)
    strength = strength.astype(float).round(decimals(run))
    keep = strength >= (-np.inf if nu is None else nu)
    return rows[keep], strength[keep]


def table(run: Run, row: int, nu: float | None) -> pd.DataFrame:
    """Strongest first: `row`, `name`, `strength`, and `both`, the number of users who liked both."""
    rows, strength = passing(run, row, nu)
    fans = run.ratings.fans
    both = fans[rows] @ fans[[row]].toarray()[0]
    names = run.dataset.items["name"].array.take(rows)
    return pd.DataFrame({"row": rows, "name": names, "strength": strength, "both": both.astype(int)})


def by_method(run: Run, item: int, methods: list[str]) -> pd.DataFrame:
    """A row for each place in each method's list, indexed by the neighbour's row."""
    found = []
    for method in methods:
        rows, strengths = stored_lists(run.read(METHOD_LISTS), method).of(item)
        named = run.dataset.items.iloc[rows][["id", "name"]].set_axis(rows)
        scores = {"rank": range(1, len(rows) + 1), "similarity": strengths, "likes": run.ratings.item_likes[rows]}
        found.append(named.assign(method=METHODS[method], **scores))
    return pd.concat(found)[["method", "rank", "id", "name", "similarity", "likes"]]


def further(run: Run, row: int, nu: float | None) -> dict[int, list[int]]:
    """For each of the strongest few neighbours, its own strongest that have not been named yet."""
    first = passing(run, row, nu)[0][:BRANCHES].tolist()
    seen = {row, *first}
    tree = {}
    for branch in first:
        tree[branch] = [twig for twig in passing(run, branch, nu)[0].tolist() if twig not in seen][:TWIGS]
        seen.update(tree[branch])
    return tree


@per_run
def decimals(run: Run) -> int:
    """Enough to give the slider at least a hundred steps."""
    low, high = _extent(run)
    return max(0, 2 - int(np.floor(np.log10(high - low))))


def nu_range(run: Run) -> tuple[float, float]:
    """From where every listed neighbour passes to where nearly every item keeps fewer than five."""
    low, high = _extent(run)
    return round(low, decimals(run)), round(high, decimals(run))


@per_run
def _extent(run: Run) -> tuple[float, float]:
    lists = Neighbours.from_artifact(run.read(NEIGHBOURS))
    listed = lists.index >= 0
    if not listed.any():
        return 0.0, 1.0
    low = float(lists.strength[listed].min())
    fourth = lists.strength[listed[:, 0], :4].min(axis=1)
    high = float(np.quantile(fourth, 0.97))
    return low, high if high > low else max(float(lists.strength.max()), low + 1)
