"""The figure of small density maps, one for everyone and one for each group of an attribute."""

from typing import Any

import numpy as np

from components.figures import style
from components.figures.style import Figure, figure, packed
from data.store.runs import Run
from data.words import clipped, count, words_for
from models.analysis.groups import density
from models.core.attributes import Attribute
from models.training.stored import stored_map, stored_segments

MOST_GROUPS = 11
NARROWEST = 240  # pixels, of one map
WIDTH, TALLEST, HEADING = 1060, 360, 34  # pixels: of all columns, of one map, and of its heading
DOTS = 400  # on each map
BLUR = {False: 0.025, True: 0.045}  # of the map's width, by whether the shading is a ratio, which is noisier
DENSITY = [[0, "#ffffff"], [0.12, "#e3edf8"], [0.5, "#7fb2dd"], [1, "#0b4f8a"]]
BACKDROP = [[0, "#ffffff"], [1, style.MUTED]]  # for everyone, where blue means rarer
LIFT = [[0, "#0072b2"], [0.5, "#ffffff"], [1, style.CONTRAST]]
READINGS = {
    False: "Darker is where more of the group lies.",
    True: "Orange is where the group is commoner than overall, blue where it is rarer. Faint patches can be chance.",
}
FRAME: dict[str, Any] = {"showticklabels": False, "ticks": "", "showgrid": False, "showline": True, "mirror": True}
FRAME |= {"fixedrange": True, "constrain": "domain", "automargin": False}


def small_maps(run: Run, attribute: Attribute, *, lift: bool, even: bool, width: int = WIDTH) -> Figure:
    """`lift` shades each group against everyone. `layout.meta.height` is the height that it needs at this `width`."""
    words = words_for(run.dataset.kind)
    points = density.in_square(stored_map(run).users, even=even)
    labels = [attribute.labels[at] for at in np.sort(np.argsort(-attribute.sizes, kind="stable")[:MOST_GROUPS])]
    groups = [points, *(points[attribute.rows(label)] for label in labels)]
    shades, top = _shades(groups, lift)
    axes, height = _frames(points, len(groups), int(np.clip(width, NARROWEST, WIDTH)))
    traces, notes = [], _segment_names(run, points)
    for place, (label, group, shade) in enumerate(zip(["Everyone", *labels], groups, shades, strict=True)):
        on = {"xaxis": f"x{_number(place)}", "yaxis": f"y{_number(place)}"}
        traces += [_shading(shade, "coloraxis2" if lift and place else "coloraxis") | on, _dots(group) | on]
        notes.append(_heading(label, count(len(group), words.user), _number(place)))
    return figure(
        traces,
        title=f"{run.dataset.name}: {words.users} by {attribute.title}",
        caption=_caption(attribute, lift, even),
        meta={"height": height},
        annotations=notes,
        showlegend=False,
        dragmode=False,
        hovermode=False,
        margin={"l": 4, "r": 4, "t": 26, "b": 4},
        **_scales(top, lift),
        **axes,
    )


def _shades(groups: list[np.ndarray], lift: bool) -> tuple[list[np.ndarray], float]:
    """A grid for the points of each group, everyone's first, and the density that is drawn darkest."""
    everyone, *others = grids = [density.grid(group, BLUR[lift]) for group in groups]
    shades = [grid / grid.mean() for grid in grids]
    top = float(np.quantile(shades, 0.995))
    if lift:
        shades[1:] = [np.log2(density.lift(grid, everyone, BLUR[lift])) for grid in others]
    return shades, top


def _number(place: int) -> str:
    """Plotly's axes are x, x2, x3 and so on."""
    return str(place + 1) if place else ""


def _shading(shade: np.ndarray, scale: str) -> dict[str, Any]:
    step = 1 / density.CELLS
    cells = packed(shade) | {"shape": f"{density.CELLS}, {density.CELLS}"}
    place = {"x0": step / 2, "y0": step / 2, "dx": step, "dy": step}
    return {"type": "heatmap", "z": cells, "zsmooth": "best", "coloraxis": scale, **place}


def _dots(points: np.ndarray) -> dict[str, Any]:
    x, y = np.random.default_rng(0).choice(points, min(DOTS, len(points)), replace=False).T
    marker = {"size": 2.2, "color": style.INK, "opacity": 0.3}
    return {"type": "scatter", "mode": "markers", "x": packed(x), "y": packed(y), "marker": marker}


def _heading(label: str, users: str, number: str) -> dict[str, Any]:
    text = f"<b>{style.escape(clipped(label, 24))}</b>  {users}"
    place = {"xref": f"x{number} domain", "yref": f"y{number} domain", "x": 0, "y": 1}
    return {"text": text, "showarrow": False, "xanchor": "left", "yanchor": "bottom", **place}


def _segment_names(run: Run, points: np.ndarray) -> list[dict[str, Any]]:
    """On the first map, as a key to the others. Each takes the nearest free line, and points to its place."""
    found, notes, taken = stored_segments(run), [], np.empty((0, 2))
    lines = np.arange(points[:, 1].min(), points[:, 1].max() + 0.01, 0.06)
    look = {"font": {"size": 10}, "bgcolor": "rgba(255,255,255,0.7)", "borderpad": 0}
    arrow = {"axref": "x", "ayref": "y", "arrowhead": 0, "arrowwidth": 0.7, "arrowcolor": style.MUTED}
    for segment, name in enumerate(found.names):
        x, y = np.median(points[found.users == segment], axis=0).tolist()
        spots = np.c_[np.full(len(lines), np.clip(x, 0.27, 0.73)), lines]
        covers = (np.abs(spots[:, None] - taken) < (0.46, 0.05)).all(2).any(1)
        ax, ay = spots[np.argmin(np.abs(lines - y) + covers)].tolist()
        taken = np.vstack([taken, (ax, ay)])
        notes.append({"text": style.escape(name), "x": x, "y": y, "ax": ax, "ay": ay, **look, **arrow})
    return notes


def _frames(points: np.ndarray, maps: int, width: int) -> tuple[dict[str, Any], int]:
    """The axes of `maps` maps in rows, each cropped to the points, and their height in pixels."""
    columns = min(maps, width // NARROWEST)
    lines = -(-maps // columns)
    low, high = (points.min(0) - density.MARGIN).clip(0).tolist(), (points.max(0) + density.MARGIN).clip(0, 1).tolist()
    height = min(width / columns * (high[1] - low[1]) / (high[0] - low[0]), TALLEST) + HEADING
    axes = {}
    for place in range(maps):
        (line, column), number = divmod(place, columns), _number(place)
        across = {"domain": [column / columns, (column + 0.96) / columns], "range": [low[0], high[0]]}
        up = {"domain": [1 - (line + 1 - HEADING / height) / lines, 1 - line / lines], "range": [low[1], high[1]]}
        axes[f"xaxis{number}"] = FRAME | across | {"anchor": f"y{number}"}
        axes[f"yaxis{number}"] = FRAME | up | {"anchor": f"x{number}", "scaleanchor": f"x{number}"}
    return axes, round(height * lines)


def _scales(top: float, lift: bool) -> dict[str, Any]:
    crowding = _scale(DENSITY, {0: "Empty", top: "Crowded"})
    ratio = _scale(LIFT, {-1: "Half", 0: "As usual", 1: "Twice"})
    return {"coloraxis": crowding | ({"showscale": False, "colorscale": BACKDROP} if lift else {}), "coloraxis2": ratio}


def _scale(colours: list[Any], ticks: dict[float, str]) -> dict[str, Any]:
    bar = {"tickvals": list(ticks), "ticktext": list(ticks.values()), "thickness": 10, "outlinewidth": 0}
    bar |= {"len": 160, "lenmode": "pixels"}
    return {"colorscale": colours, "cmin": min(ticks), "cmax": max(ticks), "colorbar": bar}


def _caption(attribute: Attribute, lift: bool, even: bool) -> str:
    sentences = [READINGS[lift], f"Shading counts everyone; dots show up to {DOTS} of each group."]
    if even:
        sentences.append("The axes are evenly spread, so distances are distorted.")
    if len(attribute.labels) > MOST_GROUPS:
        sentences.append(f"These are the {MOST_GROUPS} largest of {len(attribute.labels):,} groups.")
    return " ".join(sentences)
