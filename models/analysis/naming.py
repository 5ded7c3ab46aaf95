"""Short, distinct names for segments, from the attributes and titles of the items that mark each out."""

import re
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from data.runs import Run
from models.analysis import terms
from models.analysis.terms import Term

LONGEST = 30
LONGEST_ERA = 40  # years
TITLES = 150  # of each segment's most telling items, whose words are read
LIFT = 1.4  # how much commoner in a segment than in the average one a term must be
PLAINER = 1.6  # the lead of a thing over a style, and of a phrase over a word
PARTNER = 0.3  # of the best term's score, for a second term to join it


@dataclass(frozen=True, eq=False)
class _Marks:
    """(items,) shares that each add up to 1: what marks `one` segment out, and the `average` over segments."""

    one: np.ndarray
    average: np.ndarray

    def score(self, items: np.ndarray) -> float:
        """High for items that make up much of this segment and little of the others."""
        share, usual = self.one[items].sum(), self.average[items].sum()
        return float(share * np.log(share / usual)) if share > LIFT * usual else 0.0

    def cover(self, *chosen: Term) -> float:
        return float(self.one[np.unique(np.concatenate([term.items for term in chosen]))].sum())


def names(run: Run, weights: np.ndarray) -> list[str]:
    """`weights` is (segments, items): how much each item marks each segment out."""
    shares = weights / np.maximum(weights.sum(1, keepdims=True), 1e-12)
    telling = [np.argsort(-share, kind="stable")[: min(TITLES, np.count_nonzero(share))] for share in shares]
    everyone = [_Marks(share, shares.mean(0)) for share in shares]
    items = run.dataset.items
    categories = max(terms.categories(run), key=lambda labels: _worth(labels, everyone), default=[])
    taken: list[str] = []
    for marks, rows in zip(everyone, telling, strict=True):
        era, kinds = _era(terms.years(items), marks), _by_category(categories, marks)
        dated = [f"{era} {kind}" for kind in kinds] or [f"Favourites of {era}"] if era else []
        options = dated + kinds + _by_words(terms.phrases(items, rows), marks) + _by_example(items.iloc[rows[:3]])
        taken.append(next((name for name in options if _fresh(name, taken)), f"Segment {len(taken) + 1}"))
    return taken


def _worth(labels: list[Term], everyone: list[_Marks]) -> float:
    """How well one attribute tells the segments apart. Names read best when all come from the same one."""
    return sum(max((marks.score(term.items) for term in labels), default=0) for marks in everyone)


def _ranked(candidates: list[Term], marks: _Marks) -> list[Term]:
    scores = {term: marks.score(term.items) for term in candidates}
    best = max(scores.values(), default=0)
    return sorted((term for term in candidates if scores[term] > PARTNER * best), key=lambda term: -scores[term])


def _by_category(categories: list[Term], marks: _Marks) -> list[str]:
    """Such as "Action & Sci-Fi": one or two labels that cover a good part of the segment."""
    if not (ranked := _ranked(categories, marks)):
        return []
    first, *others = ranked
    choices = [
        *((first, other) for other in others if marks.cover(other) >= 0.15 and other.words != first.words),
        (first,),
    ]
    return [" & ".join(term.text for term in chosen) for chosen in choices if marks.cover(*chosen) >= 0.35]


def _by_words(phrases: list[Term], marks: _Marks) -> list[str]:
    """Such as "Hot Water Bottle & Doormat": the best phrase, and the best among the titles that lack it."""
    first = _fullest(phrases, marks)
    if first is None:
        return []
    rest = marks.one.copy()
    rest[first.items] = 0
    others = [each for each in phrases if each.thing and not each.repeats(first)]
    second = _fullest(others, _Marks(rest, marks.average))
    choices: list[tuple[Term, ...]] = [(first,)]
    if second and marks.cover(second) > max(0.05, 0.15 * marks.cover(first)):
        choices.insert(0, (first, second))
    sorts = [each for each in _forms(first, phrases, marks, 0.2) if each.text.endswith(f" {first.text}")]
    if len(sorts) > 1:  # "Jumbo Bag & Lunch Bag" says more than "Bag"
        choices.insert(0, tuple(sorted(sorts, key=marks.cover, reverse=True)[:2]))
    return [" & ".join(term.text for term in chosen) for chosen in choices if marks.cover(*chosen) >= 0.12]


def _fullest(phrases: list[Term], marks: _Marks) -> Term | None:
    """The best phrase, in the longest form that most of its titles have."""
    best = max(
        phrases, key=lambda each: marks.score(each.items) * PLAINER ** (each.thing + (" " in each.text)), default=None
    )
    if best is None or not marks.score(best.items):
        return None
    return max(_forms(best, phrases, marks, 0.55), key=lambda each: (each.thing, len(each.words)))


def _forms(phrase: Term, phrases: list[Term], marks: _Marks, share: float) -> list[Term]:
    """The phrase itself, and the longer ones that have this share of its titles."""
    return [each for each in phrases if each.words >= phrase.words and marks.cover(each) > share * marks.cover(phrase)]


def _era(years: np.ndarray, marks: _Marks) -> str | None:
    """Such as "1999–2000", "1980s" or "1940s–70s", where most of the segment lies in a period and the others do not."""
    known = np.flatnonzero(np.isfinite(years) & (marks.one > 0))
    if marks.one[known].sum() < 0.5:
        return None
    start, end = np.quantile(years[known], [0.2, 0.8], weights=marks.one[known], method="inverted_cdf").astype(int)
    text = f"{start}–{end}" if start < end else str(start)
    if end - start > 2:
        start, end = start // 10 * 10, end // 10 * 10 + 9
        text = f"{start}s" if end - start < 10 else f"{start}s–{end % 100 - 9:02}s"
    within = np.flatnonzero((years >= start) & (years <= end))
    return text if end - start < LONGEST_ERA and marks.score(within) > 0.25 else None


def _by_example(items: pd.DataFrame) -> list[str]:
    if (items["id"] == items["name"]).all():
        return [f"Items like {' & '.join(items['id'][:count])}" for count in (2, 1) if len(items)]
    titles = [terms.short_title(name) for name in items["name"]]
    pairs = [f"{first} & {second}" for first, second in combinations(dict.fromkeys(titles), 2)]
    return [*pairs, *(f"{title} & more" for title in titles), f"{titles[0][: LONGEST - 1]}…"]


def _fresh(name: str, taken: list[str]) -> bool:
    """Short enough, and neither it nor an earlier name is made only of words of the other."""
    ours, *others = (set(re.findall(r"\w+", each.lower())) for each in (name, *taken))
    return len(name) <= LONGEST and not any(ours <= theirs or theirs <= ours for theirs in others)
