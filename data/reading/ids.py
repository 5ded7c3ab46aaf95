"""Ids are text, compared as written but for what a spreadsheet adds to them."""

import numpy as np
import pandas as pd

from data.reading.column import Column, normalised

ROUNDED = r"\d[.,]\d+[eE]\+\d\d"
NOBODY = r"(?i)null|nan|\\N|#N/A|<NA>|guest|anonymous"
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


def locate(ids: pd.Series, keys: pd.Series) -> np.ndarray:
    """Each id's place among the distinct `keys`, or -1. A list that lost its leading zeros still matches."""
    places = pd.Index(keys).get_indexer(ids)
    if (places < 0).any():
        bare_ids, bare_keys = (text.str.replace(r"^0+(\d+)$", r"\1", regex=True) for text in (ids, keys))
        one_side_bare = bare_ids.equals(ids) or bare_keys.equals(keys)
        if one_side_bare and bare_ids.is_unique and bare_keys.is_unique:
            return pd.Index(bare_keys).get_indexer(bare_ids)
    return places
