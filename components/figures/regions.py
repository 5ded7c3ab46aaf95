"""The segments on a map, for `assets/regions.js`, which draws their borders and writes their names."""

from typing import Any

import numpy as np

from components.figures import style, territories
from components.figures.colours import region_colours
from components.figures.territories import Territory
from data.store.runs import Run
from data.words import percent, words_for
from models.analysis import sales
from models.core.cache import per_run
from models.training.stored import stored_map, stored_segments

SAMPLE = 200  # users, among whom a segment's core is sought

Region = dict[str, Any]


def on_map(run: Run, model: str, dims: int, *, with_shares: bool) -> list[Region]:
    """Every segment that has members. Only the taste map names them even where they hold no land."""
    found = stored_segments(run)
    shapes = {} if found.tasteless else _shapes(run, model, dims)
    if model != "taste" and not any(shape.get("borders") for shape in shapes.values()):
        return []
    return [
        region(run, segment, found.names[segment], _shares(run, segment) if with_shares else []) | shape
        for segment, shape in shapes.items()
    ]


def region(run: Run, segment: int, name: str, shares: list[str]) -> Region:
    """All of a region but its shape."""
    look = {"colour": region_colours(run)[segment], "loose": stored_segments(run).loose[segment]}
    return {"segment": segment, "name": style.escape(name), "shares": shares} | look


def share_phrases(run: Run, users: float, revenue: float | None) -> list[str]:
    """Such as "13% of customers" and "5% of revenue"."""
    of_users = f"{percent(users)} of {words_for(run.dataset.kind).users}"
    return [of_users] if revenue is None else [of_users, f"{percent(revenue)} of revenue"]


def flat_shape(territory: Territory, otherwise: np.ndarray) -> Region:
    """The name of a segment that holds no land points at the place `otherwise`."""
    anchors = territory.anchors if len(territory.anchors) else otherwise[None]
    places = {"anchors": style.listed(anchors), "outposts": style.listed(territory.outposts)}
    return places | {"borders": [style.listed(line) for line in territory.borders]}


def _core(users: np.ndarray) -> np.ndarray:
    """The half of a sample of these users who lie closest together."""
    users = users[:: len(users) // SAMPLE + 1]
    apart = np.linalg.norm(users[:, None] - users, axis=2)
    count = (len(users) + 1) // 2
    densest = np.sort(apart, axis=1)[:, :count].sum(axis=1).argmin()
    return users[np.argsort(apart[densest], kind="stable")[:count]]


@per_run
def _shapes(run: Run, model: str, dims: int) -> dict[int, Region]:
    """By segment. In 3D a border depends on the camera, so the browser draws it round the `core`."""
    users, found = stored_map(run, model, dims).users, stored_segments(run)
    cores = {segment: _core(users[found.users == segment]) for segment in np.flatnonzero(found.sizes).tolist()}
    if dims == 3:
        return {
            segment: {"core": style.listed(points), "anchors": style.listed(points.mean(axis=0, keepdims=True))}
            for segment, points in cores.items()
        }
    lands = territories.trace(users, found.users, len(found.names))
    return {segment: flat_shape(lands[segment], points.mean(axis=0)) for segment, points in cores.items()}


@per_run
def _shares(run: Run, segment: int) -> list[str]:
    members = stored_segments(run).users == segment
    return share_phrases(run, members.mean(), sales.totals(run, "users", np.flatnonzero(members)).share)
