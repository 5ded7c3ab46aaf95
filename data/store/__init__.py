"""Versions, runs and records on disk."""

from data.store.folders import RECORDS, RUNS, VERSIONS
from data.store.store import Store, key_of
from data.store.versions import DatasetEntry, Entry

__all__ = ["RECORDS", "RUNS", "VERSIONS", "DatasetEntry", "Entry", "Store", "key_of"]
