"""One reader for a user's files, in the browser and on the command line."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from data.choices import Choices
from data.history.dataset import Dataset
from data.reading.files import Files
from data.reading.ids import read_ids
from data.reading.reader import Reading
from data.reading.roles import Roles
from data.reading.rules import assign
from data.sources.finding import find_sources
from data.sources.own_output import Heading

GUESS_ALL = Choices()


def read_dataset(
    source: Path | str,
    choices: Choices = GUESS_ALL,
    *,
    following: Mapping[str, Any] | None = None,
    own_headings: Sequence[Heading] = (),
) -> Dataset:
    """
    From a file, a folder or a database's address; as an addition, if `following` the summary of an earlier version.
    Raises a DataError that says what to do, or a Question where a choice is needed.
    """
    query = choices.query or (following or {}).get("choices", {}).get("query")
    files = Files.at(source, local=True, query=query, own_headings=own_headings)
    return Reading(files, choices, following, adding=following is not None).dataset


def read_pairs(path: Path | str) -> pd.DataFrame:
    """The text columns `user` and `item`, with every row in the file's order."""
    table = find_sources(Path(path))[0].read(GUESS_ALL)
    choices = Choices(kind="events", user=table.heading("user"), item=table.heading("item"))
    roles = assign(Roles(table, choices), last="user_name")
    return pd.DataFrame({side: read_ids(roles.column(side), side).cells() for side in ("user", "item")})
