"""What surrounds a map's points: its legend, and axes that have no numbers and all the same scale."""

import textwrap
from typing import Any

import numpy as np

from components.figures import style

CAMERA = [0.2, -0.85, 1.35, 0, 0, -0.05, 0, 0, 1]  # eye, centre and up: from above, to resemble the 2D map
LONG_LEGEND = 5


def legend(heading: str, note: str, entries: int) -> dict[str, Any]:
    """In the top left corner. For a long one Plotly measures the names, and keeps the map clear of them."""
    corner = {"xref": "container", "x": 0.008, "xanchor": "left", "y": 0.99, "yanchor": "top", "bgcolor": "#ffffffb0"}
    small = [f'<span style="font-size:10.5px;color:{style.MUTED}">{line}</span>' for line in textwrap.wrap(note, 26)]
    lines = [f"<b>{style.escape(line)}</b>" for line in textwrap.wrap(heading, 26, max_lines=3)] + small
    title = {"text": "<br>".join(lines), "side": "top", "font": {"size": 12}}
    return {
        "legend": {"title": title, "itemclick": False, "itemdoubleclick": False, "font": {"size": 11.5}, **corner},
        "showlegend": True,
        "margin": {"l": 0, "r": 0, "t": 0, "b": 0, "autoexpand": entries >= LONG_LEGEND},
    }


def plane(zoom: list[float] | None) -> dict[str, Any]:
    across, up = ({"range": zoom[:2]}, {"range": zoom[2:]}) if zoom else ({}, {})
    return {
        "xaxis": {"visible": False, **across},
        "yaxis": {"visible": False, "scaleanchor": "x", **up},
        "dragmode": "pan",
        "hovermode": False,  # assets/picking.js names what a click would open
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
    return {
        "scene": {**axes, "aspectmode": "manual", "aspectratio": _vector(sides), "camera": camera, "hovermode": False}
    }


def _vector(numbers: np.ndarray) -> dict[str, float]:
    return dict(zip("xyz", numbers.tolist(), strict=True))
