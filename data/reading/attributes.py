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
from data.reading.vocabulary import BIRTH, PERSONAL, TRAIT, means

# Narrower than for numbers: NA is a region, and "none" is a kind of parking.
NO_CATEGORY = r"(?i)|\?|-|null|nan|#?n/a|\\N|\[\]|\(no \w+ listed\)"
CONTACT = r".*(?:\S@\S+\.\w|://).*|\+?(?:[ ()./-]*\d){9,}"
ADDRESS_OR_PROSE = (
    r"\d+[a-zA-Z]?,? \pL{2,}\.? \pL+.*|.*\pL[., ]+\d{1,4}[a-zA-Z]?, .*|(?:[^ |,;]+ ){6}.*|.*\d\.\d{4}.*\d\.\d{4}.*"
)
BAND = r"(?i)(under |<)?(?:over |>)? ?(\d{1,3})(?: ?(?:[-–]|to) ?\d{1,3}|\+)?"
AGES = {0: "Under 18", 18: "18-24", 25: "25-34", 35: "35-44", 45: "45-54", 55: "55-64", 65: "65+"}
YEAR_IN_NAME = r"\((\d{4})\)$"
FEW = 50


def describe(
    ids: pd.Series, names: Column, columns: dict[str, Column], choices: Choices, now: pd.Timestamp | None
) -> tuple[pd.DataFrame, list[str]]:
    """A data set's table of items, or of people as they are `now`, and the headings that were not admitted."""
    labels = normalised(names.cells().str.replace(r"\s+", " ", regex=True))
    typed = {heading: _admitted(heading, column, choices, now) for heading, column in columns.items()}
    kept = {str(each.name or heading): each for heading, each in typed.items() if each is not None}
    if not any(means(heading, "year") for heading in kept) and labels.str.count(YEAR_IN_NAME).mean() > MOSTLY:
        kept["Year"] = labels.str.extract(YEAR_IN_NAME)[0].astype(float)
    headings = unique_headings([*LABELS, *kept], len(LABELS) + len(kept))
    table = pd.DataFrame(dict(zip(headings, [ids, labels.mask(labels == "", ids), *kept.values()], strict=True)))
    return table, [heading for heading, each in typed.items() if each is None]


def _admitted(heading: str, column: Column, choices: Choices, now: pd.Timestamp | None) -> pd.Series | None:
    contents, is_trait = Contents(column), means(heading, f"(?:{vocabulary.USER}|billing|ship(?:ping)?)?{TRAIT}")
    if not column.variety or means(heading, PERSONAL if now else vocabulary.CONTACT):
        return None
    is_birth = bool(now) and means(heading, BIRTH)
    if (contents.is_date and (not contents.is_numeric or vocabulary.rank(heading, "date") is not None)) or (
        is_birth and contents.may_be_date
    ):
        dates = pd.Series(read_dates(heading, column, choices.date_order or ("day" if is_birth else None))[0])
        ages = (pd.Timestamp(now or 0) - dates).dt.days / 365.25
        return _age_bands(ages) if is_birth or (now and ages.median() > 20 and ages.std() > 5) else dates
    if is_birth:
        return _age_bands(pd.Timestamp(now or 0).year - pd.Series(as_numbers(column))) if contents.is_numeric else None
    if contents.is_numeric and not vocabulary.is_code(heading) and not column.matches(r"[0+]\d[\d ]+|\d{12,}").any():
        is_label = bool(now) and not (is_trait or means(heading, vocabulary.MONEY)) and _identifies(contents.numbers)
        return None if is_label else pd.Series(as_numbers(column, choices.decimal))
    column = column.recoded(
        normalised(column.values.where(column.used & ~column.values.str.fullmatch(NO_CATEGORY), ""))
    )
    distinct, rows = column.values[1:], int(column.filled.sum())
    if (
        not rows
        or (now and distinct.str.fullmatch(f"{CONTACT}|{ADDRESS_OR_PROSE}").mean() > 0.2)
        or distinct.str.contains(r"\S@\S+\.\w").any()
    ):
        return None
    bands = [re.fullmatch(BAND, label) for label in distinct[: FEW + 1]]
    ordered = len(bands) <= FEW and all(bands) and not distinct.str.isdigit().all()
    # People's values must be shared, unless the heading says that they are a group's, as a country is.
    is_shared = not now or ordered or (is_trait and not means(heading, ".*location"))
    most = max(FEW, rows / 2) if is_shared else min(rows / 2, 2 * rows**0.5, FEW)
    if lists := _lists(heading, column.values, 20 * FEW if not now or is_trait else max(8, min(rows, 4 * FEW))):
        return pd.Series([lists[code] for code in column.codes], dtype=object)
    order = sorted(filter(None, bands), key=lambda band: (int(band[2]), not band[1]))
    labels = [band[0] for band in order] if ordered else sorted(distinct)
    return (
        pd.Series(pd.Categorical(column.cells().where(column.filled), labels, ordered)) if len(labels) <= most else None
    )


def _identifies(numbers: np.ndarray) -> bool:
    """Whether they are one person's each: long whole numbers of about one length, or the degrees of a position."""
    sizes = np.abs(numbers[numbers != 0])
    if len(np.unique(sizes)) <= len(sizes) / 2:
        return False
    if not (sizes % 1).any():
        return bool(np.median(sizes) >= 1e6 or (sizes.min() >= 1e4 and np.ptp(np.floor(np.log10(sizes))) == 0))
    return bool(
        (sizes.round(3) != sizes).mean() > 0.5 and sizes.max() <= 180 and np.median(sizes) > max(1, 3 * sizes.std())
    )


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
        sure = means(heading, "genres?|tags?|categories|keywords|interests") or (
            mark == "|" and parts <= min(most, FEW)
        )
        if sure or (recurring and sum(len(each) > 1 for each in lists) > 0.1 * len(lists) and parts <= most):
            return lists
    return None
