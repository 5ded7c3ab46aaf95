"""Groups of users: a segment, those inside an outline on the map, those who pass some filters, and a few more."""

import re
from abc import abstractmethod
from collections.abc import Sequence
from typing import Annotated, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field

from data.store.runs import Run
from data.words import words_for
from models.analysis import periods
from models.analysis.customers import habits
from models.analysis.groups import facets, moves, saved_groups
from models.analysis.groups.facets import SEGMENT
from models.analysis.groups.saved_groups import SAVED
from models.analysis.selection import Number, Reference, Row, Selection, same_map
from models.core.attributes import Attribute, current_title
from models.core.cache import per_run
from models.training.artifacts import SEGMENTS
from models.training.stored import stored_map, stored_segments

PeriodKeys = Annotated[list[str], Field(max_length=2)]

VAGUE = re.compile(r"(under |-)?\d.*|under -.*|true|false|other|none|unknown|high|medium", re.IGNORECASE)


class Group(Reference):
    """Some of a run's users. A kind of group is a subclass, listed in `AnyGroup`."""

    @abstractmethod
    def mask(self, run: Run) -> np.ndarray:
        """(users,): who is in the group. Nobody has a segment or a label that this run lacks."""

    @abstractmethod
    def name(self, run: Run) -> str: ...

    def members(self, run: Run) -> np.ndarray:
        return np.flatnonzero(self.mask(run))

    def description(self, run: Run) -> str:
        """What there is to say of it besides its name."""
        return ""

    def as_filters(self, run: Run) -> dict[str, list[str]]:
        """The labels that define the group, by the title of their attribute. Empty if filters cannot express it."""
        return {}


class Segment(Group):
    segment: Row

    def mask(self, run: Run) -> np.ndarray:
        return stored_segments(run).users == self.segment

    def name(self, run: Run) -> str:
        return stored_segments(run).names[self.segment] if self.exists(run) else "Unknown segment"

    def description(self, run: Run) -> str:
        return stored_segments(run).sentences[self.segment] if self.exists(run) else ""

    def as_filters(self, run: Run) -> dict[str, list[str]]:
        return {SEGMENT: [stored_segments(run).ids[self.segment]]} if self.exists(run) else {}

    def exists(self, run: Run) -> bool:
        return self.segment < len(stored_segments(run).ids)

    def in_newer_run(self, old: Run, new: Run) -> Self | None:
        id, newer_ids = stored_segments(old).ids[self.segment], stored_segments(new).ids
        return self.changed(segment=newer_ids.index(id)) if id in newer_ids else None


class Outline(Group):
    """Those within these corners on the 2D map."""

    outline: Annotated[list[tuple[Number, Number]], Field(min_length=3)]

    def mask(self, run: Run) -> np.ndarray:
        return inside(stored_map(run).users, self.outline)

    def name(self, run: Run) -> str:
        return "Your lasso"

    def in_newer_run(self, old: Run, new: Run) -> Self | None:
        return self if same_map(old, new) else None


class Filters(Group):
    """Those who have one of the labels of every attribute. With no filters, that is everyone."""

    filters: dict[str, list[str]]

    def mask(self, run: Run) -> np.ndarray:
        return facets.passing(filterable(run), self.as_filters(run))

    def name(self, run: Run) -> str:
        parts = []
        for title, labels in self.as_filters(run).items():
            alternatives = " or ".join(spoken(run, title, label) for label in labels)
            parts.append(f"{column(title)}: {alternatives}")
        return ", ".join(parts) or "Everyone"

    def as_filters(self, run: Run) -> dict[str, list[str]]:
        return {title: labels for title, labels in self.filters.items() if labels}

    def exists(self, run: Run) -> bool:
        return facets.has_all(filterable(run), self.as_filters(run))

    def upgraded(self, run: Run) -> Self:
        """Links of 0.1 call segments by their given names, and the count of purchases by its title for ratings."""
        filters = {current_title(run, title): labels for title, labels in self.filters.items()}
        if SEGMENT in filters and run.has(SEGMENTS):
            found = stored_segments(run)
            id_of = dict(zip(found.given_names, found.ids, strict=True))
            filters[SEGMENT] = [id_of.get(label, label) for label in filters[SEGMENT]]
        return self.changed(filters=filters)


class Saved(Group):
    """A group that an editor has saved, by its id."""

    saved: str

    def mask(self, run: Run) -> np.ndarray:
        return saved_groups.mask(run, self.saved)

    def name(self, run: Run) -> str:
        return spoken(run, SAVED, self.saved)

    def description(self, run: Run) -> str:
        filters = saved_groups.filters(run, self.saved)
        if saved_groups.follows_filters(run, self.saved):
            return f"Whoever passes these filters today. {Filters(filters=filters).name(run)}."
        if filters:
            return "Its filters do not apply to this map, so it has the members that it had when it was saved."
        return "It has the members that it was saved with."

    def as_filters(self, run: Run) -> dict[str, list[str]]:
        return {SAVED: [self.saved]}

    def exists(self, run: Run) -> bool:
        return self.saved in run.saved_groups


class Overdue(Group):
    """Valuable customers who have been away for longer than is usual for them."""

    overdue: Literal[True] = True

    def mask(self, run: Run) -> np.ndarray:
        return np.isin(np.arange(len(run.dataset.users)), overdue(run)["user"])

    def name(self, run: Run) -> str:
        return f"Overdue {words_for(run.dataset.kind).users}"

    def exists(self, run: Run) -> bool:
        """Only dated orders have a rhythm."""
        return run.ratings.events and run.dataset.has_dates


class Moved(Group):
    """Those who went from one segment to another, between two periods or at the last update."""

    moved: tuple[Row, Row]
    between: PeriodKeys

    def mask(self, run: Run) -> np.ndarray:
        compared = periods.comparison(run, self.between)
        if compared is None:
            return np.zeros(len(run.dataset.users), bool)
        return moves.movers(run, compared, *self.moved)

    def name(self, run: Run) -> str:
        source, target = (Segment(segment=number).name(run) for number in self.moved)
        return f"Moved from {source} to {target}"

    def exists(self, run: Run) -> bool:
        return Segment(segment=max(self.moved)).exists(run)

    def in_newer_run(self, old: Run, new: Run) -> None:
        return None


AnyGroup = Segment | Outline | Filters | Saved | Overdue | Moved
"""Each kind is told from the others by the names of its fields."""


class GroupSelection(Selection):
    """A group against another, or else against everyone outside it."""

    kind: Literal["group"] = "group"
    group: AnyGroup
    versus: AnyGroup | None = None

    @property
    def groups(self) -> list[Group]:
        return [self.group, self.versus] if self.versus else [self.group]

    def names(self, run: Run) -> tuple[str, str]:
        """What to call the two sides, so that they can be told apart."""
        if isinstance(self.group, Outline) and isinstance(self.versus, Outline):
            return "First lasso", "Second lasso"
        return self.group.name(run), self.versus.name(run) if self.versus else "Everyone else"

    def title(self, run: Run) -> str:
        first, second = self.names(run)
        return f"{first} against {second}" if self.versus else first

    def exists(self, run: Run) -> bool:
        return run.has(SEGMENTS) and all(group.exists(run) for group in self.groups)

    def in_newer_run(self, old: Run, new: Run) -> Self | None:
        group = self.group.in_newer_run(old, new)
        versus = self.versus.in_newer_run(old, new) if self.versus else None
        return self.changed(group=group, versus=versus) if group else None

    def upgraded(self, run: Run) -> Self:
        return self.changed(group=self.group.upgraded(run), versus=self.versus.upgraded(run) if self.versus else None)


def filterable(run: Run) -> dict[str, Attribute]:
    """The users' facets, with their segment and their saved groups, whose labels are ids."""
    return ({SAVED: saved_groups.as_attribute(run)} if run.saved_groups else {}) | facets.with_segment(run)


@per_run
def overdue(run: Run) -> pd.DataFrame:
    return habits.overdue(run)


def spoken(run: Run, title: str, label: str) -> str:
    """A filter's label, or the name of the segment or the saved group whose id it is."""
    if title == SEGMENT:
        found = stored_segments(run)
        return dict(zip(found.ids, found.names, strict=True)).get(label, "Unknown segment")
    return saved_groups.names(run).get(label, "Deleted group") if title == SAVED else label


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


def inside(points: np.ndarray, outline: Sequence[Sequence[float]]) -> np.ndarray:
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
