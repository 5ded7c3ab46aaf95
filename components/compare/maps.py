"""Two maps side by side, with one colouring and one selection."""

from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html, no_update
from dash.development.base_component import Component

from components import ids, theme
from components.compare import map_studies, progress
from components.compare.progress import Progress
from components.controls import bind
from components.explore.lighting import marks
from components.figures import colours
from components.figures.map import map_figure
from components.figures.plot import blank, export_buttons, plot
from data.runs import Run
from models.embedding import Embedding
from models.experiments.names import DRAWN, MODELS, models_for
from models.parts import figures_name, map_name
from server.services import Services

PANES = {"compare-left": "taste", "compare-right": "deepmf"}
LOOK = (ids.DIMS, ids.COLOUR, ids.HIGHLIGHT, ids.WEBGL)


def layout() -> Component:
    colour = _select("compare-colour", "Colour by", leftSection="Colour", leftSectionWidth=62, w=260)
    controls = [
        colour,
        dmc.SegmentedControl(id="compare-dims", data=["2D", "3D"], value="2D"),
        theme.note("Click a point to find it on both maps."),
        html.Div(id="compare-clear"),
    ]
    panes = html.Div([_pane(name, model) for name, model in PANES.items()], className="compare-row")
    return dmc.Paper([html.Div(controls, className="compare-controls"), panes], withBorder=True, p="md")


def register(app: Dash, services: Services) -> None:
    bind(app, "compare-colour", ids.COLOUR, stored="value ?? 'regions'")
    bind(app, "compare-dims", ids.DIMS, shown="value + 'D'", stored="parseInt(value)")
    for name in PANES:
        _register_choice(app, services, name)
        _register_map(app, services, name)
        _register_marks(app, services, name)

    @app.callback(Output("compare-colour", "data"), Input(ids.READY, "data"))
    def offer_colours(key: str | None) -> list[Any]:
        return colours.options(services.run(key)) if key else []

    @app.callback(Output("compare-clear", "children"), Input(ids.SELECTION, "data"))
    def offer_clearing(selection: Any) -> Component | None:
        return theme.setter("Clear the selection", selection=None) if selection else None


def headline_figures(figures: pd.DataFrame, model: str, events: bool) -> list[Component]:
    """The paper's figures for one map."""
    if model not in figures.index:
        return [theme.note("The figures of this map appear once it has been tested, below.")]
    row = figures.loc[model]
    accuracy = (
        ("ranking", "Held-out ranking", map_studies.NDCG) if events else ("mae", "Error (MAE)", map_studies.ERROR)
    )
    shown = [_figure(row["near_is_liked"], ".0%", "Near means liked", map_studies.NEAR)]
    for side in colours.SIDES:
        gain = "" if pd.isna(row[f"gain_{side}"]) else f"{row[f'gain_{side}']:+.0%} vs DeepMF"
        shown.append(_figure(row[f"unpacking_{side}"], ".2f", f"Unpacking, {side}", map_studies.UNPACKING, gain))
    return [*shown, _figure(row[accuracy[0]], ".3f", *accuracy[1:])]


def _figure(value: float, spec: str, label: str, help: str, remark: str = "") -> Component:
    number = html.B("–" if pd.isna(value) else format(value, spec))
    return html.Div([html.Div([number, html.Small(remark)]), theme.explained(label, help)])


def _pane(name: str, model: str) -> Component:
    choice = _select(f"{name}-model", "Model", value=model, data=_choices(events=False), w=190)
    graph = plot(f"{name}-map", height="100%", buttons=False, doubleClick="autosize", plotGlPixelRatio=1)
    return html.Div(
        [
            html.Div([choice, export_buttons(f"{name}-map")], className="spread"),
            html.Div([graph, html.Div(id=f"{name}-message", className="compare-cover")], className="compare-map"),
            html.P(id=f"{name}-reading", className="note"),
            html.Div(id=f"{name}-figures", className="compare-figures"),
            dcc.Store(id=f"{name}-drawn"),
            dcc.Store(id=f"{name}-marks"),
        ],
        className="compare-pane",
    )


def _select(id: str, purpose: str, **settings: Any) -> Component:
    settings = {"aria-label": purpose, "data": [], "comboboxProps": {"shadow": "md"}} | settings
    return dmc.Select(id=id, allowDeselect=False, **settings)


def _choices(events: bool) -> list[Any]:
    return [{"value": model, "label": MODELS[model]} for model in models_for(events) if model in DRAWN]


def _register_choice(app: Dash, services: Services, name: str) -> None:
    @app.callback(
        Output(f"{name}-model", "data"),
        Output(f"{name}-model", "value"),
        Input(ids.READY, "data"),
        State(f"{name}-model", "value"),
    )
    def offer_models(key: str | None, model: str) -> Any:
        events = bool(key and services.run(key).ratings.events)
        return _choices(events), no_update if model in models_for(events) else PANES[name]

    @app.callback(
        Output(f"{name}-figures", "children"),
        Input(progress.STATE, "data"),
        Input(f"{name}-model", "value"),
        Input(ids.DIMS, "data"),
    )
    def show_figures(state: Progress | None, model: str, dims: int) -> Any:
        if not state:
            return no_update
        run = services.run(state["run"])
        return headline_figures(map_studies.figures(run, dims), model, run.ratings.events)


def _register_map(app: Dash, services: Services, name: str) -> None:
    @app.callback(
        Output(f"{name}-map", "figure"),
        Output(f"{name}-message", "children"),
        Output(f"{name}-reading", "children"),
        Output(f"{name}-drawn", "data"),
        [Input(progress.STATE, "data"), Input(f"{name}-model", "value"), Input(ids.VIEW, "data")],
        [Input(store, "data") for store in LOOK],
        State(f"{name}-drawn", "data"),
    )
    def draw(state: Progress | None, model: str, view: str, *values: Any) -> Any:
        dims, colour, highlight, webgl, before = values
        if not state or view != "compare" or model not in DRAWN:
            return no_update
        part = map_name(model, dims)
        drawn = {"standing": progress.standing(state, [part]), "look": [colour, highlight, webgl]}
        if drawn == before:
            return no_update
        if (message := _obstacle(state, model, dims, webgl)) is not None:
            return blank(), message, "", drawn
        run = services.run(state["run"])
        title = f"{MODELS[model]} of {run.dataset.name}"
        look = {"colour": colour, "highlight": highlight, "webgl": webgl}
        figure = map_figure(run, _embedding(run, model, dims), title=title, labels=False, **look)
        return figure, None, figure["layout"]["meta"]["caption"], drawn


def _obstacle(state: Progress, model: str, dims: int, webgl: bool) -> Component | None:
    if dims == 3 and not webgl:
        return theme.empty(
            "3D needs WebGL", "This browser has it turned off.", theme.setter("Show 2D", "button", dims=2)
        )
    if map_name(model, dims) in state["has"]:
        return None
    parts = [map_name(model, dims), figures_name(model, dims)]
    return progress.offer(state, parts, f"Trains and tests this model in {dims}D.", "Train this map")


def _register_marks(app: Dash, services: Services, name: str) -> None:
    app.clientside_callback(
        ClientsideFunction("compare", "mark"), Input(f"{name}-marks", "data"), State(f"{name}-map", "id")
    )

    @app.callback(
        Output(f"{name}-marks", "data"),
        [Input(store, "data") for store in (f"{name}-drawn", ids.SELECTION, ids.VIEW)],
        [State(store, "data") for store in (ids.READY, ids.DIMS, ids.NU)],
        State(f"{name}-model", "value"),
    )
    def mark(_drawn: Any, selection: Any, view: str, key: str | None, dims: int, nu: float | None, model: str) -> Any:
        if view != "compare":
            return no_update
        run = services.run(key) if key and selection else None
        if run is None or model not in DRAWN or not run.has(map_name(model, dims)):
            return {}
        found = marks(run, _embedding(run, model, dims), selection, nu=nu)
        return found if model == "taste" else found | {"outlines": []}  # a lasso is a place on the taste map only


def _embedding(run: Run, model: str, dims: int) -> Embedding:
    return Embedding.from_part(run.read(map_name(model, dims)))
