"""The names that editors give to segments and groups. They hold for every version of the data set."""

import secrets
from typing import Any

from data.errors import DataError, NotFound
from data.store import Store, names
from data.store.runs import Run
from models.analysis.groups import saved_groups
from models.analysis.groups.groups import Group
from models.training.stored import stored_segments

LONGEST = 60


def rename_segment(store: Store, run: Run, segment: int, name: str) -> None:
    """An empty name restores the given one."""
    found = stored_segments(run)
    id = found.ids[segment]
    changes: dict[str, Any] = {run.name_records.get(id, id): None}
    if name.strip() not in ("", found.given_names[segment]):
        changes[id] = names.record(_checked(run, name, id), run.dataset.users["id"], found.users == segment)
    with store.writing(dataset := store.dataset_of(run.version).id):
        store.records.amend(dataset, "segments", changes)


def lost_names(run: Run) -> dict[str, str]:
    """The typed names that have found no segment on this map, by their keys."""
    placed = run.name_records.values()
    return {key: named["name"] for key, named in run.typed_names.items() if key not in placed}


def forget_lost_names(store: Store, run: Run) -> None:
    for key in lost_names(run):
        store.label(run.version, "segments", key, None)


def save_group(store: Store, run: Run, group: Group, name: str) -> str:
    """Gives the saved group's id."""
    members, id = run.dataset.users["id"][group.mask(run)].tolist(), secrets.token_hex(4)
    if not members:
        raise DataError("Nobody is in this group, so there is nothing to save.")
    saved = {"name": _checked(run, name, id), "members": members}
    store.label(run.version, "groups", id, saved | saved_groups.definition(run, group.as_filters(run)))
    return id


def rename_group(store: Store, run: Run, id: str, name: str) -> None:
    if id not in run.saved_groups:
        raise NotFound("This group has been deleted.")
    store.label(run.version, "groups", id, run.saved_groups[id] | {"name": _checked(run, name, id)})


def delete_group(store: Store, run: Run, id: str) -> None:
    store.label(run.version, "groups", id, None)


def _checked(run: Run, name: str, id: str) -> str:
    """A segment's given name stays taken after a rename, since it can come back."""
    name, found = " ".join(name.split()), stored_segments(run)
    if not 0 < len(name) <= LONGEST:
        raise DataError(f"Type a name of up to {LONGEST} letters.")
    taken = [*zip(found.ids * 2, found.names + found.given_names, strict=True), *saved_groups.names(run).items()]
    if any(other != id and text.casefold() == name.casefold() for other, text in taken):
        raise DataError(f"Another segment or group is called “{name}”. Choose another name.")
    return name
