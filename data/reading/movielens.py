"""MovieLens as GroupLens lays it out. Its files get headings and plain labels, and are then read like any others."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

import numpy as np

from data.choices import Choices
from data.reading.column import Column
from data.reading.sources import Source
from data.reading.table import Table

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
GENDERS = {"F": "Female", "M": "Male"}
Columns = dict[str, Column]


def _ratings(user: Column, item: Column, rating: Column, time: Column) -> Columns:
    return {"User": user, "Movie": item, "Rating": rating, "Timestamp": time}


def _users_100k(user: Column, age: Column, gender: Column, occupation: Column, _: Column) -> Columns:
    return {"User": user, "Gender": _decoded(gender, GENDERS), "Age": age, "Occupation": occupation}


def _movies_100k(movie: Column, title: Column, *rest: Column) -> Columns:
    flags = np.column_stack([column.holds("1") for column in rest[-len(GENRES) :]])
    return _movies(movie, title, Column.of(["|".join(filter(None, np.array(GENRES)[row])) for row in flags]))


def _users_1m(user: Column, gender: Column, age: Column, occupation: Column, _: Column) -> Columns:
    jobs = _decoded(occupation, {str(code): job for code, job in enumerate(OCCUPATIONS)})
    return {"User": user, "Gender": _decoded(gender, GENDERS), "Age": _decoded(age, AGES), "Occupation": jobs}


def _movies(movie: Column, title: Column, genres: Column) -> Columns:
    return {"Movie": movie, "Title": title, "Genres": genres}


def _decoded(column: Column, labels: dict[str, str]) -> Column:
    return column.recoded(column.values.replace(labels))


# A file's name, its number of columns, and what they are.
FILES: dict[str, tuple[int, Callable[..., Columns]]] = {
    "u.data": (4, _ratings),
    "u.user": (5, _users_100k),
    "u.item": (24, _movies_100k),
    "ratings.dat": (4, _ratings),
    "users.dat": (5, _users_1m),
    "movies.dat": (3, _movies),
}


def recognise(sources: list[Source]) -> list[Source]:
    """Other sources pass unchanged, as do these when their shape is not that of MovieLens."""
    names = [PurePosixPath(source.name).name for source in sources]
    films = "u.item" in names or "movies.dat" in names
    return [
        replace(source, load=partial(_load, source, *FILES[name])) if films and name in FILES else source
        for source, name in zip(sources, names, strict=True)
    ]


def _load(source: Source, width: int, label: Callable[..., Columns], choices: Choices, head_only: bool) -> Table:
    table = source.load(choices, head_only)
    if table.named or len(table.columns) != width:
        return table
    return replace(table, columns=label(*table.columns.values()), named=True)
