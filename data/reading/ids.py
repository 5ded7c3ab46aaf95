"""Ids are text, compared as written but for what a spreadsheet adds to them."""

import numpy as np
import pandas as pd

from data.sources.column import Column, normalised

ROUNDED = r"\d(?:[.,]\d+)?[eE]\+\d\d"
NOBODY = r"(?i)null|nan|\\N|#N/A|<NA>|guest|anonymous|gast|invitado|walk.?in(?: customer)?|[, ]+"
NOBODY_AMONG_NUMBERS = r"(?i)n/?a|none|unknown|[?-]"


def clean_ids(values: pd.Series) -> pd.Series:
    """17850.0 and ="00123" become 17850 and 00123, and accents are spelled one way."""
    return normalised(values.str.replace(r'^(-?\d+)[.,]00?$|^="(.*)"$', r"\1\2", regex=True))


def read_ids(column: Column, side: str) -> Column:
    """With distinct values in a fixed order, and "" for no id. An item may be called "NULL", but no user is."""
    ids = clean_ids(column.values)
    if side == "user":
        ids = ids.mask(ids.str.fullmatch(NOBODY), "")
        doubtful = ids.str.fullmatch(NOBODY_AMONG_NUMBERS)
        if doubtful.any() and ids[~doubtful & column.used].str.fullmatch(r"\d*").all():
            ids = ids.mask(doubtful, "")
    codes, distinct = pd.factorize(ids)
    order = distinct.argsort()
    order = order[np.argsort(distinct.str.len().to_numpy()[order], kind="stable")]  # so that 9 comes before 10
    return Column(pd.Series(distinct[order], dtype="str"), np.argsort(order).astype(np.int32)[codes][column.codes])


def are_rounded(ids: Column) -> np.ndarray:
    """For each row, whether a spreadsheet has cut its id to 15 digits, so that it may stand for several."""
    long = ids.values[ids.used & (ids.values.str.len() > 15)].loc[lambda each: each.str.isdigit()]
    all_cut = len(long) > 2 and long.str.fullmatch(r"\d{15}0+").all()
    return ids.matches(rf"{ROUNDED}|\d{{16,}}" if all_cut else ROUNDED)


def completed(ids: Column, other: Column) -> Column:
    """A missing id is the one that goes with the row's `other` elsewhere, or else that `other` itself."""
    return spread(ids, other.codes).filled_from(other)


def spread(column: Column, groups: np.ndarray) -> Column:
    """With its gaps filled from the rows of the same group. Group 0 is none."""
    known, given = np.zeros(groups.max(initial=0) + 1, np.int32), column.filled & (groups > 0)
    known[groups[given]] = column.codes[given]
    return Column(column.values, np.where(column.filled, column.codes, known[groups]), column.typed)


def locate(ids: pd.Series, keys: pd.Series) -> np.ndarray:
    """Each id's place among the distinct `keys`, or -1. A list that lost its leading zeros still matches."""
    places = pd.Index(keys).get_indexer(ids)
    if (places < 0).any():
        bare_ids, bare_keys = (text.str.replace(r"^0+(\d+)$", r"\1", regex=True) for text in (ids, keys))
        one_side_bare = bare_ids.equals(ids) or bare_keys.equals(keys)
        if one_side_bare and bare_ids.is_unique and bare_keys.is_unique:
            return pd.Index(bare_keys).get_indexer(bare_ids)
    return places
