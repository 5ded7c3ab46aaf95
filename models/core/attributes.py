"""Whatever is known about users or items, as labelled groups to colour, filter and count by."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd
import scipy.sparse as sp

from data.history.dataset import LABELS, Side
from data.store.runs import Run
from models.core.cache import per_run

BANDS = 5
AGE_EDGES = (18, 25, 35, 45, 55)
MIDDLE_AGE = 40
ACTIVITY_TITLES = {
    "ratings": {"users": "Number of likes", "items": "Popularity (likes)"},
    "events": {"users": "Products bought", "items": "Number of buyers"},
}
ALWAYS_GROUPS = 50  # with more labels than this, and most of them used once, a column is an identifier
NUMBER = r"(-?\d+(?:\.\d+)?)"


@dataclass(frozen=True, eq=False)
class Attribute:
    """
    `member` is (labels, rows), 1 where the row has the label. A row has no label where its value is missing, and
    may have several where the attribute is a list. Labels are in their natural order if `ordered`, else largest first.

    An attribute that was cut into bands keeps its `numbers` (rows,). A band's label states its range, so a label from
    another version of the data, whose bands were cut elsewhere, still picks out the rows within that range.
    """

    title: str
    labels: list[str]
    member: sp.csr_array
    ordered: bool = False
    activity: bool = False  # derived from the ratings, so not a demographic
    numbers: np.ndarray | None = None

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.diff(self.member.indptr)

    def knows(self, label: str) -> bool:
        return label in self.labels or (self.numbers is not None and band_range(label) is not None)

    def rows(self, label: str) -> np.ndarray:
        """The rows with this label: none if there is no such label."""
        if label in self.labels:
            place = self.labels.index(label)
            return self.member.indices[self.member.indptr[place] : self.member.indptr[place + 1]]
        if self.numbers is not None and (limits := band_range(label)):
            return np.flatnonzero((self.numbers >= limits[0]) & (self.numbers < limits[1]))
        return np.empty(0, np.int32)

    def mask(self, labels: Iterable[str]) -> np.ndarray:
        """(rows,): true where the row has any of these labels."""
        found = np.zeros(self.member.shape[1], bool)
        for label in labels:
            found[self.rows(label)] = True
        return found

    def counts(self, rows: np.ndarray) -> np.ndarray:
        """(labels,): how many of these rows have each label."""
        return self.member @ np.bincount(rows, minlength=self.member.shape[1]).astype(np.int32)


@per_run
def attributes(run: Run, side: Side) -> dict[str, Attribute]:
    """By title: the columns of the users' or the items' table, then what the ratings tell."""
    table = getattr(run.dataset, side).drop(columns=LABELS)
    found = [each for name, column in table.items() for each in _from_column(_title(str(name)), column)]
    by_title: dict[str, Attribute] = {}
    for attribute in (*found, *_from_ratings(run, side)):
        if 1 < len(attribute.labels) <= max(ALWAYS_GROUPS, len(table) // 2):
            by_title.setdefault(attribute.title, attribute)
    return by_title


@per_run
def evidence(run: Run, side: Side) -> np.ndarray:
    """(rows,): the number of likes given or received."""
    return run.ratings.user_likes if side == "users" else run.ratings.item_likes


def current_title(run: Run, title: str) -> str:
    """Release 0.1 called the counts of purchases by their titles for ratings, and its links still do."""
    for side, older in ACTIVITY_TITLES["ratings"].items():
        if title == older:
            return ACTIVITY_TITLES[run.dataset.kind][side]
    return title


def banded(title: str, numbers: pd.Series, edges: Iterable[float] | None = None) -> Attribute:
    """Numbers that follow from the ratings, one for each row, cut at these edges or into bands of about equal size."""
    return replace(_from_numbers(title, numbers, edges), activity=True)


def band_range(label: str) -> tuple[float, float] | None:
    """The least number in the band of this label, and the least above it. None if it is no band's label."""
    if found := re.fullmatch(f"Under {NUMBER}", label):
        return -np.inf, float(found[1])
    if found := re.fullmatch(f"{NUMBER} and over", label):
        return float(found[1]), np.inf
    if found := re.fullmatch(f"{NUMBER} to under {NUMBER}", label):
        return float(found[1]), float(found[2])
    if found := re.fullmatch(f"{NUMBER}–{NUMBER}", label):  # whole numbers, with both ends included
        return float(found[1]), float(found[2]) + 1
    if re.fullmatch(NUMBER, label):
        return float(label), float(np.nextafter(float(label), np.inf))
    return None


def _title(column: str) -> str:
    words = column.replace("_", " ").strip()
    return words[:1].upper() + words[1:]


def _from_column(title: str, column: pd.Series) -> Iterator[Attribute]:
    is_age = re.search(r"\bage\b", title, re.IGNORECASE) is not None
    if isinstance(column.dtype, pd.CategoricalDtype):
        yield _grouped(title, column)
        if is_age and column.cat.ordered:
            yield from _halves_of_bands(title, column)
    elif pd.api.types.is_datetime64_any_dtype(column):
        yield _from_dates(title, column)
    elif not pd.api.types.is_numeric_dtype(column):
        yield _grouped(title, column.explode().astype("category"), len(column))
    elif is_age and column.median() > AGE_EDGES[0]:
        yield _from_numbers(title, np.floor(column), AGE_EDGES)
        yield _halves(title, column, MIDDLE_AGE)
    else:
        yield _from_numbers(title, column)


def _from_ratings(run: Run, side: Side) -> Iterator[Attribute]:
    ratings, likes = run.ratings, pd.Series(evidence(run, side))
    yield banded(ACTIVITY_TITLES[run.dataset.kind][side], likes)
    if not ratings.events:
        row = ratings.user if side == "users" else ratings.item
        mean = np.bincount(row, ratings.value, len(likes)) / pd.Series(np.bincount(row, minlength=len(likes)))
        yield banded("Mean rating", mean)


def _grouped(title: str, values: pd.Series, rows: int | None = None) -> Attribute:
    """`values` is categorical and indexed by row, in which a row may repeat."""
    rows = len(values) if rows is None else rows
    values = values.dropna().cat.remove_unused_categories()
    names, ordered = values.cat.categories, bool(values.cat.ordered)
    places = (values.cat.codes.to_numpy(), values.index.to_numpy())
    member = sp.csr_array((np.ones(len(values), bool), places), (len(names), rows)).astype(np.int8)
    order = np.arange(len(names)) if ordered else np.argsort(-np.diff(member.indptr), kind="stable")
    return Attribute(title, [str(name) for name in names[order]], member[order], ordered)


def _from_numbers(title: str, numbers: pd.Series, edges: Iterable[float] | None = None) -> Attribute:
    bands = _bands(numbers) if edges is None else _cut(numbers, edges)
    return replace(_grouped(title, bands), numbers=numbers.astype(float).to_numpy())


def _halves(title: str, age: pd.Series, at: int) -> Attribute:
    return _from_numbers(f"{title}, under and over {at}", age, [at])


def _halves_of_bands(title: str, column: pd.Series) -> Iterator[Attribute]:
    """Ages known only as bands are split where the first band from middle age on begins."""
    starts = pd.to_numeric(column.astype("str").str.extract(r"^(\d+)")[0])
    if (starts >= MIDDLE_AGE).any():
        yield _halves(title, starts.fillna(0).where(column.notna()), int(starts[starts >= MIDDLE_AGE].min()))


def _from_dates(title: str, dates: pd.Series) -> Attribute:
    days = (dates.max() - dates.min()) / pd.Timedelta(days=1)
    if days > 3 * 365:
        return _from_numbers(title, dates.dt.year)
    text = dates.dt.strftime("%Y-%m" if days > 31 else "%Y-%m-%d")
    return _grouped(title, text.astype("category").cat.as_ordered())


def _bands(numbers: pd.Series) -> pd.Series:
    """A handful of values stay as they are. More become bands of about equal size, cut at round numbers."""
    numbers = numbers.astype(float).where(np.isfinite)
    if numbers.nunique() <= BANDS + 2:
        return numbers.astype("category").cat.as_ordered().cat.rename_categories(_number)
    cuts = numbers.quantile(np.arange(1, BANDS) / BANDS, interpolation="higher").to_numpy()
    spread = np.ptp(cuts) or numbers.std()
    edges = np.unique(cuts if _whole(numbers) else cuts.round(1 - int(np.floor(np.log10(spread * 2)))))
    lowest = numbers.min()
    return _cut(numbers, list(edges[edges > lowest]) or [numbers[numbers > lowest].min()])


def _cut(numbers: pd.Series, edges: Iterable[float]) -> pd.Series:
    edges, whole = list(edges), _whole(numbers)
    between = [_band(low, high, whole) for low, high in pairwise(edges)]
    labels = [f"Under {_number(edges[0])}", *between, f"{_number(edges[-1])} and over"]
    return pd.cut(numbers, [-np.inf, *edges, np.inf], right=False, labels=labels)


def _band(low: float, high: float, whole: bool) -> str:
    if not whole:
        return f"{_number(low)} to under {_number(high)}"
    return _number(low) if high - low == 1 else f"{_number(low)}–{_number(high - 1)}"


def _whole(numbers: pd.Series) -> bool:
    return bool((numbers.dropna() % 1 == 0).all())


def _number(value: float) -> str:
    return np.format_float_positional(np.float64(value) + 0.0, trim="-")
