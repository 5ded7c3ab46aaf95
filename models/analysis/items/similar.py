"""An item's neighbours as the page shows them: at a threshold, with their evidence, and one step further."""

import numpy as np
import pandas as pd

from data.store.runs import Run
from data.words import count, words_for
from models.analysis.items import basis
from models.core.cache import per_run
from models.neighbours.lists import FEWEST_LIKES, LISTED, Neighbours
from models.training.artifacts import METHOD_LISTS, NEIGHBOURS
from models.training.registry import METHOD_TITLES
from models.training.stored import stored_lists

COLUMNS = ["row", "name", "strength", "both", "basis"]
OPENING = 12  # neighbours, where no threshold is given
CLOSEST = 3  # neighbours, at the slider's end
BRANCHES, TWIGS = 6, 2
EVERY = -np.inf  # the threshold that all pass


def passing(run: Run, row: int, nu: float | None) -> tuple[np.ndarray, np.ndarray]:
    """The rows and strengths of the neighbours whose strength, as displayed, is at least `threshold`."""
    rows, strength = _listed(run, row)
    keep = strength >= threshold(run, row, nu)
    return rows[keep], strength[keep]


def threshold(run: Run, row: int, nu: float | None) -> float:
    """`nu`, or without one the ν at which the item has about a dozen neighbours."""
    return _nth_strength(run, row, OPENING) if nu is None else nu


def nu_range(run: Run, row: int) -> tuple[float, float]:
    """From where all of the item's neighbours pass to where only the closest few do."""
    low = _nth_strength(run, row, LISTED)
    return low, max(_nth_strength(run, row, CLOSEST), round(low + 10 ** -decimals(run), decimals(run)))


def credit(run: Run) -> str:
    """What found the run's neighbours. A template for `Words.fill`."""
    if run.settings.get("dgn") == "published":
        return "Found from the gradients of the DGN network, as its paper describes."
    found = "Found by a ridge regression on which {items} are {liked} together"
    if run.read(NEIGHBOURS).facts.get("method") != "closed-form":
        found += ", which the DGN network then fine-tunes. The regression does most of the work"
    if basis.columns_used(run):
        found += ". The fewer {fans} there are, the more the catalogue counts"
    return f"{found}."


def why_none(run: Run, row: int) -> str:
    """For an item that has no neighbours at any threshold."""
    fans, words = int(run.ratings.item_likes[row]), words_for(run.dataset.kind)
    if fans >= FEWEST_LIKES:
        by_fans = f"Its {count(fans, words.fan)} have no more in common than chance would give"
    else:
        by_fans = f"With {count(fans, words.fan)}, a list would be chance"
    if basis.columns_used(run):
        return f"{by_fans}, and nothing in the catalogue is like it."
    return f"{by_fans}, and no names or categories tell which {words.items} go together here."


def table(run: Run, row: int, nu: float | None) -> pd.DataFrame:
    """Strongest first: `row`, `name`, `strength`, `both`, the users who liked both, and the link's `basis` in words."""
    found = _links(run, row)
    found = found[found["strength"] >= threshold(run, row, nu)].reset_index(drop=True)
    return found.assign(name=run.dataset.items["name"].array.take(found["row"]))[COLUMNS]


def by_method(run: Run, item: int, methods: list[str]) -> pd.DataFrame:
    """A row for each place in each method's list, indexed by the neighbour's row."""
    found = []
    for method in methods:
        rows, strengths = stored_lists(run.read(METHOD_LISTS), method).listed(item)
        named = run.dataset.items.iloc[rows][["id", "name"]].set_axis(rows)
        scores = {"rank": range(1, len(rows) + 1), "similarity": strengths, "likes": run.ratings.item_likes[rows]}
        found.append(named.assign(method=METHOD_TITLES[method], **scores))
    return pd.concat(found)[["method", "rank", "id", "name", "similarity", "likes"]]


def further(run: Run, row: int, nu: float | None) -> dict[int, dict[int, float]]:
    """For each of the strongest few neighbours, its own strongest that are not shown yet, with their strengths."""
    shown = passing(run, row, nu)[0].tolist()
    seen, tree = {row, *shown}, {}
    for branch in shown[:BRANCHES]:
        listed = zip(*(each.tolist() for each in _listed(run, branch)), strict=True)
        tree[branch] = dict([(twig, strength) for twig, strength in listed if twig not in seen][:TWIGS])
        seen.update(tree[branch])
    return tree


@per_run
def decimals(run: Run) -> int:
    """Three significant figures of a typical item's strongest neighbour."""
    lists = Neighbours.from_artifact(run.read(NEIGHBOURS))
    strongest = lists.strength[lists.index[:, 0] >= 0, 0]
    typical = float(np.median(strongest)) if len(strongest) else 0
    return max(0, 2 - int(np.floor(np.log10(typical)))) if typical > 0 else 2


@per_run
def _links(run: Run, row: int) -> pd.DataFrame:
    """Those that rest on something. The published method's lists, and an earlier release's, are shown whole."""
    artifact = run.read(NEIGHBOURS)
    rows, strength = Neighbours.from_artifact(artifact).listed(row)
    found = basis.explain(run, row, rows).assign(row=rows, strength=strength.astype(float).round(decimals(run)))
    if "catalogue" not in artifact.facts or artifact.facts["method"] == "published":
        return found
    return found[found["beats_chance"]]


def _listed(run: Run, row: int) -> tuple[np.ndarray, np.ndarray]:
    found = _links(run, row)
    return found["row"].to_numpy(), found["strength"].to_numpy()


def _nth_strength(run: Run, row: int, place: int) -> float:
    """Or the last, of a shorter list."""
    strength = _listed(run, row)[1][:place]
    return float(strength[-1]) if len(strength) else 0.0


def strengths(run: Run, rows: np.ndarray) -> np.ndarray:
    """(rows, rows): each pair's strength in either one's list, whichever is greater."""
    lists = Neighbours.from_artifact(run.read(NEIGHBOURS))
    listed = ((lists.index[rows, :, None] == rows) * lists.strength[rows, :, None]).sum(axis=1)
    return np.maximum(listed, listed.T).astype(float)
