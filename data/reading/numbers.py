"""Numbers as people write them: 1.234,50 €, (3), 4 stars."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from data.questions import Question
from data.sources.column import NO_NUMBER, Column, normalised
from data.sources.vocabulary import CURRENCY, SIGN

PLAIN = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
UNITS = (
    rf"(?i){SIGN}|^{CURRENCY}\.? ?| ?(?:{CURRENCY}\.?|%|stars?|pcs|[.,]-)$"
    r"| ?(?:/|out of) ?(?:5|10|100)(?: stars)?$"
)
SPACES = "[ '’]"
MARKS = {"point": (r"\.", ","), "comma": (",", r"\.")}
UNCLEAR = r"-?[1-9]\d{0,2}[.,]\d{3}"
MOSTLY = 0.9


def parse_numbers(values: pd.Series, decimal: str | None) -> np.ndarray:
    """Floats, with NaN for what is not a number. With no `decimal` mark, it is the one that the values prove."""
    if decimal != "comma":
        with suppress(pa.ArrowInvalid):
            _floats(values.iloc[:100])  # failing on all of them would be slow
            return _floats(values)
    mark, grouping = MARKS[decimal or decimal_mark(values) or "point"]
    text = _bare(values)
    grouped = text.str.fullmatch(rf"[-+]?\d{{1,3}}(?:{grouping}\d{{2,3}})*{grouping}\d{{3}}(?:{mark}\d*)?")
    text = text.mask(grouped, text.str.replace(grouping, "", regex=True))
    # What is left of either mark cannot be grouping, so a column may mix 3,5 with 3.5.
    text = text.str.replace(",", ".")
    return _floats(text.where(text.str.fullmatch(PLAIN)).str.removeprefix("+"))


def decimal_mark(values: pd.Series) -> str | None:
    """The mark that the values prove. "1,234" alone proves neither."""
    text = _bare(values[values.str.contains("[.,]")])
    text = text[~text.str.fullmatch(UNCLEAR)]
    votes = {
        name: text.str.fullmatch(rf"-?(?:[\d{grouping}]*{mark}\d+|\d+(?:{grouping}\d{{3}}){{2,}})").sum()
        for name, (mark, grouping) in MARKS.items()
    }
    return max(votes, key=votes.__getitem__) if any(votes.values()) else None


def sampled_numbers(column: Column) -> np.ndarray:
    """The numbers in the column's sample, or none unless it is mostly numbers."""
    if column.share(r"(?s).{0,5}\d.*") < 0.1:
        return np.empty(0)
    sample = column.sample
    if column.typed is not None and not np.isnan(held := sample.apart(NO_NUMBER)[0][sample.codes]).any():
        return held
    cells = sample.cells()
    with suppress(pa.ArrowInvalid):  # the usual case, and a wide table has thousands of columns
        plain = _floats(cells)
        return plain[~np.isnan(plain)]
    cells = cells[~is_missing(cells)]
    numbers = parse_numbers(cells, None)
    found = numbers[~np.isnan(numbers)]
    return found if len(found) >= MOSTLY * len(cells) - 1 and 2 * len(found) > len(cells) else found[:0]


def as_numbers(column: Column, mark: str | None = None) -> np.ndarray:
    """Each row as a float. What is typed is not parsed."""
    held, text = column.apart(NO_NUMBER)
    return np.where(np.isnan(held), parse_numbers(text, mark), held)[column.codes]


def is_missing(values: pd.Series) -> pd.Series:
    """The usual ways of writing that there is no value, where a number or a date is expected."""
    return values.str.fullmatch(r"(?i)|#?n/?a|nan|nat|null|none|unknown|\\N|[?.–—-]+")


def read_numbers(
    columns: dict[str, Column], choice: str | None, hint: str | None
) -> tuple[dict[str, np.ndarray], str | None]:
    """Each column's rows as floats, and the decimal mark if any is proved. One column's settles another's doubts."""
    text = {heading: column.apart(NO_NUMBER)[1] for heading, column in columns.items()}
    marks = {heading: choice or decimal_mark(text[heading]) for heading in columns}
    shared = next(filter(None, marks.values()), None)
    return {at: as_numbers(columns[at], marks[at] or _settle(at, text[at], shared, hint)) for at in columns}, shared


def _settle(heading: str, values: pd.Series, shared: str | None, hint: str | None) -> str:
    text = _bare(values[values != ""])
    unclear = text[text.str.fullmatch(UNCLEAR)]
    if unclear.empty:
        return "point"
    example = unclear.iloc[0]
    if not shared and len(unclear) == len(text):  # a fixed three decimals
        return "comma" if "," in example else "point"
    if mark := shared or hint:
        return mark
    thousands, fraction = ("point", "comma") if "," in example else ("comma", "point")
    raise Question(
        f"In “{heading}”, {example} may be a whole number or a fraction. Which is it?",
        "decimal",
        {f"The whole number {example[:-4]}{example[-3:]}": thousands, "A fraction": fraction},
    )


def _bare(values: pd.Series) -> pd.Series:
    text = normalised(values, "NFKC").str.replace(UNITS, "", regex=True).str.replace(SPACES, "", regex=True)
    return text.str.replace("[−–]", "-", regex=True).str.replace(r"^\((.+)\)$|^(.+)-$", r"-\1\2", regex=True)


def _floats(text: pd.Series) -> np.ndarray:
    cells = pa.array(text.array)
    numbers = pc.if_else(pc.equal(cells, ""), None, cells).cast(pa.float64()).to_numpy(zero_copy_only=False)
    return np.where(np.abs(numbers) < 1e30, numbers, np.nan)
