"""Attributes are what can group people or products: a shared category, a measure, a date or a list."""

import re

import numpy as np
import pandas as pd

from data.choices import Choices
from data.dataset import LABELS
from data.reading import vocabulary
from data.reading.column import Column, normalised
from data.reading.contents import Contents
from data.reading.dates import read_dates
from data.reading.header import unique_headings
from data.reading.numbers import MOSTLY, as_numbers
from data.reading.sides import Side
from data.reading.vocabulary import BIRTH, PERSONAL, TRAIT, means

# Narrower than for numbers: NA is a region, and "none" is a kind of parking.
NO_CATEGORY = r"(?i)|\?|-|null|nan|#?n/a|\\N|\[\]|\(no \w+ listed\)"
EMAIL = r"\S@\S+\.\w"
LINK_OR_PHONE = r".*://.*|\+?(?:[ ()./-]*\d){9,}"
ADDRESS = r"\d+[a-zA-Z]?,? \pL{2,}\.? \pL+.*|.*\pL[., ]+\d{1,4}[a-zA-Z]?, .*|.*\d\.\d{4}.*\d\.\d{4}.*"
OWN = f"{LINK_OR_PHONE}|{ADDRESS}|(?:[^ |,;]+ ){{6}}.*"  # the last is prose
GROUP = f"(?!.*location)(?:{vocabulary.USER}|billing|ship(?:ping)?)?{TRAIT}"
BAND = r"(?i)(under |<)?(?:over |>)? ?(\d{1,3})(?: ?(?:[-–]|to) ?\d{1,3}|\+)?"
AGES = {0: "Under 18", 18: "18-24", 25: "25-34", 35: "35-44", 45: "45-54", 55: "55-64", 65: "65+"}
LISTED = "genres?|tags?|categories|keywords|interests"
YEAR_IN_NAME = r"\((\d{4})\)$"
FEW = 50


def describe(
    side: Side, kept: np.ndarray, choices: Choices, now: pd.Timestamp | None
) -> tuple[pd.DataFrame, list[str]]:
    """A data set's table of items, or of people as they are `now`, and the headings that were not admitted."""
    ids, names = (each[kept].reset_index(drop=True) for each in (side.ids, side.names))
    typed = {heading: _admitted(heading, column[kept], choices, now) for heading, column in side.columns.items()}
    columns = {str(each.name or heading): each for heading, each in typed.items() if each is not None}
    if not any(means(heading, "year") for heading in columns) and names.str.count(YEAR_IN_NAME).mean() > MOSTLY:
        columns["Year"] = names.str.extract(YEAR_IN_NAME)[0].astype(float)
    headings = unique_headings([*LABELS, *columns], len(LABELS) + len(columns))
    table = pd.DataFrame(dict(zip(headings, [ids, names, *columns.values()], strict=True)))
    return table, [heading for heading, each in typed.items() if each is None]


def _admitted(heading: str, column: Column, choices: Choices, now: pd.Timestamp | None) -> pd.Series | None:
    if not column.variety or means(heading, PERSONAL if now else vocabulary.CONTACT):
        return None
    contents, is_birth = Contents(column), bool(now) and means(heading, BIRTH)
    is_dated = is_birth or vocabulary.rank(heading, "date") is not None
    if contents.may_be_date if is_dated else not contents.is_numeric and contents.is_date:
        dates = pd.Series(read_dates(heading, column, choices.date_order or ("day" if is_birth else None))[0])
        ages = (pd.Timestamp(now or 0) - dates).dt.days / 365.25
        return _age_bands(ages) if is_birth or (now and ages.median() > 20 and ages.std() > 5) else dates
    if now and is_birth:
        return _age_bands(now.year - pd.Series(as_numbers(column))) if contents.is_numeric else None
    if contents.is_numeric and not vocabulary.is_code(heading) and not column.matches(r"[0+]\d[\d ]+|\d{12,}").any():
        is_label = now and _identifies(contents.numbers) and not means(heading, f"{GROUP}|{vocabulary.MONEY}")
        return None if is_label else pd.Series(as_numbers(column, choices.decimal))
    text = column.values.where(column.used & ~column.values.str.fullmatch(NO_CATEGORY), "")
    return _labels(heading, column.recoded(normalised(text)), of_people=bool(now))


def _labels(heading: str, column: Column, of_people: bool) -> pd.Series | None:
    """People's must be shared by several, unless the heading says that they are a group's, as a country is."""
    distinct, rows = column.values[1:], int(column.filled.sum())
    if not rows or distinct.str.contains(EMAIL).any() or (of_people and distinct.str.fullmatch(OWN).mean() > 0.2):
        return None
    is_group = not of_people or means(heading, GROUP)
    if lists := _lists(heading, column.values, 20 * FEW if is_group else min(rows, 4 * FEW)):
        return pd.Series([lists[code] for code in column.codes], dtype=object)
    bands = [band for label in distinct[:FEW] if (band := re.fullmatch(BAND, label))]
    ordered = len(bands) == len(distinct) and not distinct.str.isdigit().all()
    if len(distinct) > (max(FEW, rows / 2) if is_group or ordered else min(rows / 2, 2 * rows**0.5, FEW)):
        return None
    labels = [at[0] for at in sorted(bands, key=lambda at: (int(at[2]), not at[1]))] if ordered else sorted(distinct)
    return pd.Series(pd.Categorical(column.cells().where(column.filled), labels, ordered))


def _identifies(numbers: np.ndarray) -> bool:
    """Whether they are one person's each: long whole numbers of about one length, or the degrees of a position."""
    sizes = np.abs(numbers[numbers != 0])
    if len(np.unique(sizes)) <= len(sizes) / 2:
        return False
    if not (sizes % 1).any():
        return bool(np.median(sizes) >= 1e6 or (sizes.min() >= 1e4 and np.ptp(np.floor(np.log10(sizes))) == 0))
    is_fine = (sizes.round(3) != sizes).mean() > 0.5
    return bool(is_fine and sizes.max() <= 180 and np.median(sizes) > max(1, 3 * sizes.std()))


def _age_bands(ages: pd.Series) -> pd.Series | None:
    ages = ages.mask(ages < 0, ages + 100)  # a year of two digits
    bands = pd.cut(ages, [*AGES, 120], right=False, labels=list(AGES.values())).rename("Age band")
    return bands.cat.remove_unused_categories() if bands.count() else None


def _lists(heading: str, values: pd.Series, most: int) -> list[list[str]] | None:
    """Text is a list when its parts recur in other combinations."""
    for mark in "|;," + " " * heading.endswith(":token_seq"):
        if not values.str.contains(mark, regex=False).any():
            continue
        lists = [sorted({part.strip(" '\"[]") for part in text.split(mark)} - {""}) for text in values]
        parts = len({part for each in lists for part in each})
        recurring = parts <= (0.7 if mark == "," else 1.5 if mark == ";" else 3) * (len(values) - 1)
        sure = means(heading, LISTED) or (mark == "|" and parts <= min(most, FEW))
        if sure or (recurring and sum(len(each) > 1 for each in lists) > 0.1 * len(lists) and parts <= most):
            return lists
    return None
