"""What may be passed around: the parts of a run that each rest on at least ten people."""

import re
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from data.store.runs import Run
from models.analysis import sales
from models.analysis.groups import contrasts, differences, groups
from models.analysis.groups.contrasts import Contrast
from models.analysis.items.search import folded
from models.analysis.sharing import shared_trends
from models.analysis.sharing.shared_trends import SMALLEST_DESCRIBED
from models.analysis.sharing.suppression import FEWEST_PEOPLE as FEWEST_PEOPLE
from models.analysis.sharing.suppression import is_few
from models.core.attributes import attributes
from models.core.cache import per_run
from models.neighbours.lists import Neighbours
from models.training.artifacts import NEIGHBOURS
from models.training.stored import stored_segments

MOST_TRAITS = 3


@dataclass(frozen=True)
class Summary:
    """Of one segment. `favourites` are item rows. What too few people stand behind is None, or left out."""

    segment: int
    name: str
    users: int
    revenue: float | None = None
    last: pd.Timestamp | None = None
    traits: list[str] = field(default_factory=list)
    kinds: list[str] = field(default_factory=list)
    favourites: list[int] = field(default_factory=list)
    sentence: str = ""


@dataclass(frozen=True, eq=False)
class _Given:
    """A label's share of a segment and of the others. The masks are (users,); `known` is who has any such label."""

    column: str
    members: np.ndarray
    labelled: np.ndarray
    known: np.ndarray


def items(run: Run) -> np.ndarray:
    """The rows of the items that may be shown, most liked first."""
    likes = run.ratings.item_likes
    return np.argsort(-likes, kind="stable")[: np.count_nonzero(likes >= FEWEST_PEOPLE)]


def neighbours(run: Run, item: int) -> np.ndarray:
    """The item's neighbours that share enough of its fans, strongest first."""
    rows, fans = Neighbours.from_artifact(run.read(NEIGHBOURS)).listed(item)[0], run.ratings.fans
    return rows[fans[rows] @ fans[[item]].toarray()[0] >= FEWEST_PEOPLE]


def summaries(run: Run) -> list[Summary]:
    """Of the segments that have ten users or more."""
    found = contrasts.of_segments(run)
    traits = _traits(run, found)
    return [
        _summary(run, segment, contrast, traits[segment])
        for segment, contrast in enumerate(found)
        if contrast.sizes[0] >= FEWEST_PEOPLE
    ]


def _summary(run: Run, segment: int, contrast: Contrast, traits: list[str]) -> Summary:
    segments = stored_segments(run)
    members, name = np.flatnonzero(segments.users == segment), segments.names[segment]
    is_from_items = segments.ids[segment] not in run.segment_names and not segments.tasteless
    phrases = re.split(r" & |, ", name.removeprefix("Fans of "))
    is_private = is_from_items and not all(_shared(run, members, phrase) for phrase in phrases)
    bare = Summary(segment, f"Segment {segment + 1}" if is_private else name, len(members))
    if len(members) < SMALLEST_DESCRIBED:
        return bare

    last = contrast.sales[0].last
    if last and sales.ledger(run, "users")["last"].iloc[members].count() < FEWEST_PEOPLE:
        last = None
    counted = replace(bare, revenue=shared_trends.revenue(run).totals.get(segment), last=last)
    if contrast.sizes[1] < FEWEST_PEOPLE:  # a difference would describe the few others
        return counted
    return replace(
        counted,
        traits=traits,
        kinds=[label for label in contrast.preferred if _fans(run, members, _labelled(run, label)) >= FEWEST_PEOPLE],
        favourites=[each.row for each in contrast.favourites[0] if each.counts[0] >= FEWEST_PEOPLE],
        sentence="" if is_private else _sentence(run, segment),
    )


def _sentence(run: Run, segment: int) -> str:
    """What sets it apart. Everyone else's share is kept only where ten of them are known to like what is named."""
    segments = stored_segments(run)
    sentence, terms, others = segments.sentences[segment], segments.terms[segment], segments.users != segment
    if terms and any(_shared(run, np.flatnonzero(others), term) for term in terms):
        return sentence
    own_share, comparison, _ = sentence.rpartition(", against ")
    return f"{own_share}." if comparison else sentence


def _traits(run: Run, found: list[Contrast]) -> list[list[str]]:
    """Who is in each segment. A trait has its shares only if these count no handful of people, with those before it."""
    segment_of_user, told = stored_segments(run).users, []
    given: list[_Given] = []
    for segment, contrast in enumerate(found):
        marks = [(title, each) for title, each in contrast.marks if min(each.counts[0], *each.totals) >= FEWEST_PEOPLE]
        texts = []
        for title, finding in marks[:MOST_TRAITS] if contrast.sizes[0] >= SMALLEST_DESCRIBED else []:
            attribute = attributes(run, "users")[title]
            known = differences.known(run, title)
            trait = _Given(groups.column(title), segment_of_user == segment, attribute.mask([finding.label]), known)
            if _singles_out(trait, given):
                texts.append(f"More often {groups.phrase(title, finding.label)}")
            else:
                texts.append(contrasts.trait(title, finding))
                given.append(trait)
        told.append(texts)
    return told


def _singles_out(trait: _Given, given: list[_Given]) -> bool:
    """
    Whether its shares could count a few people, alone or by sums and differences with the shares that are `given`.

    Shares combine where they are of one column, or where one label lies within another, as a town does in a country.
    All that they can count is made of the parts into which their segments and labels cut the users.
    """

    def is_nested(other: _Given) -> bool:
        return not (trait.labelled & ~other.labelled).any() or not (other.labelled & ~trait.labelled).any()

    related = [trait, *(other for other in given if other.column == trait.column or is_nested(other))]
    cuts = np.array([mask for each in related for mask in (each.members, each.labelled, each.known)])
    return bool(is_few(pd.DataFrame(cuts.T).value_counts()).any())


def _shared(run: Run, members: np.ndarray, phrase: str) -> bool:
    """Whether enough members like the items that a phrase is taken from. Words that no item has are the namer's."""
    words = folded(pd.Series([phrase])).iat[0].split()
    by_word = [_texts(run).str.contains(f" {word} ", regex=False).to_numpy() for word in words]
    bearers = [has_word for has_word in by_word if has_word.any()]
    if bearers and (has_all_words := np.all(bearers, axis=0)).any():
        bearers = [has_all_words]
    return all(_fans(run, members, found) >= FEWEST_PEOPLE for found in bearers)


def _fans(run: Run, members: np.ndarray, of: np.ndarray) -> int:
    """How many of the members like any item in this (items,) mask."""
    return int(np.count_nonzero(run.ratings.likes[members] @ of.astype(np.float32)))


def _labelled(run: Run, label: str) -> np.ndarray:
    return np.any([each.mask([label]) for each in attributes(run, "items").values() if not each.ordered], axis=0)


@per_run
def _texts(run: Run) -> pd.Series:
    """(items,): all that is written of each item, folded."""
    first, *others = (column.astype("str") for _, column in run.dataset.items.select_dtypes(exclude="number").items())
    return " " + folded(first.str.cat(others, sep=" ", na_rep="")) + " "
