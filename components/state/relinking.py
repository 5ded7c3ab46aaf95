"""The same view in another run of a data set, whose rows and segments are numbered differently."""

from dataclasses import replace
from typing import Any

import pandas as pd

from components.state.link import Link
from data.history.dataset import Side
from data.store.runs import Run
from models.analysis.groups.groups import Group
from models.training.artifacts import FIRST
from models.training.stored import stored_segments


def in_newer_run(link: Link, old: Run, new: Run) -> Link:
    """Users, items and segments go by their ids. Places hold only on a map that was carried on."""
    if not all(map(new.has, FIRST)):
        return Link(run=new.key)
    selection = link.selection and _selection(link.selection, old, new)
    zoom = link.zoom if _same_map(old, new) else None
    return replace(link, run=new.key, selection=selection, zoom=zoom, nu=None, between=None)


def _selection(selection: dict[str, Any], old: Run, new: Run) -> dict[str, Any] | None:
    if "row" in selection:
        rows = _rows("users" if selection["kind"] == "user" else "items", [selection["row"]], old, new)
        return selection | {"row": rows[0]} if rows else None
    if selection["kind"] == "campaign":
        area = selection["area"] and _group(selection["area"], old, new)
        return selection | {"items": _rows("items", selection["items"], old, new), "area": area}
    group, versus = (each and _group(each, old, new) for each in (selection["group"], selection["versus"]))
    return selection | {"group": group, "versus": versus} if group else None


def _group(group: Group, old: Run, new: Run) -> Group | None:
    if "segment" in group:
        id, ids = stored_segments(old).ids[group["segment"]], stored_segments(new).ids
        return {"segment": ids.index(id)} if id in ids else None
    return None if "moved" in group or ("outline" in group and not _same_map(old, new)) else group


def _rows(side: Side, rows: list[int], old: Run, new: Run) -> list[int]:
    found = pd.Index(getattr(new.dataset, side)["id"]).get_indexer(getattr(old.dataset, side)["id"].iloc[rows])
    return found[found >= 0].tolist()


def _same_map(old: Run, new: Run) -> bool:
    base = new.base() if new.incremental else None
    return base is not None and (base.key == old.key or _same_map(old, base))
