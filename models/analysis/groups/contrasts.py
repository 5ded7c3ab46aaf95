"""A group of users set against another group, or against everyone else."""

from dataclasses import dataclass

import numpy as np

from data.store.runs import Run
from data.words import percents
from models.analysis import sales
from models.analysis.groups import differences, groups
from models.analysis.groups.differences import Finding
from models.analysis.groups.groups import Group, Segment
from models.core.cache import per_run
from models.training.stored import stored_segments

LISTED = 10


@dataclass(frozen=True, eq=False)
class Contrast:
    """Each pair of values is for the first group and the second. `shared` users are in both."""

    sizes: tuple[int, int]
    shared: int
    sales: tuple[sales.Sales, sales.Sales]
    traits: dict[str, list[Finding]]
    kinds: list[Finding]
    favourites: tuple[list[Finding], list[Finding]]

    @property
    def marks(self) -> list[tuple[str, Finding]]:
        """For each demographic column, the label that is most clearly commoner in the first group, if any is."""
        found = [(title, each) for title, labels in self.traits.items() for each in labels if each.real and each.more]
        clearest: dict[str, tuple[str, Finding]] = {}
        for title, finding in sorted(found, key=lambda pair: pair[1].log_p):
            clearest.setdefault(groups.column(title), (title, finding))
        return list(clearest.values())

    @property
    def preferred(self) -> list[str]:
        """The kinds of item that take a larger share of the first group's likes, largest gap first."""
        return [each.label for each in self.kinds if each.more]


def trait(title: str, finding: Finding) -> str:
    """Such as "62% Female (others 28%)"."""
    ours, theirs = percents(*finding.shares)
    return f"{ours} {groups.phrase(title, finding.label)} (others {theirs})"


def compare(run: Run, group: Group, versus: Group | None = None) -> Contrast:
    """A demographic that either group was filtered by is left out, since it differs by definition."""
    if versus is None and isinstance(group, Segment) and group.exists(run):
        return _of_segment(run, group.segment)
    first = group.mask(run)
    given = {groups.column(title) for each in (group, versus) if each for title in each.as_filters(run)}
    return _compare(run, first, ~first if versus is None else versus.mask(run), given)


def of_segments(run: Run) -> list[Contrast]:
    return [_of_segment(run, segment) for segment in range(len(stored_segments(run).names))]


@per_run
def _of_segment(run: Run, segment: int) -> Contrast:
    inside = stored_segments(run).users == segment
    return _compare(run, inside, ~inside, set())


def _compare(run: Run, first: np.ndarray, second: np.ndarray, given: set[str]) -> Contrast:
    ours, theirs = _apart(first, second), _apart(second, first)
    if (ours & theirs).any():  # the same users twice
        theirs = np.zeros_like(theirs)
    traits = differences.traits(run, ours, theirs)
    return Contrast(
        sizes=(int(first.sum()), int(second.sum())),
        shared=int((first & second).sum()),
        sales=(sales.totals(run, "users", np.flatnonzero(first)), sales.totals(run, "users", np.flatnonzero(second))),
        traits={title: found for title, found in traits.items() if groups.column(title) not in given},
        kinds=differences.kinds(run, ours, theirs),
        favourites=differences.favourites(run, ours, theirs, LISTED),
    )


def _apart(group: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The tests need separate groups. One that lies within the other stays whole, and meets the rest of the other."""
    alone = group & ~other
    return alone if alone.any() else group
