"""Short, distinct names for segments, from the attributes and titles of the items that mark each out."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from data.runs import Run
from models.analysis.attributes import attributes

LONGEST = 30
TITLES = 150  # of a segment's most telling items, whose words are read
LIFT = 1.4  # how much commoner in a segment than elsewhere a term must be
FILLERS = frozenset(
    [
        "the",
        "and",
        "for",
        "with",
        "from",
        "of",
        "in",
        "on",
        "to",
        "at",
        "by",
        "no",
        "not",
        "set",
        "pack",
        "box",
        "large",
        "small",
        "medium",
        "mini",
        "assorted",
        "design",
        "red",
        "pink",
        "blue",
        "green",
        "white",
        "black",
        "ivory",
        "cream",
        "silver",
        "gold",
        "yellow",
        "orange",
        "purple",
        "brown",
        "grey",
        "colour",
        "color",
    ]
)
YEAR = re.compile(r"\s*\((\d{4})\)\s*$")


@dataclass(frozen=True, eq=False)
class Term:
    text: str
    items: np.ndarray
    kind: str  # "category", "decade" or "word"


def names(run: Run, weights: np.ndarray) -> list[str]:
    """`weights` is (segments, items): how much each item marks each segment out."""
    shares = weights / np.maximum(weights.sum(1, keepdims=True), 1e-12)
    items = run.dataset.items
    telling = [np.argsort(-share, kind="stable")[: min(TITLES, np.count_nonzero(share))] for share in shares]
    titles = items["name"][items["name"] != items["id"]]
    terms = _categories(run) or _words(titles[titles.index.isin(np.concatenate(telling))])
    decades = _decades(items)
    taken: list[str] = []
    for segment, rows in enumerate(telling):
        options = _described(terms, decades, shares, segment) + _by_example(items.iloc[rows[:3]])
        taken.append(next((name for name in options if _fresh(name, taken)), f"Segment {segment + 1}"))
    return taken


def short_title(title: str) -> str:
    """ "Godfather, The (1972)" as "Godfather"."""
    plain = re.split(r"\s*[(:]|, (?:The|An?)\b", title)[0].strip() or title
    return plain.title() if plain.isupper() else plain


def _categories(run: Run) -> list[Term]:
    """The labels of the items' text attributes. Bands of numbers make poor names."""
    return [
        Term(label, attribute.rows(label), "category")
        for attribute in attributes(run, "items").values()
        if not attribute.ordered
        for label, size in list(zip(attribute.labels, attribute.sizes, strict=True))[:500]
        if size > 1 and re.search(r"[^\W\d]{2}", label)
    ]


def _words(titles: pd.Series) -> list[Term]:
    """Words and pairs of words that several titles share."""
    found = defaultdict(set)
    for row, title in titles.items():
        words = re.findall(r"[^\W_]+(?:['-][^\W_]+)*", YEAR.sub("", title).lower())
        kept = [word if len(word) > 2 and word not in FILLERS and not word[0].isdigit() else "" for word in words]
        for text in (*filter(None, kept), *(" ".join(pair) for pair in pairwise(kept) if all(pair))):
            found[text].add(row)
    return [Term(text.capitalize(), np.array([*rows]), "word") for text, rows in found.items() if len(rows) > 2]


def _decades(items: pd.DataFrame) -> list[Term]:
    years = [column for name, column in items.items() if "year" in str(name).lower() and column.dtype.kind == "f"]
    decade = (years[0] // 10 * 10).where(years[0].between(1800, 2200)) if years else pd.Series(dtype=float)
    return [Term(f"{start:.0f}s", rows, "decade") for start, rows in decade.groupby(decade).indices.items()]


def _ranked(terms: list[Term], shares: np.ndarray, segment: int) -> list[tuple[float, float, Term]]:
    """The terms that are commoner here than in the average segment, best first, with their scores and shares."""
    found = []
    for term in terms:
        share = shares[:, term.items].sum(1)
        if share[segment] > LIFT * share.mean():
            score = share[segment] * np.log(share[segment] / share.mean()) * (1.3 if " " in term.text else 1)
            found.append((score, share[segment], term))
    return sorted(found, key=lambda each: -each[0])


def _described(terms: list[Term], decades: list[Term], shares: np.ndarray, segment: int) -> list[str]:
    ranked = [each for each in _ranked(terms, shares, segment) if each[1] >= 0.12]
    if not ranked:
        return []
    best, _, first = ranked[0]
    others = [(score, term.text) for score, _, term in ranked[1:] if not _overlap(first.text, term.text)]
    pairs = [f"{first.text} & {text}" for _, text in others[:3]]
    options = [*pairs[:1], first.text] if others and others[0][0] > 0.35 * best else [first.text]
    era = [term.text for _, share, term in _ranked(decades, shares, segment) if share > 0.5]
    return [f"{decade} {option}" for decade in era for option in options] + options + pairs


def _by_example(items: pd.DataFrame) -> list[str]:
    titles = [name if name == id else short_title(name) for id, name in zip(items["id"], items["name"], strict=True)]
    if (items["id"] == items["name"]).all():
        return [f"Items {', '.join(titles[:count])}" for count in (3, 2, 1) if titles]
    return [" & ".join(titles[:2]), *(f"Like {title}"[:LONGEST] for title in titles)]


def _overlap(first: str, second: str) -> bool:
    return bool(set(first.lower().split()) & set(second.lower().split()))


def _fresh(name: str, taken: list[str]) -> bool:
    return 0 < len(name) <= LONGEST and all(Counter(name.split()) != Counter(other.split()) for other in taken)
