"""Import, train and export, once, for the page and the command line. Only training imports TensorFlow."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from data import versions
from data.choices import Choices
from data.dataset import Dataset
from data.entries import DatasetEntry, Entry
from data.errors import DataError, StoreError
from data.outputs import EXPORT, EXPORT_MARKS, OutputFolder
from data.runs import Run
from data.store import Store
from data.words import count
from models import artifacts
from models.progress import Report, silent
from models.settings import Settings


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
            return f"These files are version {number} of “{self.into.name}”. Earlier versions and their maps are kept."
        return None


def already_stored(holder: DatasetEntry, version: str) -> str:
    number = next(each.number for each in holder.versions if each.key == version)
    place = f"version {number} of “{holder.name}”" if len(holder.versions) > 1 else f"“{holder.name}”"
    return f"This data is already stored, as {place}. Nothing is added or renamed."


def plan_import(store: Store, dataset: Dataset, *, into: str | None = None) -> Import:
    """Changes nothing. `into` is the id of a data set whose files these replace."""
    target = store.dataset_entry(into) if into else None if store.has_version(dataset.key) else _twin(store, dataset)
    earlier = _readable(store, target.current) if target else None
    if earlier:
        dataset = versions.with_tables_of(earlier, dataset)
    return Import(dataset, target, earlier, store.dataset_of(dataset.key) if store.has_version(dataset.key) else None)


def import_dataset(store: Store, dataset: Dataset, *, into: str | None = None, name: str | None = None) -> Import:
    """Stores it, and removes nothing. A `name` is given to a new data set or version, never to what is stored."""
    plan = plan_import(store, replace(dataset, name=name) if name else dataset, into=into)
    store.save_dataset(plan.dataset, into=plan.into.id if plan.into else None)
    if plan.into and plan.holder and plan.holder.id == plan.into.id:
        store.use_version(plan.version)
    if plan.into and not plan.holder and name not in (None, plan.into.name):
        store.rename_dataset(plan.into.id, str(name))
        return replace(plan, into=replace(plan.into, record=plan.into.record | {"name": name}))
    return plan


def import_files(store: Store, path: Path, choices: Choices) -> Import:
    from data.reading import read_dataset  # slow to import, and most starts read nothing

    dataset = read_dataset(path, choices)
    return import_dataset(store, dataset, name=dataset.name if choices.name else None)


def open_run(store: Store, version: str, settings: Settings) -> Run:
    """The version's run under these settings and today's methods, begun if there is none."""
    ratings = store.dataset(version).ratings(settings.like)
    if not ratings.liked.any():
        raise DataError(f"No rating reaches {ratings.like:g}, so nothing is liked. Choose a lower threshold.")
    settings = replace(settings, like=float(ratings.like))
    return store.open_run(version, settings.manifest(), [settings.changed(), artifacts.method_version()])


def train(store: Store, run: Run, names: Sequence[str], report: Report = silent) -> None:
    """Makes those of these artifacts that the run lacks, or has only in a damaged state."""
    from models import pipeline

    store.discard_damaged_artifacts(run.key)
    pipeline.build(run, names, report)


def export_folder(path: Path, *, predicting: bool, inputs: Sequence[Path] = ()) -> OutputFolder:
    """Where an export will go, refused now if it would overwrite something."""
    folder = OutputFolder(path, EXPORT, private=True, inputs=inputs)
    folder.check([name for name in EXPORT_MARKS if predicting or name != "predictions.csv"])
    return folder


def export(run: Run, name: str, folder: OutputFolder, pairs: pd.DataFrame | None = None) -> int:
    """Writes the map with this name. Gives the number of `pairs` that have no prediction, for an unknown id."""
    from models import export_tables

    tables = export_tables.of(run, name, pairs)
    folder.write({f"{title}.csv": export_tables.as_csv(table) for title, table in tables.items()})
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


def _twin(store: Store, dataset: Dataset) -> DatasetEntry | None:
    """A data set that was stored from these same files, but without their history."""
    for entry in store.datasets():
        facts = entry.current.facts
        alike = all(facts.get(name) == getattr(dataset, name) for name in ("kind", "like", "generated"))
        if alike and not facts["has_history"] and 0.9 < facts["pairs"] / len(dataset.pairs) < 1.1:
            earlier = _readable(store, entry.current)
            if earlier and versions.has_same_pairs(earlier, dataset):
                return entry
    return None


def _readable(store: Store, version: Entry) -> Dataset | None:
    try:
        return store.dataset(version.key)
    except StoreError:
        return None
