"""
The map of users and items. Plotly draws the points. `layout.meta` holds all else, for `assets/overlay.js` to draw:
the segments' territories, the names, the legend and the words round a saved slide.
"""

from collections.abc import Collection
from typing import Any

import numpy as np

from components.figures import captions, colours, frame, marks, regions, sampling, style
from components.figures.colours import Layer, Paint
from components.figures.style import Figure, figure, packed
from data.history.dataset import Side
from data.store.runs import Run
from data.words import words_for
from models.analysis import periods
from models.analysis.items.families import Family, families
from models.analysis.periods import Period
from models.core.attributes import evidence
from models.core.cache import per_run
from models.embeddings.embedding import Embedding
from models.training.artifacts import SEGMENTS

SYMBOLS = {"users": "circle", "items": "diamond"}
LITTLE_EVIDENCE = 5  # likes
SOLID, FAINT = 0.85, 0.4
QUIET_SIZE = 0.68  # of items that carry no colour, against those that do
USER_GROWTH = 1.1  # makes a user as large as a typical item
SMALL_MAP = 4  # how much more crowded the same points are on one of several maps
MOST_BEACONS = 100  # a highlight of more points than this can be found by its colour alone


def map_figure(
    run: Run,
    embedding: Embedding,
    *,
    colour: str | None = colours.REGIONS,
    highlight: str | None = None,
    hidden: Collection[str] = (),
    unsold: bool = False,
    zoom: list[float] | None = None,
    webgl: bool = True,
    title: str = "",
    legend_apart: bool = False,
    period: Period | None = None,
) -> Figure:
    """
    `hidden` names the sides to leave out, and `unsold` asks for the items that have not sold. `zoom` is left, right,
    bottom and top in 2D, and the camera's eye, centre and up in 3D. With `legend_apart` the map is one of several
    small ones, and has its legend only when it is saved. In a `period`, only those who were active and the items that
    sold have colour, and an item's size is by its buyers then.
    """
    dims = embedding.items.shape[1]
    wanted = {side: mask for side, mask in colours.drawable(run, unsold=unsold).items() if side not in hidden}
    points = {side: getattr(embedding, side) for side in wanted}
    view = sampling.sample(run, points, wanted, sampling.most_points(dims, webgl), zoom if dims == 2 else None)

    has_places = run.has(SEGMENTS)  # they are found last
    named = regions.on_map(run, embedding.model, dims, with_shares=period is None) if has_places else []
    found = families(run, embedding.model, dims) if has_places and "items" in wanted else []
    tinted = colours.by_region(run, colour)
    list_regions = tinted and legend_apart and not named
    listed = list_regions or colours.chosen(run, colour) is not None

    lead: Side = "users" if "users" in wanted else "items"
    paint = colours.paint(run, colour, highlight, list_regions=list_regions, lead=lead)
    if unsold:
        paint = colours.with_unsold(run, paint)
    likes = periods.buyers(run, period) if period else evidence(run, "items")
    if period:
        present: dict[Side, np.ndarray] = {"users": periods.active(run, period), "items": likes > 0}
        paint = colours.during(paint, present, period.label, "bought" if run.ratings.events else "rated")
    paint = colours.among(paint, wanted)

    kind, crowd = _trace_kind(dims, webgl), view.crowd * (SMALL_MAP if legend_apart else 1)
    traces = [
        points_trace(run, layer, points[layer.side], kind, crowd, likes, faint=faint)
        for layer, faint in _stacked(run, colours.among(paint, view.drawn), flat=dims == 2)
    ]
    box = _bulk(run, embedding, named)
    everything = np.vstack([embedding.users, embedding.items])
    if dims == 2:
        axes = frame.plane(box, zoom, margins=not legend_apart and (listed or bool(named)))
    else:
        axes = frame.space(box, everything, zoom)
    few = [layer for layer in paint.above if len(layer.rows) <= MOST_BEACONS]
    meta = {
        "regions": named,
        "tinted": tinted,
        "families": family_marks(found, embedding.items),
        "rim": frame.rim(box, everything),
        "home": frame.CAMERA,
        "beacons": [marks.lit(run, embedding, each.side, each.rows, each.colour, each.name) for each in few],
        "legend": captions.legend(run, paint, listed=listed, apart=legend_apart),
        "highlight": highlight,
        "shown": view.shown,
        "headline": title or captions.headline(run, paint, len(named) if tinted else 0),
        "scope": captions.scope(run, embedding.model, wanted, period),
        "notes": captions.notes(run, named, with_shares=tinted and bool(named) and period is None),
    }
    return figure(
        traces,
        title=title or f"Taste map of {run.dataset.name}" + (f", {period.label}" if period else ""),
        caption=f"{captions.reading(embedding.model, words_for(run.dataset.kind))} {view.shown}".strip(),
        meta=meta,
        uirevision=f"{run.key}-{embedding.model}-{dims}",
        **axes,
    )


def standby() -> Figure:
    """Shows nothing, but has the browser start WebGL, which takes as long as drawing a map."""
    unseen = {"type": "scattergl", "x": [0], "y": [0], "marker": {"symbol": SYMBOLS["items"], "opacity": 0}}
    return figure([unseen], **frame.plane(np.array([[0, 0], [1, 1]])))


def points_trace(
    run: Run, layer: Layer, at: np.ndarray, kind: str, crowd: int, likes: np.ndarray, *, faint: bool = False
) -> dict[str, Any]:
    """
    Points shrink as the `crowd` in view grows, and an item grows with its (items,) `likes`. Each carries an item's row,
    or -1 less a user's row, for `assets/picking.js`. A trace has one colour and one opacity, since one for each point
    is much slower to draw.
    """
    rows, of_items, solid = layer.rows, layer.side == "items", kind == "scatter3d"
    quiet = layer.colour == colours.QUIET
    room = 2500 / max(crowd, 1)
    size = float(np.clip(4.2 * room**0.22, 2.7, 7.5))
    opacity = (FAINT if faint else SOLID) * (float(np.clip(0.55 * room**0.4, 0.28, 0.6)) if quiet else 1)
    size *= (0.62 if solid else 1) * (QUIET_SIZE if quiet else 1)
    growth = 1 + 1.7 * np.sqrt(likes[rows] / max(likes.max(), 1)) if of_items else np.full(len(rows), USER_GROWTH)
    unsure = words_for(run.dataset.kind).fill(" · few {pairs}, so its place is unsure") if faint else ""
    labels = marks.names(run, "items", rows, short=True) if of_items else []
    return {
        "type": kind,
        "mode": "markers",
        "name": style.escape(layer.name + unsure),
        "meta": {"side": layer.side, "labels": labels, "quiet": quiet, "faint": faint},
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


def family_marks(found: list[Family], items: np.ndarray) -> list[dict[str, Any]]:
    """Each family's name, its middle and the places of its members, from (items, dims) positions."""
    return [
        {"name": style.escape(each.name), "at": style.listed(each.at), "members": style.listed(items[each.items])}
        for each in found
    ]


def _trace_kind(dims: int, webgl: bool) -> str:
    if dims == 3:
        return "scatter3d"
    return "scattergl" if webgl else "scatter"


def _bulk(run: Run, embedding: Embedding, named: list[regions.Region]) -> np.ndarray:
    """The same whatever is hidden or coloured, so that the map holds still. The best-seller is always in it."""
    best_seller = embedding.items[evidence(run, "items").argmax()]
    outlines = [line for each in named for line in (each["anchors"], *each.get("borders", ()))]
    return frame.bulk([embedding.users, embedding.items[run.dataset.sold]], [best_seller, *outlines])


def _stacked(run: Run, paint: Paint, *, flat: bool) -> list[tuple[Layer, bool]]:
    """What is drawn, from the bottom up, and whether it is faint. In 3D depth decides what is in front."""

    def part(layers: Collection[Layer], *, faint: bool) -> list[Layer]:
        parts = (each.among(_faint(run, each.side) == faint) for each in layers)
        return [each for each in parts if len(each.rows)]

    mixed = part(paint.mixed, faint=False)
    stack = [
        (part(paint.beneath, faint=True), True),
        (part(paint.beneath, faint=False), False),
        (part(paint.mixed, faint=True), True),
        (colours.shuffled(mixed) if flat else mixed, False),
        (list(paint.above), False),
    ]
    return [(layer, faint) for layers, faint in stack for layer in layers if len(layer.rows)]


@per_run
def _faint(run: Run, side: Side) -> np.ndarray:
    """In sparse data, where few likes are the rule, only those below the usual are faint."""
    likes = evidence(run, side)
    return likes < np.clip(np.median(likes[likes > 0]), 2, LITTLE_EVIDENCE)
