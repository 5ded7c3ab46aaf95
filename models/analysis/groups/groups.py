"""Groups of users: a segment, those inside an outline on the map, those who pass some filters, and a few more."""

import re
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from data.store.runs import Run
from data.words import words_for
from models.analysis import periods
from models.analysis.customers import habits
from models.analysis.groups import facets, moves, saved_groups
from models.analysis.groups.facets import SEGMENT
from models.core.attributes import Attribute
from models.core.cache import per_run
from models.training.stored import stored_map, stored_segments

Group = dict[str, Any]
"""
`{"segment": number}`, `{"outline": [[x, y], …]}`, `{"filters": {attribute: [labels]}}`, `{"saved": id}`, `OVERDUE`, or
`{"moved": [from, to], "between": keys}` for those who changed segment between two periods.
"""

SAVED = "Saved group"
OVERDUE: Group = {"overdue": True}
VAGUE = re.compile(r"(under |-)?\d.*|under -.*|true|false|other|none|unknown|high|medium", re.IGNORECASE)


def mask(run: Run, group: Group) -> np.ndarray:
    """(users,): who is in the group. Nobody has a segment or a label that this run lacks."""
    if "segment" in group:
        return stored_segments(run).users == group["segment"]
    if "outline" in group:
        return inside(stored_map(run).users, group["outline"])
    if group == OVERDUE:
        return np.isin(np.arange(len(run.dataset.users)), overdue(run)["user"])
    if "saved" in group:
        return saved_groups.mask(run, group["saved"])
    if "moved" in group:
        compared = periods.comparison(run, group["between"])
        return moves.movers(run, compared, *group["moved"]) if compared else np.zeros(len(run.dataset.users), bool)
    return facets.passing(filterable(run), filters(group))


def members(run: Run, group: Group) -> np.ndarray:
    return np.flatnonzero(mask(run, group))


def filterable(run: Run) -> dict[str, Attribute]:
    """The users' facets, with their segment and their saved groups, whose labels are ids."""
    return ({SAVED: _by_saved(run)} if run.saved_groups else {}) | facets.with_segment(run)


def exists(run: Run, group: Group) -> bool:
    """Whether the run has all that the group refers to."""
    if "saved" in group:
        return group["saved"] in run.saved_groups
    numbers = [group["segment"]] if "segment" in group else group.get("moved", [])
    return max(numbers, default=0) < len(stored_segments(run).ids) and facets.has_all(filterable(run), filters(group))


@per_run
def overdue(run: Run) -> pd.DataFrame:
    return habits.overdue(run)


@per_run
def _by_saved(run: Run) -> Attribute:
    member = sp.csr_array(np.array([saved_groups.mask(run, id) for id in run.saved_groups]), dtype=np.int8)
    return Attribute(SAVED, list(run.saved_groups), member)


def filters(group: Group | None) -> dict[str, list[str]]:
    return {title: labels for title, labels in (group or {}).get("filters", {}).items() if labels}


def name(run: Run, group: Group) -> str:
    if "segment" in group:
        return dict(enumerate(stored_segments(run).names)).get(group["segment"], "Unknown segment")
    if "outline" in group:
        return "Your lasso"
    if "saved" in group:
        return spoken(run, SAVED, group["saved"])
    if "moved" in group:
        return "Moved from {} to {}".format(*(name(run, {"segment": number}) for number in group["moved"]))
    if group == OVERDUE:
        return f"Overdue {words_for(run.dataset.kind).users}"
    chosen = {
        title: " or ".join(spoken(run, title, each) for each in labels) for title, labels in filters(group).items()
    }
    return ", ".join(f"{column(title)}: {labels}" for title, labels in chosen.items()) or "Everyone"


def spoken(run: Run, title: str, label: str) -> str:
    """A filter's label, or the name of the segment or the saved group whose id it is."""
    if title == SEGMENT:
        found = stored_segments(run)
        return dict(zip(found.ids, found.names, strict=True)).get(label, "Unknown segment")
    return saved_groups.names(run).get(label, "Deleted group") if title == SAVED else label


def names(run: Run, group: Group, versus: Group | None) -> tuple[str, str]:
    """What to call two groups that are compared, so that they can be told apart."""
    if versus and "outline" in group and "outline" in versus:
        return "First lasso", "Second lasso"
    return name(run, group), name(run, versus) if versus else "Everyone else"


def title(run: Run, group: Group, versus: Group | None) -> str:
    first, second = names(run, group, versus)
    return f"{first} against {second}" if versus else first


def phrase(title: str, label: str) -> str:
    """A label in words that stand alone: "Female", but "Age 18–24" and "Newsletter yes"."""
    if title in (SEGMENT, SAVED):
        return label
    if re.search(r"[^\W\d]{4}", label) and not VAGUE.fullmatch(label):
        return label[0].upper() + label[1:]
    return f"{column(title)} {label.replace('Under', 'under')}"


def column(title: str) -> str:
    """The column behind an attribute, which "Age" and "Age, under and over 40" share."""
    return title.partition(", under and over")[0]


def inside(points: np.ndarray, outline: list[list[float]]) -> np.ndarray:
    """(points,): which lie within the outline, by the even-odd rule."""
    found = np.zeros(len(points), bool)
    if len(outline) < 3:
        return found
    corners = np.asarray(outline, float)
    near = np.flatnonzero(((points >= corners.min(0)) & (points <= corners.max(0))).all(1))
    near = near[np.argsort(points[near, 1])]  # so that each edge looks only at the points level with it
    x, y = points[near].T.astype(float)
    for (x0, y0), (x1, y1) in zip(corners, np.roll(corners, 1, axis=0), strict=True):
        if y0 != y1:
            level = slice(*np.searchsorted(y, sorted((y0, y1))))
            found[near[level]] ^= x[level] < x0 + (y[level] - y0) * (x1 - x0) / (y1 - y0)
    return found
