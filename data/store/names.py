"""
The names that people give to segments. Each is stored with some of its members, and follows them to any map.

A record has the `name`, a sample of the `members` by id, and their `share` of all users at the time.
"""

from typing import Any

import numpy as np
import pandas as pd

MOST_MEMBERS = 2000
LEAST_PRESENT = 0.1  # of the members. With fewer on a map, it is of other people
SAME = 0.4  # the share of their members that two segments must have in common to be one segment


def record(name: str, user_ids: pd.Series, is_member: np.ndarray) -> dict[str, Any]:
    members = user_ids[is_member]
    sample = members.sample(min(len(members), MOST_MEMBERS), random_state=0).sort_index()
    return {"name": name, "members": sample.tolist(), "share": float(is_member.mean())}


def placed(records: dict[str, Any], user_ids: pd.Series, segment: np.ndarray, ids: list[str]) -> dict[str, str]:
    """
    For each segment that has a typed name, by its id, the id of that name's record. `segment` is (users,).

    A record is kept under the id of the segment that was named, which later maps inherit. It stays with that segment
    while its members are on the map. Otherwise it goes to the free segment that has most in common with them.
    """
    shares, index = np.bincount(segment, minlength=len(ids)) / len(segment), pd.Index(user_ids)
    claims = []  # of a record on a segment, each with its strength
    for key, named in records.items():
        rows = index.get_indexer(pd.Index(named["members"], dtype="str"))
        rows = rows[rows >= 0]
        if len(rows) < LEAST_PRESENT * len(named["members"]):
            continue
        if key in ids:
            claims.append((np.inf, key, key))
        elif len(rows):
            common = np.bincount(segment[rows], minlength=len(ids)) / len(rows) * named["share"]
            overlap = 2 * common / (named["share"] + shares)
            claims += [(float(overlap[number]), ids[number], key) for number in np.flatnonzero(overlap >= SAME)]
    return _settled(claims)


def _settled(claims: list[tuple[float, str, str]]) -> dict[str, str]:
    """The strongest go first. A segment has one name, and a name one segment."""
    found: dict[str, str] = {}
    for _, id, key in sorted(claims, reverse=True):
        if id not in found and key not in found.values():
            found[id] = key
    return found
