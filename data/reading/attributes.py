"""Attributes are what can group people or products: a shared category, a measure, a date or a list."""

import re
from typing import TypeAlias

import numpy as np
import pandas as pd

from data.choices import Choices
from data.history.dataset import LABELS
from data.reading.dates import read_dates
from data.reading.evidence import Profile
from data.reading.numbers import MOSTLY, as_numbers, is_missing
from data.reading.rows import NOUNS, Rows
from data.reading.sides import Directory
from data.sources import vocabulary
from data.sources.column import Column, one_spelling
from data.sources.header import unique_headings
from data.sources.vocabulary import BIRTH, MONEY, PERSONAL, TRAIT, means
from data.words import clipped

# Narrower than for numbers: NA is a region, and "none" is a kind of parking.
NO_CATEGORY = re.compile(r"(?i)|\?|-|null|nan|#?n/a|\\N|\[\]|\(no \w+ listed\)")
EMAIL, LINK, PHONE = r".*\S@\S+\.\w.*", ".*://.*", r"\+?(?:[ ()./-]*\d){9,}"
ADDRESS = r"\d+[a-zA-Z]?,? [^\d ]{2,} [^\d ].*|.*[^\d ] \d{1,4}[a-zA-Z]?, .*"
POSITION, PROSE = r".*\d\.\d{4}.*\d\.\d{4}.*", r"(?:[^ |,;]+ ){6}.*"
ONE_PERSONS = "|".join([LINK, PHONE, ADDRESS, POSITION, PROSE])
NOT_A_NAME = "|".join([EMAIL, ONE_PERSONS, r"(?:\D*\d){5}.*", r".+ .*[^\d ] \d+[a-zA-Z]?"])
WRITTEN_AS_CODE = r"[0+]\d[\d ]+|\d{12,}"
GROUP = f"(?!.*(?:location|income))(?:{vocabulary.USER}|billing|ship(?:ping)?)?{TRAIT}"
LISTED = "genres?|tags?|categories|keywords|interests"
BAND = re.compile(r"(?i)(under |<)?(?:over |>)? ?(\d{1,3})(?: ?(?:[-–]|to) ?\d{1,3}| ?\+| or more)?")
OPEN_BAND = r"(?i)\d+ ?(?:\+|or more|(?:[-–]|to) ?\d+)|(?:under|over|[<>]=?) ?\d+"
AGES = {0: "Under 18", 18: "18-24", 25: "25-34", 35: "35-44", 45: "45-54", 55: "55-64", 65: "65+"}
YEAR_IN_NAME = r"\((\d{4})\)$"
LONGEST_CODE = 14  # characters of an id, in a label
FEW = 50  # categories
CROWD = 10  # people. Among fewer, a number of one's own points at one
GROWN_UP, GENERATIONS = 20, 5  # the median and the spread of the years since dates that can only be of birth
Now: TypeAlias = pd.Timestamp | None


def describe(side: Directory, kept: np.ndarray, rows: Rows, now: Now) -> pd.DataFrame:
    """A data set's table of items, or of people as they are `now`. The side's `uses` then say what was admitted."""
    choices, noun = rows.roles.choices, NOUNS[side.name]
    ids, names = (each[kept].reset_index(drop=True) for each in (side.ids, side.names))
    side.uses = dict.fromkeys(side.naming, f"{noun}'s name") | side.uses
    if now and side.naming:
        names = names.mask(names.str.fullmatch(NOT_A_NAME), ids) if choices.keep_names else ids
    columns = {}
    for heading, column in side.columns.items():
        if (typed := _admitted(heading, column[kept], choices, now)) is None:
            side.uses[heading] = "not kept, being personal or different for nearly all"
            continue
        columns[str(typed.name or heading)], side.uses[heading] = typed, f"{noun} attribute"
        lost = column[kept].cells()[typed.isna()]
        if len(lost := lost[~(is_missing(lost) | lost.str.fullmatch(NO_CATEGORY.pattern))]):
            example = "" if now else f", such as “{clipped(lost.iloc[0], 40)}”"
            rows.notes.append(
                f"Values of “{heading}” that could not be read, and are left blank: {len(lost):,}{example}."
            )
    if not any(means(heading, "year") for heading in columns) and names.str.count(YEAR_IN_NAME).mean() > MOSTLY:
        columns["Year"] = names.str.extract(YEAR_IN_NAME)[0].astype(float)
    has_only_codes = not (now or side.naming) and ids.str.fullmatch(r"\S*\d\S*").mean() > MOSTLY
    if has_only_codes and (finest := _finest_category(columns)):
        names = (columns[finest].astype("str") + " · " + ids.str[:LONGEST_CODE]).fillna(ids)
        rows.notes.append(f"Products have no names, so they are labelled by “{finest}”.")
    headings = unique_headings([*LABELS, *columns], len(LABELS) + len(columns))
    return pd.DataFrame(dict(zip(headings, [ids, names, *columns.values()], strict=True)))


def _finest_category(columns: dict[str, pd.Series]) -> str | None:
    """The level of a hierarchy that has the most values. One that is written in words goes before any in codes."""

    def merit(heading: str) -> tuple[bool, int]:
        labels = columns[heading].cat.categories
        return bool(labels.str.contains(r"\pL{3}|[^\x00-\x7f]{2}").mean() > 0.5), len(labels)

    levels = [at for at, column in columns.items() if column.dtype == "category" and means(at, vocabulary.GROUPING)]
    return max(levels, key=merit, default=None)


def _admitted(heading: str, column: Column, choices: Choices, now: Now) -> pd.Series | None:
    if not column.variety or means(heading, PERSONAL if now else vocabulary.CONTACT) or column.share(EMAIL):
        return None
    if column.share(r"\S{200,}") > 0.5:  # such as a picture
        return None
    profile = Profile(column)
    if now and means(heading, BIRTH):
        if profile.may_be_date:
            return _age_bands(_years(now, read_dates(heading, column, choices.date_order or "day")[0]))
        return _age_bands(now.year - pd.Series(as_numbers(column)))
    if _holds_dates(heading, profile):
        return _dates(read_dates(heading, column, choices.date_order)[0], now)
    is_code = vocabulary.is_code(heading) or (profile.is_whole and means(heading, vocabulary.GROUPING))
    has_bands = column.variety <= FEW and column.share(OPEN_BAND) > 0
    if profile.is_numeric and not (is_code or has_bands or column.share(WRITTEN_AS_CODE)):
        if now and _identifies(heading, profile.numbers):
            return None
        return pd.Series(as_numbers(column.recoded(column.values.str.removesuffix("+")), choices.decimal))
    is_shared = column.variety <= min(CROWD, column.filled.sum() / 3)
    if now and column.share(ONE_PERSONS) > 0.2 and not is_shared:
        return None
    return _labels(heading, one_spelling(column), must_be_shared=bool(now) and not means(heading, GROUP))


def _holds_dates(heading: str, profile: Profile) -> bool:
    """Numbers need a heading to be taken for dates, since a phone number looks like a timestamp."""
    if profile.is_numeric:
        return vocabulary.suggests(heading, "date") and profile.may_be_date
    return profile.is_date


def _dates(dates: np.ndarray, now: Now) -> pd.Series | None:
    if now and (years := _years(now, dates)).median() > GROWN_UP and years.std() > GENERATIONS:
        return _age_bands(years)
    return pd.Series(dates)


def _years(now: pd.Timestamp, dates: np.ndarray) -> pd.Series:
    return (now - pd.Series(dates)).dt.days / 365.25


def _age_bands(ages: pd.Series) -> pd.Series | None:
    ages = ages.mask(ages < 0, ages + 100)  # a year of two digits
    bands = pd.cut(ages, [*AGES, 120], right=False, labels=list(AGES.values())).rename("Age band")
    return bands.cat.remove_unused_categories() if bands.count() else None


def _identifies(heading: str, numbers: np.ndarray) -> bool:
    """Whether they are one person's each: those of a handful, long whole numbers, or the degrees of a position."""
    sizes = np.abs(numbers[numbers != 0])
    if len(np.unique(sizes)) <= len(sizes) / 2 or means(heading, GROUP):
        return False
    if len(numbers) < CROWD:
        return True
    if not (sizes % 1).any():
        is_one_length = sizes.min() >= 10_000 and np.ptp(np.floor(np.log10(sizes))) == 0
        return bool(is_one_length or np.median(sizes) >= 1_000_000) and not means(heading, f".*income|{MONEY}")
    is_fine = (sizes.round(3) != sizes).mean() > 0.5
    return bool(is_fine and sizes.max() <= 180 and np.median(sizes) > max(1, 3 * sizes.std()))


def _labels(heading: str, column: Column, must_be_shared: bool) -> pd.Series | None:
    """Lists or categories. Bands such as "Under 18", "18-24" and "56+" are ordered by their numbers."""
    values = zip(column.values.tolist(), column.used, strict=True)
    labels = [at if used and not NO_CATEGORY.fullmatch(at) else "" for at, used in values]
    distinct, rows = sorted(set(labels) - {""}), int(np.array(labels, object).astype(bool)[column.codes].sum())
    if lists := _lists(heading, distinct, min(rows, 4 * FEW) if must_be_shared else 20 * FEW):
        return pd.Series([lists.get(labels[code], []) for code in column.codes], dtype=object)
    bands = [band for label in distinct[:FEW] if (band := BAND.fullmatch(label))]
    ordered = len(bands) == len(distinct) and not all(map(str.isdigit, distinct))
    most = min(rows / 2, 2 * rows**0.5, FEW) if must_be_shared and not ordered else max(FEW, rows / 2)
    if not 0 < len(distinct) <= (rows if means(heading, vocabulary.GROUPING) and not must_be_shared else most):
        return None
    if ordered:
        distinct = [band[0] for band in sorted(bands, key=lambda band: (int(band[2]), not band[1]))]
    places = {label: place for place, label in enumerate(distinct)}
    codes = np.array([places.get(label, -1) for label in labels])[column.codes]
    return pd.Series(pd.Categorical.from_codes(codes, distinct, ordered))


def _lists(heading: str, distinct: list[str], most: int) -> dict[str, list[str]] | None:
    """Text is a list when its parts recur in other combinations."""
    marks = {"|": 3, ";": 1.5, ",": 0.7}  # the most parts for each different text
    if heading.endswith(":token_seq"):
        marks[" "] = 3
    for mark in (mark for mark in marks if any(mark in text for text in distinct)):
        lists = {text: sorted({part.strip(" '\"[]") for part in text.split(mark)} - {""}) for text in distinct}
        parts = len({part for each in lists.values() for part in each})
        are_long = sum(len(each) > 1 for each in lists.values()) > 0.1 * len(lists)
        is_sure = means(heading, LISTED) or (mark == "|" and parts <= min(most, FEW))
        if is_sure or (are_long and parts <= min(most, marks[mark] * len(lists))):
            return lists
    return None
