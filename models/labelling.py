"""The names that editors give to segments and groups. They hold for every version of the data set."""

import secrets

from data.errors import DataError, NotFound
from data.store import Store
from data.store.runs import Run
from models.analysis.groups import groups, saved_groups
from models.analysis.groups.facets import SEGMENT
from models.analysis.groups.groups import Group
from models.training.stored import stored_segments

LONGEST = 60


def rename_segment(store: Store, run: Run, segment: int, name: str) -> None:
    """An empty name restores the given one."""
    found = stored_segments(run)
    id, is_given = found.ids[segment], name.strip() in ("", found.given_names[segment])
    store.label(run.version, "segments", id, None if is_given else _checked(run, name, id))


def save_group(store: Store, run: Run, group: Group, name: str) -> str:
    """Gives the saved group's id."""
    members, id = run.dataset.users["id"][groups.mask(run, group)].tolist(), secrets.token_hex(4)
    if not members:
        raise DataError("Nobody is in this group, so there is nothing to save.")
    filters = {SEGMENT: [stored_segments(run).ids[group["segment"]]]} if "segment" in group else groups.filters(group)
    store.label(run.version, "groups", id, {"name": _checked(run, name, id), "filters": filters, "members": members})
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
