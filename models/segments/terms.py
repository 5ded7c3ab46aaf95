"""What can be said of items in a word or two: their categories, the phrases in their titles, and their eras."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, takewhile
from string import capwords

import numpy as np
import pandas as pd

from data.store.runs import Run
from models.core.attributes import attributes

MOST_LABELS = 500  # of one attribute
FEWEST_TITLES = 3
FILLER = re.compile(
    r"\d.*|..?|the|and|for|with|from|not|set|pack|large|small|medium|mini|assorted|design|colou?r"
    r"|red|pink|blue|green|white|black|ivory|cream|silver|gold|yellow|orange|purple|brown|gr[ae]y"
)
UNSPOKEN = re.compile(r"yes|no|true|false|none|other|unknown|n/?a|[\W\d]*\w?", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Term:
    text: str
    items: np.ndarray  # the rows that it applies to
    thing: bool = True  # "Holder" is, since it tends to close a title; "Antique" is not

    @cached_property
    def words(self) -> set[str]:
        return {word.removesuffix("s") for word in self.text.lower().split()}

    def repeats(self, other: "Term") -> bool:
        """Whether most of either's items are the other's too, with a word in common."""
        common = len(np.intersect1d(self.items, other.items))
        return bool(self.words & other.words) and 2 * common > min(len(self.items), len(other.items))


def categories(run: Run) -> list[list[Term]]:
    """For each text attribute, the labels that mean something alone. Bands of numbers make poor names."""
    return [
        [
            Term(_calm(label), attribute.rows(label))
            for label, size in zip(attribute.labels[:MOST_LABELS], attribute.sizes, strict=False)
            if size > 1 and not UNSPOKEN.fullmatch(label)
        ]
        for attribute in attributes(run, "items").values()
        if not attribute.ordered
    ]


def phrases(items: pd.DataFrame, rows: np.ndarray) -> list[Term]:
    """Runs of two or three words that several of these items' titles share. An id is no title."""
    found: dict[str, dict[int, bool]] = defaultdict(dict)
    for row, name, id in zip(rows, items["name"].iloc[rows], items["id"].iloc[rows], strict=True):
        for text, closing in _runs(name) if name != id else ():
            found[text][row] = closing
    return [
        Term(capwords(text), np.array(list(titles)), thing=sum(titles.values()) > 0.4 * len(titles))
        for text, titles in found.items()
        if len(titles) >= FEWEST_TITLES and " " in text
    ]


def eras(items: pd.DataFrame) -> list[Term]:
    """One or two years, and one to four decades, by the first column that is called a year."""
    columns = [column for name, column in items.select_dtypes("number").items() if "year" in str(name).lower()]
    years = columns[0].where(columns[0].between(1000, 2200)).to_numpy(float) if columns else np.empty(0)
    known = np.unique(years[np.isfinite(years)]).astype(int)
    decades = np.unique(known // 10 * 10)
    spans = {f"{year}": (year, year + 1) for year in known} | {f"{year}s": (year, year + 10) for year in decades}
    spans |= {f"{year}–{year + 1}": (year, year + 2) for year in known if year + 1 in known}
    spans |= {
        f"{one}s–{other % 100:02}s": (one, other + 10) for one, other in combinations(decades, 2) if other < one + 40
    }
    return [Term(text, np.flatnonzero((years >= start) & (years < end))) for text, (start, end) in spans.items()]


def _runs(title: str) -> Iterator[tuple[str, bool]]:
    """Each run of telling words, and whether no other such word follows it."""
    words = re.findall(r"[^\W_]+(?:['-][^\W_]+)*|\S", title.lower())
    telling = [not FILLER.fullmatch(word) for word in words] + [False]
    for start in range(len(words)):
        for end in takewhile(telling.__getitem__, range(start, start + 3)):
            yield " ".join(words[start : end + 1]), not any(telling[end + 1 :])


def _calm(text: str) -> str:
    """With a capital first. Capitals throughout are kept only for what may be an abbreviation."""
    return capwords(text) if text.isupper() and len(text) > 5 else text[:1].upper() + text[1:]
