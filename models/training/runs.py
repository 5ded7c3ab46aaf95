"""Which run a version gets: its settings, its key, its parent, and which older runs then give up their space."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from data.errors import DataError, NotFound
from data.store import DatasetEntry, Entry, Store
from data.store.runs import Run
from models.training import artifacts
from models.training.artifacts import FIRST
from models.training.settings import CHOICES, Settings

PASSED_ON = (artifacts.map_name("taste", 2), artifacts.SEGMENTS)  # all that a run needs of its parent


def dataset_settings(store: Store, id: str, **given: Any) -> Settings:
    """
    Those that were chosen for the data set, or else those of its first map, which each update passes on. A later map
    with other settings is only a trial. What is `given`, and not None, goes before them.
    """
    entry = store.dataset_entry(id)
    settings = Settings.from_manifest(entry.record["settings"]) if "settings" in entry.record else _first(store, entry)
    return replace(settings, **{name: value for name, value in given.items() if value is not None})


def keep_settings(store: Store, run: str) -> None:
    """Makes this run's settings those of its data set."""
    settings = _settings_of(store, store.run_facts(run))
    store.label(store.run_facts(run)["version"], "dataset", "settings", settings.manifest())


def has_dataset_settings(store: Store, run: str) -> bool:
    facts = store.run_facts(run)
    wanted = dataset_settings(store, store.dataset_of(facts["version"]).id)
    return _settings_of(store, facts).changed() == wanted.changed()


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
    is_incremental = any(run.key == first and run.facts.get("incremental") for run in store.runs(version))
    if (redraw and is_incremental) or store.has_run(store.run_key(version, [*identity, "redrawn"])):
        return store.open_run(version, manifest, [*identity, "redrawn"], parent=first)
    if store.has_run(first) or not (parent := _parent(store, version, manifest)):
        return store.open_run(version, manifest, identity)

    is_upgrade = parent.facts["version"] == version  # only the methods are newer
    incremental = parent.facts.get("incremental", False) if is_upgrade else "update" in dataset.summary
    run = store.open_run(version, manifest, identity, parent=parent.key, incremental=incremental and not redraw)
    if not is_upgrade:
        _prune(store, store.dataset_of(version), parent.key)
    elif not redraw:
        artifacts.reuse(run, store.run(parent.key))
    return run


def newest_run(store: Store, version: str | None = None) -> str | None:
    """The run to show of this version, or of any: one of a current version first, then one that has its map."""
    current = {entry.current.key for entry in store.datasets()}

    def merit(run: Entry) -> tuple[bool, bool]:
        return run.facts["version"] in current, store.has_run(run.key, *PASSED_ON)

    best = max((run for run in store.runs(version) if not run.problem), key=merit, default=None)
    return best.key if best else None


def _first(store: Store, entry: DatasetEntry) -> Settings:
    """A first map that was cancelled sets nothing, unless it is all there is."""
    oldest_first = store.runs_of(entry)[::-1]
    made = [run for run in oldest_first if "parent" in run.facts or store.has_run(run.key, *FIRST)]
    for runs in (made, oldest_first):
        for version in (entry.current, *entry.ancestors(entry.current)):
            if run := next((run for run in runs if run.facts["version"] == version.key), None):
                return _settings_of(store, run.facts)
    return Settings()


def _settings_of(store: Store, run_facts: dict[str, Any]) -> Settings:
    """A threshold that was only the data's own is left open, since other files may have another scale."""
    settings, version = Settings.from_manifest(run_facts["settings"]), store.version_facts(run_facts["version"])
    is_own = version["kind"] == "events" or settings.like == version["like"]
    return replace(settings, like=None) if is_own else settings


def _parent(store: Store, version: str, manifest: dict[str, Any]) -> Entry | None:
    """The newest map with these choices, by an earlier method or of the nearest ancestor that has any."""
    entry = store.dataset_of(version)
    runs, own = store.runs_of(entry), entry.version(version)
    for key in (version, *(each.key for each in (entry.ancestors(own) if own else ()))):
        for run in (run for run in runs if run.facts["version"] == key):
            alike = all(run.facts["settings"][name] == manifest[name] for name in CHOICES)
            if alike and store.has_run(run.key, *PASSED_ON):
                return run
    return None


def _prune(store: Store, entry: DatasetEntry, parent_run: str) -> None:
    """
    The runs of the last two versions stay whole, since people may be looking at them. Of older ones, a map that was
    drawn keeps its positions and segments. One that was only carried on keeps nothing: it is quickly placed again.
    """
    older = [each.key for each in entry.ancestors(entry.current)][1:]
    for run in store.runs_of(entry):
        if run.facts["version"] in older and run.key != parent_run and store.has_run(run.key, *PASSED_ON):
            keep = () if run.facts.get("incremental") else (*PASSED_ON, artifacts.map_name("taste", 3))
            with suppress(NotFound):
                store.prune_run(run.key, keep)
