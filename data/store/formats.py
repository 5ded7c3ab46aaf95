"""
What earlier releases wrote, as today's code reads it. No other module knows that there were other formats.

Format 1 kept a row for each pair and no history. Format 2 kept the history without its guests, and segments' names
without their members. Their versions, runs and artifacts are upgraded as they are read, and stay on disk as they are.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from data import disk
from data.history.interactions import COLUMNS
from data.history.ratings import Ratings
from data.store import names
from data.store.folders import FORMAT, Artifact

GUESTS_SKIPPED = "no customer"  # the reason under which format 2 counted the rows of guests


def version_facts(key: str, manifest: dict[str, Any]) -> dict[str, Any]:
    """`read_differently` says that the same files would now give other tables, and so another key."""
    facts = disk.showable(manifest["facts"])
    if manifest["format"] == FORMAT:
        return facts
    summary = facts["summary"]
    if manifest["format"] == 1:  # each data set was a single version, so its key serves as its id
        facts |= {"dataset": key, "number": 1, "has_history": False, "fees": [], "period": summary.get("dates")}
    skipped_guests = any(entry["reason"] == GUESTS_SKIPPED for entry in summary.get("skipped", ()))
    may_have_had_guests = skipped_guests or ("update" in summary and not facts["generated"])
    has_guests = facts["kind"] == "ratings" or not may_have_had_guests
    return {"has_guests": has_guests, "content": key, "source": key, "read_differently": True} | facts


def ancestors(facts: dict[str, Any], others: dict[str, dict[str, Any]]) -> list[str]:
    """
    Of a version, given the facts of all its data set's versions by key. Format 2 noted the parent of an update, but of
    a replacement only the parent's dates.
    """
    if "ancestors" in facts:
        return facts["ancestors"]
    summary = facts["summary"]
    parent, dates = summary.get("update", {}).get("of"), summary.get("earlier_dates")
    earlier = [key for key, other in others.items() if other["number"] < facts["number"]]
    return sorted(earlier, key=lambda key: (key != parent, others[key]["period"] != dates, -others[key]["number"]))


def tables(stored: dict[str, pd.DataFrame], kind: str) -> dict[str, pd.DataFrame]:
    """Format 1 kept only pairs, so each becomes one line."""
    if "pairs" not in stored:
        return stored
    lines = stored["pairs"].rename(columns={"value": "rating" if kind == "ratings" else "quantity", "last": "time"})
    lines = lines[[name for name in COLUMNS if name in lines]]
    return {"users": stored["users"], "items": stored["items"], "interactions": lines}


def run_facts(manifest: dict[str, Any]) -> dict[str, Any]:
    renamed = {"dataset": "version", "base": "parent", "carried": "incremental"}
    return {renamed.get(name, name): value for name, value in disk.showable(manifest["facts"]).items()}


def artifact_folder(run: Path, name: str) -> Path:
    """Format 1 called metrics "figures"."""
    earlier = run / name.replace("metrics-", "figures-")
    return earlier if earlier.is_dir() else run / name


def artifact_name(folder: Path) -> str:
    return folder.name.replace("figures-", "metrics-")


def artifact(name: str, stored: Artifact, run_key: str, ratings: Callable[[], Ratings]) -> Artifact:
    """With all that today's builder of this artifact writes."""
    if name == "segments" and "names" in stored.facts:
        return _segments(stored, run_key, ratings)
    if name == "neighbours" and "index" in stored.arrays and "offered-index" not in stored.arrays:
        lists = {
            f"{use}-{part}": stored.arrays[part] for use in ("similar", "offered") for part in ("index", "strength")
        }
        return replace(stored, arrays=stored.arrays | lists)  # one set of lists served both uses
    return stored


def typed_names(
    records: dict[str, Any], maps: Callable[[], Iterable[tuple[pd.Series, Artifact]]]
) -> dict[str, dict[str, Any]]:
    """
    Format 2 stored a segment's name as bare text. It gets its members from the first of the `maps`, each the users' ids
    and their segments, that has a segment of its id.
    """
    bare = {id: name for id, name in records.items() if isinstance(name, str)}
    typed = records | {id: {"name": name, "members": [], "share": 0.0} for id, name in bare.items()}
    for user_ids, segments in maps() if bare else ():
        for number, id in enumerate(segments.facts["ids"]):
            if id in bare:
                typed[id] = names.record(bare.pop(id), user_ids, segments.arrays["user_segment"] == number)
        if not bare:
            break
    return typed


def _segments(stored: Artifact, run_key: str, ratings: Callable[[], Ratings]) -> Artifact:
    count = len(stored.facts["names"])
    defaults = {
        "ids": [f"{run_key}-{number}" for number in range(count)],
        "colours": list(range(count)),
        "sentences": [""] * count,
        "terms": [[]] * count,
        "covers": [None] * count,
        "loose": [False] * count,
        "tasteless": count == 1 and "gain" in stored.facts,
    }
    arrays = stored.arrays
    if "tastes" not in arrays:
        arrays = arrays | {"tastes": _tastes(ratings(), arrays["user_segment"], count)}
    return replace(stored, arrays=arrays, facts=defaults | stored.facts)


def _tastes(ratings: Ratings, segment: np.ndarray, count: int) -> np.ndarray:
    """(segments, items): each item's share of a segment's likes, with one like more for each so that none is zero."""
    likes = (ratings.likes.T @ np.eye(count, dtype=np.float32)[segment]).T + 1
    return likes / likes.sum(axis=1, keepdims=True)
