"""Finding items and users by name, id or category, whatever the case, the accents and the order of the words."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from data.history.dataset import Side
from data.store.runs import Run
from data.words import PURCHASES, RATINGS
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
    """
    Rows whose name and id hold all the query's words: exact matches, then whole words, then the most liked.
    The page calls one that has no name "User 196" or "Product 7", so the query may begin with such a word.
    """
    noun, _, rest = query.strip().partition(" ")
    nouns = [getattr(words, side.removesuffix("s")) for words in (RATINGS, PURCHASES)]
    if noun.lower() not in nouns:
        return _by_name(run, side, query, limit)
    by_id = _by_name(run, side, rest, limit)
    has_id = getattr(run.dataset, side)["id"].iloc[by_id].str.lower() == rest.strip().lower()
    ranked = [*has_id.index[has_id], *_by_name(run, side, query, limit), *by_id]
    return list(dict.fromkeys(ranked))[:limit]


def by_category(run: Run, query: str, limit: int) -> dict[str, list[int]]:
    """
    For each label of a category that the query matches, its most liked items, under a heading like "Genre: War".
    The finest categories come first, and there are `limit` items in all.
    """
    found: dict[str, list[int]] = {}
    categories = [each for each in attributes(run, "items").values() if not each.activity and each.numbers is None]
    for category in sorted(categories, key=lambda each: -len(each.labels)):
        for label in matching_labels(run, "items", category.title, query):
            if limit <= 0:
                return found
            rows = category.rows(label)
            best = rows[np.argsort(-run.ratings.item_likes[rows], kind="stable")[:limit]]
            found[f"{category.title}: {label}"] = best.tolist()
            limit -= len(best)
    return found


def matching_names(names: list[str], query: str) -> list[int]:
    """The places of the names in which each word of the query starts a word."""
    return _with_word_starts(" " + folded(pd.Series(names, dtype="str")), query)


def is_exact(name: str, query: str) -> bool:
    """Whether the query is the whole of the name, as search reads the two."""
    return _title(pd.Series([name, query], dtype="str")).nunique() == 1


def _by_name(run: Run, side: Side, query: str, limit: int) -> list[int]:
    wanted = folded_query(query)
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
    labels = attributes(run, side)[title].labels
    return [labels[place] for place in _with_word_starts(_label_texts(run, side, title), query)]


def _with_word_starts(texts: pd.Series, query: str) -> list[int]:
    """`texts` are folded, and begin with a space. One that ends with the whole query comes first."""
    words = folded_query(query).split()[:MOST_WORDS]
    for word in words:
        texts = texts[texts.str.contains(f" {word}", regex=False)]
    is_whole = texts.str.endswith(" " + " ".join(words)).to_numpy(bool)
    return [*texts.index[is_whole], *texts.index[~is_whole]]


@per_run
def _label_texts(run: Run, side: Side, title: str) -> pd.Series:
    return " " + folded(f"{title} " + pd.Series(attributes(run, side)[title].labels))


@per_run
def _index(run: Run, side: Side) -> _Index:
    rows = np.argsort(-evidence(run, side), kind="stable")
    table = getattr(run.dataset, side).iloc[rows].reset_index(drop=True)
    text = table["name"].where(table["name"] == table["id"], table["name"] + " " + table["id"])
    return _Index(rows, " " + folded(text) + " ")


@lru_cache(maxsize=256)
def folded_query(query: str) -> str:
    return folded(pd.Series([query], dtype="str")).iat[0]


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
