"""The map of users and items. Names and the selection are drawn over it by `assets/overlay.js`."""

from collections.abc import Collection
from typing import Any

import numpy as np

from components import theme
from components.figures import colours, frame, regions, sampling
from components.figures.colours import SIDES, Group
from components.figures.marks import focus, names
from components.figures.plot import Figure, figure, packed
from data.runs import Run
from models.analysis.attributes import Side, evidence
from models.analysis.cache import per_run
from models.artifacts import SEGMENTS
from models.embeddings.embedding import Embedding

SYMBOLS = {"users": "circle", "items": "diamond"}
LITTLE_EVIDENCE = 5  # likes
SOLID, FAINT = 0.82, 0.28
READINGS = {
    "taste": "Near means liked: a user lies close to the items they like, and similar items lie together.",
    "published": "Farther means rated higher: a user lies far from the items they like.",
}
OTHER_READING = "Distance on this map does not say what is liked."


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
    labels: bool = True,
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
    groups = [group for group in colours.paint(run, colour, highlight) if group.side in points]
    stressed, attribute = colours.chosen(run, colour) or (None, None)
    entries = [_legend_entry(group, kind) for group in groups if group.listed]
    traces = [
        trace
        for group in groups
        for trace in _traces(run, group, points[group.side], view, kind, stressed=group.side == stressed)
    ]
    has_regions = embedding.model == "taste" and run.has(SEGMENTS)  # they are places only where near means liked
    by_region = has_regions and attribute is None and colour != colours.NONE
    heading = f"{stressed} by {attribute.title}" if attribute else ""
    meta = {
        "labels": labels,
        "regions": regions.names(run, embedding, coloured=by_region) if labels and has_regions else [],
        "marks": {"focus": focus(run, embedding, selection)},
        "dimmed": 0.55 if attribute else 0.3,  # the points' opacity beneath a selection
        "shown": view.shown,
        "highlight": highlight,
        "home": frame.CAMERA,
    }
    return figure(
        entries + traces,
        title=title or f"Taste map of {run.dataset.name}",
        caption=f"{READINGS.get(embedding.model, OTHER_READING)} {view.shown}".strip(),
        meta=meta,
        images=[regions.wash(run)] if by_region and dims == 2 else [],
        uirevision=f"{run.key}-{embedding.model}-{dims}",
        **frame.legend(heading[:1].upper() + heading[1:], len(entries), inset),
        **(frame.plane(zoom) if dims == 2 else frame.space(np.vstack([embedding.users, embedding.items]), zoom)),
    )


def _traces(
    run: Run, group: Group, at: np.ndarray, view: sampling.Sample, kind: str, *, stressed: bool
) -> list[dict[str, Any]]:
    """
    One solid and one faint trace, since a colour for each point is much slower to draw. A point carries an
    item's row, or -1 less a user's row, for `assets/picking.js`.
    """
    rows = group.rows[view.drawn[group.side][group.rows]]
    faint = _faint(run, group.side)[rows]
    scale = _size(group.side, view.crowd, stressed) * (0.62 if kind == "scatter3d" else 1)
    return [
        {
            "type": kind,
            "mode": "markers",
            "name": theme.escape(group.name),
            "showlegend": False,
            "meta": {"side": group.side},
            "text": names(run, group.side, part),
            "customdata": (part if group.side == "items" else -1 - part).tolist(),
            "hovertemplate": f"<b>%{{text}}</b><br>%{{fullData.name}}{remark}<extra></extra>",
            "marker": {
                "color": group.colour,
                "symbol": SYMBOLS[group.side],
                "size": packed(scale * _fame(run)[part]) if group.side == "items" else scale,
                "opacity": opacity,
                "line": {"width": 0},
            },
            **{axis: packed(column) for axis, column in zip("xyz", at[part].T, strict=False)},
        }
        for part, opacity, remark in ((rows[faint], FAINT, "<br>Few likes: place unsure"), (rows[~faint], SOLID, ""))
        if len(part)
    ]


def _size(side: Side, crowd: int, stressed: bool) -> float:
    """Points shrink as the view fills."""
    size = float(np.clip(4.2 * (2500 / crowd) ** 0.22, 3, 7.5))
    return size if side == "items" else size * (1.4 if stressed else 0.92)


@per_run
def _fame(run: Run) -> np.ndarray:
    """(items,): how many times larger than the least liked an item is drawn."""
    likes = evidence(run, "items")
    return 1 + 1.7 * np.sqrt(likes / max(likes.max(), 1))


@per_run
def _faint(run: Run, side: Side) -> np.ndarray:
    """In sparse data, where few likes are the rule, only those below the usual are faint."""
    likes = evidence(run, side)
    return likes < np.clip(np.median(likes), 2, LITTLE_EVIDENCE)


def _legend_entry(group: Group, kind: str) -> dict[str, Any]:
    return {
        "type": "scatter3d" if kind == "scatter3d" else "scatter",
        "mode": "markers",
        "name": theme.escape(theme.shorten(group.name, 22)),
        "meta": {"label": group.label},
        "legendrank": 1 if group.label else 3 if group.colour == colours.BACKDROP else 2,
        "showlegend": True,
        "marker": {"color": group.colour, "symbol": SYMBOLS[group.side], "size": 9},
        **{axis: [None] for axis in ("xyz" if kind == "scatter3d" else "xy")},
    }
