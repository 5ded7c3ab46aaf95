"""A name fit for a slide, and one sentence, for each segment: from the items that its members like unusually often."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, combinations, count

import numpy as np
import pandas as pd

from data.store.runs import Run
from data.words import Words, short_title, words_for
from models.segments import terms
from models.segments.terms import Term

NO_TASTES = "The data shows no tastes: no grouping of the {users} tells what they {like} better than chance."
LONGEST = 40
TITLES = 300  # of each segment's most telling items, whose words are read
LIFT = 1.2  # how much commoner a term must be in a segment's likes than in everyone else's
PARTNER = 0.3  # of the best term's score, for a second term to join it
PLAINER = 2.0  # the lead of a thing over a style
SHARE = 0.1  # of a segment's likes that a category must have
FEWEST_FANS = 10  # members who must like an item for a sentence to name it


@dataclass(frozen=True, eq=False)
class _Likes:
    """(items,): the likes that each item has from one segment, and from everyone else."""

    ours: np.ndarray
    others: np.ndarray

    def shares(self, items: np.ndarray) -> tuple[float, float]:
        ours, others = self._shares
        return float(ours[items].sum()), float(others[items].sum())

    def score(self, items: np.ndarray) -> float:
        """High for items that make up much of this segment's likes and little of the others'."""
        share, usual = self.shares(items)
        return float(self._deviance(share, usual)) if share > LIFT * usual else 0.0

    def ranked(self, candidates: list[Term]) -> list[Term]:
        scores = {term: self.score(term.items) * PLAINER**term.thing for term in candidates}
        best = max(scores.values(), default=0)
        return sorted((term for term in candidates if scores[term] > PARTNER * best), key=lambda term: -scores[term])

    def within(self, items: np.ndarray) -> "_Likes":
        kept = np.isin(np.arange(len(self.ours)), items)
        return _Likes(self.ours * kept, self.others * kept)

    @cached_property
    def telling(self) -> np.ndarray:
        """The rows of the items that mark the segment out, best first."""
        ours, others = self._shares
        rows = np.flatnonzero(ours > LIFT * others)
        return rows[np.argsort(-self._deviance(ours[rows], others[rows]), kind="stable")]

    @cached_property
    def _shares(self) -> tuple[np.ndarray, np.ndarray]:
        return self.ours / max(self.ours.sum(), 1), self.others / max(self.others.sum(), 1)

    def _deviance(self, share: float | np.ndarray, usual: float | np.ndarray) -> np.ndarray:
        usual = 0.9 * usual + 0.1 * share  # so that being unheard of elsewhere counts for only so much
        return share * np.log(share / usual) - share + usual


def describe(run: Run, liked: np.ndarray, kept: dict[int, str]) -> tuple[list[str], list[str]]:
    """
    Each segment's name, and a sentence on what sets it apart. `liked` is (segments, items): its members' likes.
    `kept` has the names that some already bear.
    """
    words, items = words_for(run.dataset.kind), run.dataset.items
    if len(liked) == 1:
        return [words.fill("All {users}")], [words.fill(NO_TASTES)]
    everyone = [_Likes(ours, liked.sum(axis=0) - ours) for ours in liked]
    categories = max(terms.categories(run), key=lambda labels: _worth(labels, everyone), default=[])
    eras = terms.eras(items)
    names, sentences = dict(kept), []
    for segment, likes in enumerate(everyone):
        options = [*_by_category(categories, eras, likes), *_by_phrases(items, likes), *_by_example(items, likes)]
        if segment not in names:
            numbered = (f"Segment {number}" for number in count(segment + 1))
            texts = chain((option.text for option in options), numbered)
            names[segment] = next(text for text in texts if _fresh(text, names.values()))
        chosen = next((option for option in options if option.text == names[segment]), None)
        sentences.append(_sentence(chosen, likes, items, words))
    return [names[segment] for segment in range(len(liked))], sentences


def _worth(labels: list[Term], everyone: list[_Likes]) -> float:
    """How well one attribute tells the segments apart. Names read best when all come from the same one."""
    return sum(max((likes.score(term.items) for term in labels), default=0) for likes in everyone)


def _joined(first: Term, second: Term) -> Term:
    return Term(f"{first.text} & {second.text}", np.union1d(first.items, second.items))


def _one_or_two(ranked: list[Term]) -> list[Term]:
    """The best with each partner, then each alone."""
    return [*(_joined(ranked[0], other) for other in ranked[1:] if not other.repeats(ranked[0])), *ranked]


def _by_category(categories: list[Term], eras: list[Term], likes: _Likes) -> list[Term]:
    """Such as "Action & Sci-Fi", "1990s Drama" or "Favourites of 1997"."""

    def kinds_in(some: _Likes, share: float) -> list[Term]:
        return _one_or_two(some.ranked([kind for kind in categories if some.shares(kind.items)[0] >= share])[:3])

    kinds = kinds_in(likes, SHARE)
    if not (ranked := likes.ranked([era for era in eras if likes.shares(era.items)[0] >= 2 * SHARE])):
        return kinds
    era = ranked[0]
    dated = [
        Term(f"{era.text} {kind.text}", np.intersect1d(era.items, kind.items))
        for kind in kinds_in(likes.within(era.items), 2 * SHARE)
    ]
    dated.append(Term(f"Favourites of {'the ' * era.text.endswith('s')}{era.text}", era.items))
    if kinds and likes.score(era.items) < likes.score(kinds[0].items) / 2:
        return kinds + dated
    return dated + kinds


def _by_phrases(items: pd.DataFrame, likes: _Likes) -> list[Term]:
    """Such as "Hot Water Bottle & Jumbo Bag". A phrase must say more than the best single item does."""
    least = likes.score(likes.telling[:1])
    phrases = [each for each in terms.phrases(items, likes.telling[:TITLES]) if likes.score(each.items) > least]
    whole = [each for each in phrases if not any(_completes(other, each, likes) for other in phrases)]
    return _one_or_two(likes.ranked(whole))


def _completes(longer: Term, phrase: Term, likes: _Likes) -> bool:
    """Whether the phrase is mostly a part of the longer one, as "Water Bottle" is of "Hot Water Bottle"."""
    return longer.words > phrase.words and likes.shares(longer.items)[0] > 0.6 * likes.shares(phrase.items)[0]


def _by_example(items: pd.DataFrame, likes: _Likes) -> list[Term]:
    """Whole titles. An id is no title."""
    rows = likes.telling[:6]
    titles = [
        Term(_title(items, row), np.array([row])) for row in rows if items["name"].iat[row] != items["id"].iat[row]
    ]
    pairs = [_joined(first, second) for first, second in combinations(titles[:3], 2) if first.text != second.text]
    return [*pairs, *(Term(f"Fans of {title.text}", title.items) for title in titles)]


def _title(items: pd.DataFrame, row: int) -> str:
    return short_title(items["name"].iat[row], len(items["name"].iat[row])).strip(" ,.")


def _fresh(name: str, taken: Iterable[str]) -> bool:
    """Short enough, and not an earlier name's words over again."""
    ours, *others = (set(re.findall(r"\w+", each.lower())) for each in (name, *taken))
    return len(name) <= LONGEST and ours not in others


def _sentence(name: Term | None, likes: _Likes, items: pd.DataFrame, words: Words) -> str:
    """The share of the segment's likes that go to what it is named after, or else to its most telling items."""
    shared = likes.telling[likes.ours[likes.telling] >= FEWEST_FANS]
    broad = name is not None and len(name.items) > 2
    rows = shared[np.isin(shared, name.items)][:2] if name and broad else shared[:2]
    if not len(rows):
        return words.fill("Their {pairs} are alike, but spread over many {items}.")
    examples = " and ".join(f"“{_title(items, row)}”" for row in rows)
    share, usual = map(_percent, likes.shares(name.items if name and broad else rows))
    target = f"such {words.items} as {examples}" if broad else examples
    return f"{share[0].upper()}{share[1:]} of their {words.pairs} are of {target}, against {usual} of everyone else's."


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.095 or share == 0 else f"{share:.1%}" if share >= 0.0005 else "under 0.1%"
