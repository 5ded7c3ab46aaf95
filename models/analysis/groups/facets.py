"""All that users and items can be coloured and filtered by: their attributes, and how each customer buys."""

import numpy as np
import scipy.sparse as sp

from data.history.dataset import Side
from data.store.runs import Run
from models.analysis.customers import habits
from models.core.attributes import Attribute, attributes, banded
from models.core.cache import per_run
from models.training.artifacts import SEGMENTS
from models.training.stored import stored_segments

SEGMENT = "Taste segment"
DAYS = (30, 60, 90, 180, 365)
PERCENTAGES = (10, 25, 50, 75)


def by_title(run: Run, side: Side) -> dict[str, Attribute]:
    """By title. A column of the user's own goes before one of ours with the same title."""
    own = attributes(run, side)
    return own | _habits(run) | own if side == "users" and run.has(SEGMENTS) else own


def with_segment(run: Run) -> dict[str, Attribute]:
    """Those of users, led by their segment. Its labels are the segments' ids, which outlive their names."""
    return {SEGMENT: _by_segment(run)} | by_title(run, "users")


def has_all(known: dict[str, Attribute], filters: dict[str, list[str]]) -> bool:
    return all(title in known and all(map(known[title].knows, labels)) for title, labels in filters.items())


def passing(known: dict[str, Attribute], filters: dict[str, list[str]]) -> np.ndarray:
    """(users,): who has one of the labels of every filter. Nobody has a label that is not known."""
    found = np.ones(known[SEGMENT].member.shape[1], bool)
    for title, labels in filters.items():
        found &= title in known and known[title].mask(labels)
    return found


@per_run
def _by_segment(run: Run) -> Attribute:
    found = stored_segments(run)
    member = sp.csr_array(np.arange(len(found.ids))[:, None] == found.users, dtype=np.int8)
    return Attribute(SEGMENT, found.ids, member, activity=True)


@per_run
def _habits(run: Run) -> dict[str, Attribute]:
    table, noun = habits.table(run), "order" if run.ratings.events else "rating"
    found = [
        banded("Spend", table["spend"].round()),
        *([banded("Number of orders", table["orders"])] if run.ratings.events else []),
        banded(f"Days since the last {noun}", table["days_since"], DAYS),
        banded("Chance of returning, in %", table["chance"] * 100 // 1, PERCENTAGES),
    ]
    return {each.title: each for each in found if len(each.labels) > 1}
