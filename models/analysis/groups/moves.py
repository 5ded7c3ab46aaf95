"""Who changed segment between two periods, or at an update."""

import numpy as np
import pandas as pd

from data.store.runs import Run
from models.analysis.periods import Comparison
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
    found = stored_segments(run)
    base = run.base() if compared.update and run.incremental else None
    if base and base.version != run.version and set(stored_segments(base).ids) <= set(found.ids):
        places = pd.Index(base.dataset.users["id"]).get_indexer(run.dataset.users["id"])
        numbers = np.array([found.ids.index(id) for id in stored_segments(base).ids])
        return np.where(places >= 0, numbers[stored_segments(base).users[places]], -1), found.users
    old, new = (
        assign_segments(run, run.dataset.ratings(run.settings["like"], run.dataset.pairs_between(until=each.end)).likes)
        for each in (compared.first, compared.second)
    )
    if compared.update:  # so that the sizes are those that Explore shows
        return np.where(old == new, found.users, old), found.users
    return old, new
