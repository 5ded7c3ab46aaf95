"""The taste regions on a map: where their names go, and the wash of colour beneath them."""

from typing import Any

import numpy as np
from plotly.utils import image_array_to_data_uri

from components.figures import style
from components.figures.colours import region_colours
from data.store.runs import Run
from models.analysis.sharing.disclosure import FEWEST_PEOPLE
from models.core.cache import per_run
from models.embeddings.embedding import Embedding
from models.training.stored import stored_map, stored_segments

SAMPLE = 200  # users, among whom a region's core is sought
CELLS = 160
BLUR = 3.2  # cells
DEEPEST = 0.24  # the wash's greatest opacity


def names(run: Run, embedding: Embedding, titles: dict[int, str], *, coloured: bool) -> list[dict[str, Any]]:
    """For these segments. `top` is the upper edge of a region's core, for when its name would hide a small one."""
    found, inks, named = stored_segments(run), region_colours(run), []
    for segment, name in () if found.tasteless else titles.items():
        if len(users := embedding.users[found.users == segment]):
            core = _core(users)
            middle = core.mean(axis=0).tolist()
            where = {"at": middle, "top": [*middle[:-1], middle[-1] + 3 * float(core[:, -1].std())]}
            colour = inks[segment] if coloured else style.INK
            named.append({"name": style.escape(name), "colour": colour, "segment": segment, **where})
    return named


def _core(users: np.ndarray) -> np.ndarray:
    """The half of these users who lie closest together. They are never so few as to give one person's place away."""
    users = users[:: len(users) // SAMPLE + 1]
    apart = np.sqrt(sum(np.square(axis[:, None] - axis) for axis in users.T))
    count = min(len(users), max(FEWEST_PEOPLE, len(users) // 2))
    densest = np.sort(apart, axis=1)[:, :count].sum(axis=1).argmin()
    return users[np.argsort(apart[densest], kind="stable")[:count]]


@per_run
def wash(run: Run) -> dict[str, Any]:
    """A Plotly layout image for the 2D taste map: each region's colour, deeper where its users are denser."""
    found, embedding = stored_segments(run), stored_map(run)
    points, region = embedding.users, found.users
    side = 1.2 * float(np.ptp(points, axis=0).max()) or 1.0
    corner = (points.min(axis=0) + points.max(axis=0) - side) / 2
    density = _blurred(((points - corner) / side * CELLS).astype(int), region, len(found.names))
    total = density.sum(axis=0)
    inks = np.array([style.channels(colour) for colour in region_colours(run)])
    colour = np.einsum("ryx,rc->yxc", density, inks) / np.maximum(total, 1e-30)[..., None]
    opacity = 255 * DEEPEST * np.tanh(total / np.quantile(total[total > total.max() / 50], 0.6))
    pixels = np.dstack([colour, opacity])[::-1].round().astype(np.uint8)
    place = {"x": float(corner[0]), "y": float(corner[1] + side), "sizex": side, "sizey": side}
    source = image_array_to_data_uri(pixels, backend="pypng")
    return {"source": source, "xref": "x", "yref": "y", "layer": "below", **place}


def _blurred(cells: np.ndarray, region: np.ndarray, regions: int) -> np.ndarray:
    """(regions, y, x): the smoothed number of points in each cell."""
    placed = region >= 0
    flat = (region[placed] * CELLS + cells[placed, 1]) * CELLS + cells[placed, 0]
    counts = np.bincount(flat, minlength=regions * CELLS**2).reshape(regions, CELLS, CELLS)
    kernel = np.exp(-0.5 * (np.subtract.outer(np.arange(CELLS), np.arange(CELLS)) / BLUR) ** 2).round(6)
    return kernel @ np.sqrt(counts) @ kernel
