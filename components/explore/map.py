"""The map in Explore. Its points are redrawn only when they change; a selection is marked on top of them."""

from typing import Any

from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html, no_update
from dash.development.base_component import Component

from components import ids, theme
from components.explore.lighting import marks
from components.figures import colours, sampling
from components.figures.map import READINGS, map_figure
from components.figures.plot import plot
from components.link import Link
from components.training import COMING
from data.errors import StoreError
from data.runs import Run
from models.embedding import Embedding
from models.parts import FIRST, map_name
from server.services import Services

LOOK = (ids.VIEW, ids.RUN, ids.COLOUR, ids.HIGHLIGHT, ids.DIMS, ids.HIDDEN, ids.ZOOM)
TOOLS = {
    "lasso": "Lasso: draw round some users to see who they are",
    "in": "Zoom in",
    "out": "Zoom out",
    "selection": "Zoom to what is selected",
    "fit": "Show the whole map",
}
HOW_TO_READ = (
    "The axes mean nothing: only distance does. A larger diamond has more likes. A faint point has few likes, so its "
    "place is unsure, and the ellipse round a selected point shows where it may truly lie. "
    "Drag to move and scroll to zoom, or use the arrow keys, + and −."
)


def layout() -> Component:
    graph = plot(ids.MAP, height="100%", buttons=False, scrollZoom=True, doubleClick="autosize", plotGlPixelRatio=1)
    tools = html.Div([_tool(name, purpose) for name, purpose in TOOLS.items()], className="map-tools")
    described: dict[str, Any] = {"aria-label": "Map. Arrow keys move it, plus and minus zoom, and Escape deselects."}
    frame = html.Div([graph, tools], id="map-frame", tabIndex=0, role="group", **described)
    reading = [html.Span(READINGS["taste"]), theme.explained("How to read it", HOW_TO_READ), html.Span(id="map-shown")]
    message = html.Div(theme.empty("Opening the map", "", busy=True), id="map-message")
    stores = [dcc.Store(id="map-drawn"), dcc.Store(id="map-marks")]
    return html.Div([frame, html.Div(reading, className="reading"), message, *stores], className="map")


def obstacle(services: Services, link: Link, webgl: bool, coming: list[str] | None) -> Component | None:
    """What to show instead of the map, if it cannot be drawn."""
    to_data = theme.setter("Open Data", "button", view="data")
    if link.run is None:
        return theme.empty("No map yet", "Choose a data set or upload your own, then press Train.", to_data)
    try:
        run = services.run(link.run)
        for name in filter(run.has, (*FIRST, map_name("taste", link.dims))):
            run.read(name)
    except StoreError as error:
        return theme.empty("This map cannot be opened", str(error), to_data)
    if not all(map(run.has, FIRST)):
        return _missing(f"The map of {run.dataset.name}", FIRST[-1], coming, to_data)
    to_plane = theme.setter("Show the 2D map", "button", dims=2)
    if link.dims == 3 and not webgl:
        return theme.empty("3D needs WebGL", "This browser has it turned off. The 2D map works without it.", to_plane)
    if not run.has(map_name("taste", link.dims)):
        return _missing("The 3D map", map_name("taste", link.dims), coming, to_plane)
    return None


def register(app: Dash, services: Services) -> None:
    app.clientside_callback(ClientsideFunction("explore", "mark"), Input("map-marks", "data"))
    app.clientside_callback(ClientsideFunction("explore", "zoom"), Input(ids.ZOOM, "data"))

    @app.callback(
        Output(ids.MAP, "figure"),
        Output("map-shown", "children"),
        Output("map-message", "children"),
        Output("map-drawn", "data"),
        [Input(name, "data") for name in (ids.PARTS, COMING, ids.WEBGL, *LOOK)],
        State("map-drawn", "data"),
    )
    def draw(_parts: Any, coming: list[str] | None, webgl: bool, *values: Any) -> Any:
        link = Link(**dict(zip(LOOK, values, strict=False)))
        if link.view != "explore":
            return no_update
        if (message := obstacle(services, link, webgl, coming)) is not None:
            return no_update, "", message, None
        run = services.run(link.run)
        zoom = link.zoom if link.zoom and len(link.zoom) == link.dims**2 else None
        found = colours.chosen(run, link.colour)
        highlight = link.highlight if found and link.highlight in found[1].labels else None
        look = {"colour": link.colour, "highlight": highlight, "hidden": link.hidden, "webgl": webgl}
        sampled = link.dims == 2 and sum(run.ratings.shape) > sampling.most_points(2, webgl)
        drawn = [run.key, run.dataset.name, link.dims, look, zoom if sampled else None]
        if drawn == values[-1]:
            return no_update
        figure = map_figure(run, _embedding(run, link.dims), zoom=zoom, inset=True, **look)
        shown = figure["layout"]["meta"]["shown"]
        return figure, shown + (" Zoom in for more." if shown and link.dims == 2 else ""), None, drawn

    @app.callback(
        Output("map-marks", "data"),
        [Input(name, "data") for name in (ids.READY, ids.SELECTION, ids.DIMS, ids.NU, ids.GROW, ids.PARTS)],
    )
    def mark(key: str | None, selection: Any, dims: int, nu: float | None, grow: bool, _parts: Any) -> Any:
        run = services.run(key) if key and selection else None
        if run is None or not run.has(map_name("taste", dims)):
            return {}
        return marks(run, _embedding(run, dims), selection, nu=nu, grow=grow)


def _missing(what: str, part: str, coming: list[str] | None, way_out: Component) -> Component:
    if coming is None or part in coming:
        return theme.empty(
            f"{what} is on its way", "It appears here by itself. The progress is shown above.", busy=True
        )
    return theme.empty(f"{what} has not been trained", "Press Train on the Data view to make it.", way_out)


def _embedding(run: Run, dims: int) -> Embedding:
    return Embedding.from_part(run.read(map_name("taste", dims)))


def _tool(name: str, purpose: str) -> Component:
    marks: dict[str, Any] = {"data-tool": name, "aria-label": purpose}
    return html.Button(html.Span(className=f"icon {name}"), title=purpose, **marks)
