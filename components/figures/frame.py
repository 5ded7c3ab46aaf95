"""What surrounds a map's points: its legend, and axes that have no numbers and all the same scale."""

from typing import Any

import numpy as np

from components.figures import style
from data.words import clipped

CAMERA = [0.2, -0.85, 1.35, 0, 0, -0.05, 0, 0, 1]  # eye, centre and up: from above, to resemble the 2D map
LONG_LEGEND = 5
LEGEND_WIDTH = 170  # pixels kept clear for a long legend


def legend(heading: str, entries: int, inset: bool) -> dict[str, Any]:
    corner = {"xref": "container", "x": 0.008, "xanchor": "left", "y": 0.99, "yanchor": "top", "bgcolor": "#ffffffb0"}
    below = {"orientation": "h", "x": 0, "y": 0, "yanchor": "top"}
    title = {"text": style.escape(clipped(heading, 40)), "side": "top", "font": {"weight": 600, "size": 12}}
    left = LEGEND_WIDTH if inset and entries >= LONG_LEGEND else 0
    return {
        "legend": {"title": title, "itemclick": False, "itemdoubleclick": False, **(corner if inset else below)},
        "showlegend": True,
        "margin": {"l": left, "r": 0, "t": 0, "b": 0, "autoexpand": not inset},
    }


def plane(zoom: list[float] | None) -> dict[str, Any]:
    across, up = ({"range": zoom[:2]}, {"range": zoom[2:]}) if zoom else ({}, {})
    return {
        "xaxis": {"visible": False, **across},
        "yaxis": {"visible": False, "scaleanchor": "x", **up},
        "dragmode": "pan",
        "hovermode": "closest",
        "hoverdistance": 8,
    }


def space(points: np.ndarray, zoom: list[float] | None) -> dict[str, Any]:
    """A box round the (points, 3), sized so that the camera sees all of it whatever its shape."""
    pad = float(np.ptp(points)) / 50 or 1.0
    low, high = points.min(axis=0) - pad, points.max(axis=0) + pad
    sides = (high - low) / np.max((high - low) / [1.45, 1.45, 1.0])
    bare = {"title": {"text": ""}, "showticklabels": False, "showspikes": False, "zeroline": False}
    axes = {
        f"{name}axis": bare | {"gridcolor": style.LINE, "range": [float(start), float(end)]}
        for name, start, end in zip("xyz", low, high, strict=True)
    }
    camera = dict(zip(("eye", "center", "up"), map(_vector, np.reshape(zoom or CAMERA, (3, 3))), strict=True))
    return {"scene": {**axes, "aspectmode": "manual", "aspectratio": _vector(sides), "camera": camera}}


def _vector(numbers: np.ndarray) -> dict[str, float]:
    return dict(zip("xyz", numbers.tolist(), strict=True))
