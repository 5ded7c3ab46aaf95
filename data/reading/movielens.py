"""MovieLens as GroupLens lays it out. Its files get headings and plain labels, and are then read like any others."""

from dataclasses import replace
from functools import partial

import numpy as np

from data.choices import Choices
from data.sources.column import Column
from data.sources.finding import Source
from data.sources.table import Table

GENRES = (
    "", "Action", "Adventure", "Animation", "Children's", "Comedy", "Crime", "Documentary", "Drama", "Fantasy",
    "Film-Noir", "Horror", "Musical", "Mystery", "Romance", "Sci-Fi", "Thriller", "War", "Western",
)  # fmt: skip
OCCUPATIONS = (
    "other", "academic/educator", "artist", "clerical/admin", "college/grad student", "customer service",
    "doctor/health care", "executive/managerial", "farmer", "homemaker", "K-12 student", "lawyer", "programmer",
    "retired", "sales/marketing", "scientist", "self-employed", "technician/engineer", "tradesman/craftsman",
    "unemployed", "writer",
)  # fmt: skip
AGES = {"1": "Under 18", "18": "18-24", "25": "25-34", "35": "35-44", "45": "45-49", "50": "50-55", "56": "56+"}
LABELS = {"Gender": {"F": "Female", "M": "Male"}, "Occupation": {str(at): job for at, job in enumerate(OCCUPATIONS)}}
RATINGS = {"User": 0, "Movie": 1, "Rating": 2, "Timestamp": 3}
FILES = {  # a file's name, its number of columns, and the place of each that is kept
    "u.data": (4, RATINGS),
    "u.user": (5, {"User": 0, "Gender": 2, "Age": 1, "Occupation": 3}),
    "u.item": (24, {"Movie": 0, "Title": 1}),
    "ratings.dat": (4, RATINGS),
    "users.dat": (5, {"User": 0, "Gender": 1, "Age": 2, "Occupation": 3}),
    "movies.dat": (3, {"Movie": 0, "Title": 1, "Genres": 2}),
}


def recognise(sources: list[Source]) -> list[Source]:
    """Other sources pass unchanged, as do these when their shape is not that of MovieLens."""
    names = {source: source.name.rpartition("/")[2] for source in sources}
    known = FILES if {"u.item", "movies.dat"} & set(names.values()) else {}
    return [replace(at, load=partial(_load, at, name)) if name in known else at for at, name in names.items()]


def _load(source: Source, name: str, choices: Choices, head_only: bool) -> Table:
    table, (width, places) = source.load(choices, head_only), FILES[name]
    if table.named or len(given := list(table.columns.values())) != width:
        return table
    columns = {heading: given[place] for heading, place in places.items()}
    for heading, labels in (LABELS | ({"Age": AGES} if name == "users.dat" else {})).items():
        if heading in columns:
            columns[heading] = Column(columns[heading].values.replace(labels), columns[heading].codes)
    if name == "u.item":
        flags = np.column_stack([column.holds("1") for column in given[-len(GENRES) :]])
        columns["Genres"] = Column.from_cells("|".join(filter(None, np.array(GENRES)[row])) for row in flags)
    return replace(table, columns=columns, named=True)
