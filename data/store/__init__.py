"""Versions, runs and records on disk."""

from data.store.store import RECORDS, RUNS, VERSIONS, Store, key_of

__all__ = ["RECORDS", "RUNS", "VERSIONS", "Store", "key_of"]
