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
        ours, theirs = (attribute.member @ group.astype(np.int32) for group in (first, second))
        our_total, their_total = (int(np.count_nonzero(group & known(run, title))) for group in (first, second))
        log_p = significance.counts_differ(ours, our_total, theirs, their_total)
        odds_differ = is_marked(ours * (float(their_total) - theirs), theirs * (float(our_total) - ours))
        real = significance.real(log_p, tests) & odds_differ & (np.maximum(ours, theirs) >= FEWEST)
        clearest = np.argsort(log_p, kind="stable")[:KINDS]
        found[title] = [
            Finding(attribute.labels[at], (ours[at], theirs[at]), (our_total, their_total), log_p[at], real[at])
            for at in dict.fromkeys([*clearest, ours.argmax()])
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
    sizes, names = (int(first.sum()), int(second.sum())), run.dataset.items["name"]
    tested = np.flatnonzero(ours + theirs >= FEWEST)

    def preferred(own: np.ndarray, other: np.ndarray, own_users: int, other_users: int) -> list[Finding]:
        denominators = [(own_users, other_users), (own.sum(), other.sum())]
        rows = tested[own[tested] >= FEWEST]
        for own_total, other_total in denominators:
            rows = rows[own[rows] * float(other_total) > SLIGHT * other[rows] * own_total]
        by_users, by_likes = (
            significance.counts_differ(own[rows], own_total, other[rows], other_total)
            for own_total, other_total in denominators
        )
        log_p = np.maximum(by_users, by_likes)
        order = np.argsort(log_p, kind="stable")[:most]
        order = order[significance.real(log_p[order], len(tested))]
        found = zip(rows[order], log_p[order], strict=True)
        return [Finding(names.iloc[row], (ours[row], theirs[row]), sizes, p, row=int(row)) for row, p in found]

    return preferred(ours, theirs, sizes[0], sizes[1]), preferred(theirs, ours, sizes[1], sizes[0])


def kinds(run: Run, first: np.ndarray, second: np.ndarray) -> list[Finding]:
    """Genres, categories and the like that take a larger share of one group's likes, largest gap first."""
    if not (tested := kinds_tested(run, first, second)):
        return []
    labels, (means, log_p) = kind_shares(run)[0], tested
    ours, theirs = (np.count_nonzero(group & (run.ratings.user_likes > 0)) for group in (first, second))
    shown = significance.real(log_p, len(labels)) & is_marked(*means)
    gap = np.abs(np.sqrt(means[0]) - np.sqrt(means[1]))  # on this scale, rare and common kinds vary alike
    return [
        Finding(labels[at], (means[0, at] * ours, means[1, at] * theirs), (int(ours), int(theirs)), log_p[at])
        for at in np.argsort(-gap, kind="stable")
        if shown[at]
    ]


def kinds_tested(run: Run, first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """
    The (2, kinds) mean shares of the two groups, and the (kinds,) log p-values. None if there is too little to test.

    Each user counts once, with the share of their own likes, since one user's likes are not independent.
    """
    labels, shares, squares = kind_shares(run)
    groups = (np.stack([first, second], 1) & (run.ratings.user_likes > 0)[:, None]).astype(float)
    sizes = groups.sum(0)
    if not labels or sizes.min() < FEWEST:
        return None
    sums = (shares @ groups).T
    means = sums / sizes[:, None]
    variances = np.maximum((squares @ groups).T - sums * means, 0) / (sizes[:, None] - 1)
    return means, significance.means_differ(means, variances, sizes)


def like_counts(run: Run, group: np.ndarray) -> np.ndarray:
    """(items,): how many of the group like each."""
    return (run.ratings.likes.T @ group.astype(np.float32)).astype(np.int64)


def is_marked(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Where one is more than slightly larger than the other."""
    return np.maximum(first, second) > SLIGHT * np.minimum(first, second)


@per_run
def known(run: Run, title: str) -> np.ndarray:
    """(users,): who has any label of this attribute."""
    member = attributes(run, "users")[title].member
    return np.bincount(member.indices, minlength=member.shape[1]) > 0


@per_run
def kind_shares(run: Run) -> tuple[list[str], sp.csr_array, sp.csr_array]:
    """The labels, the (labels, users) share of each user's likes that has each, and its square."""
    described = [each for each in attributes(run, "items").values() if not each.ordered]
    if not described:
        return [], sp.csr_array((0, 0)), sp.csr_array((0, 0))
    member = sp.vstack([each.member[:KINDS] for each in described]).astype(np.float32)
    shares = sp.csr_array((run.ratings.likes @ member.T).T / np.maximum(run.ratings.user_likes, 1))
    return [label for each in described for label in each.labels[:KINDS]], shares, shares.power(2)
