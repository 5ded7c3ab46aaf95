"""The land that each segment holds on a 2D map: the places where its users lie more thickly than any other's."""

from dataclasses import dataclass

import numpy as np
from contourpy import contour_generator
from scipy import ndimage

from components.figures import density

CELLS = 128
MARGIN = 0.14  # of the bulk's size, so that the coast fits on the grid
SHARED_BLUR = 0.045  # of the grid's side: wider than on the page, so as to gather enough people
COAST = 1.5  # how much smoother the coast is than the borders
ON_LAND = 0.98  # the share of the users who live within the coast
AT_HOME = 0.42  # the share of them who must live in their own segment's land, or borders would mislead
SMALLEST_EXCLAVE = 0.12  # of a segment's members, for a second piece of land to be kept
TRIES = 5
ROUNDING = 1.8  # cells over which borders are smoothed
GUTTER = 0.09  # how far a segment must lead a smoothed cell, which leaves a thin gap between neighbours
SLIVER = 36  # corners, below which a line is left out unless it is the segment's longest
INLAND = 4  # cells between a border and an anchor
MOST_ANCHORS = 40
SEA = -1


@dataclass(frozen=True, eq=False)
class Territory:
    """All are empty for a segment that leads nowhere."""

    borders: list[np.ndarray]  # closed lines of (corners, 2), round each piece of land and each hole in one
    anchors: np.ndarray  # (places, 2) well inside the main piece, for a name or its line. The emptiest is first
    outposts: np.ndarray  # the same for its other pieces, for when the main one is out of view


def trace(users: np.ndarray, segment: np.ndarray, count: int) -> list[Territory]:
    """For each of `count` segments, from (users, 2) positions and (users,) segments. Where they mix, none has land."""
    corner, side = density.square(np.vstack(density.bulk(users)), MARGIN)
    points = (users - corner) / side
    blur = float(np.clip(0.024 * (4000 / len(users)) ** (1 / 6), 0.02, 0.045))
    crowds = np.stack([density.grid(points[segment == each], blur, CELLS) for each in range(count)])
    everyone = density.grid(points, COAST * blur, CELLS)
    x, y = np.clip((points * CELLS).astype(int), 0, CELLS - 1).T
    thinnest, usual = np.quantile(everyone[y, x], [1 - ON_LAND, 0.5])
    land = ndimage.binary_fill_holes(everyone >= min(thinnest, usual / 4))  # an even crowd has no thin edge
    owners = _owners(crowds, land)
    if np.mean(owners[y, x] == segment) < AT_HOME:
        owners[:] = SEA
    return _outlined(owners, count, corner, side, crowding=crowds.sum(axis=0))


def trace_shared(
    users: np.ndarray, segment: np.ndarray, count: int, *, corner: np.ndarray, side: float, fewest: int
) -> list[Territory]:
    """
    For a map that is passed around. A segment holds a place only if at least `fewest` of its members live near it, with
    nobody counting for more than one, and the lines follow from who holds each cell alone. The square is given, since
    one that was fitted to the users would tell where one of them lies.
    """
    points = (users - corner) / side
    people = np.stack([density.people_near(points[segment == each], SHARED_BLUR, CELLS) for each in range(count)])
    people[people < fewest] = 0
    is_land = np.asarray(people.sum(axis=0) > 0)
    return _outlined(_owners(people, is_land), count, corner, side)


def _owners(crowds: np.ndarray, land: np.ndarray) -> np.ndarray:
    """(y, x): the segment that holds each cell, or SEA. A small exclave goes to a runner-up, or else to the sea."""
    claims = crowds * land
    for attempt in range(TRIES):
        owners = _leaders(claims)
        for each, crowd in enumerate(crowds):
            pieces, members = _pieces(owners == each, crowd)
            small = (members < SMALLEST_EXCLAVE * crowd.sum()) & (members < members.max(initial=0))
            losers = each if attempt < TRIES - 1 else slice(None)
            claims[losers, np.isin(pieces, 1 + np.flatnonzero(small))] = 0
    return _leaders(claims)


def _leaders(claims: np.ndarray) -> np.ndarray:
    return np.where(claims.any(axis=0), claims.argmax(axis=0), SEA)


def _pieces(held: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The cells' connected pieces, numbered from 1, and the sum of the weights in each."""
    pieces, count = ndimage.label(held)
    return pieces, np.bincount(pieces.ravel(), weights.ravel(), count + 1)[1:]


def _outlined(
    owners: np.ndarray, count: int, corner: np.ndarray, side: float, crowding: np.ndarray | None = None
) -> list[Territory]:
    held = np.stack([owners == each for each in (*range(count), SEA)]).astype(float)
    shares = ndimage.gaussian_filter(held, (0, ROUNDING, ROUNDING))
    second, first = np.sort(shares, axis=0)[-2:]

    def on_map(cells: np.ndarray) -> np.ndarray:
        return corner + (cells + 0.5) / CELLS * side

    found = []
    for share in shares[:count]:
        lead = share - np.where(share == first, second, first)
        lead[[0, -1], :] = lead[:, [0, -1]] = -1  # closes the lines that reach the grid's edge
        lines = [np.asarray(line) for line in contour_generator(z=lead, line_type="Separate").lines(GUTTER)]
        shortest = min(SLIVER, max((len(line) for line in lines), default=0))
        borders = [on_map(line) for line in lines if len(line) >= shortest]
        pieces, sizes = _pieces(lead > GUTTER, np.ones(lead.shape) if crowding is None else crowding)
        main = pieces == (1 + sizes.argmax() if len(sizes) else -1)
        anchors, outposts = _inland(main, crowding), _inland((pieces > 0) & ~main, crowding)
        found.append(Territory(borders, on_map(anchors), on_map(outposts)))
    return found


def _inland(held: np.ndarray, crowding: np.ndarray | None) -> np.ndarray:
    """(places, 2) cells, as x and y: the least crowded first, or else the furthest from a border."""
    if not held.any():
        return np.empty((0, 2))
    depth = ndimage.distance_transform_edt(held)
    y, x = np.nonzero(depth >= min(INLAND, 0.8 * depth.max()))
    order = np.argsort(-depth[y, x] if crowding is None else crowding[y, x] / depth[y, x], kind="stable")
    return np.c_[x, y][order[:: len(order) // MOST_ANCHORS + 1]]
