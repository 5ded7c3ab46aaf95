"""
Groups that editors have named, for every version of a data set.

One that was drawn with the lasso keeps its members, by id, since a redrawn map would put others inside the outline.
One that was made of filters keeps those, so newer customers join it. Its members stand in where a filter no longer
applies, as when an attribute's bands have moved.
"""

import numpy as np

from data.store.runs import Run
from models.analysis.groups import facets


def names(run: Run) -> dict[str, str]:
    """By id, in the order in which they were saved."""
    return {id: saved["name"] for id, saved in run.saved_groups.items()}


def mask(run: Run, id: str) -> np.ndarray:
    """(users,): nobody, if the group has been deleted."""
    saved, known = run.saved_groups.get(id, {}), facets.with_segment(run)
    if saved.get("filters") and facets.has_all(known, saved["filters"]):
        return facets.passing(known, saved["filters"])
    return run.dataset.users["id"].isin(saved.get("members", ())).to_numpy()
