"""The graph component of every plot, with its export buttons."""

import base64
from typing import Any

import numpy as np
from dash import dcc, html
from dash.development.base_component import Component

from components import theme

Figure = dict[str, Any]

CONFIG = {"displayModeBar": False, "showSendToCloud": False, "responsive": True, "showTips": False}


def figure(traces: list[dict[str, Any]], *, title: str = "", caption: str = "", **layout: Any) -> Figure:
    """
    A figure in the house style. It is a plain dictionary because Plotly's classes are slow to validate.

    `title` and `caption` are plain text that frames an export; on the page, the heading beside the plot does that.
    """
    meta = {"title": title, "caption": caption} | layout.pop("meta", {})
    return {"data": traces, "layout": {"template": theme.TEMPLATE, "meta": meta, **layout}}


def blank() -> Figure:
    return figure([], xaxis={"visible": False}, yaxis={"visible": False})


def packed(numbers: np.ndarray) -> dict[str, str]:
    """Numbers in Plotly's binary form, which is smaller and quicker to send than a list."""
    return {"dtype": "f4", "bdata": base64.b64encode(numbers.astype("<f4").tobytes()).decode()}


def export_buttons(id: str) -> Component:
    """PNG and SVG buttons for the plot with this id, wherever they are placed. `assets/export.js` serves them."""
    return html.Div([_export_button(id, kind) for kind in ("png", "svg")], className="plot-export")


def plot(id: str, figure: Any = None, *, height: int | str = 320, buttons: bool = True, **config: Any) -> Component:
    """A graph with this id. Further keywords are Plotly's config."""
    settings: Any = CONFIG | config
    graph = dcc.Graph(id=id, figure=figure or blank(), config=settings, responsive=True, style={"height": "100%"})
    return html.Div([graph, export_buttons(id)] if buttons else [graph], className="plot", style={"height": height})


def _export_button(id: str, kind: str) -> Component:
    marks: dict[str, Any] = {"data-export": kind, "data-plot": id}
    return html.Button(kind.upper(), title=f"Save this plot as {kind.upper()}", **marks)
