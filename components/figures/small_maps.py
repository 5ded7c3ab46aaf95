"""Small maps: one of everyone in their segments, and one of where each group of an attribute lies."""

from typing import Any

import numpy as np

from components.figures import density, frame, regions, style, territories
from components.figures.colours import region_colours
from components.figures.style import Figure, figure, packed
from data.store.runs import Run
from data.words import clipped, count, words_for
from models.core.attributes import Attribute
from models.core.cache import per_run
from models.training.stored import stored_map, stored_segments

MOST_GROUPS = 11
NARROWEST = 240  # pixels, of one map
WIDTH, HEADING = 1060, 34  # pixels: of all columns, and of one map's heading
SHORTEST, TALLEST = 250, 360  # pixels, of one map
DOTS, DOTS_OF_EVERYONE = 400, 1500
BLUR = {False: 0.025, True: 0.045}  # of the map's width, by whether the shading is a ratio, which is noisier
DENSITY = [[0, "#ffffff"], [0.12, "#e3edf8"], [0.5, "#7fb2dd"], [1, "#0b4f8a"]]
GUIDE = "#8f9aab"  # the borders over a shading
LIFT = [[0, "#0072b2"], [0.5, "#ffffff"], [1, style.CONTRAST]]
LIFT_TICKS: dict[float, str] = {-1: "Half", 0: "As usual", 1: "Twice"}
READINGS = {
    False: "Darker is where more of the group lies.",
    True: "Orange is where the group is commoner than overall, blue where it is rarer. Faint patches can be chance.",
}
FRAME: dict[str, Any] = {"visible": False, "fixedrange": True}


def small_maps(run: Run, attribute: Attribute, *, lift: bool, even: bool, width: int = WIDTH) -> Figure:
    """
    `lift` shades each group against everyone. `layout.meta.height` is the height that it needs at this `width`. The
    first map is the key to the others, and `assets/overlay.js` writes the segments' names round it.
    """
    words = words_for(run.dataset.kind)
    points, places = _land(run, even)
    labels = [attribute.labels[at] for at in np.sort(np.argsort(-attribute.sizes, kind="stable")[:MOST_GROUPS])]
    groups = [points[attribute.rows(label)] for label in labels]
    shades, top = _shades(groups, points, lift)
    box = frame.bulk([points], [line for each in places for line in each["borders"]])
    axes, height = _frames(box, len(groups), int(np.clip(width, NARROWEST, WIDTH)))

    traces = _everyone(run, points, places)
    headings = [_heading("Everyone", count(len(points), words.user), "")]
    guide = _outline([line for each in places for line in each["borders"]], {"color": GUIDE, "width": 0.6})
    for place, (label, group, shade) in enumerate(zip(labels, groups, shades, strict=True), 1):
        on = {"xaxis": f"x{_number(place)}", "yaxis": f"y{_number(place)}"}
        dots = _dots(
            _some(group, DOTS), {"size": 2.2 if len(group) > DOTS / 4 else 3.2, "color": style.INK, "opacity": 0.4}
        )
        traces += [_shading(shade) | on, guide | on, dots | on]
        headings.append(_heading(label, count(len(group), words.user), _number(place)))
    names: list[regions.Region] = [each | {"borders": []} for each in places]
    return figure(
        traces,
        title=f"{run.dataset.name}: {words.users} by {attribute.title}",
        caption=_caption(attribute, lift, even),
        meta={"height": height, "regions": names, "rim": style.listed(box), "tinted": True},
        annotations=headings,
        showlegend=False,
        dragmode=False,
        hovermode=False,
        margin={"l": 4, "r": 4, "t": 26, "b": 4},
        coloraxis=_scale(LIFT, LIFT_TICKS) if lift else _scale(DENSITY, {0: "Empty", top: "Crowded"}),
        **axes,
    )


@per_run
def _shapes(run: Run, even: bool) -> tuple[np.ndarray, list[regions.Region]]:
    points, found = density.in_square(stored_map(run).users, even=even), stored_segments(run)
    lands = territories.trace(points, found.users, len(found.names))
    return points, [
        regions.flat_shape(lands[segment], points[found.users == segment].mean(axis=0)) | {"segment": segment}
        for segment in ([] if found.tasteless else np.flatnonzero(found.sizes).tolist())
    ]


def _land(run: Run, even: bool) -> tuple[np.ndarray, list[regions.Region]]:
    """The users' places in the unit square, and the segments' regions there."""
    points, shapes = _shapes(run, even)
    names = stored_segments(run).names
    return points, [regions.region(run, each["segment"], names[each["segment"]], []) | each for each in shapes]


def _everyone(run: Run, points: np.ndarray, places: list[regions.Region]) -> list[dict[str, Any]]:
    """The traces of the first map, which looks like the large one."""
    lands = [
        _outline(each["borders"], {"color": each["colour"], "width": 0.8})
        | {"fill": "toself", "fillcolor": "rgba({}, {}, {}, 0.12)".format(*style.channels(each["colour"]))}
        for each in places
    ]
    rows = _some(np.arange(len(points)), DOTS_OF_EVERYONE)
    inks = np.array(region_colours(run))[stored_segments(run).users[rows]].tolist()
    return [*lands, _dots(points[rows], {"size": 2.6, "color": inks, "opacity": 0.8})]


def _shades(groups: list[np.ndarray], everyone: np.ndarray, lift: bool) -> tuple[list[np.ndarray], float]:
    """A grid for the points of each group, and the density that is drawn darkest."""
    grids = [density.grid(group, BLUR[lift]) for group in groups]
    if lift:
        usual = density.grid(everyone, BLUR[lift])
        return [np.log2(density.lift(grid, usual, BLUR[lift])) for grid in grids], 1.0
    shades = [grid / (grid.mean() or 1) for grid in grids]
    return shades, float(np.quantile(shades, 0.995)) or 1.0


def _number(place: int) -> str:
    """Plotly's axes are x, x2, x3 and so on."""
    return str(place + 1) if place else ""


def _shading(shade: np.ndarray) -> dict[str, Any]:
    step = 1 / density.CELLS
    cells = packed(shade) | {"shape": f"{density.CELLS}, {density.CELLS}"}
    place = {"x0": step / 2, "y0": step / 2, "dx": step, "dy": step}
    return {"type": "heatmap", "z": cells, "zsmooth": "best", "coloraxis": "coloraxis", **place}


def _some(rows: np.ndarray, most: int) -> np.ndarray:
    return np.random.default_rng(0).choice(rows, min(most, len(rows)), replace=False)


def _dots(points: np.ndarray, marker: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "markers",
        "x": packed(points[:, 0]),
        "y": packed(points[:, 1]),
        "marker": marker,
    }


def _outline(borders: list[Any], line: dict[str, Any]) -> dict[str, Any]:
    """Plotly lifts its pen at a point that is not a number."""
    gap = [[np.nan, np.nan]]
    x, y = np.vstack([gap, *(part for border in borders for part in (border, gap))]).T
    return {"type": "scatter", "mode": "lines", "x": packed(x), "y": packed(y), "line": line}


def _heading(label: str, users: str, number: str) -> dict[str, Any]:
    text = f"<b>{style.escape(clipped(label, 24))}</b>  {users}"
    place = {"xref": f"x{number} domain", "yref": f"y{number} domain", "x": 0.5, "y": 1}
    return {"text": text, "showarrow": False, "xanchor": "center", "yanchor": "bottom", **place}


def _frames(box: np.ndarray, groups: int, width: int) -> tuple[dict[str, Any], int]:
    """The axes of all maps in rows, and their height in pixels. The first takes two columns, to have room for names."""
    columns = min(groups + 2, width // NARROWEST)
    spans = [min(2, columns), *[1] * groups]
    lines = -(-sum(spans) // columns)
    low, high = (box[0] - 0.01).tolist(), (box[1] + 0.01).tolist()
    height = np.clip(width / columns * (high[1] - low[1]) / (high[0] - low[0]), SHORTEST, TALLEST) + HEADING
    axes = {}
    for place, span in enumerate(spans):
        (line, column), number = divmod(sum(spans[:place]), columns), _number(place)
        across = {"domain": [column / columns, (column + span - 0.04) / columns], "range": [low[0], high[0]]}
        up = {"domain": [1 - (line + 1 - HEADING / height) / lines, 1 - line / lines], "range": [low[1], high[1]]}
        if span > 1:  # the map keeps the size of the others, in the middle of its two columns
            beside = (high[0] - low[0]) / 2
            across["range"] = [low[0] - beside, high[0] + beside]
        axes[f"xaxis{number}"] = FRAME | across | {"anchor": f"y{number}"}
        axes[f"yaxis{number}"] = FRAME | up | {"anchor": f"x{number}", "scaleanchor": f"x{number}"}
    return axes, round(height * lines)


def _scale(colours: list[Any], ticks: dict[float, str]) -> dict[str, Any]:
    bar = {"tickvals": list(ticks), "ticktext": list(ticks.values()), "thickness": 10, "outlinewidth": 0}
    bar |= {"len": 200, "lenmode": "pixels", "y": 1, "yanchor": "top", "ypad": 20}
    return {"colorscale": colours, "cmin": min(ticks), "cmax": max(ticks), "colorbar": bar}


def _caption(attribute: Attribute, lift: bool, even: bool) -> str:
    sentences = [READINGS[lift], f"Shading counts everyone; dots show up to {DOTS} of each group."]
    if even:
        sentences.append("The axes are evenly spread, so distances are distorted.")
    if len(attribute.labels) > MOST_GROUPS:
        sentences.append(f"These are the {MOST_GROUPS} largest of {len(attribute.labels):,} groups.")
    return " ".join(sentences)
