"""Groups of users: a segment, those inside an outline on the map, or those who pass some filters."""

import re
from typing import Any

import numpy as np
import pandas as pd

from data.runs import Run
from data.words import words_for
from models.analysis import customers, facets, regions, segments
from models.analysis.attributes import Attribute
from models.analysis.cache import per_run
from models.artifacts import FORECAST

Group = dict[str, Any]
"""`{"segment": number}`, `{"outline": [[x, y], …]}`, `OVERDUE` or `{"filters": {attribute: [labels]}}`."""

SEGMENT = "Taste segment"
OVERDUE: Group = {"overdue": True}
VAGUE = re.compile(r"(under |-)?\d.*|under -.*|true|false|other|none|unknown|high|medium", re.IGNORECASE)


def mask(run: Run, group: Group) -> np.ndarray:
    """(users,): who is in the group. Nobody has a segment or a label that this run lacks."""
    if "segment" in group:
        return segments.of(run).users == group["segment"]
    if "outline" in group:
        return inside(segments.flat_map(run).users, group["outline"])
    if group == OVERDUE:
        return np.isin(np.arange(len(run.dataset.users)), overdue(run)["user"])
    known, passing = filterable(run), np.ones(len(run.dataset.users), bool)
    for title, labels in filters(group).items():
        passing &= title in known and known[title].mask(labels)
    return passing


def members(run: Run, group: Group) -> np.ndarray:
    return np.flatnonzero(mask(run, group))


def filterable(run: Run) -> dict[str, Attribute]:
    """The users' facets, led by their segment."""
    return {SEGMENT: _by_segment(run)} | facets.of(run, "users")


def overdue(run: Run) -> pd.DataFrame:
    """As `customers.overdue`, worked out once."""
    return _overdue(run, run.has(FORECAST))


@per_run
def _overdue(run: Run, _forecast: bool) -> pd.DataFrame:
    return customers.overdue(run)


@per_run
def _by_segment(run: Run) -> Attribute:
    found = segments.of(run)
    return Attribute(SEGMENT, found.names, regions.membership(found.users, len(found.names)), activity=True)


def filters(group: Group | None) -> dict[str, list[str]]:
    return {title: labels for title, labels in (group or {}).get("filters", {}).items() if labels}


def name(run: Run, group: Group) -> str:
    if "segment" in group:
        return dict(enumerate(segments.of(run).names)).get(group["segment"], "Unknown segment")
    if "outline" in group:
        return "Your lasso"
    if group == OVERDUE:
        return f"Overdue {words_for(run.dataset.kind).users}"
    chosen = (f"{column(title)}: {' or '.join(labels)}" for title, labels in filters(group).items())
    return ", ".join(chosen) or "Everyone"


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
    if title == SEGMENT or (re.search(r"[^\W\d]{4}", label) and not VAGUE.fullmatch(label)):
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
