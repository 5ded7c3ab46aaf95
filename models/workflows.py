"""Import, update, undo, erase and train, once, for the page and the command line. Only training needs TensorFlow."""

import os
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from data.choices import Choices
from data.errors import DataError, NotFound, StoreError
from data.history import erasure, exclusions, update_checks, updates, versions
from data.history.dataset import Dataset
from data.sources.databases import is_address
from data.store import RECORDS, DatasetEntry, Entry, Store, erasing
from data.store.records import TOPICS
from data.store.runs import Run
from data.words import count, words_for
from models.core.progress import Report, silent
from models.training.runs import dataset_settings, keep_settings, newest_run, open_run

__all__ = ["dataset_settings", "keep_settings", "newest_run", "open_run"]  # besides all that is defined here


@dataclass(frozen=True)
class Import:
    """
    What storing a data set as `version` does. It is a new data set, or the next version of the data set `into`, whose
    current version is `earlier`, or it is already stored as a version of `holder`.
    """

    dataset: Dataset
    version: str
    into: DatasetEntry | None = None
    earlier: Dataset | None = None
    holder: DatasetEntry | None = None
    notes: Sequence[str] = ()  # on lines that do not count as the files have them
    erased: Sequence[str] = ()  # the ids in the files that have been erased

    @property
    def message(self) -> str | None:
        """What the user may not expect. It reads right both before and after the import."""
        return " ".join(filter(None, [self._outcome(), *self.notes])) or None

    def _outcome(self) -> str | None:
        is_redone = self.into and self.holder and self.into.current.key != self.version
        if self.holder and not is_redone:
            return already_stored(self.holder, self.version)
        if not self.into:
            return None
        stored = self.into.version(self.version)
        version = f"version {stored.number if stored else self.into.highest + 1} of “{self.into.name}”"
        if not (update := self.dataset.summary.get("update")):
            return f"These files are {version}. Earlier versions and their maps are kept."
        replaced, cancelled = update["lines_replaced"], update.get("lines_cancelled")
        if not (update["lines_read"] or replaced or cancelled):
            return f"With no new line, this makes {version}."
        effects = count(update["lines_read"], "line")
        if replaced:
            effects += f", in place of {replaced:,} stored ones,"
        if cancelled:
            effects = f"{effects.rstrip(',')}, cancel {cancelled:,},"
        return f"These files bring {effects} and make {version}."


def already_stored(holder: DatasetEntry, version: str) -> str:
    number = next(each.number for each in holder.versions if each.key == version)
    place = f"version {number} of “{holder.name}”" if len(holder.versions) > 1 else f"“{holder.name}”"
    return f"This data is already stored, as {place}. Nothing is added or renamed."


# Importing and updating


def plan_import(store: Store, files: Dataset, *, into: str | None = None, adding: bool = False) -> Import:
    """
    Changes nothing. `into` is the id of a data set whose files these replace, or which they are `adding` to.
    An update that would do harm raises Questions.
    """
    target = store.dataset_entry(into) if into else None
    if not target and (stored := store.version_with(source=files.key)) and store.shelf.is_sound(stored):
        return Import(store.dataset(stored), stored, holder=store.dataset_of(stored))
    if not (target or store.version_with(content=files.key)):
        target = _twin(store, files)
    erased = erasing.erased_among(store, files, target.id if target else None)
    dataset = erasure.without(files, erased) if erased else files
    notes = [f"Erased earlier, and so not stored: {count(len(erased), words_for(files.kind).user)}."] if erased else []

    earlier = _readable(store, target.current) if target else None
    if target and adding:
        dataset, remarks = _updated(store, target, dataset)
        notes += remarks
    elif earlier:
        dataset = versions.with_tables_of(earlier, dataset)
    if earlier and dataset is not earlier:
        dataset = replace(dataset, summary=dataset.summary | {"earlier_dates": earlier.dates})
    return _planned(store, dataset, target, earlier, notes=notes, erased=sorted(erased))


def import_dataset(
    store: Store, files: Dataset, *, into: str | None = None, adding: bool = False, name: str | None = None
) -> Import:
    """Stores it, and removes nothing. A `name` is given to a new data set or version, never to what is stored."""
    files = replace(files, name=name) if name else files
    with store.writing(into) if into else nullcontext():
        plan = plan_import(store, files, into=into, adding=adding)
        if plan.into or not (plan.holder and store.shelf.is_sound(plan.version)):
            source = None if adding else files.key
            store.save_dataset(plan.dataset, into=plan.into.id if plan.into else None, source=source)
        if plan.erased:
            erasing.inherit(store, store.dataset_of(plan.version).id, plan.erased)
        if plan.into and not plan.holder and name not in (None, plan.into.name):
            store.rename_dataset(plan.into.id, str(name))
            return replace(plan, into=replace(plan.into, record=plan.into.record | {"name": name}))
    return plan


def import_files(store: Store, source: str | Path, choices: Choices, *, adding_to: str | None = None) -> Import:
    """
    `adding_to` is the id of a data set that the files update. They are then read as its earlier ones were, and what the
    reader has to say of them is among the notes.
    """
    from data.reading import read_dataset, summary  # slow to import, and most starts read nothing
    from models.tables import registry

    with store.writing(adding_to) if adding_to else nullcontext():
        earlier = store.dataset_entry(adding_to).current.facts.get("summary", {}) if adding_to else None
        files = read_dataset(source, choices, following=earlier, own_headings=registry.headings())
        name = files.name if choices.name else None
        imported = import_dataset(store, files, into=adding_to, adding=bool(adding_to), name=name)
    if not adding_to:
        return imported
    skipped = [
        f"{each['rows']:,} skipped: {each['reason']} ({summary.where(each)})." for each in files.summary["skipped"]
    ]
    return replace(imported, notes=[*imported.notes, *skipped, *files.summary["notes"]])


def revise(store: Store, id: str, choices: Choices) -> Import:
    """Makes a version in which customers or products are left out, let back in or counted as fees, with no new line."""
    given = {name: value for name, value in asdict(choices).items() if value is not None}
    if not given or given.keys() - {*exclusions.LISTS, *exclusions.OF_ONE_UPDATE}:
        raise DataError("Give the files to add. Without any, an update can only leave out, let back in or mark fees.")
    with store.writing(id):
        entry = store.dataset_entry(id)
        earlier = store.dataset(entry.current.key)
        plan = _planned(store, _with_a_map(updates.revise(earlier, given)), entry, earlier)
        store.save_dataset(plan.dataset, into=id)
    return plan


def undo(store: Store, id: str) -> str:
    """Goes back to the version that the current one was made from, and says so. Nothing is removed."""
    with store.writing(id):
        entry = store.dataset_entry(id)
        if not (parent := entry.parent(entry.current)):
            raise DataError(f"There is nothing to undo: “{entry.name}” has no version before the one in use.")
        store.use_version(parent.key)
    return f"“{entry.name}” is back at version {parent.number}. Version {entry.current.number} is still stored."


# Erasing


def customers_to_erase(store: Store, id: str, wanted: Sequence[str]) -> list[str]:
    """The ids of these customers, who are given by id or by email, in any version, less those already erased."""
    entry, found = store.dataset_entry(id), set[str]()
    sought = {text.strip() for text in wanted} - erasing.already_erased(store, id, [text.strip() for text in wanted])
    for version in (entry.current, *entry.versions):
        if sought and (dataset := _readable(store, version)):
            ids = {text: erasure.ids_of(dataset, text) for text in sought}
            found |= {each for some in ids.values() for each in some}
            sought = {text for text in sought if not ids[text]}
    if sought:
        raise DataError(f"No version of “{entry.name}” has a customer with the id “{min(sought)}”. Nobody was erased.")
    return sorted(found)


def erasure_warning(dataset: Dataset, customers: int) -> str:
    """What erasing does, for the user to confirm."""
    who = count(customers, words_for(dataset.kind).user)
    money = " What they spent stays in the totals as a guest's." if "spend" in dataset.interactions else ""
    return (
        f"This erases {who} from every version, map, group and campaign of “{dataset.name}”, and keeps them out of "
        f"later imports.{money} It cannot be undone."
    )


def erase(store: Store, id: str, user_ids: Sequence[str]) -> str:
    """Erases these customers, and says what remains."""
    with store.writing(id):
        entry = store.dataset_entry(id)
        dataset = store.dataset(entry.current.key)
        _with_a_map(erasure.without(dataset, user_ids))
        erasing.erase(store, id, user_ids)
    told = f"Erased {count(len(user_ids), words_for(dataset.kind).user)} from “{entry.name}”."
    remains = "Your own files, earlier exports and copies of the store still hold them."
    for other in store.datasets():
        copy = _readable(store, other.current) if other.id != id else None
        if copy and erasing.erased_among(store, copy, None):
            remains += f" So does the data set “{other.name}”."
    return f"{told} {remains}"


# Stored data sets


def names_stored_data(source: str | Path) -> bool:
    """Whether a command's PATH can only be the name of a data set: a file of that name goes first."""
    return not is_address(source) and not os.path.lexists(source)


def stored_version(store: Store, name: str, choices: Choices) -> str:
    """The current version of the data set that is named in place of a path."""
    try:
        version = store.dataset_named(name).current.key
    except NotFound as error:
        raise NotFound(f"There is no file, folder or stored data set called “{name}”. See `tastemap list`.") from error
    if replace(choices, like=None) != Choices():
        raise DataError(f"“{name}” has already been read, so flags for reading files do not apply. Leave them out.")
    return version


def contents(store: Store, entry: DatasetEntry) -> str:
    """What deleting the data set would remove."""
    held = count(len(entry.versions), "version"), count(len(store.runs_of(entry)), "map")
    return f"“{entry.name}”, with its {' and '.join(held)}"


def inventory(store: Store) -> pd.DataFrame:
    """A row of text for each data set, as its current version is."""
    rows = [
        {
            "name": entry.name,
            "id": entry.id,
            **{name: f"{entry.current.facts.get(name, 0):,}" for name in ("users", "items")},
            "dates": " to ".join(entry.current.facts.get("period") or ["none"]),
            "versions": len(entry.versions),
            "maps": len(store.runs_of(entry)),
            "MB": f"{store.size(entry) / 1e6:,.1f}",
        }
        for entry in store.datasets()
    ]
    return pd.DataFrame(rows)


def damage_warnings(store: Store, id: str) -> list[str]:
    """A sentence for each of the data set's records that cannot be read."""
    return [
        f"A file with this data set's {TOPICS[topic]} is damaged, and what it held is not in use. "
        f"It is kept in the store as {RECORDS}/{path.name}, to be mended or deleted."
        for topic, path in store.records.damaged(id)
    ]


# Training


def train(store: Store, run: Run, names: Sequence[str], report: Report = silent) -> None:
    """Makes those of these artifacts that the run lacks, or has only in a damaged state."""
    from models.training import pipeline

    store.discard_damaged_artifacts(run.key)
    pipeline.build(run, names, report)


def _planned(store: Store, dataset: Dataset, into: DatasetEntry | None, earlier: Dataset | None, **told: Any) -> Import:
    version = store.version_key(dataset, into)
    holder = store.dataset_of(version) if store.has_version(version) else None
    return Import(dataset, version, into, earlier, holder, **told)


def _updated(store: Store, entry: DatasetEntry, files: Dataset) -> tuple[Dataset, list[str]]:
    """With remarks for the user. Where no history was stored to add to, the whole of it will do instead."""
    earlier = store.dataset(entry.current.key)
    if not earlier.has_history and versions.share_kept(earlier, files) >= versions.SAME_PAIRS:
        return versions.with_tables_of(earlier, files), []
    files = update_checks.with_stored_zeros(earlier, files)
    if erased := erasing.erased_with_zeros(store, entry.id, earlier, files):
        files = erasure.without(files, erased)
    update = update_checks.checked(earlier, files)
    return _with_a_map(update.dataset), update_checks.remarks(update)


def _with_a_map(dataset: Dataset) -> Dataset:
    if len(dataset.users) < 2 or dataset.sold.sum() < 2:
        raise DataError(f"That would leave too little of “{dataset.name}” to draw a map. Delete the data set instead.")
    return dataset


def _twin(store: Store, files: Dataset) -> DatasetEntry | None:
    """A data set that an earlier release stored from these same files, but without their history or their guests."""
    for entry in store.datasets():
        facts = entry.current.facts
        alike = all(facts.get(name) == getattr(files, name) for name in ("kind", "like", "generated"))
        if alike and facts.get("read_differently") and facts["pairs"] >= versions.SAME_PAIRS * len(files.pairs):
            earlier = _readable(store, entry.current)
            if earlier and versions.share_kept(earlier, files) >= versions.SAME_PAIRS:
                return entry
    return None


def _readable(store: Store, version: Entry) -> Dataset | None:
    try:
        return store.dataset(version.key)
    except StoreError:
        return None
