"""The graph component of every plot, with its export buttons, and what every map has besides."""

from collections.abc import Sequence
from typing import Any

from dash import ClientsideFunction, Dash, Input, State, dcc, html
from dash.development.base_component import Component

from components.figures.style import CONFIG, Figure, blank

ZOOM_TOOLS = {"in": "Zoom in", "out": "Zoom out", "selection": "Zoom to what is selected", "fit": "Show the whole map"}


def export_buttons(id: str) -> Component:
    """PNG and SVG buttons for the plot with this id, wherever they are placed. `assets/export.js` serves them."""
    return html.Div([_export_button(id, kind) for kind in ("png", "svg")], className="plot-export")


def plot(id: str, figure: Any = None, *, height: int | str = 320, buttons: bool = True, **config: Any) -> Component:
    """A graph with this id. Further keywords are Plotly's config."""
    settings: Any = CONFIG | config
    graph = dcc.Graph(id=id, figure=figure or blank(), config=settings, responsive=True, style={"height": "100%"})
    return html.Div([graph, export_buttons(id)] if buttons else [graph], className="plot", style={"height": height})


def titled(id: str, chart: Figure, *, height: int) -> Component:
    """Under its own title, beside which its buttons stand."""
    heading = html.Div([html.H3(chart["layout"]["meta"]["title"]), export_buttons(id)], className="spread")
    return html.Div([heading, plot(id, chart, height=height, buttons=False)])


def map_plot(id: str, figure: Any = None, **config: Any) -> Component:
    return plot(id, figure, height="100%", buttons=False, scrollZoom=True, doubleClick="autosize", **config)


def map_frame(id: str, children: Sequence[Component], tools: dict[str, str] = ZOOM_TOOLS) -> Component:
    """Surrounds the `map_plot` of this id, which `assets/maps.js` feeds from the stores ID-figure and ID-marks."""
    buttons = html.Div([_tool(name, purpose) for name, purpose in tools.items()], className="map-tools")
    stores = [dcc.Store(id=f"{id}-figure"), dcc.Store(id=f"{id}-marks")]
    described: dict[str, Any] = {"aria-label": "Map. Arrow keys move it, plus and minus zoom, and Escape deselects."}
    return html.Div(
        [*children, buttons, *stores], id=f"{id}-frame", className="map-frame", tabIndex=0, role="group", **described
    )


def register_map(app: Dash, id: str) -> None:
    for part in ("figure", "marks"):
        app.clientside_callback(
            ClientsideFunction("maps", part), Input(f"{id}-{part}", "data"), State(f"{id}-frame", "id")
        )


def _tool(name: str, purpose: str) -> Component:
    marks: dict[str, Any] = {"data-tool": name, "aria-label": purpose}
    return html.Button(html.Span(className=f"icon {name}"), title=purpose, **marks)


def _export_button(id: str, kind: str) -> Component:
    marks: dict[str, Any] = {"data-export": kind, "data-plot": id}
    return html.Button(kind.upper(), title=f"Save this plot as {kind.upper()}", **marks)
