"""The axes of a map. They have no numbers and all the same scale, and they frame the bulk of the points."""

from typing import Any

import numpy as np

from components.figures import density, style

CAMERA = [0.2, -0.85, 1.35, 0, 0, 0, 0, 0, 1]  # eye, centre and up: from above, to resemble the 2D map
BESIDE_NAMES = 0.61  # the share of the width that the bulk may take between two margins
AROUND, BELOW = 0.02, 0.07  # of the bulk's size. The key stands below it
BULK_IN_SPACE = 1.08  # the bulk's longest side, in the camera's units
RIM = 300  # points that stand for the bulk in 3D
CLEAR = "rgba(0,0,0,0)"  # the territories lie behind the plot
BARE: dict[str, Any] = {
    "showlegend": False,
    "margin": {"l": 0, "r": 0, "t": 0, "b": 0, "autoexpand": False},
    "paper_bgcolor": CLEAR,
    "plot_bgcolor": CLEAR,
}


def bulk(clouds: list[np.ndarray], landmarks: list[Any]) -> np.ndarray:
    """(2, dims): the lowest and highest corner of a box round the bulk of each cloud, and round every landmark."""
    corners = np.vstack([*(corner for cloud in clouds if len(cloud) for corner in density.bulk(cloud)), *landmarks])
    low, high = corners.min(axis=0), corners.max(axis=0)
    least = float((high - low).max()) / 50 or 1.0
    return np.array([np.minimum(low, high - least), np.maximum(high, low + least)], float)


def rim(box: np.ndarray, points: np.ndarray) -> list[Any]:
    """Points that span on the screen what the bulk does, from wherever it is seen. Beyond them lie the margins."""
    inside = points[((points >= box[0]) & (points <= box[1])).all(axis=1)]
    if box.shape[1] == 2 or not len(inside):
        return style.listed(box)
    return style.listed(inside[:: len(inside) // RIM + 1])


def plane(box: np.ndarray, zoom: list[float] | None = None, *, margins: bool = False) -> dict[str, Any]:
    """Without a `zoom`, and after a double click, Plotly shows the `box`, with `margins` for names on either side."""
    (left, bottom), (right, top) = box.tolist()
    width, height = right - left, top - bottom
    beside = width * (1 / BESIDE_NAMES - 1) / 2 if margins else width * AROUND
    across = _axis(left - beside, right + beside, zoom and zoom[:2])
    up = _axis(bottom - height * BELOW, top + height * AROUND, zoom and zoom[2:])
    # Plotly's own hover is off: assets/picking.js names what a click would open.
    return BARE | {"xaxis": across, "yaxis": up | {"scaleanchor": "x"}, "dragmode": "pan", "hovermode": False}


def space(box: np.ndarray, points: np.ndarray, zoom: list[float] | None) -> dict[str, Any]:
    """The camera looks at the `box`. The axes take in all (points, 3), since Plotly cuts off what lies beyond."""
    middle, size = box.mean(axis=0), float(np.ptp(box, axis=0).max())
    reach = np.abs(points - middle).max(axis=0) + size / 50
    axes = {
        f"{name}axis": {"visible": False, "showspikes": False, "range": [float(start), float(end)]}
        for name, start, end in zip("xyz", middle - reach, middle + reach, strict=True)
    }
    camera = dict(zip(("eye", "center", "up"), map(_vector, np.reshape(zoom or CAMERA, (3, 3))), strict=True))
    shape = {"aspectmode": "manual", "aspectratio": _vector(2 * reach * BULK_IN_SPACE / size)}
    return BARE | {"scene": {**axes, **shape, "camera": camera, "hovermode": False}}


def _axis(start: float, end: float, zoom: list[float] | None) -> dict[str, Any]:
    axis = {"visible": False, "autorangeoptions": {"minallowed": start, "maxallowed": end}}
    return axis | {"range": zoom} if zoom else axis


def _vector(numbers: np.ndarray) -> dict[str, float]:
    return dict(zip("xyz", numbers.tolist(), strict=True))
