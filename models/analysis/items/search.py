"""Finding items and users by name or id, whatever the case, the accents and the order of the words."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from data.history.dataset import Side
from data.store.runs import Run
from models.core.attributes import attributes, evidence
from models.core.cache import per_run

MOST_WORDS = 12
RANKED = 2000  # of the matches, only the most liked are ranked
UNDIVIDED = {"ß": "ss", "ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "ı": "i"}  # no accent to take off


@dataclass(frozen=True)
class _Index:
    rows: np.ndarray  # most liked first
    text: pd.Series  # in that order: the folded name and id


def search(run: Run, side: Side, query: str, limit: int = 8) -> list[int]:
    """Rows whose name and id hold all the query's words: exact matches, then whole words, then the most liked."""
    wanted = folded(pd.Series([query], dtype="str")).iat[0]
    words = wanted.split()[:MOST_WORDS]
    if not words:
        return []
    index = _index(run, side)
    text = index.text
    for word in sorted(words, key=len, reverse=True):
        text = text[text.str.contains(word, regex=False)]
    exact = text[text.str.endswith(f" {wanted} ")].index[:RANKED]
    text = text.loc[text.index[:RANKED].union(exact)]
    if text.empty:
        return []
    table = getattr(run.dataset, side).iloc[index.rows[text.index]]
    named = _title(table["name"]) == _title(pd.Series([query], dtype="str")).iat[0]
    is_id = table["id"].str.lower() == query.strip().lower()
    starts = np.all([text.str.contains(f" {word}", regex=False) for word in words], axis=0)
    order = np.argsort(-(2 * (named | is_id).to_numpy() + starts), kind="stable")
    return table.index[order[:limit]].tolist()


def matching_labels(run: Run, side: Side, title: str, query: str) -> list[str]:
    """The attribute's labels in which, or in whose title, each word of the query starts a word."""
    texts, labels = _label_texts(run, side, title), attributes(run, side)[title].labels
    for word in folded(pd.Series([query])).iat[0].split()[:MOST_WORDS]:
        texts = texts[texts.str.contains(f" {word}", regex=False)]
    return [labels[place] for place in texts.index]


@per_run
def _label_texts(run: Run, side: Side, title: str) -> pd.Series:
    return " " + folded(f"{title} " + pd.Series(attributes(run, side)[title].labels))


@per_run
def _index(run: Run, side: Side) -> _Index:
    rows = np.argsort(-evidence(run, side), kind="stable")
    table = getattr(run.dataset, side).iloc[rows].reset_index(drop=True)
    text = table["name"].where(table["name"] == table["id"], table["name"] + " " + table["id"])
    return _Index(rows, " " + folded(text) + " ")


def folded(text: pd.Series) -> pd.Series:
    """In lower case, without accents and apostrophes, and with spaces for other punctuation."""
    text = text.astype("str").str.normalize("NFKD").str.lower().str.replace("[\u0300-\u036f'’]", "", regex=True)
    for letter, plain in UNDIVIDED.items():
        text = text.str.replace(letter, plain, regex=False)
    return text.str.replace(r"[ -/:-@\[-`{-~]+", " ", regex=True).str.strip()


def _title(names: pd.Series) -> pd.Series:
    """A name without what follows in brackets, and without its article, whether in front or behind."""
    bare = folded(names.str.replace(r"\s*\(.*\)$", "", regex=True))
    return bare.str.replace(r"^(the|an?) | (the|an?)$", "", regex=True)
