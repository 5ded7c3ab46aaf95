"""
The one way in which stored versions and runs change: new folders are made ready in `rewriting/ID`, and then take the
places of the old ones. If that is cut short, whoever next opens the store or writes to the data set completes it.
"""

from collections.abc import Callable
from pathlib import Path

from data import disk
from data.store import folders
from data.store.folders import REWRITING, RUNS, VERSIONS
from data.store.versions import Shelf

READY = "ready"  # the file which says that all the new folders are whole


def unfinished(home: Path) -> set[str]:
    """The ids of the data sets that are being rewritten, or whose deleted versions still take up room."""
    shelf = Shelf(home / VERSIONS)
    staged = {path.name for path in (home / REWRITING).glob("*") if disk.is_key(path.name)}
    return staged | {facts["dataset"] for facts in shelf.deleted().values()}


def begin(staging: Path) -> None:
    """Makes the empty shelves to write the new folders on."""
    for shelf in (VERSIONS, RUNS):
        (staging / shelf).mkdir(mode=0o700, parents=True)


def mark_ready(staging: Path) -> None:
    (staging / READY).touch()
    disk.flush(staging)


def swap(home: Path, id: str) -> None:
    """Puts what is ready in its place. It needs no free space, and can be done again from any point."""
    staging, scratch = home / REWRITING / id, home / "scratch"
    if not (staging / READY).exists():
        return
    staged = {shelf: sorted((staging / shelf).iterdir()) for shelf in (RUNS, VERSIONS)}
    for new in (*staged[RUNS], *staged[VERSIONS]):  # no run is ever seen beside a version that it does not fit
        if (old := home / new.relative_to(staging)).exists():
            disk.remove(old, scratch=scratch)
    for new in (*staged[VERSIONS], *staged[RUNS]):
        disk.rename(new, home / new.relative_to(staging))
        disk.flush(home / new.parent.name)
    disk.remove(staging, scratch=scratch)
    disk.clear_leftovers(scratch)


def release_deleted(home: Path, id: str, scratch: Callable[[], Path]) -> None:
    """Rewrites the versions that are stored as changes from a deleted one, so that its files can go."""
    shelf = Shelf(home / VERSIONS)
    deleted = {key: facts for key, facts in shelf.deleted().items() if facts["dataset"] == id}
    if not deleted:
        return
    with disk.aside(scratch()) as aside:
        begin(aside / id)
        for key, facts in shelf.all_facts().items():
            if key not in deleted and (base := facts.get("base")) in deleted and shelf.is_sound(key):
                while base in deleted:
                    base = deleted[base].get("base")
                artifact = shelf.artifact(shelf.read(key), shelf.place_facts(key), base, facts["depth"])
                folders.write(aside / id / VERSIONS / key, artifact, scratch=scratch())
        mark_ready(aside / id)
        (home / REWRITING).mkdir(mode=0o700, exist_ok=True)
        disk.rename(aside / id, home / REWRITING / id)
    swap(home, id)
    for key in deleted:
        disk.remove(shelf.place(key), scratch=home / "scratch")
