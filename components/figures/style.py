"""The look of every plot: its font, colours and frame."""

import base64
from html import escape as escape_html
from typing import Any

import numpy as np

FONT = 'Inter, system-ui, -apple-system, "Segoe UI", Roboto, Arial, sans-serif'
INK = "#1d2433"
MUTED = "#5f6b7c"
LINE = "#e4e7ec"
GREY = "#b9c0cc"
ACCENT = "#3b5bdb"
CONTRAST = "#d55e00"

# From the colour-blind-safe schemes of Okabe and Ito and of Paul Tol, less what is too pale for a dot on white.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#332288", "#d55e00", "#56b4e9", "#882255", "#999933", "#44aa99")
RAMP = ("#f0b429", "#7dbb4c", "#1fa187", "#2c728e", "#414487", "#440154")

_AXIS = {"gridcolor": LINE, "linecolor": LINE, "zeroline": False, "automargin": True, "title": {"standoff": 8}}
TEMPLATE = {
    "layout": {
        "font": {"family": FONT, "size": 12, "color": INK},
        "title": {"x": 0, "xref": "container", "pad": {"l": 12}, "font": {"size": 15, "weight": 600}},
        "colorway": list(PALETTE),
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "margin": {"l": 12, "r": 12, "t": 40, "b": 12},
        "hoverlabel": {"bgcolor": "white", "bordercolor": LINE, "font": {"family": FONT, "color": INK}},
        "legend": {"itemsizing": "constant"},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}
Figure = dict[str, Any]
CONFIG = {"displayModeBar": False, "showSendToCloud": False, "responsive": True, "showTips": False}


def escape(text: object) -> str:
    """Plotly reads tags and %{…} in titles, legends, ticks and hover text, so users' text passes through here."""
    return escape_html(str(text), quote=False).replace("%{", "%&#123;")


def channels(colour: str) -> list[int]:
    """The red, green and blue of a colour written as #rrggbb."""
    return list(bytes.fromhex(colour[1:]))


def figure(traces: list[dict[str, Any]], *, title: str = "", caption: str = "", **layout: Any) -> Figure:
    """
    A figure in the house style. It is a plain dictionary because Plotly's classes are slow to validate.

    `title` and `caption` are plain text that frames an export; on the page, the heading beside the plot does that.
    """
    meta = {"title": title, "caption": caption} | layout.pop("meta", {})
    return {"data": traces, "layout": {"template": TEMPLATE, "meta": meta, **layout}}


def blank() -> Figure:
    return figure([], xaxis={"visible": False}, yaxis={"visible": False})


def packed(numbers: np.ndarray) -> dict[str, str]:
    """Numbers in Plotly's binary form, which is smaller and quicker to send than a list."""
    return {"dtype": "f4", "bdata": base64.b64encode(numbers.astype("<f4").tobytes()).decode()}


def listed(points: np.ndarray) -> list[Any]:
    """Coordinates as short JSON, for the scripts that draw over a plot."""
    return np.asarray(points, float).round(4).tolist()
