"""The graph component of every plot, with its export buttons."""

from typing import Any

from dash import dcc, html
from dash.development.base_component import Component

from components.figures.base import CONFIG, blank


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
