"""Import, train and export, once, for the page and the command line. Only training imports TensorFlow."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from data.choices import Choices
from data.errors import DataError, NotFound, StoreError
from data.export.outputs import EXPORT, OutputFolder
from data.history import updates, versions
from data.history.dataset import Dataset
from data.sources.own_output import EXPORT_MARKS
from data.store import Store
from data.store.entries import DatasetEntry, Entry
from data.store.runs import Run
from data.words import count
from models.core.progress import Report, silent
from models.training import artifacts
from models.training.settings import CHOICES, Settings


@dataclass(frozen=True)
class Import:
    """
    What storing a data set does. It is a new data set, or the next version of the data set `into`, whose current
    version is `earlier`, or it is already stored as a version of `holder`.
    """

    dataset: Dataset
    into: DatasetEntry | None = None
    earlier: Dataset | None = None
    holder: DatasetEntry | None = None

    @property
    def version(self) -> str:
        return self.dataset.key

    @property
    def message(self) -> str | None:
        """What the user may not expect. It reads right both before and after the import."""
        if self.holder:
            return already_stored(self.holder, self.version)
        if self.into:
            number = self.into.highest + 1
            if update := self.dataset.summary.get("update"):
                replaced = f", in place of {update['lines_replaced']:,} stored ones," * bool(update["lines_replaced"])
                lines = count(update["lines_read"], "line") + replaced
                return f"These files bring {lines} and make version {number} of “{self.into.name}”."
            return f"These files are version {number} of “{self.into.name}”. Earlier versions and their maps are kept."
        return None


def already_stored(holder: DatasetEntry, version: str) -> str:
    number = next(each.number for each in holder.versions if each.key == version)
    place = f"version {number} of “{holder.name}”" if len(holder.versions) > 1 else f"“{holder.name}”"
    return f"This data is already stored, as {place}. Nothing is added or renamed."


def plan_import(store: Store, dataset: Dataset, *, into: str | None = None, adding: bool = False) -> Import:
    """Changes nothing. `into` is the id of a data set whose files these replace, or which they are `adding` to."""
    target = store.dataset_entry(into) if into else None if store.has_version(dataset.key) else _twin(store, dataset)
    earlier = _readable(store, target.current) if target else None
    if target and adding:
        dataset = _updated(store.dataset(target.current.key), dataset, target.current.key)
    elif earlier:
        dataset = versions.with_tables_of(earlier, dataset)
    if earlier:
        dataset = replace(dataset, summary=dataset.summary | {"earlier_dates": earlier.dates})
    return Import(dataset, target, earlier, store.dataset_of(dataset.key) if store.has_version(dataset.key) else None)


def import_dataset(
    store: Store, dataset: Dataset, *, into: str | None = None, adding: bool = False, name: str | None = None
) -> Import:
    """Stores it, and removes nothing. A `name` is given to a new data set or version, never to what is stored."""
    plan = plan_import(store, replace(dataset, name=name) if name else dataset, into=into, adding=adding)
    store.save_dataset(plan.dataset, into=plan.into.id if plan.into else None)
    if plan.into and plan.holder and plan.holder.id == plan.into.id and plan.into.current.key != plan.version:
        store.use_version(plan.version)
    if plan.into and not plan.holder and name not in (None, plan.into.name):
        store.rename_dataset(plan.into.id, str(name))
        return replace(plan, into=replace(plan.into, record=plan.into.record | {"name": name}))
    return plan


def import_files(store: Store, source: str | Path, choices: Choices, *, adding_to: str | None = None) -> Import:
    """`adding_to` is the id of a data set that the files update. They are then read as its earlier ones were."""
    from data.reading import read_dataset  # slow to import, and most starts read nothing

    earlier = store.dataset_entry(adding_to).current.facts.get("summary", {}) if adding_to else None
    dataset = read_dataset(source, choices, following=earlier)
    name = dataset.name if choices.name else None
    return import_dataset(store, dataset, into=adding_to, adding=bool(adding_to), name=name)


def names_stored_data(source: str | Path) -> bool:
    """Whether a command's PATH can only be the name of a data set: a file of that name goes first."""
    return "://" not in str(source) and not os.path.lexists(source)


def stored_version(store: Store, name: str, choices: Choices) -> str:
    """The current version of the data set that is named in place of a path."""
    try:
        version = store.dataset_named(name).current.key
    except NotFound as error:
        raise NotFound(f"There is no file, folder or stored data set called “{name}”. See `tastemap list`.") from error
    if replace(choices, like=None) != Choices():
        raise DataError(f"“{name}” has already been read, so flags for reading files do not apply. Leave them out.")
    return version


def last_settings(store: Store, id: str) -> Settings:
    """Those of the data set's newest map, for its next version to carry on."""
    runs = store.runs_of(store.dataset_entry(id))
    run = next((run for run in runs if store.has_run(run.key, *artifacts.FIRST)), None)
    return Settings.from_manifest(run.facts["settings"]) if run else Settings()


def open_run(store: Store, version: str, settings: Settings, *, redraw: bool = False) -> Run:
    """
    The version's run under these settings and today's methods, begun if there is none.

    A new one follows on from the data set's earlier map: after an update that map is carried on, until a `redraw`.
    """
    dataset = store.dataset(version)
    ratings = dataset.ratings(settings.like)
    if not ratings.liked.any():
        raise DataError(f"No rating reaches {ratings.like:g}, so nothing is liked. Choose a lower threshold.")
    chosen = replace(settings, like=None if ratings.like == dataset.like else float(ratings.like))
    identity = [chosen.changed(), artifacts.method_version()]
    manifest = replace(settings, like=float(ratings.like)).manifest()
    first = store.run_key(version, identity)
    is_carried = any(run.key == first and run.facts.get("carried") for run in store.runs(version))
    if (redraw and is_carried) or store.has_run(store.run_key(version, [*identity, "redrawn"])):
        return store.open_run(version, manifest, [*identity, "redrawn"], base=first)
    base = None if store.has_run(first) else _earlier_run(store, version, manifest)
    return store.open_run(
        version, manifest, identity, base=base, incremental="update" in dataset.summary and not redraw
    )


def train(store: Store, run: Run, names: Sequence[str], report: Report = silent) -> None:
    """Makes those of these artifacts that the run lacks, or has only in a damaged state."""
    from models.training import pipeline

    store.discard_damaged_artifacts(run.key)
    pipeline.build(run, names, report)


def export_folder(path: Path, *, predicting: bool, inputs: Sequence[Path] = ()) -> OutputFolder:
    """Where an export will go, refused now if it would overwrite something."""
    folder = OutputFolder(path, EXPORT, private=True, inputs=inputs)
    folder.check([name for name in EXPORT_MARKS if predicting or name != "predictions.csv"])
    return folder


def export(run: Run, name: str, folder: OutputFolder, pairs: pd.DataFrame | None = None) -> int:
    """Writes the map with this name. Gives the number of `pairs` that have no prediction, for an unknown id."""
    from models.tables import map_files

    tables = map_files.map_tables(run, name, pairs)
    folder.write({f"{title}.csv": map_files.as_csv(table) for title, table in tables.items()})
    return int(tables["predictions"]["prediction"].isna().sum()) if pairs is not None else 0


def newest_run(store: Store, version: str | None = None) -> str | None:
    """The run to show of this version, or of any: one of a current version first, then one that has its map."""
    current = {entry.current.key for entry in store.datasets()}

    def merit(run: Entry) -> tuple[bool, bool]:
        return run.facts["version"] in current, store.has_run(run.key, *artifacts.FIRST)

    best = max((run for run in store.runs(version) if not run.problem), key=merit, default=None)
    return best.key if best else None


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


def _updated(earlier: Dataset, newer: Dataset, version: str) -> Dataset:
    """Where no history was stored to add to, the whole of it will do instead."""
    if not earlier.has_history and versions.share_kept(earlier, newer) >= versions.SAME_PAIRS:
        return versions.with_tables_of(earlier, newer)
    dataset = updates.appended(earlier, newer)
    if dataset.interactions.equals(earlier.interactions) and not versions.listed(newer):
        return earlier  # what lines say in passing, such as a product's usual price, is no news
    dataset.summary["update"]["of"] = version
    return dataset


def _earlier_run(store: Store, version: str, manifest: dict[str, Any]) -> str | None:
    """The newest map with these choices, by an earlier method or of the latest version before this one that has any."""
    number = store.version_facts(version)["number"]
    parent = store.dataset(version).summary.get("update", {}).get("of")
    earlier = [each.key for each in store.dataset_of(version).versions if each.number <= number]
    for key in sorted(earlier, key=lambda key: (key != version, key != parent)):
        for run in store.runs(key):
            alike = all(run.facts["settings"][name] == manifest[name] for name in CHOICES)
            if alike and store.has_run(run.key, *artifacts.FIRST):
                return run.key
    return None


def _twin(store: Store, dataset: Dataset) -> DatasetEntry | None:
    """A data set that was stored from these same files, but without their history."""
    for entry in store.datasets():
        facts = entry.current.facts
        alike = all(facts.get(name) == getattr(dataset, name) for name in ("kind", "like", "generated"))
        if alike and not facts["has_history"] and facts["pairs"] >= versions.SAME_PAIRS * len(dataset.pairs):
            earlier = _readable(store, entry.current)
            if earlier and versions.share_kept(earlier, dataset) >= versions.SAME_PAIRS:
                return entry
    return None


def _readable(store: Store, version: Entry) -> Dataset | None:
    try:
        return store.dataset(version.key)
    except StoreError:
        return None
