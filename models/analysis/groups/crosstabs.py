"""Who buys what: each group of a demographic attribute against the segments, and against the kinds of item."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from data.store.runs import Run
from models.analysis import significance
from models.analysis.groups import differences, groups
from models.analysis.groups.differences import FEWEST
from models.core.cache import per_run
from models.training.stored import stored_segments

MOST_GROUPS = 24  # the largest
MOST_KINDS = 12  # the most telling
NAMED = 3  # findings in a verdict


@dataclass(frozen=True, eq=False)
class Crosstab:
    """
    `shares` is (groups, columns), and `usual` has the same shares among everyone whose group is known. `real` marks
    those that differ from the other groups' by more than chance, allowing for the size of the table.
    """

    groups: list[str]
    sizes: np.ndarray
    columns: list[str]
    shares: np.ndarray
    usual: np.ndarray
    log_p: np.ndarray
    real: np.ndarray

    @property
    def lift(self) -> np.ndarray:
        """Each share as a multiple of everyone's."""
        return self.shares / np.maximum(self.usual, 1e-12)

    def findings(self) -> pd.DataFrame:
        """A row for each real difference, clearest first: `group`, `column`, `share` and `usual`."""
        group, column = np.nonzero(self.real)
        found = {
            "group": np.take(self.groups, group),
            "column": np.take(self.columns, column),
            "share": self.shares[self.real],
            "usual": self.usual[column],
        }
        return pd.DataFrame(found).iloc[np.argsort(self.log_p[self.real], kind="stable")]


@per_run
def by_segment(run: Run, title: str) -> Crosstab:
    """The share of each group's users who are in each segment. `title` is one of `differences.demographics`."""
    labels, members, known = _groups(run, title)
    segments = stored_segments(run)

    def counted(users: np.ndarray) -> np.ndarray:
        return np.bincount(segments.users[users], minlength=len(segments.names))

    sizes, everyone = members.sum(axis=1), counted(known)
    counts = np.reshape([counted(each) for each in members], (len(labels), len(everyone)))
    others, other_sizes = everyone - counts, known.sum() - sizes
    shares, usual = counts / sizes[:, None], everyone / known.sum()
    log_p = significance.counts_differ(counts, sizes[:, None], others, other_sizes[:, None])
    is_marked = differences.is_marked(shares, others / np.maximum(other_sizes, 1)[:, None])
    has_enough = np.maximum(counts, usual * sizes[:, None]) >= FEWEST
    real = significance.real(log_p, log_p.size) & is_marked & has_enough
    return Crosstab(labels, sizes, segments.names, shares, usual, log_p, real)


@per_run
def by_kind(run: Run, title: str) -> Crosstab | None:
    """The mean share of a member's likes that goes to each category or genre. None where the items have none."""
    labels, members, known = _groups(run, title)
    kinds, per_user, _ = differences.kind_shares(run)
    has_likes = run.ratings.user_likes > 0
    tested = [differences.kinds_tested(run, each, known & ~each) for each in members]
    rows = [place for place, found in enumerate(tested) if found]
    if not rows:
        return None
    means, log_p = (np.array(each) for each in zip(*filter(None, tested), strict=True))
    shares, others = means[:, 0], means[:, 1]
    usual = per_user @ (known & has_likes).astype(float) / np.count_nonzero(known & has_likes)
    real = significance.real(log_p, log_p.size) & differences.is_marked(shares, others)

    evidence = np.where(real, -log_p, 0).sum(axis=0)
    most_telling = np.lexsort((-usual, -evidence))[:MOST_KINDS]
    kept = most_telling[np.argsort(-usual[most_telling], kind="stable")]
    return Crosstab(
        groups=[labels[row] for row in rows],
        sizes=members[rows].sum(axis=1),
        columns=[kinds[column] for column in kept],
        shares=shares[:, kept],
        usual=usual[kept],
        log_p=log_p[:, kept],
        real=real[:, kept],
    )


def verdict(run: Run, title: str) -> str:
    """Whether the groups of any attribute of the users lie in different segments by more than chance."""
    if title not in differences.demographics(run):
        return f"{title} comes from the same data as the map, so it is not tested for a difference."
    found = by_segment(run, title).findings()
    commoner = found[found["share"] > found["usual"]]
    lead, named = ("Commoner", commoner) if len(commoner) else ("Rarer", found)
    if named.empty:
        return f"No real difference: {title} says nothing clear about who is in which segment."
    told = [f"{groups.phrase(title, row.group)} in {row.column}" for row in named[:NAMED].itertuples()]
    return f"{title} goes with taste. {lead} than elsewhere: {'; '.join(told)}."


def _groups(run: Run, title: str) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The largest labels that have enough users, their (labels, users) members, and (users,) who has any label."""
    attribute = differences.demographics(run)[title]
    largest = np.sort(np.argsort(-attribute.sizes, kind="stable")[:MOST_GROUPS])
    kept = largest[attribute.sizes[largest] >= FEWEST]
    members = attribute.member[kept].toarray().astype(bool)
    return [attribute.labels[place] for place in kept], members, differences.known(run, title)
