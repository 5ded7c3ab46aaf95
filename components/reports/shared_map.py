"""A 2D map that can be passed around: the items that enough people like, over a shading of where users gather."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from components.figures import colours, frame, regions, sampling, style
from components.figures.map import points_trace, reading
from components.figures.style import Figure, figure
from data.store.runs import Run
from data.words import words_for
from models.analysis.groups import density
from models.analysis.sharing import disclosure
from models.analysis.sharing.disclosure import Summary
from models.embeddings.embedding import Embedding
from models.training.stored import stored_segments


def shared_map(run: Run, embedding: Embedding, title: str, named: Sequence[Summary] = ()) -> Figure:
    """
    The `named` segments get their names and colours. A point carries its item's place in `disclosure.items`, since
    rows would count the items left out. It uses no WebGL, since nobody knows where it will be opened.
    """
    rows = disclosure.items(run)[: sampling.MOST_POINTS_WITHOUT_WEBGL]
    names = {each.segment: each.name for each in named}
    region = stored_segments(run).items[rows] if named else np.full(len(rows), -1)
    region = np.where(np.isin(region, list(names)), region, -1)
    traces = _shading(embedding.users, embedding.items[rows])
    for segment in np.unique(region).tolist():
        part = np.flatnonzero(region == segment)
        colour = (
            colours.region_colours(run)[segment]
            if segment in names
            else style.GREY
            if named
            else colours.PLAIN["items"]
        )
        layer = colours.Layer("items", names.get(segment, ""), colour, rows[part])
        traces.append(points_trace(run, layer, embedding.items, "scatter", len(rows)) | {"customdata": part.tolist()})
    words = words_for(run.dataset.kind)
    scope = f"Diamonds are {words.items} with {disclosure.FEWEST_PEOPLE} or more {words.fans}"
    if len(rows) < len(disclosure.items(run)):
        scope += f" (the best-known {len(rows):,})"
    labels = regions.names(run, embedding, names, coloured=True) if named and len(rows) else []
    return figure(
        traces,
        title=title,
        caption=f"{reading(embedding.model, words)} {scope}, and the grey shading is where {words.users} gather.",
        meta={"regions": labels, "beacons": [], "dimmed": 0.3},
        showlegend=False,
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
        **frame.plane(None),
    )


def _shading(users: np.ndarray, items: np.ndarray) -> list[dict[str, Any]]:
    """Over a square that is fitted to the middle eight tenths of the users and to the items that are shown."""
    if not len(items):
        return []
    corner, side = density.square(np.vstack([items, np.quantile(users, [0.1, 0.9], axis=0).round(1)]))
    crowds, step = disclosure.crowds(users, corner, side), side / disclosure.CELLS
    place = {"x0": float(corner[0] + step / 2), "y0": float(corner[1] + step / 2), "dx": step, "dy": step}
    look = {"zmin": 0, "zsmooth": "best", "colorscale": [[0, "#ffffff"], [1, "#c3cad6"]], "showscale": False}
    return [{"type": "heatmap", "z": crowds.tolist(), "hoverinfo": "skip", **place, **look}] if crowds.any() else []
