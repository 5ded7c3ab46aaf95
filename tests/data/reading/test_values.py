import numpy as np
import pandas as pd
import pytest

from data.reading.dates import date_order, parse_dates
from data.reading.numbers import decimal_mark, parse_numbers


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("1,234.50", 1234.5),
        ("1.234,50 €", 1234.5),
        ("1\u202f234,5", 1234.5),
        ("1'234.50", 1234.5),
        ("1.234.567", 1234567),
        ("$1,234,567", 1234567),
        ("(3)", -3),
        ("3-", -3),
        ("−2,5", -2.5),
        ("+4", 4),
        ("４", 4),
        ("4 stars", 4),
        ("4.0 out of 5 stars", 4),
        ("1e3", 1000),
        *((text, np.nan) for text in ("", "inf", "n/a", "about 3", "1.2.3", "٣")),
    ],
)
def test_numbers(text, number):
    values = pd.Series([text], dtype="str")
    np.testing.assert_equal(parse_numbers(values, decimal_mark(values) or "point"), [number])


@pytest.mark.parametrize(
    ("text", "date"),
    [
        *((text, "2024-01-31") for text in ("31.01.2024", "1/31/24", "2024/1/31", "31-Jan-2024", "Jan 31, 2024")),
        *((text, "2024-01-31") for text in ("20240131", "45322")),
        *(
            (text, "2024-01-31T15:30")
            for text in ("2024-01-31T15:30:00+01:00", "1/31/2024 3:30 PM", "31/01/2024 15:30")
        ),
        *((text, "2024-01-31T15:30") for text in ("1706715000", "1706715000000", "1,706,715,000")),
        ("01.02.2024", "2024-02-01"),
        *((text, "NaT") for text in ("", "0", "0000-00-00", "2024-02-31", "soon", "today")),
    ],
)
def test_dates(text, date):
    values = pd.Series([text], dtype="str")
    np.testing.assert_equal(parse_dates(values, date_order("date", values, None)), [np.datetime64(date, "us")])
