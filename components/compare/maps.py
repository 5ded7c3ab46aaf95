"""The maps side by side, with one colouring, one legend and one selection."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, State, dcc, html, no_update, set_props
from dash.development.base_component import Component

from components.answers import kinds
from components.answers.answer import Viewing
from components.compare import stores
from components.compare.headlines import headlines
from components.compare.stores import Progress
from components.figures import colours
from components.figures.map import map_figure
from components.figures.marks import in_own_colours
from components.figures.style import Figure, blank
from components.state import ids
from components.state.link import read_selection
from components.widgets import plots, theme
from components.widgets.controls import bind, select
from data.store.runs import Run
from models.embeddings.embedding import Embedding
from models.training.artifacts import map_name, metrics_name, models_for
from models.training.registry import MODEL_TITLES
from server.services import Services

PANES = {"compare-left": "taste", "compare-middle": "published", "compare-right": "deepmf"}


def layout() -> Component:
    clear = {"clearable": True, "clearButtonProps": {"aria-label": "Clear the highlight"}}
    controls = [
        select(
            "compare-colour",
            "Colour by",
            value=colours.REGIONS,
            leftSection="Colour",
            leftSectionWidth=62,
            w=260,
            allowDeselect=False,
        ),
        select("compare-highlight", "Highlight one", searchable=True, limit=100, w=170, **clear),
        dmc.SegmentedControl(id="compare-dims", data=["2D", "3D"], value="2D"),
        theme.note("Click a point to find it on every map. Scroll to zoom."),
        html.Div(theme.setter("Clear the selection", selection=None), id="compare-clear", hidden=True),
    ]
    panes = html.Div([_pane(name, model) for name, model in PANES.items()], className="compare-row")
    parts = [html.Div(controls, className="compare-controls"), html.Div(id="compare-legend"), panes]
    return dmc.Paper(parts, id="compare-maps", withBorder=True, p="md")


def register(app: Dash, services: Services) -> None:
    bind(app, "compare-colour", ids.COLOUR, stored="value ?? 'regions'")
    bind(app, "compare-highlight", ids.HIGHLIGHT)
    bind(app, "compare-dims", ids.DIMS, shown="value + 'D'", stored="parseInt(value)")
    app.clientside_callback(
        "picked => !picked?.selection", Output("compare-clear", "hidden"), Input(stores.PICKED, "data")
    )
    for name, model in PANES.items():
        plots.register_map(app, f"{name}-map")
        _register_map(app, services, name, model)
        _register_marks(app, services, name)

    @app.callback(
        Output("compare-colour", "data"),
        [Output(name, "hidden") for name in PANES],
        [Output(f"{name}-metrics", "children") for name in PANES],
        Input(stores.STATE, "data"),
    )
    def describe(state: Progress | None) -> Any:
        if not state:
            return no_update
        run = services.run(state["run"])
        hidden = [model not in models_for(run.ratings.events) for model in PANES.values()]
        return colours.options(run), *hidden, *(headlines(run, model, state["dims"]) for model in PANES.values())

    @app.callback(
        Output("compare-legend", "children"),
        Output("compare-highlight", "data"),
        Output("compare-highlight", "display"),
        Input(stores.STATE, "data"),
        Input(stores.LOOK, "data"),
    )
    def explain(state: Progress | None, look: dict[str, Any]) -> Any:
        if not state:
            return no_update
        run = services.run(state["run"])
        found = colours.chosen(run, look[ids.COLOUR])
        return _legend(run, look[ids.COLOUR], look[ids.HIGHLIGHT]), *(
            (found[1].labels, "block") if found else ([], "none")
        )


def _legend(run: Run, colour: str, highlight: str | None) -> list[Component]:
    """A click on an entry highlights it, or ends the highlight."""
    paint = colours.among(colours.paint(run, colour, highlight, list_regions=True), colours.drawable(run))
    entries = [
        theme.setter(
            [
                html.Span(className=f"swatch {layer.side}", style={"background": layer.colour}),
                layer.name,
                html.Small(f"{layer.size:,}"),
            ],
            "link",
            highlight=None if highlight else layer.label,
        )
        for layer in paint.legend
    ]
    return [html.B(paint.heading), *entries, html.Small(paint.note)]


def _pane(name: str, model: str) -> Component:
    frame = plots.map_frame(f"{name}-map", [html.Div(id=f"{name}-graph")])
    parts = [
        html.Div([html.H3(MODEL_TITLES[model]), plots.export_buttons(f"{name}-map")], className="spread"),
        html.Div([frame, html.Div(id=f"{name}-message", className="compare-cover")], className="compare-map"),
        html.P(id=f"{name}-reading", className="note"),
        html.Div(id=f"{name}-metrics", className="compare-metrics"),
        dcc.Store(id=f"{name}-drawn"),
    ]
    return html.Div(parts, id=name, className="compare-pane")


def _register_map(app: Dash, services: Services, name: str, model: str) -> None:
    @app.callback(
        Output(f"{name}-graph", "children"),
        Output(f"{name}-message", "children"),
        Output(f"{name}-reading", "children"),
        Output(f"{name}-drawn", "data"),
        Input(stores.STATE, "data"),
        Input(stores.LOOK, "data"),
        State(f"{name}-drawn", "data"),
    )
    def draw(state: Progress | None, look: dict[str, Any], before: Any) -> Any:
        if not state or model not in models_for((run := services.run(state["run"])).ratings.events):
            return no_update
        artifact = map_name(model, state["dims"])
        drawn = {"run": run.key, "artifact": artifact, "standing": stores.standing(state, [artifact]), "look": look}
        if drawn == before:
            return no_update
        if (message := _obstacle(state, model, look[ids.WEBGL])) is not None:
            return _graph(name, blank(), before), message, "", drawn
        title = f"{MODEL_TITLES[model]} of {run.dataset.name}"
        painting = {name: look[name] for name in (ids.COLOUR, ids.HIGHLIGHT, ids.WEBGL)}
        figure = map_figure(run, _embedding(run, artifact), title=title, legend_apart=True, **painting)
        return _graph(name, figure, before), None, figure["layout"]["meta"]["caption"], drawn


def _graph(name: str, figure: Figure, before: Any) -> Any:
    """The graph is first made when Compare is shown, to spare the first page. Later figures keep its zoom."""
    if before is None:
        return plots.map_plot(f"{name}-map", figure, plotGlPixelRatio=1)
    set_props(f"{name}-map-figure", {"data": figure})
    return no_update


def _obstacle(state: Progress, model: str, webgl: bool) -> Component | None:
    dims = state["dims"]
    if dims == 3 and not webgl:
        to_plane = theme.setter("Show the 2D maps", "button", dims=2)
        return theme.empty("3D needs WebGL", "This browser has it turned off.", to_plane)
    if map_name(model, dims) in state["has"]:
        return None
    artifacts = [map_name(model, dims), metrics_name(model, dims)]
    return stores.offer(state, artifacts, f"Trains and tests this model in {dims}D.", "Train this map")


def _register_marks(app: Dash, services: Services, name: str) -> None:
    @app.callback(
        Output(f"{name}-map-marks", "data"),
        Input(f"{name}-drawn", "data"),
        Input(stores.PICKED, "data"),
        State(ids.READY, "data"),
    )
    def mark(drawn: dict[str, Any] | None, picked: dict[str, Any], key: str | None) -> dict[str, Any]:
        run = services.run(key) if key and picked[ids.SELECTION] else None
        if not (run and drawn and drawn["run"] == key and run.has(drawn["artifact"])):
            return {}
        embedding = _embedding(run, drawn["artifact"])
        found = kinds.marks(run, embedding, read_selection(picked[ids.SELECTION]), Viewing(nu=picked[ids.NU]))
        found = in_own_colours(run, found, drawn["look"][ids.COLOUR])
        return found if embedding.model == "taste" else found | {"outlines": []}  # a lasso outlines a place on it


def _embedding(run: Run, artifact: str) -> Embedding:
    return Embedding.from_artifact(run.read(artifact))
