"""The map in Explore. Its points are redrawn only when they change; a selection is marked on top of them."""

from typing import Any

from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html, no_update
from dash.development.base_component import Component

from components.answers import kinds
from components.answers.answer import Viewing
from components.explore import neighbours, period
from components.explore.readiness import DRAWABLE, MESSAGE
from components.figures import sampling
from components.figures.captions import READINGS
from components.figures.map import map_figure, standby
from components.figures.marks import in_own_colours
from components.state import ids
from components.state.link import read_selection
from components.widgets import plots, theme
from data.store.runs import Run
from models.analysis import periods
from models.analysis.periods import Period
from models.embeddings.embedding import Embedding
from models.training.stored import stored_map
from server.services import Services

TOOLS = {"lasso": "Lasso: draw round some dots to see who they are"} | plots.ZOOM_TOOLS
LOOK = (ids.COLOUR, ids.HIGHLIGHT, ids.HIDDEN, ids.UNSOLD, ids.PERIOD)
HOW_TO_READ = (
    "The axes mean nothing: only distance does. Dots are {users} and diamonds are {items}, larger with more {fans}. "
    "A border encloses where one segment is commonest, and italics name a family of {items} that lie together. "
    "A faint point has few {pairs}, so its place is unsure. The ring round a selected point shows how far other "
    "{pairs} might move it. Drag to move and scroll to zoom, or use the arrow keys, + and −."
)


def layout() -> Component:
    frame = plots.map_frame(ids.MAP, [plots.map_plot(ids.MAP)], TOOLS)
    reading = [theme.worded(READINGS["taste"]), theme.explained("How to read it", theme.worded(HOW_TO_READ))]
    message = html.Div(theme.empty("Opening the map", "", busy=True), id=MESSAGE)
    parts = [
        frame,
        period.layout(),
        html.Div(reading, className="reading"),
        neighbours.enlarged(),
        message,
        dcc.Store(id="map-drawn"),
    ]
    return html.Div(parts, className="map")


def register(app: Dash, services: Services) -> None:
    period.register(app, services)
    plots.register_map(app, ids.MAP)
    app.clientside_callback(ClientsideFunction("explore", "zoom"), Input(ids.ZOOM, "data"))
    # Plotly's default draws four times the pixels that a plain screen can show, which is slow without a graphics card.
    app.clientside_callback(
        "(_, config) => ({...config, plotGlPixelRatio: Math.min(2, devicePixelRatio)})",
        Output(ids.MAP, "config"),
        Input(ids.MAP, "id"),
        State(ids.MAP, "config"),
        prevent_initial_call=False,
    )

    @app.callback(
        Output("map-figure", "data"),
        Output("map-drawn", "data"),
        inputs={
            "drawable": Input(DRAWABLE, "data"),
            "revision": Input(ids.REVISION, "data"),
            "view": Input(ids.VIEW, "data"),
            "zoom": Input(ids.ZOOM, "data"),
            "look": {name: Input(name, "data") for name in LOOK},
        },
        state={"webgl": State(ids.WEBGL, "data"), "before": State("map-drawn", "data")},
    )
    def draw(drawable: Any, revision: str, view: str, zoom: Any, look: dict[str, Any], webgl: bool, before: Any) -> Any:
        if view == "data" and webgl and before is None:  # a first map is likely to follow
            return standby(), []
        if drawable is None or view != "explore":
            return no_update
        run, dims = services.run(drawable["run"]), drawable["dims"]
        zoom = zoom if zoom and len(zoom) == dims**2 else None
        embedding = stored_map(run, dims=dims)
        drawn = [drawable, revision, look, _detail(embedding, zoom, webgl) if dims == 2 else None]
        if drawn == before:
            return no_update
        look = look | {ids.PERIOD: _period(run, look[ids.PERIOD])}
        return map_figure(run, embedding, zoom=zoom, webgl=webgl, **look), drawn

    @app.callback(
        Output("map-marks", "data"),
        Output(period.LINE, "children"),
        [
            Input(name, "data")
            for name in (DRAWABLE, ids.SELECTION, ids.NU, ids.GROW, ids.TAB, ids.PERIOD, ids.COLOUR, ids.REVISION)
        ],
    )
    def mark(
        drawable: Any,
        selected: dict[str, Any] | None,
        nu: float | None,
        grow: bool,
        tab: str,
        when: str | None,
        colour: str,
        _revision: str,
    ) -> tuple[dict[str, Any], str]:
        if not drawable:
            return {}, ""
        run = services.run(drawable["run"])
        embedding, shown = stored_map(run, dims=drawable["dims"]), _period(run, when)
        selection = read_selection(selected)
        marks = kinds.marks(run, embedding, selection, Viewing(nu=nu, grow=grow, tab=tab, period=shown))
        return in_own_colours(run, marks, colour), period.line(run, shown, selection)


def _detail(embedding: Embedding, zoom: list[float] | None, webgl: bool) -> Any:
    """What a zoom changes in the 2D figure: which points are drawn if there are too many, else only their size."""
    limit = sampling.most_points(2, webgl)
    if len(embedding.users) + len(embedding.items) > limit:
        return zoom
    return sampling.crowd({"users": embedding.users, "items": embedding.items}, limit, zoom)


def _period(run: Run, key: str | None) -> Period | None:
    return periods.named(run, key) if key else None
