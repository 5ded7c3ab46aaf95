"""The figure of small density maps, one for everyone and one for each group of an attribute."""

from typing import Any

import numpy as np

from components import theme
from components.figures.plot import Figure, figure, packed
from data.runs import Run
from models.analysis import density, segments
from models.analysis.attributes import Attribute

MOST_GROUPS = 11
COLUMNS = 4
WIDTH, TALLEST, HEADING = 1060, 360, 34  # pixels: of all columns, of one map, and of its heading
DOTS = 400  # on each map
BLUR = {False: 0.025, True: 0.045}  # of the map's width, by whether the shading is a ratio, which is noisier
DENSITY = [[0, "#ffffff"], [0.12, "#e3edf8"], [0.5, "#7fb2dd"], [1, "#0b4f8a"]]
BACKDROP = [[0, "#ffffff"], [1, theme.MUTED]]  # for everyone, where blue means rarer
LIFT = [[0, "#0072b2"], [0.5, "#ffffff"], [1, theme.CONTRAST]]


def small_maps(run: Run, attribute: Attribute, *, lift: bool, even: bool) -> Figure:
    """`lift` shades each group against everyone, and not by itself. `layout.meta.height` is the height it needs."""
    users = segments.flat_map(run).users
    points = density.in_square(users, even=even)
    largest = np.sort(np.argsort(-attribute.sizes, kind="stable")[:MOST_GROUPS])
    groups = [("Everyone", np.arange(len(users)))] + [
        (attribute.labels[at], attribute.rows(attribute.labels[at])) for at in largest
    ]
    grids = [density.grid(points[rows], BLUR[lift]) for _, rows in groups]
    shades = [grid / grid.sum() * grid.size for grid in grids]
    top = float(np.quantile(shades, 0.995))
    if lift:
        shades[1:] = [np.log2(density.lift(grid, grids[0], BLUR[lift])) for grid in grids[1:]]
    columns = min(len(groups), COLUMNS)
    lines = -(-len(groups) // columns)
    ranges = np.c_[points.min(0) - density.MARGIN, points.max(0) + density.MARGIN].clip(0, 1).tolist()
    across, up = np.diff(ranges).ravel()
    height = min(WIDTH / columns * up / across, TALLEST) + HEADING
    traces, notes, axes = [], _segment_names(run, points), {}
    for place, ((label, rows), shade) in enumerate(zip(groups, shades, strict=True)):
        number = str(place + 1) if place else ""
        on = {"xaxis": f"x{number}", "yaxis": f"y{number}"}
        traces += [_shading(shade, "coloraxis2" if lift and place else "coloraxis") | on, _dots(points, rows) | on]
        notes.append(_heading(label, len(rows), number))
        axes |= _axes(number, *divmod(place, columns), lines, columns, ranges)
    return figure(
        traces,
        title=f"{run.dataset.name}: users by {attribute.title}",
        caption=_caption(attribute, lift, even),
        meta={"height": round(height * lines)},
        annotations=notes,
        showlegend=False,
        dragmode=False,
        hovermode=False,
        margin={"l": 4, "r": 4, "t": 26, "b": 4},
        **_scales(top, lift),
        **axes,
    )


def _shading(shade: np.ndarray, scale: str) -> dict[str, Any]:
    step = 1 / density.CELLS
    cells = packed(shade) | {"shape": f"{density.CELLS}, {density.CELLS}"}
    place = {"x0": step / 2, "y0": step / 2, "dx": step, "dy": step}
    return {"type": "heatmap", "z": cells, "zsmooth": "best", "coloraxis": scale, **place}


def _dots(points: np.ndarray, rows: np.ndarray) -> dict[str, Any]:
    x, y = points[np.random.default_rng(0).choice(rows, min(DOTS, len(rows)), replace=False)].T
    marker = {"size": 2.2, "color": theme.INK, "opacity": 0.3}
    return {"type": "scatter", "mode": "markers", "x": packed(x), "y": packed(y), "marker": marker}


def _heading(label: str, users: int, number: str) -> dict[str, Any]:
    text = f"<b>{theme.escape(theme.shorten(label, 24))}</b>  {theme.count(users, 'user')}"
    place = {"xref": f"x{number} domain", "yref": f"y{number} domain", "x": 0, "y": 1}
    return {"text": text, "showarrow": False, "xanchor": "left", "yanchor": "bottom", **place}


def _segment_names(run: Run, points: np.ndarray) -> list[dict[str, Any]]:
    """On the first map, as a key to the others. A name that would cover an earlier one moves down."""
    found, notes, placed = segments.of(run), [], np.empty((0, 2))
    for segment, name in enumerate(found.names):
        at = np.median(points[found.users == segment], axis=0).clip(0.04, 0.96)
        while (np.abs(placed - at) < (0.42, 0.055)).all(1).any():
            at[1] -= 0.02
        placed = np.vstack([placed, at])
        style = {"font": {"size": 10}, "bgcolor": "rgba(255,255,255,0.7)", "borderpad": 0, "showarrow": False}
        notes.append({"text": theme.escape(name), "x": float(at[0].clip(0.28, 0.72)), "y": float(at[1]), **style})
    return notes


def _axes(number: str, line: int, column: int, lines: int, columns: int, ranges: list[Any]) -> dict[str, Any]:
    frame = {"showticklabels": False, "ticks": "", "showgrid": False, "showline": True, "mirror": True}
    frame |= {"fixedrange": True, "constrain": "domain", "automargin": False}
    across = [column / columns, (column + 0.96) / columns]
    up = [1 - (line + (0.86 if lines > 1 else 1)) / lines, 1 - line / lines]
    return {
        f"xaxis{number}": frame | {"domain": across, "anchor": f"y{number}", "range": ranges[0]},
        f"yaxis{number}": frame
        | {"domain": up, "anchor": f"x{number}", "scaleanchor": f"x{number}", "range": ranges[1]},
    }


def _scales(top: float, lift: bool) -> dict[str, Any]:
    def bar(values: list[float], words: list[str]) -> dict[str, Any]:
        return {
            "tickvals": values,
            "ticktext": words,
            "thickness": 10,
            "len": 180,
            "lenmode": "pixels",
            "outlinewidth": 0,
        }

    crowding = {"colorscale": DENSITY, "cmin": 0, "cmax": top, "colorbar": bar([0, top], ["Empty", "Crowded"])}
    ratio = {"colorscale": LIFT, "cmin": -1, "cmax": 1, "colorbar": bar([-1, 0, 1], ["Half", "As usual", "Twice"])}
    return {"coloraxis": crowding | ({"showscale": False, "colorscale": BACKDROP} if lift else {}), "coloraxis2": ratio}


def _caption(attribute: Attribute, lift: bool, even: bool) -> str:
    sentences = [
        "Orange is where the group is commoner than overall, blue where it is rarer. Faint patches can be chance."
        if lift
        else "Darker is where more of the group lies.",
        f"Shading counts every user; dots show up to {DOTS} of each group.",
        "The axes are evenly spread, so distances are distorted." if even else "",
        f"The {MOST_GROUPS} largest of {len(attribute.labels):,} groups."
        if len(attribute.labels) > MOST_GROUPS
        else "",
    ]
    return " ".join(filter(None, sentences))
