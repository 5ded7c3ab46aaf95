"""The taste regions on a map: where their names go, and the wash of colour beneath them."""

from typing import Any

import numpy as np
from plotly.utils import image_array_to_data_uri

from components.figures import style
from components.figures.colours import region_colour
from data.runs import Run
from models.analysis import segments
from models.analysis.cache import per_run
from models.embeddings.embedding import Embedding

CELLS = 160
BLUR = 3.2  # cells
DEEPEST = 0.24  # the wash's greatest opacity


def names(
    titles: dict[int, str], embedding: Embedding, of_users: np.ndarray, of_items: np.ndarray, *, coloured: bool
) -> list[dict[str, Any]]:
    """
    `of_users` and `of_items` give the points' regions.

    `at` is a region's most central item. `top` is its upper edge, for when the name would hide a small region, and
    `clear` says that no other region lies just above.
    """
    named = []
    for place, name in titles.items():
        items = embedding.items[of_items == place]
        if len(items):
            middle = items[np.abs(items - np.median(items, axis=0)).sum(axis=1).argmin()].tolist()
            heights = np.r_[items[:, -1], embedding.users[of_users == place, -1]]
            top = [*middle[:-1], float(np.quantile(heights, 0.985))]
            colour = region_colour(place) if coloured else style.INK
            reach = np.ptp(embedding.items) / 12
            above = (np.abs(embedding.items - top) < reach).all(axis=1) & (embedding.items[:, -1] > top[-1])
            clear = not (above & (of_items >= 0) & (of_items != place)).any()
            where = {"at": middle, "top": top, "clear": clear}
            named.append({"name": style.escape(name), "colour": colour, "segment": place, **where})
    return named


@per_run
def wash(run: Run) -> dict[str, Any]:
    """A Plotly layout image for the 2D taste map: each region's colour, deeper where its points are denser."""
    found, embedding = segments.of(run), segments.flat_map(run)
    points, region = np.vstack([embedding.users, embedding.items]), np.r_[found.users, found.items]
    side = 1.2 * float(np.ptp(points, axis=0).max()) or 1.0
    corner = (points.min(axis=0) + points.max(axis=0) - side) / 2
    density = _blurred(((points - corner) / side * CELLS).astype(int), region, len(found.names))
    total = density.sum(axis=0)
    inks = np.array([style.channels(region_colour(place)) for place in range(len(density))])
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
