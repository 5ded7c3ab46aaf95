"""
How one group of users differs from another. A group is a (users,) mask, and the two share nobody.

Each list holds only what chance does not explain, allowing for the number of things that were looked at.
"""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from data.store.runs import Run
from models.analysis import significance
from models.core.attributes import Attribute, attributes
from models.core.cache import per_run

FEWEST = 5  # users behind a finding
SLIGHT = 1.15  # a smaller ratio may be real, but is not worth a manager's attention
KINDS = 60  # the largest labels of an item attribute that are compared


@dataclass(frozen=True)
class Finding:
    """Something that `counts` out of `totals` have, in the first group and in the second."""

    label: str
    counts: tuple[float, float]
    totals: tuple[int, int]
    log_p: float
    real: bool = True
    row: int = -1  # of an item

    @property
    def shares(self) -> tuple[float, float]:
        return self.counts[0] / max(self.totals[0], 1), self.counts[1] / max(self.totals[1], 1)

    @property
    def more(self) -> bool:
        return self.shares[0] > self.shares[1]


def demographics(run: Run) -> dict[str, Attribute]:
    return {title: each for title, each in attributes(run, "users").items() if not each.activity}


def traits(run: Run, first: np.ndarray, second: np.ndarray) -> dict[str, list[Finding]]:
    """
    The labels of every demographic, clearest difference first, real or not. Of very many, the clearest and the first
    group's commonest are kept. Users whose value is missing are left out.
    """
    tests = sum(len(each.labels) for each in demographics(run).values())
    found = {}
    for title, attribute in demographics(run).items():
        counts = [attribute.member @ group.astype(np.int32) for group in (first, second)]
        totals = [int(np.count_nonzero(group & _known(run, title))) for group in (first, second)]
        log_p = significance.counts_differ(counts[0], totals[0], counts[1], totals[1])
        odds = [counts[side] * (totals[1 - side] - counts[1 - side].astype(float)) for side in (0, 1)]
        real = significance.real(log_p, tests) & _marked(*odds) & (np.maximum(*counts) >= FEWEST)
        found[title] = [
            Finding(attribute.labels[at], (counts[0][at], counts[1][at]), (totals[0], totals[1]), log_p[at], real[at])
            for at in dict.fromkeys([*np.argsort(log_p, kind="stable")[:KINDS], counts[0].argmax()])
        ]
    return found


def favourites(run: Run, first: np.ndarray, second: np.ndarray, most: int) -> tuple[list[Finding], list[Finding]]:
    """
    The items that the first group likes more, and those that the second does, clearest first.

    An item must win both as a share of the group's users and as a share of its likes. Otherwise a group that merely
    rates more would seem to prefer everything.
    """
    ours = like_counts(run, first)
    theirs = run.ratings.item_likes - ours if (first | second).all() else like_counts(run, second)
    sizes, given = (int(first.sum()), int(second.sum())), (ours.sum(), theirs.sum())
    tested = np.flatnonzero(ours + theirs >= FEWEST)
    names = run.dataset.items["name"]

    def preferred(high: np.ndarray, low: np.ndarray, side: int) -> list[Finding]:
        totals = [(each[side], each[1 - side]) for each in (sizes, given)]
        ahead = [high[tested] * float(other) > SLIGHT * low[tested] * own for own, other in totals]
        rows = tested[ahead[0] & ahead[1] & (high[tested] >= FEWEST)]
        log_p = np.maximum(*(significance.counts_differ(high[rows], own, low[rows], other) for own, other in totals))
        order = np.argsort(log_p, kind="stable")[:most]
        order = order[significance.real(log_p[order], len(tested))]
        found = zip(rows[order], log_p[order], strict=True)
        return [Finding(names.iloc[row], (ours[row], theirs[row]), sizes, p, row=int(row)) for row, p in found]

    return preferred(ours, theirs, 0), preferred(theirs, ours, 1)


def kinds(run: Run, first: np.ndarray, second: np.ndarray) -> list[Finding]:
    """
    Genres, categories and the like that take a larger share of one group's likes, largest gap first.

    Each user counts once, with the share of their own likes, since one user's likes are not independent.
    """
    labels, shares, squares = _kind_shares(run)
    groups = np.stack([first, second], 1) & (run.ratings.user_likes > 0)[:, None]
    sizes = groups.sum(0)
    if not labels or sizes.min() < FEWEST:
        return []
    sums, weights = (shares @ groups.astype(float)).T, sizes[:, None]
    means = sums / weights
    variances = np.maximum((squares @ groups.astype(float)).T - sums * means, 0) / (weights - 1)
    log_p = significance.means_differ(means, variances, sizes)
    shown = significance.real(log_p, len(labels)) & _marked(*means)
    order = np.argsort(-np.abs(np.sqrt(means[0]) - np.sqrt(means[1])), kind="stable")
    return [Finding(labels[at], tuple(sums[:, at]), tuple(sizes), log_p[at]) for at in order if shown[at]]


def like_counts(run: Run, group: np.ndarray) -> np.ndarray:
    """(items,): how many of the group like each."""
    return (run.ratings.likes.T @ group.astype(np.float32)).astype(np.int64)


def _marked(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.maximum(first, second) > SLIGHT * np.minimum(first, second)


@per_run
def _known(run: Run, title: str) -> np.ndarray:
    member = attributes(run, "users")[title].member
    return np.bincount(member.indices, minlength=member.shape[1]) > 0


@per_run
def _kind_shares(run: Run) -> tuple[list[str], sp.csr_array, sp.csr_array]:
    """The labels, the (labels, users) share of each user's likes that has each, and its square."""
    described = [each for each in attributes(run, "items").values() if not each.ordered]
    if not described:
        return [], sp.csr_array((0, 0)), sp.csr_array((0, 0))
    member = sp.vstack([each.member[:KINDS] for each in described]).astype(np.float32)
    shares = sp.csr_array((run.ratings.likes @ member.T).T / np.maximum(run.ratings.user_likes, 1))
    return [label for each in described for label in each.labels[:KINDS]], shares, shares.power(2)
