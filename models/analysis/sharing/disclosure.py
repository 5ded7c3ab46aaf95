"""What may be passed around: the parts of a run that each rest on at least ten people."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from data.store.runs import Run
from models.analysis import sales
from models.analysis.groups import contrasts, groups
from models.analysis.groups.contrasts import Contrast
from models.analysis.groups.differences import Finding
from models.analysis.items.search import folded
from models.core.attributes import attributes
from models.core.cache import per_run
from models.neighbours.lists import Neighbours
from models.training.artifacts import NEIGHBOURS
from models.training.stored import stored_segments

FEWEST_PEOPLE = 10
SMALLEST_DESCRIBED = 20  # users, below which a segment has only its name and size
CELLS, BLUR = 56, 0.03  # of the grid of users, and as a share of its side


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


def items(run: Run) -> np.ndarray:
    """The rows of the items that may be shown, most liked first."""
    likes = run.ratings.item_likes
    return np.argsort(-likes, kind="stable")[: np.count_nonzero(likes >= FEWEST_PEOPLE)]


def neighbours(run: Run, item: int) -> np.ndarray:
    """The item's neighbours that share enough of its fans, strongest first."""
    rows, fans = Neighbours.from_artifact(run.read(NEIGHBOURS)).listed(item)[0], run.ratings.fans
    return rows[fans[rows] @ fans[[item]].toarray()[0] >= FEWEST_PEOPLE]


def crowds(users: np.ndarray, corner: np.ndarray, side: float) -> np.ndarray:
    """
    (CELLS, CELLS), bottom row first: the users near each cell of a square, in whole tens. Nobody counts for more
    than one, and the square must not be fitted to the users, or its edge would be one person's position.
    """
    centres = corner + (np.arange(CELLS)[:, None] + 0.5) / CELLS * side
    across, up = (np.exp(-0.5 * ((centres[:, [axis]] - users[:, axis]) / (BLUR * side)) ** 2) for axis in (0, 1))
    return (up @ across.T // FEWEST_PEOPLE).astype(int)


def summaries(run: Run) -> list[Summary]:
    return [
        _summary(run, segment, contrast)
        for segment, contrast in enumerate(contrasts.of_segments(run))
        if contrast.sizes[0] >= FEWEST_PEOPLE
    ]


def _summary(run: Run, segment: int, contrast: Contrast) -> Summary:
    members = np.flatnonzero(stored_segments(run).users == segment)
    name = stored_segments(run).names[segment]
    is_typed = stored_segments(run).ids[segment] in run.segment_names
    if not (is_typed or stored_segments(run).tasteless) and not all(
        _shared(run, members, phrase) for phrase in re.split(r" & |, ", name)
    ):
        name = f"Segment {segment + 1}"
    if len(members) < SMALLEST_DESCRIBED:
        return Summary(segment, name, len(members))
    ledger, sold = sales.ledger(run, "users").iloc[members], contrast.sales[0]
    revenue = sold.revenue if sold.revenue and widely_earned(ledger["revenue"]) else None
    last = sold.last if sold.last and ledger["last"].count() >= FEWEST_PEOPLE else None
    if contrast.sizes[1] < FEWEST_PEOPLE:  # a difference would describe the few others
        return Summary(segment, name, len(members), revenue, last)
    traits = [
        _trait(title, each) for title, each in contrast.marks if min(each.counts[0], *each.totals) >= FEWEST_PEOPLE
    ]
    kinds = [label for label in contrast.preferred if _fans(run, members, _labelled(run, label)) >= FEWEST_PEOPLE]
    favourites = [each.row for each in contrast.favourites[0] if each.counts[0] >= FEWEST_PEOPLE]
    return Summary(
        segment,
        name,
        len(members),
        revenue,
        last,
        traits,
        kinds,
        favourites,
        stored_segments(run).sentences[segment],
    )


def widely_earned(revenue: pd.Series) -> bool:
    """Whether a tenth of the sum is left without the nine who weigh most in it."""
    sizes = revenue.abs()
    return bool(sizes.nlargest(FEWEST_PEOPLE - 1).sum() <= 0.9 * sizes.sum())


def _trait(title: str, finding: Finding) -> str:
    """With its shares only if they count no handful of people, with the label or without it, on either side."""
    cells = np.r_[finding.counts, np.subtract(finding.totals, finding.counts)]
    if ((cells == 0) | (cells >= FEWEST_PEOPLE)).all():
        return contrasts.trait(title, finding)
    return f"More often {groups.phrase(title, finding.label)}"


def _shared(run: Run, members: np.ndarray, phrase: str) -> bool:
    """Whether enough members like the items that a phrase is taken from. Words that no item has are the namer's."""
    words = folded(pd.Series([phrase])).iat[0].split()
    bearers = [
        found for word in words if (found := _texts(run).str.contains(f" {word} ", regex=False).to_numpy()).any()
    ]
    if bearers and (whole := np.all(bearers, axis=0)).any():
        bearers = [whole]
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
