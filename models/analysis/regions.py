"""Cutting a map into regions of one taste each: small cells first, then neighbouring cells of like taste merged."""

import warnings

import numpy as np
import scipy.sparse as sp

CELLS = 60
USERS_PER_CELL = 10
SAMPLE = 2500  # of users, and as many of items, to place the cells by
MOST = 10  # as many as there are colours to tell apart
FEWEST_USERS, SMALLEST = 0.005, 0.02  # a share of the users, and the mean of the shares of users and of items
ALIKE = 0.8  # the cosine between two tastes above which they are one


def cut(users: np.ndarray, items: np.ndarray, likes: sp.csr_array, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Each user's and each item's region, from 2D positions and (users, items) likes. Region 0 has the most users."""
    centres, user_cell, item_cell = _cells(users, items, np.random.default_rng(seed))
    cells = len(centres)
    between = (membership(user_cell, cells) @ likes @ membership(item_cell, cells).T).toarray()
    sizes = np.stack([np.bincount(cell, minlength=cells) / max(len(cell), 1) for cell in (user_cell, item_cell)])
    region = _merge(_tastes(between), _touching(centres), sizes)
    by_size = np.argsort(-np.bincount(region[user_cell], minlength=cells), kind="stable")
    region = np.argsort(by_size).astype(np.int32)[region]
    return region[user_cell], region[item_cell]


def membership(group: np.ndarray, groups: int) -> sp.csr_array:
    """(groups, rows), 1 where the row is in the group."""
    return sp.csr_array((np.ones(len(group), np.float32), (group, np.arange(len(group)))), (groups, len(group)))


def _cells(users: np.ndarray, items: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    """The (cells, 2) centres, and each user's and each item's cell."""
    from scipy.cluster.vq import kmeans2, vq  # slow to import, and browsing has no need of it

    drawn = [points[rng.integers(len(points), size=SAMPLE)] for points in (users, items) if len(points)]
    sample = np.concatenate(drawn).astype(float)
    distinct = np.unique(sample, axis=0)
    count = np.clip(len(users) // USERS_PER_CELL, 1, min(CELLS, len(distinct)))
    with warnings.catch_warnings(action="ignore"):  # a cell that ends up empty is merged like any small one
        centres = kmeans2(sample, rng.choice(distinct, count, replace=False), iter=15, minit="matrix")[0]
    return centres, vq(users, centres)[0], vq(items, centres)[0]


def _tastes(between: np.ndarray) -> np.ndarray:
    """(cells, cells): where the likes go of each cell's users, and of the fans of its items. A cell may lack either."""
    return between + between.T @ (between / np.maximum(between.sum(1, keepdims=True), 1))


def _touching(centres: np.ndarray) -> np.ndarray:
    """(cells, cells): true where no third centre lies in the circle between the two. This graph is connected."""
    apart = ((centres[:, None] - centres) ** 2).sum(2)
    return (apart[:, None] + apart).min(2) >= apart * (1 - 1e-9)


def _merge(tastes: np.ndarray, touching: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Each cell's region, from the cells' tastes, which touch, and their (2, cells) shares of users and items."""
    region = np.arange(len(tastes))
    while region.max() > 0:
        member = membership(region, region.max() + 1).toarray()
        pair = _next_pair(_departures(member @ tastes), member @ touching @ member.T > 0, sizes @ member.T)
        if pair is None:
            break
        region = np.unique(np.where(region == pair[0], pair[1], region), return_inverse=True)[1]
    return region


def _departures(tastes: np.ndarray) -> np.ndarray:
    """(regions, cells): how far each region's likes are from the average taste, in standard deviations of chance."""
    expected = tastes.sum(1, keepdims=True) * tastes.sum(0) / max(tastes.sum(), 1)
    return (tastes - expected) / np.sqrt(expected + 1e-9)


def _next_pair(departures: np.ndarray, touching: np.ndarray, sizes: np.ndarray) -> tuple[int, ...] | None:
    """The cheapest merge by Ward's criterion among those that are called for, if any is."""
    distance = np.linalg.norm(departures, axis=1) + 1e-9
    alike = departures @ departures.T / np.outer(distance, distance)
    mass = sizes.mean(0) + 1e-9
    bland = distance**2 < departures.shape[1] / 2  # no farther from the average taste than chance would put it
    slight = (sizes[0] < FEWEST_USERS) | (mass < SMALLEST) | bland
    wanted = (len(alike) > MOST) | (alike > ALIKE) | slight | slight[:, None]
    allowed = wanted & touching & ~np.eye(len(alike), dtype=bool)
    if not allowed.any():
        return None
    cost = (1 - alike) * mass * mass[:, None] / (mass + mass[:, None])
    return tuple(map(int, np.unravel_index(np.where(allowed, cost, np.inf).argmin(), cost.shape)))
