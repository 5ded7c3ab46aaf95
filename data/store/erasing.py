"""
Erases customers from all that the store holds of a data set, and keeps them out of later imports.

The record `erased` has a salted hash of each one's id, never the id. Once that is written, the rest can be done again
from the start, by whichever process comes next.
"""

import hashlib
import os
import secrets
import shutil
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from data import disk
from data.errors import Damaged
from data.history import erasure, interactions
from data.history.dataset import Dataset
from data.store import folders, formats, rewriting, runs
from data.store.folders import REWRITING, RUNS, VERSIONS, Artifact
from data.store.records import TOPICS
from data.store.versions import Shelf

if TYPE_CHECKING:
    from data.store.store import Store

PEOPLE = ("members", "audience", "mailed", "control", "ids")  # the keys under which records list customers
SAMPLED = 200  # lines, and named products, by which a data set's files are known again
SAME_SHOP = 0.3  # of either sample

REMADE = ("user-neighbours", "forecast", "backtest", "metrics-")
"""How the names begin of artifacts from which a customer cannot be cut out. They are deleted, and trained again."""


def erase(store: "Store", id: str, user_ids: Collection[str]) -> None:
    with store.writing(id):
        _require_sound_list(store, id)
        record, entry = store.records.read(id, "erased"), store.dataset_entry(id)
        salt, dataset = record.get("salt") or secrets.token_hex(16), store.dataset(entry.current.key)
        emails = dataset.contacts["email"][dataset.contacts["id"].isin(user_ids)].dropna()
        hashes = {*record.get("hashes", ()), *(_hashed(salt, text) for text in (*user_ids, *emails))}
        samples = {kind: np.unique(marks)[:SAMPLED].tolist() for kind, marks in _marks(dataset).items()}
        (store.home / REWRITING / id).mkdir(mode=0o700, parents=True, exist_ok=True)
        disk.flush(store.home / REWRITING)
        store.records.amend(id, "erased", {"salt": salt, "hashes": sorted(hashes), "samples": samples})
        finish(store, id)


def finish(store: "Store", id: str) -> None:
    """For the one who holds the data set's lock. Its folder for rewriting says that an erasure has begun."""
    staging = store.home / REWRITING / id
    if staging.is_dir() and not (staging / rewriting.READY).exists():
        _stage(store, id, staging)
    rewriting.swap(store.home, id)


def erased_among(store: "Store", dataset: Dataset, into: str | None) -> set[str]:
    """
    The ids in files that have been read which were erased.

    Customer 17 of one shop is not customer 17 of another. So an erasure holds for its own data set, for files that
    share its lines or its named products, and for an email address anywhere.
    """
    found: set[str] = set()
    if into:
        _require_sound_list(store, into)
    for id in store.records.ids_with("erased"):
        if record := store.records.read(id, "erased"):
            ids = _matching(dataset, _recogniser(record))
            if ids and id != into and not _is_same_shop(dataset, record["samples"]):
                ids = {each for each in ids if "@" in each}
            found |= ids
    return found


def erased_with_zeros(store: "Store", id: str, earlier: Dataset, files: Dataset) -> set[str]:
    """The new ids in the files that are erased ones, but for the leading zeros that the stored ids are padded with."""
    stored, given = earlier.known("users")["id"], files.known("users")["id"]
    is_erased = _recogniser(store.records.read(id, "erased"))
    widths = stored[stored.str.fullmatch(r"0\d+")].str.len().unique()
    return {each for width in widths for each in given[~given.isin(stored)] if is_erased(each.zfill(width))}


def already_erased(store: "Store", id: str, texts: Collection[str]) -> set[str]:
    return set(filter(_recogniser(store.records.read(id, "erased")), texts))


def inherit(store: "Store", id: str, user_ids: Collection[str]) -> None:
    """A data set that was made without some erased customers keeps them out of its own updates too."""
    record = store.records.read(id, "erased") or {"salt": secrets.token_hex(16), "hashes": [], "samples": {}}
    hashes = {*record["hashes"], *(_hashed(record["salt"], each) for each in user_ids)}
    if hashes != set(record["hashes"]):
        store.records.amend(id, "erased", record | {"hashes": sorted(hashes)})


def _require_sound_list(store: "Store", id: str) -> None:
    for topic, path in store.records.damaged(id):
        if topic == "erased":
            raise Damaged(f"The {TOPICS[topic]} is damaged, so they could come back. Restore or delete {path}.")


def _hashed(salt: str, text: str) -> str:
    text = text.casefold() if "@" in text else text
    return hashlib.blake2b(text.encode(errors="replace"), key=salt.encode(), digest_size=16).hexdigest()


def _recogniser(record: dict[str, Any]) -> Callable[[str], bool]:
    hashes = set(record.get("hashes", ()))
    return lambda text: bool(hashes) and _hashed(record["salt"], text) in hashes


def _matching(dataset: Dataset, is_erased: Callable[[str], bool]) -> set[str]:
    excluded = dataset.summary.get("choices", {}).get("exclude_users", ())
    ids = {*dataset.known("users")["id"].tolist(), *dataset.cancelled["user"], *dataset.unread["user"], *excluded}
    return set(filter(is_erased, ids))


def _marks(dataset: Dataset) -> dict[str, np.ndarray]:
    """Hashes by which the same shop's files can be told: of its lines, and of the products that have a name."""
    items, lines = dataset.everyone("items"), dataset.interactions
    tables = {"user": dataset.everyone("users"), "item": items}
    columns = {side: pd.util.hash_array(table["id"].to_numpy())[lines[side]] for side, table in tables.items()}
    lines = pd.DataFrame(columns | {name: lines[name] for name in ("time", "rating") if name in lines})
    named = items.loc[items["name"] != items["id"], ["id", "name"]]
    return {kind: interactions.hashed(rows).to_numpy() >> 32 for kind, rows in (("lines", lines), ("products", named))}


def _is_same_shop(dataset: Dataset, samples: dict[str, list[int]]) -> bool:
    """A sample has the lowest hashes, so it is compared with the files' hashes in the same range."""
    for kind, marks in _marks(dataset).items():
        if sample := samples.get(kind):
            ours = np.unique(marks[marks <= max(sample)])
            if len(ours) and np.isin(ours, sample).sum() >= max(SAME_SHOP * min(len(ours), len(sample)), 1):
                return True
    return False


def _stage(store: "Store", id: str, staging: Path) -> None:
    for shelf in (VERSIONS, RUNS):
        shutil.rmtree(staging / shelf, ignore_errors=True)
    rewriting.begin(staging)
    is_erased = _recogniser(store.records.read(id, "erased"))
    old, new = store.shelf, Shelf(staging / VERSIONS, behind=store.shelf)
    own = {key: facts for key, facts in old.all_facts().items() if facts["dataset"] == id}
    rewritten: set[str] = set()
    words: set[str] = set()
    for key in sorted(own, key=lambda key: own[key].get("depth", 0)):  # each after its base
        if not old.is_sound(key):
            store.discard_version(key)  # it cannot be rewritten, and may hold them
            continue
        dataset, facts = old.read(key), own[key]
        ids = _matching(dataset, is_erased)
        if ids or facts.get("base") in rewritten:
            words |= ids | _labels(dataset, ids)
            place = old.place_facts(key)
            artifact = new.artifact(erasure.without(dataset, ids), place, facts.get("base"), facts.get("depth", 0))
            folders.write(new.folder / old.place(key).name, artifact, scratch=store.scratch)
            rewritten.add(key)
        if (is_gone := dataset.users["id"].isin(ids).to_numpy()).any():
            for run in store.runs(key):
                _stage_run(store, run.key, staging / RUNS / run.key, is_gone)
    _scrub_records(store, id, is_erased, words)
    _scrub_server(store.home, words)
    rewriting.mark_ready(staging)


def _labels(dataset: Dataset, ids: Collection[str]) -> set[str]:
    users, contacts = dataset.known("users"), dataset.contacts
    return {*users["name"][users["id"].isin(ids)], *contacts["email"][contacts["id"].isin(ids)].dropna()}


def _stage_run(store: "Store", key: str, new: Path, is_gone: np.ndarray) -> None:
    """Maps and segments lose the erased rows of their arrays of users. Everyone else stays where they are."""
    old, facts = store.home / RUNS / key, store.run_facts(key)
    rows = runs.original_rows(facts.get("erased_rows", []), np.flatnonzero(is_gone))
    facts["erased_rows"] = sorted([*facts.get("erased_rows", ()), *rows.tolist()])
    folders.write(new, Artifact(facts=facts), scratch=store.scratch)
    if (old / runs.PRUNED).exists():
        (new / runs.PRUNED).touch()
    for name in (name for name in runs.artifact_names(old) if not name.startswith(REMADE)):
        with suppress(Damaged):
            stored = folders.read(formats.artifact_folder(old, name))
            of_users = [each for each in stored.arrays if each == "users" or each.startswith("user_")]
            arrays = stored.arrays | {each: stored.arrays[each][~is_gone] for each in of_users}
            folders.write(new / name, replace(stored, arrays=arrays), scratch=store.scratch)


def _scrub_records(store: "Store", id: str, is_erased: Callable[[str], bool], words: set[str]) -> None:
    def scrubbed(content: Any, key: str = "") -> Any:
        if isinstance(content, dict):
            return {name: scrubbed(each, name) for name, each in content.items() if not is_person(key, name)}
        if isinstance(content, list):
            return [scrubbed(each) for each in content if not is_person(key, each)]
        return typed.sub("…", content) if key == "name" and isinstance(content, str) else content

    def is_person(key: str, value: Any) -> bool:
        return key in PEOPLE and isinstance(value, str) and is_erased(value)

    typed = erasure.mentions_of([word for word in words if len(word) > 4])  # "Top 10" does not name customer 10
    for topic in (topic for topic in TOPICS if topic not in ("dataset", "erased")):
        content = store.records.read(id, topic)
        changes = {name: scrubbed(entry, name) for name, entry in content.items()}
        if changes != content:
            store.records.amend(id, topic, changes)
    for _, path in store.records.damaged(id):
        _blank_out(path, words)


def _scrub_server(home: Path, words: set[str]) -> None:
    """Uploads that wait to be confirmed may be packed, so that nobody can tell who is in them. All go."""
    for uploads in (home / "scratch").glob("*/uploads/*"):
        shutil.rmtree(uploads, ignore_errors=True)
    for log in (home / "server").glob("*.log*"):
        _blank_out(log, words)


def _blank_out(path: Path, words: set[str]) -> None:
    """In place and to the same length, since another process may be adding to the file."""
    with suppress(FileNotFoundError), path.open("r+b") as file:
        text = file.read().decode(errors="surrogateescape")
        blanked = erasure.mentions_of(words).sub(lambda found: "*" * len(found[0].encode()), text)
        file.seek(0)
        file.write(blanked.encode(errors="surrogateescape"))
        file.flush()
        os.fsync(file.fileno())
