"""The map of users and items. Names and the selection are drawn over it by `assets/overlay.js`."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from components.figures import colours, frame, regions, sampling, style
from components.figures.base import Figure, figure, packed
from components.figures.colours import Layer
from components.figures.marks import focus, names
from data.dataset import SIDES, Side
from data.runs import Run
from data.words import Words, clipped, words_for
from models.analysis import segments
from models.analysis.attributes import evidence
from models.analysis.cache import per_run
from models.artifacts import SEGMENTS
from models.embeddings.embedding import Embedding

SYMBOLS = {"users": "circle", "items": "diamond"}
LITTLE_EVIDENCE = 5  # likes
SOLID, FAINT = 0.82, 0.28
READINGS = {
    "taste": "Near means {liked}: a {user} lies close to the {items} they {like}, and similar {items} lie together.",
    "published": "Farther means rated higher: a {user} lies far from the {items} they {like}.",
}
OTHER_READING = "Distance on this map does not say what is {liked}."


def reading(model: str, words: Words) -> str:
    return words.fill(READINGS.get(model, OTHER_READING))


def map_figure(
    run: Run,
    embedding: Embedding,
    *,
    colour: str | None = colours.REGIONS,
    highlight: str | None = None,
    hidden: Collection[str] = (),
    zoom: list[float] | None = None,
    webgl: bool = True,
    selection: dict[str, Any] | None = None,
    title: str = "",
    inset: bool = False,
) -> Figure:
    """
    `hidden` names the sides to leave out. `zoom` is left, right, bottom and top in 2D, and the camera's eye, centre
    and up in 3D. `inset` puts the legend in a corner instead of below. `layout.meta.shown` says if it is a sample.
    """
    dims = embedding.items.shape[1]
    points = {side: getattr(embedding, side) for side in SIDES if side not in hidden}
    view = sampling.sample(run, points, sampling.most_points(dims, webgl), zoom if dims == 2 else None)
    kind = "scatter3d" if dims == 3 else "scattergl" if webgl else "scatter"
    layers = [layer for layer in colours.paint(run, colour, highlight) if layer.side in points]
    stressed, attribute = colours.chosen(run, colour) or (None, None)
    entries = [_legend_entry(layer, kind) for layer in layers if layer.listed]
    traces = [
        trace
        for layer in layers
        for trace in _traces(run, layer, points[layer.side], view, kind, stressed=layer.side == stressed)
    ]
    has_regions = embedding.model == "taste" and run.has(SEGMENTS)  # they are places only where near means liked
    by_region = has_regions and attribute is None and colour != colours.NONE
    heading = f"{stressed} by {attribute.title}" if attribute else ""
    meta = {
        "regions": _region_names(run, embedding, by_region) if has_regions else [],
        "marks": {"focus": focus(run, embedding, selection)},
        "dimmed": 0.55 if attribute else 0.3,  # the points' opacity beneath a selection
        "shown": view.shown,
        "highlight": highlight,
        "home": frame.CAMERA,
    }
    return figure(
        entries + traces,
        title=title or f"Taste map of {run.dataset.name}",
        caption=f"{reading(embedding.model, words_for(run.dataset.kind))} {view.shown}".strip(),
        meta=meta,
        images=[regions.wash(run)] if by_region and dims == 2 else [],
        uirevision=f"{run.key}-{embedding.model}-{dims}",
        **frame.legend(heading[:1].upper() + heading[1:], len(entries), inset),
        **(frame.plane(zoom) if dims == 2 else frame.space(np.vstack([embedding.users, embedding.items]), zoom)),
    )


def _region_names(run: Run, embedding: Embedding, coloured: bool) -> list[dict[str, Any]]:
    found = segments.of(run)
    return regions.names(dict(enumerate(found.names)), embedding, found.users, found.items, coloured=coloured)


def _traces(
    run: Run, layer: Layer, at: np.ndarray, view: sampling.Sample, kind: str, *, stressed: bool
) -> list[dict[str, Any]]:
    """One solid and one faint trace, since a colour for each point is much slower to draw."""
    rows = layer.rows[view.drawn[layer.side][layer.rows]]
    faint = _faint(run, layer.side)[rows]
    scale = point_size(layer.side, view.crowd, stressed) * (0.62 if kind == "scatter3d" else 1)
    return [
        points_trace(
            run,
            replace(layer, rows=part),
            at,
            kind,
            scale * fame(run)[part] if layer.side == "items" else scale,
            opacity,
        )
        for part, opacity in ((rows[faint], FAINT), (rows[~faint], SOLID))
        if len(part)
    ]


def points_trace(
    run: Run, layer: Layer, at: np.ndarray, kind: str, size: np.ndarray | float, opacity: float
) -> dict[str, Any]:
    """A point carries an item's row, or -1 less a user's row, for `assets/picking.js`."""
    rows, of_items = layer.rows, layer.side == "items"
    remark = words_for(run.dataset.kind).fill("<br>Few {pairs}: place unsure") if opacity == FAINT else ""
    return {
        "type": kind,
        "mode": "markers",
        "name": style.escape(layer.name),
        "showlegend": False,
        "meta": {"side": layer.side, "labels": names(run, "items", rows, short=True) if of_items else []},
        "text": names(run, layer.side, rows),
        "customdata": (rows if of_items else -1 - rows).tolist(),
        "hovertemplate": f"<b>%{{text}}</b><br>%{{fullData.name}}{remark}<extra></extra>",
        "marker": {
            "color": layer.colour,
            "symbol": SYMBOLS[layer.side],
            "size": packed(size) if isinstance(size, np.ndarray) else size,
            "opacity": opacity,
            "line": {"width": 0},
        },
        **{axis: packed(column) for axis, column in zip("xyz", at[rows].T, strict=False)},
    }


def point_size(side: Side, crowd: int, stressed: bool = False) -> float:
    """Points shrink as the view fills."""
    size = float(np.clip(4.2 * (2500 / crowd) ** 0.22, 3, 7.5))
    return size if side == "items" else size * (1.4 if stressed else 0.92)


@per_run
def fame(run: Run) -> np.ndarray:
    """(items,): how many times larger than the least liked an item is drawn."""
    likes = evidence(run, "items")
    return 1 + 1.7 * np.sqrt(likes / max(likes.max(), 1))


@per_run
def _faint(run: Run, side: Side) -> np.ndarray:
    """In sparse data, where few likes are the rule, only those below the usual are faint."""
    likes = evidence(run, side)
    return likes < np.clip(np.median(likes), 2, LITTLE_EVIDENCE)


def _legend_entry(layer: Layer, kind: str) -> dict[str, Any]:
    return {
        "type": "scatter3d" if kind == "scatter3d" else "scatter",
        "mode": "markers",
        "name": style.escape(clipped(layer.name, 22)),
        "meta": {"label": layer.label},
        "legendrank": 1 if layer.label else 3 if layer.colour == colours.BACKDROP else 2,
        "showlegend": True,
        "marker": {"color": layer.colour, "symbol": SYMBOLS[layer.side], "size": 9},
        **{axis: [None] for axis in ("xyz" if kind == "scatter3d" else "xy")},
    }
