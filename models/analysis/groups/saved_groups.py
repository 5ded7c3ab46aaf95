"""
Groups that editors have named, for every version of a data set.

One that was drawn with the lasso keeps its members, by id, since a redrawn map would put others inside the outline.
One that was made of filters keeps those, so newer customers join it. A filter on a number is kept as its range, such
as "500 and over", whatever the bands are later. Its members stand in where a filter no longer applies, as when its
column has gone.
"""

from typing import Any

import numpy as np
import scipy.sparse as sp

from data.store.runs import Run
from models.analysis.groups import facets
from models.core.attributes import Attribute
from models.core.cache import per_run

SAVED = "Saved group"


def names(run: Run) -> dict[str, str]:
    """By id, in the order in which they were saved."""
    return {id: saved["name"] for id, saved in run.saved_groups.items()}


def definition(run: Run, filters: dict[str, list[str]]) -> dict[str, Any]:
    """What a group's record holds of its filters. One built on another saved group keeps its members instead."""
    return {"filters": filters if facets.has_all(facets.with_segment(run), filters) else {}}


def filters(run: Run, id: str) -> dict[str, list[str]]:
    """Those that it was saved with: none, if it keeps its members."""
    return run.saved_groups.get(id, {}).get("filters") or {}


def follows_filters(run: Run, id: str) -> bool:
    """Whether it has filters, and they all apply to this run."""
    return bool(filters(run, id)) and facets.has_all(facets.with_segment(run), filters(run, id))


def mask(run: Run, id: str) -> np.ndarray:
    """(users,): nobody, if the group has been deleted."""
    if follows_filters(run, id):
        return facets.passing(facets.with_segment(run), filters(run, id))
    members = run.saved_groups.get(id, {}).get("members", ())
    return run.dataset.users["id"].isin(members).to_numpy()


@per_run
def as_attribute(run: Run) -> Attribute:
    """To filter by. Its labels are the groups' ids."""
    member = sp.csr_array(np.array([mask(run, id) for id in run.saved_groups]), dtype=np.int8)
    return Attribute(SAVED, list(run.saved_groups), member)
