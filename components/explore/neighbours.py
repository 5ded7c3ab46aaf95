"""The selected item's neighbours: the ν slider, the graph and the ranked list."""

from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import Dash, Input, Output, State, html, no_update
from dash.development.base_component import Component

from components import ids, tables, theme
from components.controls import bind
from components.figures import graph
from components.plots import export_buttons, plot
from data.runs import Run
from data.words import count
from models.analysis import similar
from models.analysis.listings import listing
from models.neighbours.lists import FEWEST_LIKES
from server.services import Services

STRENGTH = (
    "Strength says how much liking one item speaks for liking the other. It comes from the network's gradients "
    "(deep gradient-based neighbours, DGN). Only items at least as strong as the threshold ν are shown."
)


def layout() -> Component:
    heading = [theme.explained("Minimum strength (ν)", STRENGTH), html.Span(id="nu-count", role="status")]
    slider = dmc.Slider(id="nu-slider", updatemode="drag", size="sm", thumbLabel="Minimum strength", label=None)
    grow = dmc.Switch(id="grow-graph", label="Neighbours of neighbours", size="xs", checked=False)
    columns = [html.Span("Most similar first"), html.Span("Strength"), html.Span("Liked both")]
    shown = [
        html.Div(heading, className="spread"),
        slider,
        plot("graph", height=244, buttons=False),
        html.Div([grow, export_buttons("graph")], className="spread"),
        html.Div(columns, className="neighbour heading"),
        html.Div(id="neighbour-list"),
        tables.buttons("neighbours", "Export this list"),
    ]
    return html.Div([html.Div(id="no-neighbours"), html.Div(shown, id="neighbours")])


def why_none(run: Run, row: int) -> Component | None:
    """The reason that an item has no neighbours at any threshold, if it has none."""
    if len(similar.passing(run, row, None)[0]):
        return None
    likes = run.ratings.item_likes[row]
    if likes >= FEWEST_LIKES:
        return theme.empty("No similar items", "Its fans have no other likes in common. Try a better-known item.")
    advice = f"It has {count(likes, 'like')}. With fewer than {FEWEST_LIKES}, a list would be chance."
    return theme.empty("Too few likes to tell what is similar", f"{advice} Try a better-known item.")


def ranked(neighbours: pd.DataFrame, decimals: int) -> Any:
    if neighbours.empty:
        return theme.note("None is that strong. Move the slider to the left.")
    return [
        theme.setter(
            [each.name, html.Span(f"{each.strength:.{decimals}f}"), html.Span(f"{each.both:,}")],
            "neighbour",
            selection={"kind": "item", "row": each.row},
        )
        for each in neighbours.itertuples()
    ]


def register(app: Dash, services: Services) -> None:
    bind(app, "grow-graph", ids.GROW, prop="checked")
    bind(app, "nu-slider", ids.NU, shown="value ?? 0")

    @app.callback([Output("nu-slider", name) for name in ("min", "max", "step", "precision")], Input(ids.READY, "data"))
    def fit_slider(key: str | None) -> Any:
        if key is None:
            return no_update
        run = services.run(key)
        return *similar.nu_range(run), 10 ** -similar.decimals(run), similar.decimals(run)

    @app.callback(
        Output("graph", "figure"),
        Output("neighbour-list", "children"),
        Output("nu-count", "children"),
        Output("no-neighbours", "children"),
        [Input(name, "data") for name in (ids.READY, ids.SELECTION, ids.NU, ids.GROW)],
    )
    def show(key: str | None, selection: dict[str, Any] | None, nu: float | None, grow: bool) -> Any:
        if not (key and selection and selection["kind"] == "item"):
            return no_update
        run, row = services.run(key), selection["row"]
        if (reason := why_none(run, row)) is not None:
            return no_update, None, "", reason
        names, found, decimals = run.dataset.items["name"], similar.table(run, row, nu), similar.decimals(run)
        figure = graph.tree(names, row, similar.further(run, row, nu)) if grow else graph.star(names, row, found)
        threshold = similar.nu_range(run)[0] if nu is None else nu
        shown = f"{len(found)} of {len(similar.passing(run, row, None)[0])} at {threshold:.{decimals}f} or more"
        return figure, ranked(found, decimals), shown, None

    def export(key: str, selection: dict[str, Any], nu: float | None) -> tuple[str, pd.DataFrame]:
        run = services.run(key)
        found = similar.table(run, selection["row"], nu)
        table = listing(run, "items", found["row"].to_numpy(), strength=found["strength"], liked_both=found["both"])
        return f"similar to {run.dataset.items['name'].iat[selection['row']]}", table

    tables.register(app, "neighbours", export, *(State(name, "data") for name in (ids.READY, ids.SELECTION, ids.NU)))
