"""Who changed segment between two periods, or at an update."""

import numpy as np
import pandas as pd

from data.store.runs import Run
from models.analysis.periods import Comparison
from models.core.cache import per_run
from models.training.stored import assign_segments, stored_segments


def counted(run: Run, compared: Comparison) -> pd.DataFrame:
    """A row for each pair of segments that anyone moved between, largest first: `from`, `to` and `users`."""
    old, new = memberships(run, compared)
    moved = pd.DataFrame({"from": old, "to": new})[(old != new) & (old >= 0) & (new >= 0)]
    return moved.value_counts().rename("users").reset_index()


def movers(run: Run, compared: Comparison, source: int, target: int) -> np.ndarray:
    """(users,): who went from the one segment to the other."""
    old, new = memberships(run, compared)
    return (old == source) & (new == target)


def memberships(run: Run, compared: Comparison) -> tuple[np.ndarray, np.ndarray]:
    """
    Each user's segment at the end of either stretch, or -1 before their first like.

    Where the map was carried on, these are the segments that each version shows. Otherwise today's segments are
    applied to the history up to each date, so that a border that was redrawn moves nobody.
    """
    segments = stored_segments(run)
    parent = run.parent() if compared.update and run.incremental else None
    if parent and parent.version != run.version and set(stored_segments(parent).ids) <= set(segments.ids):
        return _in_parent_run(run, parent), segments.users
    old, new = (_by_history(run, each.end) for each in (compared.first, compared.second))
    if compared.update:  # so that the sizes are those that Explore shows
        return np.where(old == new, segments.users, old), segments.users
    return old, new


def _in_parent_run(run: Run, parent: Run) -> np.ndarray:
    """(users,): the segment that the parent run shows each user in, by today's numbers, or -1 for a newcomer."""
    earlier = stored_segments(parent)
    numbers = np.array([stored_segments(run).ids.index(id) for id in earlier.ids])
    rows = pd.Index(parent.dataset.users["id"]).get_indexer(run.dataset.users["id"])
    return np.where(rows >= 0, numbers[earlier.users[rows]], -1)


@per_run
def _by_history(run: Run, until: pd.Timestamp) -> np.ndarray:
    """(users,): the segment that fits each user's likes from before this time."""
    pairs = run.dataset.pairs_between(until=until)
    return assign_segments(run, run.dataset.ratings(run.settings["like"], pairs).likes)
