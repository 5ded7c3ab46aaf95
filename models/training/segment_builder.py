"""Builds a run's segments, and matches them to those of its parent run."""

from typing import TYPE_CHECKING

import numpy as np

from data.store.folders import Artifact
from data.store.runs import Run
from models.core.likeness import Likeness
from models.core.progress import Tick
from models.neighbours.lists import FEWEST_LIKES
from models.segments import mixture, naming
from models.segments.mixture import Mixture
from models.segments.naming import Name
from models.training.lineage import Lineage
from models.training.stored import new_segment_ids, segment_tastes, stored_segments

if TYPE_CHECKING:
    from models.training.context import FitContext

SAME = 0.4  # the share of two segments' members that they must have in common to be one segment
COLOURS = 10


def build(context: "FitContext", tick: Tick) -> Artifact:
    return _described(context.run, context.whole.mixture(), context.lineage)


def incremental(lineage: Lineage, likeness: Likeness | None = None) -> Mixture:
    """The parent's segments. Whoever is new or has changed joins the one that fits them best."""
    earlier = stored_segments(lineage.parent)
    segment = np.where(lineage.changed, _by_earlier_tastes(lineage), earlier.users[lineage.users])
    tastes = mixture.tastes_of(lineage.run.ratings.likes, segment, len(earlier.ids), likeness)
    return Mixture(segment, tastes, np.array(earlier.loose), likeness is not None)


def inherited(lineage: Lineage) -> np.ndarray:
    """(users,): the parent's segment that each was in, or would have been."""
    return np.where(
        lineage.users >= 0, stored_segments(lineage.parent).users[lineage.users], _by_earlier_tastes(lineage)
    )


def _by_earlier_tastes(lineage: Lineage) -> np.ndarray:
    profiles = lineage.run.ratings.profiles(mixture.MixtureConfig().tried)
    return mixture.assign(segment_tastes(lineage.parent), lineage.in_parent(profiles))


def _described(run: Run, found: Mixture, lineage: Lineage | None) -> Artifact:
    count = len(found.tastes)
    is_known = found.by_catalogue | (run.ratings.item_likes >= FEWEST_LIKES)
    items = np.where(is_known, found.tastes.argmax(axis=0), -1).astype(np.int32)
    ids, colours, kept = new_segment_ids(run, count), list(range(count)), {}
    if lineage:
        earlier = stored_segments(lineage.parent)
        heirs = dict(enumerate(range(count))) if lineage.incremental else _matches(found, lineage)
        ids = [earlier.ids[heirs[number]] if number in heirs else id for number, id in enumerate(ids)]
        colours = _colours(count, heirs, earlier.colours)
        kept = {
            new: Name(earlier.given_names[old], earlier.sentences[old], earlier.terms[old])
            for new, old in heirs.items()
            if lineage.incremental or earlier.terms[old]
        }
        if lineage.incremental:
            before = np.where(lineage.items >= 0, earlier.items[lineage.items], -1)
            items = np.where(before >= 0, before, items)
    names = naming.describe(run, found.segment, count, kept)
    described = {
        "names": [name.text for name in names],
        "sentences": [name.sentence for name in names],
        "terms": [name.terms for name in names],
        "covers": [name.cover and [name.cover, name.usual] for name in names],
    }
    return Artifact(
        arrays={"user_segment": found.segment, "item_segment": items, "tastes": found.tastes},
        facts=described | {"ids": ids, "colours": colours, "loose": found.loose.tolist(), "tasteless": count == 1},
    )


def _matches(found: Mixture, lineage: Lineage) -> dict[int, int]:
    """For each segment that has much the same members as an earlier one, that one's number."""
    from scipy.optimize import linear_sum_assignment  # slow to import, and browsing never needs it

    earlier = stored_segments(lineage.parent)
    if (len(found.tastes) == 1) != (len(earlier.ids) == 1):
        return {}
    overlap = mixture.overlaps(found.segment, inherited(lineage), len(found.tastes), len(earlier.ids))
    pairs = zip(*linear_sum_assignment(overlap, maximize=True), strict=True)
    return {int(new): int(old) for new, old in pairs if overlap[new, old] >= SAME}


def _colours(count: int, heirs: dict[int, int], earlier: list[int]) -> list[int]:
    """A new segment takes a colour that no earlier one had, while any is left."""
    taken = {earlier[old] for old in heirs.values()}
    free = iter(sorted(set(range(max(count, COLOURS))) - taken, key=lambda colour: (colour in earlier, colour)))
    return [earlier[heirs[number]] if number in heirs else next(free) for number in range(count)]
