"""The selected item's neighbours: the ν slider, the graph and the ranked list."""

from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html, no_update
from dash.development.base_component import Component

from components.answers import item
from components.figures.graph import graph
from components.state import ids
from components.state.link import read_selection
from components.widgets import tables, theme
from components.widgets.controls import FOLLOW, bind
from components.widgets.plots import export_buttons
from data.store.runs import Run
from data.words import words_for
from models.analysis.items import similar
from models.analysis.selection import ItemSelection
from server.services import Services

STRENGTH = (
    "Strength says how much having {liked} one {item} speaks for the other. Under each name is what the link rests on. "
    "Only {items} at least as strong as the threshold ν are shown."
)


def layout() -> Component:
    heading = [theme.explained("How closely related", theme.worded(STRENGTH)), html.Span(id="nu-count", role="status")]
    slider = dmc.Slider(id="nu-slider", size="sm", thumbLabel="How closely related", label=None)
    ends = [html.Span(id="nu-loose"), html.Span(id="nu-close")]
    grow = dmc.Switch(id="grow-graph", label="Their neighbours too", size="xs", checked=False)
    enlarge = theme.setter("Enlarge", "link enlarge", large=True)
    columns = [html.Span("Most similar first"), html.Span("Strength")]
    shown = [
        html.Div(heading, className="spread"),
        slider,
        html.Div(ends, className="spread slider-ends"),
        html.Div(id="graph", className="graph"),
        html.Div([grow, enlarge, export_buttons("graph")], className="spread"),
        html.Div(columns, className="neighbour heading"),
        html.Div(id="neighbour-list"),
        tables.buttons("neighbours", "Export this list"),
    ]
    stores = [dcc.Store(id="graph-data"), dcc.Store(id="nu-range")]
    return html.Div([*stores, html.Div(id="no-neighbours"), html.Div(shown, id="neighbours")])


def enlarged() -> Component:
    """Lies over the map while the graph is enlarged."""
    heading = html.Div([html.H2(), theme.setter("Back to the map", "button", large=False)], className="spread")
    return html.Div([heading, html.Div(id="large-graph", className="graph")], id="enlarged", hidden=True)


def why_none(run: Run, row: int) -> Component | None:
    """The reason that an item has no neighbours at any threshold, if it has none."""
    if len(similar.passing(run, row, similar.EVERY)[0]):
        return None
    return theme.empty(f"No similar {words_for(run.dataset.kind).items} can be named", similar.why_none(run, row))


def ranked(run: Run, neighbours: pd.DataFrame) -> list[Component]:
    if neighbours.empty:
        return [theme.note("None is that closely related. Move the slider to the left.")]
    entries = []
    for each in neighbours.to_dict("records"):
        selection, caveat = ItemSelection(row=each["row"]), item.caveat(run, each["row"])
        basis = html.Small([each["basis"], html.Em(caveat)] if caveat else each["basis"])
        strength = html.Span(f"{each['strength']:.{similar.decimals(run)}f}")
        entries.append(
            theme.setter([html.Div(selection.title(run)), strength, basis], "neighbour", selection=selection)
        )
    return entries


def register(app: Dash, services: Services) -> None:
    bind(app, "grow-graph", ids.GROW, prop="checked")
    _register_slider(app)
    app.clientside_callback(
        ClientsideFunction("graph", "show"), [Input(name, "data") for name in ("graph-data", ids.LARGE, ids.TAB)]
    )

    @app.callback(
        Output("graph-data", "data"),
        Output("nu-range", "data"),
        Output("neighbour-list", "children"),
        Output("nu-count", "children"),
        Output("no-neighbours", "children"),
        [Input(name, "data") for name in (ids.READY, ids.SELECTION, ids.NU, ids.GROW, ids.REVISION)],
        State("nu-range", "data"),
    )
    def show(key: str | None, selected: Any, nu: float | None, grow: bool, _: str, before: Any) -> Any:
        selection = read_selection(selected)
        if not (key and isinstance(selection, ItemSelection)):
            return None, no_update, no_update, no_update, no_update
        run, row = services.run(key), selection.row
        if (reason := why_none(run, row)) is not None:
            return None, no_update, None, "", reason
        found, decimals = similar.table(run, row, nu), similar.decimals(run)
        slider = [*similar.nu_range(run, row), similar.threshold(run, row, None), decimals]
        listed = len(similar.passing(run, row, similar.EVERY)[0])
        status = f"{len(found)} of {listed} at ν ≥ {similar.threshold(run, row, nu):.{decimals}f}"
        drawn = graph(run, row, nu, grow=grow)
        credit = theme.note(words_for(run.dataset.kind).fill(similar.credit(run)))
        entries = [*ranked(run, found), credit]
        return drawn, no_update if slider == before else slider, entries, status, None


def _register_slider(app: Dash) -> None:
    """`nu-range` holds the item's least, greatest and opening ν, and their decimals."""
    app.clientside_callback(
        ClientsideFunction("explore", "fitSlider"),
        [Output("nu-slider", name) for name in ("min", "max", "step", "precision")],
        [Output(name, "children") for name in ("nu-loose", "nu-close")],
        Input("nu-range", "data"),
    )
    bind(app, "nu-slider", ids.NU, shown="value ?? tastemap.get('nu-range')?.[2]")
    app.clientside_callback(FOLLOW, Input("nu-range", "data"))
