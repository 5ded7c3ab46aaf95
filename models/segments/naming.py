"""A name fit for a slide, and one sentence, for each segment: up to three terms that cover much of what it likes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, combinations, count

import numpy as np
import pandas as pd
import scipy.sparse as sp

from data.store.runs import Run
from data.words import Words, short_title, words_for
from models.core.attributes import attributes
from models.segments import habits, terms
from models.segments.terms import Term

NO_TASTES = "The data shows no tastes: no grouping of the {users} tells what they {like} better than chance."
LONGEST, MOST_TERMS = 40, 3
LONGEST_TITLE = 24  # of a whole title that may stand in a name
LIFT = 1.5  # how much commoner a term must be in a segment's likes than in everyone's
BROAD, BROAD_LIFT = 0.2, 1.2  # less will do for one that has this share of them
LEAST_COVER = 0.05  # of a segment's likes, or it is named for how it buys
PARTNER = 0.15  # what a further term must add to a name's score
OVERLAP = 0.5  # the share of a further term's likes that the name may cover already
THING, CATEGORY, TITLE = 1.25, 1.5, 0.5  # the lead of a thing over a style, of categories, and of whole titles
SHORTLIST = 40
LOPSIDED = 0.7  # a phrase with more of its likes from one item is only a piece of that one's title
FAN_SHARE, FAN_LIFT = 0.2, 5.0  # of the members who like an item, and times as many as others, to be called its fans
FEWEST_FANS = 10  # members who must like an item for a sentence to name it


@dataclass(frozen=True)
class Name:
    """`cover` is the share of the segment's likes that its `terms` apply to, and `usual` that of everyone else's."""

    text: str
    sentence: str
    terms: list[str] = field(default_factory=list)
    cover: float | None = None
    usual: float | None = None


@dataclass(frozen=True, eq=False)
class _Likes:
    """(items,): the likes that each item has from one segment, and from everyone."""

    own: np.ndarray
    everyone: np.ndarray

    @cached_property
    def shares(self) -> np.ndarray:
        """(items, 2): of the segment's likes, and of everyone's."""
        return np.stack([each / max(each.sum(), 1) for each in (self.own, self.everyone)], axis=1)

    def cover(self, items: np.ndarray) -> tuple[float, float]:
        """The items' share of the segment's likes, and of everyone else's."""
        others = self.everyone - self.own
        return float(self.shares[items, 0].sum()), float(others[items].sum() / max(others.sum(), 1))

    def score(self, items: np.ndarray) -> float:
        return float(_scores(self.shares[items].sum(axis=0, keepdims=True))[0])

    @cached_property
    def telling(self) -> np.ndarray:
        """The rows of the items that mark the segment out, best first."""
        scores = _scores(self.shares, lift=1)
        return np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)]


@dataclass(frozen=True, eq=False)
class _Family:
    """Terms that read well side by side, such as the labels of one attribute."""

    terms: list[Term]
    weight: float
    most: int = MOST_TERMS

    def shortlist(self, likes: _Likes) -> list[Term]:
        scores = _scores(self._member(len(likes.own)) @ likes.shares) * [THING**term.thing for term in self.terms]
        return [self.terms[at] for at in np.argsort(-scores, kind="stable")[:SHORTLIST] if scores[at] > 0]

    def _member(self, items: int) -> sp.csr_array:
        starts = np.cumsum([0, *(len(term.items) for term in self.terms)])
        columns = np.concatenate([term.items for term in self.terms])
        return sp.csr_array((np.ones(len(columns)), columns, starts), (len(self.terms), items))


def describe(run: Run, segment: np.ndarray, segments: int, kept: Mapping[int, Name]) -> list[Name]:
    """Of each of so many `segments`, to which `segment` assigns the users. Those `kept` bear a name already."""
    words, items = words_for(run.dataset.kind), run.dataset.items
    if segments == 1:
        return [Name(words.fill("All {users}"), words.fill(NO_TASTES))]
    liked = (run.ratings.likes.T @ np.eye(segments, dtype=np.float32)[segment]).T.astype(float)
    likes, families = [_Likes(own, liked.sum(axis=0)) for own in liked], _families(run)
    codes = terms.coded_categories(attributes(run, "items").values())
    coded = [_Family(codes, 1, most=1)] if codes else []
    by_text = {term.text: term for family in reversed(families + coded) for term in family.terms}
    names = {
        number: _worded(
            name.text, [by_text[text] for text in name.terms if text in by_text], likes[number], items, words
        )
        if name.terms
        else name
        for number, name in kept.items()
    }
    options = {number: _options(families, likes[number]) for number in range(segments) if number not in names}
    by_habit = habits.names(run.dataset, run.ratings, segment) if options else []
    for number in sorted(options, key=lambda number: -max((score for score, _ in options[number]), default=0)):
        own = likes[number]
        candidates = chain(
            (_worded(_joined(chosen), chosen, own, items, words) for _, chosen in options[number]),
            _as_fans(own, int(np.sum(segment == number)), items, words),
            (Name(text, f"{why} {_sentence(None, own, items, words)}") for text, why in by_habit[number]),
            (_worded(_joined(chosen), chosen, own, items, words) for _, chosen in _options(coded, own)),
            (Name(f"Segment {place}", _sentence(None, own, items, words)) for place in count(number + 1)),
        )
        names[number] = next(name for name in candidates if _is_fresh(name.text, list(names.values())))
    return [names[number] for number in range(segments)]


def _scores(shares: np.ndarray, lift: float = LIFT) -> np.ndarray:
    """
    For each row of shares p of a segment's likes and q of everyone's: p log(p / q) − (p − q), which is high for what
    makes up much of the segment's likes and less of everyone's. It is 0 where p is not clearly above q.
    """
    own, usual = shares.T
    is_marked = own > np.where(own >= BROAD, min(lift, BROAD_LIFT), lift) * usual
    return np.where(is_marked, own * np.log(own.clip(1e-12) / usual.clip(1e-12)) - (own - usual), 0)


def _families(run: Run) -> list[_Family]:
    items = run.dataset.items
    categories, eras = terms.categories(attributes(run, "items").values()), terms.eras(items)
    dated = [Term(f"Favourites of {'the ' if era.text.endswith('s') else ''}{era.text}", era.items) for era in eras]
    dated += [
        Term(f"{era.text} {kind.text}", both)
        for era in eras
        if era.text.endswith("s")
        for kind in (categories[0][:20] if categories else [])
        if 1 < len(both := np.intersect1d(era.items, kind.items, assume_unique=True)) < len(era.items)
    ]
    families = [_Family(labels, CATEGORY) for labels in categories]
    likes = run.ratings.item_likes
    phrases = [term for term in terms.phrases(items) if likes[term.items].max() <= LOPSIDED * likes[term.items].sum()]
    families += [_Family(dated, 1, most=1), _Family(phrases, 1), _Family(_titles(run), TITLE)]
    return [family for family in families if family.terms]


def _titles(run: Run) -> list[Term]:
    """Of the most liked items, for a shop with so few that each is a kind of its own. An id is no title."""
    items, popular = run.dataset.items, np.argsort(-run.ratings.item_likes, kind="stable")[: terms.MOST_LABELS]
    titles = {int(row): _title(items, row) for row in popular if items["name"].iat[row] != items["id"].iat[row]}
    return [
        Term(title, np.array([row]))
        for row, title in titles.items()
        if len(title) <= LONGEST_TITLE and terms.is_plain(title) and not re.search(r"[,&]", title)
    ]


def _options(families: list[_Family], likes: _Likes) -> list[tuple[float, list[Term]]]:
    """Sets of terms that cover enough, with their scores, the best first."""
    found = [
        (family.weight * likes.score(_union(chosen)), chosen)
        for family in families
        for chosen in _grown(family.shortlist(likes), likes, family.most)
        if likes.cover(_union(chosen))[0] >= LEAST_COVER
    ]
    return sorted(found, key=lambda option: -option[0])


def _grown(shortlist: list[Term], likes: _Likes, most: int) -> Iterator[list[Term]]:
    """From each of the best few terms: it alone, then with whichever adds most, and so on."""
    for lead in shortlist[:MOST_TERMS]:
        chosen = [lead]
        while True:
            yield sorted(chosen, key=lambda term: -likes.score(term.items))
            partners = [term for term in shortlist if len(chosen) < most and _may_join(term, chosen, likes)]
            scores = [likes.score(_union([*chosen, term])) for term in partners]
            if not partners or max(scores) < (1 + PARTNER) * likes.score(_union(chosen)):
                break
            chosen.append(partners[int(np.argmax(scores))])


def _may_join(term: Term, chosen: list[Term], likes: _Likes) -> bool:
    together = [*chosen, term]
    repeated = likes.own[np.intersect1d(term.items, _union(chosen))].sum()
    says_again = any(term.stem in each.stem or each.stem in term.stem for each in chosen)
    is_readable = len(_joined(together)) <= LONGEST and sum(each.abbreviations for each in together) <= 1
    return is_readable and not says_again and repeated <= OVERLAP * likes.own[term.items].sum()


def _as_fans(likes: _Likes, members: int, items: pd.DataFrame, words: Words) -> Iterator[Name]:
    """Where no kind of item is large enough, as among bands, a few items may still be what many members share."""
    marked = []
    for row in likes.telling[: 2 * MOST_TERMS]:
        term = Term(_title(items, row), np.array([row]))
        share, usual = likes.cover(term.items)
        has_title = items["name"].iat[row] != items["id"].iat[row] and terms.is_plain(term.text)
        if has_title and likes.own[row] >= max(FAN_SHARE * members, FEWEST_FANS) and share > FAN_LIFT * usual:
            marked.append(term)
    for chosen in chain(combinations(marked, 2), combinations(marked, 1)):
        yield Name(f"Fans of {_joined(chosen)}", _sentence(_union(chosen), likes, items, words))


def _union(chosen: Sequence[Term]) -> np.ndarray:
    return np.unique(np.concatenate([term.items for term in chosen]))


def _joined(chosen: Sequence[Term]) -> str:
    *first, last = (term.text for term in chosen)
    if not first or any("&" in term.text for term in chosen):
        return ", ".join([*first, last])
    return f"{', '.join(first)} & {last}"


def _is_fresh(text: str, taken: list[Name]) -> bool:
    """Short enough, and not an earlier name's words over again."""
    ours, *others = (set(re.findall(r"\w+", each.lower())) for each in (text, *(name.text for name in taken)))
    return len(text) <= LONGEST and ours not in others


def _worded(text: str, chosen: list[Term], likes: _Likes, items: pd.DataFrame, words: Words) -> Name:
    if not chosen:  # the catalogue no longer has the words of a name that is kept
        return Name(text, _sentence(None, likes, items, words))
    rows = _union(chosen)
    return Name(text, _sentence(rows, likes, items, words), [term.text for term in chosen], *likes.cover(rows))


def _sentence(named: np.ndarray | None, likes: _Likes, items: pd.DataFrame, words: Words) -> str:
    """The share of the segment's likes that go to the items it is `named` after, or else to its most telling ones."""
    shared = likes.telling[likes.own[likes.telling] >= FEWEST_FANS]
    rows = (shared if named is None else shared[np.isin(shared, named)])[:2]
    if named is None and not len(rows):
        return words.fill("Their {pairs} are alike, but spread over many {items}.")
    covered = rows if named is None else named
    examples = " and ".join(f"“{_title(items, row)}”" for row in rows)
    if not examples:
        examples = f"the {words.items} in their name"
    elif len(covered) > len(rows):
        examples = f"such {words.items} as {examples}"
    share, usual = map(_percent, likes.cover(covered))
    return f"{share.capitalize()} of their {words.pairs} are of {examples}, against {usual} of everyone else's."


def _title(items: pd.DataFrame, row: int) -> str:
    return short_title(items["name"].iat[row], len(items["name"].iat[row])).strip(" ,.")


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.095 or share == 0 else f"{share:.1%}" if share >= 0.0005 else "under 0.1%"
