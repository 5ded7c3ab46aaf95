"""Keeps text in a CSV file from being run by a spreadsheet."""

import pandas as pd

FORMULA = r"\s*[=+\-@＝＋－＠]|[\t\r]"
INERT = r"[+\-][\d.]+|@\w+"  # as in -5, +4420 or @name: a number or a plain word


def defused(text: pd.Series) -> pd.Series:
    """With an apostrophe before whatever starts like a formula."""
    return text.mask(text.str.match(FORMULA), "'" + text)


def defused_ids(ids: pd.Series) -> pd.Series:
    """Programs join on ids, so only those that could do something are changed."""
    return defused(ids).mask(ids.str.fullmatch(INERT), ids)
