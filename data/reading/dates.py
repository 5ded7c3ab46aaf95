"""Dates as people and programs write them. Times stay as the clock showed them, whatever the zone."""

import warnings
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa

from data.errors import DataError
from data.questions import Question
from data.reading.numbers import MOSTLY, decimal_mark, is_missing, parse_numbers
from data.sources.column import NO_DATE, NO_NUMBER, Column
from data.sources.vocabulary import MONTH

UNIT = "datetime64[us]"
YEAR_LAST = r"^(\d{1,2})[./-] ?(\d{1,2})[./-] ?(\d{4}|\d{2})\b,?"
WRITTEN = rf"(?i)^\d{{4}}[./-]\d{{1,2}}[./-]\d|^\d{{4}}-\d\d$|{YEAR_LAST}|\b{MONTH}[ .,-].*\d\d"
COUNTED = "[0-9]+(?:[^0-9:/-][0-9]{3})*(?:[.,][0-9]+)?(?:[eE][+]?[0-9]+)?"
ZONE = r"(:\d\d(?:\.\d+)?) ?(?:Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)$"
SECONDS = (1e8, 4.2e9)  # 1973 to 2103
DAY_COUNTS = {25_569: (10_000, 75_000), 2_440_587.5: (2_425_000, 2_490_000)}  # by the count at the start of 1970
PIECE = 1_000_000


def parse_dates(values: pd.Series, order: str | None) -> np.ndarray:
    """NaT for what is not a date. `order` is "day" or "month"."""
    pieces = [_parse(values.iloc[start : start + PIECE], order) for start in range(0, len(values), PIECE)]
    return np.concatenate([np.empty(0, UNIT), *pieces])


def date_order(heading: str, values: pd.Series, choice: str | None) -> str | None:
    """Whether the day or the month comes first, or None where the year does. `choice` settles a doubt."""
    written = values[values.str.contains(r"^\d\d?[./-]")]
    parts = written.str.replace(r"[ T,]+\d+:.*", "", regex=True).drop_duplicates().str.extract(YEAR_LAST).dropna()
    if parts.empty:
        return None
    first, second = parts[0].astype(int), parts[1].astype(int)
    days, months = (first > 12).any(), (second > 12).any()
    if days != months:
        return "day" if days else "month"
    if choice:
        return choice
    if not days and ((first == second).all() or written.str.contains(r"^\d+\.").all()):
        return "day"
    example = written[(first != second).idxmax()]
    text = f"In “{heading}”, {example} may start with the day or with the month. Which is it?"
    raise Question(text, "date_order", {"The day": "day", "The month": "month"})


def read_dates(heading: str, column: Column, choice: str | None) -> tuple[np.ndarray, str | None]:
    """Each row's date, and the order in which they were written. What is typed is not parsed."""
    dates, text = column.apart(NO_DATE)
    if column.typed is not None and column.typed.dtype == float:
        numbers, text = column.apart(NO_NUMBER)
        dates = _from_numbers(numbers)
    order = date_order(heading, text, choice)
    parsed = parse_dates(text, order)
    dates = parsed if column.typed is None else np.where(np.isnat(dates), parsed, _plausible(dates))
    return dates[column.codes], order


def are_written_dates(values: pd.Series) -> bool:
    values = values[~is_missing(values)].iloc[:200]
    if values.empty or values.str.count(WRITTEN).gt(0).mean() < 0.5:
        return False
    return max((~np.isnat(parse_dates(values, order))).mean() for order in ("day", "month")) >= 0.5


def are_timestamps(numbers: np.ndarray) -> bool:
    """Counted from 1970, or written as 20240131. A spreadsheet's day count could as well be an id or an amount."""
    return len(numbers) > 0 and bool((~np.isnat(_from_numbers(numbers)) & (numbers > 1e7)).mean() >= MOSTLY)


def are_day_counts(numbers: np.ndarray) -> bool:
    """As a spreadsheet counts them, or as Julian days."""
    return any(first <= np.median(numbers) < last for first, last in DAY_COUNTS.values())


def day(text: str) -> np.datetime64:
    """A limit of a date range."""
    try:
        return np.datetime64(pd.to_datetime(text, format="%Y-%m-%d").date())
    except ValueError:
        raise DataError(f"“{text}” is not a date. Write it as 2024-01-31.") from None


def _parse(values: pd.Series, order: str | None) -> np.ndarray:
    with suppress(pa.ArrowInvalid):  # much quicker, where all are in ISO form
        cells = pa.array(values.mask(values == ""))
        cells[:100].cast(pa.timestamp("us"))  # failing on all of them would be slow
        dates = cells.cast(pa.timestamp("us")).to_numpy(zero_copy_only=False)
        return _plausible(dates)
    numeric = values.str.fullmatch(COUNTED).to_numpy()
    written = ~numeric & (values != "").to_numpy()
    dates = np.full(len(values), "NaT", UNIT)
    dates[numeric] = _from_numbers(parse_numbers(values[numeric], decimal_mark(values[numeric].iloc[:100]) or "point"))
    if written.any():
        dates[written] = _from_text(values[written], order)
    return dates


def _plausible(dates: np.ndarray) -> np.ndarray:
    """Databases write the year 1 or 9999 for no date."""
    return np.where((dates > np.datetime64("1800")) & (dates < np.datetime64("2200")), dates, NO_DATE)


def _from_numbers(numbers: np.ndarray) -> np.ndarray:
    micros = np.full(len(numbers), np.nan)
    for per_second in (1, 1e3, 1e6, 1e9):
        fits = (numbers >= SECONDS[0] * per_second) & (numbers < SECONDS[1] * per_second)
        micros[fits] = numbers[fits] * (1e6 / per_second)
    for start, (first, last) in DAY_COUNTS.items():
        fits = (numbers >= first) & (numbers < last)
        micros[fits] = np.rint((numbers[fits] - start) * 86_400) * 1e6
    dates = micros.astype(UNIT)
    fits = (numbers > 1900_00_00) & (numbers < 2100_00_00)
    dates[fits] = pd.to_datetime(numbers[fits].astype(int).astype(str), format="%Y%m%d", errors="coerce")
    return dates


def _from_text(values: pd.Series, order: str | None) -> np.ndarray:
    text = values.str.replace(ZONE, r"\1", regex=True)
    if order:
        text = text.str.replace(YEAR_LAST, r"y\3-\2-\1" if order == "day" else r"y\3-\1-\2", regex=True)
        for short, full in ((r"^y([0-4]\d-)", r"20\1"), (r"^y(\d\d-)", r"19\1"), ("^y", "")):
            text = text.str.replace(short, full, regex=True)
    dates = np.full(len(text), "NaT", UNIT)
    todo = text.str.count(WRITTEN).gt(0).to_numpy()
    for layout in ("ISO8601", "%Y-%m-%d %I:%M %p", "%Y-%m-%d %I:%M:%S %p", "mixed"):  # the quickest first
        with warnings.catch_warnings(action="ignore"):
            parsed = pd.to_datetime(text[todo], format=layout, errors="coerce", utc=True)
        dates[todo] = _plausible(parsed.dt.tz_localize(None).to_numpy(UNIT))
        todo = todo & np.isnat(dates)
    return dates
