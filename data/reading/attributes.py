"""What is known about users or items: names, and attributes as categories, numbers, dates or lists."""

import re

import numpy as np
import pandas as pd

from data.dataset import LABELS
from data.reading import vocabulary
from data.reading.column import normalised
from data.reading.dates import are_written_dates, date_order, parse_dates
from data.reading.header import unique_headings
from data.reading.numbers import MOSTLY, decimal_mark, is_missing, parse_numbers

# Narrower than for numbers: NA is a region, and "none" is a kind of parking.
NO_CATEGORY = r"(?i)|\?|-|null|nan|#?n/a|\\N|\[\]|\(no \w+ listed\)"
PRIVATE = f".*(?:{vocabulary.MAIL}|phone|telefon|password|street|address[12]?|adresse|iban|url)|tel|fax"
LISTED = "genres?|tags?|categories|keywords|interests"
YEAR_IN_NAME = r"\((\d{4})\)$"
FEW = 50


def describe(ids: pd.Series, names: pd.Series, text: dict[str, pd.Series], order: str | None) -> pd.DataFrame:
    """The table of a data set's users or items, from columns of text that line up with `ids`."""
    names = normalised(names.str.replace(r"\s+", " ", regex=True))
    columns = {
        heading: typed for heading, values in text.items() if (typed := _typed(heading, values, order)) is not None
    }
    has_year = any(vocabulary.means(heading, "year") for heading in columns)
    if not has_year and names.str.count(YEAR_IN_NAME).mean() > MOSTLY:
        columns["Year"] = names.str.extract(YEAR_IN_NAME)[0].astype(float)
    headings = unique_headings([*LABELS, *columns], len(LABELS) + len(columns))
    return pd.DataFrame(dict(zip(headings, [ids, names.mask(names == "", ids), *columns.values()], strict=True)))


def _typed(heading: str, values: pd.Series, order: str | None) -> pd.Series | None:
    """None for what cannot group anyone: empty columns, contact details, and text that differs for nearly all."""
    values = values.mask(values.str.fullmatch(NO_CATEGORY), "")
    distinct = values[values != ""].drop_duplicates()
    if distinct.empty or vocabulary.means(heading, PRIVATE):
        return None
    codes = pd.Index(distinct).get_indexer(values)
    given = ~is_missing(values).to_numpy()
    parsed = None if vocabulary.is_code(heading) else _measures(heading, distinct, order)
    if parsed is not None:
        measures = pd.Series(parsed[codes]).where(given)
        if given.any() and measures.count() >= MOSTLY * given.sum():
            return measures
    if (lists := _lists(heading, distinct)) is not None:
        return pd.Series([lists[code] if code >= 0 else [] for code in codes], dtype=object)
    if len(distinct) > max(FEW, (codes >= 0).sum() / 2):
        return None
    return _categories(normalised(values))


def _measures(heading: str, distinct: pd.Series, order: str | None) -> np.ndarray | None:
    if are_written_dates(distinct):
        return parse_dates(distinct, date_order(heading, distinct, order))
    if distinct.str.fullmatch(r"0\d+|\d{12,}").any():
        return None
    return parse_numbers(distinct, decimal_mark(distinct) or "point")


def _lists(heading: str, distinct: pd.Series) -> list[list[str]] | None:
    """Text is a list when its parts recur in other combinations."""
    for mark in "|;,":
        if not distinct.str.contains(mark, regex=False).any():
            continue
        lists = [sorted({part.strip(" '\"[]") for part in text.split(mark)} - {""}) for text in distinct]
        parts = len({part for each in lists for part in each})
        recurring = parts <= (0.7 if mark == "," else 1.5) * len(distinct)
        sure = vocabulary.means(heading, LISTED) or (mark == "|" and parts <= FEW)
        if sure or (recurring and sum(len(each) > 1 for each in lists) > 0.1 * len(lists) and parts <= 20 * FEW):
            return lists
    return None


def _categories(values: pd.Series) -> pd.Series:
    """Bands such as "Under 18", "18-24" and "56+" are ordered by their numbers."""
    labels = sorted(set(values.unique()) - {""})
    bands = [re.fullmatch(r"(?i)(under |<)?(?:over |>)? ?(\d+)(?: ?(?:[-–]|to) ?\d+|\+)?", label) for label in labels]
    ordered = all(bands) and not all(map(str.isdigit, labels))
    if ordered:
        labels = [band[0] for band in sorted(filter(None, bands), key=lambda band: (int(band[2]), not band[1]))]
    return pd.Series(pd.Categorical(values.mask(values == ""), labels, ordered=ordered))
