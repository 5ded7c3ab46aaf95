"""One reader for a user's files, in the browser and on the command line."""

from pathlib import Path

import pandas as pd

from data.choices import Choices
from data.dataset import Dataset
from data.reading.files import Files
from data.reading.ids import read_ids
from data.reading.reader import Reading
from data.reading.roles import find_roles
from data.reading.sources import find_sources

GUESS_ALL = Choices()


def read_dataset(path: Path | str, choices: Choices = GUESS_ALL) -> Dataset:
    """Raises a DataError that says what to do, or a Question where a choice is needed."""
    return Reading(Files(Path(path), local=True), choices).dataset


def read_pairs(path: Path | str) -> pd.DataFrame:
    """The text columns `user` and `item`, with every row in the file's order."""
    table = find_sources(Path(path))[0].read(GUESS_ALL)
    roles = find_roles(table, Choices(kind="events"))
    return pd.DataFrame(
        {side: read_ids(table.columns[getattr(roles, side)], side).cells() for side in ("user", "item")}
    )
