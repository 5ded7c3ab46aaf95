"""Tells Tastemap's own exports from a user's files, which often have the same names."""

from pathlib import Path

HEADINGS = {
    "users.csv": b'"id","x","y",',
    "items.csv": b'"id","x","y",',
    "neighbours.csv": b'"item","neighbour","score"',
    "rule.csv": b'"slope","reach",',
    "predictions.csv": b'"user","item","prediction"',
}


def is_export(path: Path) -> bool:
    if path.name not in HEADINGS or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(HEADINGS[path.name])) == HEADINGS[path.name]
