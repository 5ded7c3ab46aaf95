"""The map of users and items. Names and the selection are drawn over it by `assets/overlay.js`."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from components.figures import colours, frame, marks, regions, sampling, style
from components.figures.colours import Layer, Paint
from components.figures.style import Figure, figure, packed
from data.history.dataset import SIDES, Side
from data.store.runs import Run
from data.words import Words, clipped, words_for
from models.analysis import periods
from models.analysis.periods import Period
from models.core.attributes import evidence
from models.core.cache import per_run
from models.embeddings.embedding import Embedding
from models.training.artifacts import SEGMENTS
from models.training.stored import stored_segments

SYMBOLS = {"users": "circle", "items": "diamond"}
LITTLE_EVIDENCE = 5  # likes
SOLID, FAINT = 0.82, 0.28
USER_GROWTH = 1.35  # makes a user as large as a typical item
MOST_BEACONS = 100  # a highlight of more points than this can be found by its colour alone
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
    title: str = "",
    legend_apart: bool = False,
    period: Period | None = None,
) -> Figure:
    """
    `hidden` names the sides to leave out. `zoom` is left, right, bottom and top in 2D, and the camera's eye, centre
    and up in 3D. `layout.meta.shown` says if it is a sample. With `legend_apart`, neither a legend nor the segments'
    names cover the points, and `layout.meta.key` holds the legend for an export. In a `period`, only those
    who were active and the items that sold have colour, and an item's size is by its buyers then.
    """
    dims, words = embedding.items.shape[1], words_for(run.dataset.kind)
    points = {side: getattr(embedding, side) for side in SIDES if side not in hidden}
    view = sampling.sample(run, points, sampling.most_points(dims, webgl), zoom if dims == 2 else None)
    kind = "scatter3d" if dims == 3 else "scattergl" if webgl else "scatter"
    has_regions = embedding.model == "taste" and run.has(SEGMENTS)  # they are places only where near means liked
    named, washed = has_regions and not legend_apart, has_regions and colours.by_region(run, colour)
    paint = colours.paint(run, colour, highlight, list_regions=not named)
    fame = _fame(buyers := periods.buyers(run, period) if period else evidence(run, "items"))
    if period:
        present: dict[Side, np.ndarray] = {"users": periods.active(run, period), "items": buyers > 0}
        paint = colours.during(paint, present, period.label, "bought" if run.ratings.events else "rated")
    entries = [_legend_entry(layer, kind) for layer in paint.legend if layer.side in points and not legend_apart]
    traces = [
        points_trace(run, layer, points[layer.side], kind, view.crowd, opacity, fame)
        for layer, opacity in _stacked(run, paint, view, flat=dims == 2)
    ]
    few = [layer for layer in paint.above if layer.side in points and len(layer.rows) <= MOST_BEACONS]
    meta = {
        "regions": regions.names(run, embedding, dict(enumerate(stored_segments(run).names)), coloured=washed)
        if named
        else [],
        "beacons": [marks.lit(run, embedding, each.side, each.rows, each.colour, each.name) for each in few],
        "key": [_key_entry(layer) for layer in paint.legend] if legend_apart else [],
        "dimmed": 0.55 if colours.chosen(run, colour) else 0.3,  # the points' opacity beneath a selection
        "shown": view.shown,
        "highlight": highlight,
        "home": frame.CAMERA,
    }
    return figure(
        entries + traces,
        title=title or f"Taste map of {run.dataset.name}" + (f", {period.label}" if period else ""),
        caption=f"{reading(embedding.model, words)} {view.shown}".strip(),
        meta=meta,
        images=[regions.wash(run)] if washed and dims == 2 and not period else [],
        uirevision=f"{run.key}-{embedding.model}-{dims}",
        **frame.legend(paint.heading, paint.note, len(entries)),
        **(frame.plane(zoom) if dims == 2 else frame.space(np.vstack([embedding.users, embedding.items]), zoom)),
    )


def standby() -> Figure:
    """Shows nothing, but has the browser start WebGL, which takes as long as drawing a map."""
    unseen = {"type": "scattergl", "x": [0], "y": [0], "marker": {"symbol": SYMBOLS["items"], "opacity": 0}}
    return figure([unseen], **frame.plane(None))


def points_trace(
    run: Run,
    layer: Layer,
    at: np.ndarray,
    kind: str,
    crowd: int,
    opacity: float = SOLID,
    fame: np.ndarray | None = None,
) -> dict[str, Any]:
    """
    Points shrink as the `crowd` in view grows. Each carries an item's row, or -1 less a user's row, for
    `assets/picking.js`. A trace has one colour and one opacity, since one for each point is much slower to draw.
    """
    rows, of_items, solid = layer.rows, layer.side == "items", kind == "scatter3d"
    fame = _fame(evidence(run, "items")) if fame is None else fame
    growth = fame[rows] if of_items else np.full(len(rows), USER_GROWTH)
    size = float(np.clip(4.2 * (2500 / max(crowd, 1)) ** 0.22, 3, 7.5)) * (0.75 if solid else 1)
    unsure = words_for(run.dataset.kind).fill(" · few {pairs}, so its place is unsure") if opacity == FAINT else ""
    return {
        "type": kind,
        "mode": "markers",
        "name": style.escape(layer.name + unsure),
        "showlegend": False,
        "meta": {"side": layer.side, "labels": marks.names(run, "items", rows, short=True) if of_items else []},
        "text": marks.names(run, layer.side, rows),
        "customdata": (rows if of_items else -1 - rows).tolist(),
        "hoverinfo": "text",
        "marker": {
            "color": layer.colour,
            "symbol": SYMBOLS[layer.side],
            "size": packed(size * growth) if of_items or solid else size * USER_GROWTH,  # 3D draws a lone size doubled
            "opacity": opacity,
            "line": {"width": 0},
        },
        **{axis: packed(column) for axis, column in zip("xyz", at[rows].T, strict=False)},
    }


def _stacked(run: Run, paint: Paint, view: sampling.Sample, *, flat: bool) -> list[tuple[Layer, float]]:
    """What is drawn, from the bottom up, with its opacity. In 3D depth decides what is in front."""

    def drawn(layers: Collection[Layer], faint: bool | None) -> list[Layer]:
        kept = {
            side: mask if faint is None else mask & (_faint(run, side) == faint) for side, mask in view.drawn.items()
        }
        found = (replace(each, rows=each.rows[kept[each.side][each.rows]]) for each in layers if each.side in kept)
        return [each for each in found if len(each.rows)]

    mixed = colours.shuffled(drawn(paint.mixed, False)) if flat else drawn(paint.mixed, False)
    stack = [
        (drawn(paint.beneath, True), FAINT),
        (drawn(paint.beneath, False), SOLID),
        (drawn(paint.mixed, True), FAINT),
        (mixed + drawn(paint.above, None), SOLID),
    ]
    return [(layer, opacity) for layers, opacity in stack for layer in layers if len(layer.rows)]


def _fame(likes: np.ndarray) -> np.ndarray:
    """(items,): how many times larger than the least liked an item is drawn."""
    return 1 + 1.7 * np.sqrt(likes / max(likes.max(), 1))


@per_run
def _faint(run: Run, side: Side) -> np.ndarray:
    """In sparse data, where few likes are the rule, only those below the usual are faint."""
    likes = evidence(run, side)
    return likes < np.clip(np.median(likes), 2, LITTLE_EVIDENCE)


def _key_entry(layer: Layer) -> dict[str, str]:
    return {"name": style.escape(f"{layer.name} ({len(layer.rows):,})"), "colour": layer.colour, "side": layer.side}


def _legend_entry(layer: Layer, kind: str) -> dict[str, Any]:
    size = f'<span style="color:{style.MUTED}">{len(layer.rows):,}</span>'
    return {
        "type": "scatter3d" if kind == "scatter3d" else "scatter",
        "mode": "markers",
        "name": f"{style.escape(clipped(layer.name, 30))}  {size}",
        "meta": {"label": layer.label},
        "showlegend": True,
        "marker": {"color": layer.colour, "symbol": SYMBOLS[layer.side], "size": 9, "opacity": SOLID},
        **{axis: [None] for axis in ("xyz" if kind == "scatter3d" else "xy")},
    }
