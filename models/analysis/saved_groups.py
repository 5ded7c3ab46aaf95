"""
Groups that editors have named, for every version of a data set.

One that was drawn with the lasso keeps its members, by id, since a redrawn map would put others inside the outline.
One that was made of filters keeps those, so newer customers join it. Its members stand in where a filter no longer
applies, as when an attribute's bands have moved.
"""

from typing import Any

import numpy as np

from data.runs import Run
from models.analysis import groups, segments
from models.analysis.groups import SEGMENT, Group


def record(run: Run, group: Group, name: str) -> dict[str, Any]:
    """What to store. Segments go by their ids, which outlive their names."""
    found = segments.of(run)
    filters = {SEGMENT: [found.names[group["segment"]]]} if "segment" in group else dict(groups.filters(group))
    ids = [id for id, label in zip(found.ids, found.names, strict=True) if label in filters.get(SEGMENT, ())]
    filters.pop(SEGMENT, None)
    members = run.dataset.users["id"][groups.mask(run, group)].tolist()
    return {"name": name, "filters": filters, "segments": ids, "members": members}


def names(run: Run) -> dict[str, str]:
    """By id, in the order in which they were saved."""
    return {id: saved["name"] for id, saved in run.saved_groups.items()}


def mask(run: Run, id: str) -> np.ndarray:
    """(users,): nobody, if the group has been deleted."""
    saved = run.saved_groups.get(id, {})
    if filters := _filters(run, saved):
        return groups.mask(run, {"filters": filters})
    return run.dataset.users["id"].isin(saved.get("members", ())).to_numpy()


def _filters(run: Run, saved: dict[str, Any]) -> dict[str, list[str]]:
    """As this run spells them, or none if it lacks any."""
    found, known = segments.of(run), groups.filterable(run)
    labels = dict(zip(found.ids, found.names, strict=True))
    filters = dict(saved.get("filters", {}))
    if saved.get("segments"):
        filters[SEGMENT] = [labels.get(id, "") for id in saved["segments"]]
    fits = all(title in known and set(chosen) <= set(known[title].labels) for title, chosen in filters.items())
    return filters if fits else {}
