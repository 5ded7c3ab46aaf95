"""The bar above the map: search, colour, what is drawn, 2D or 3D, and export."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, html
from dash.development.base_component import Component

from components.answers import view as answers
from components.explore import search
from components.figures import colours
from components.state import ids
from components.widgets import theme
from components.widgets.controls import bind, select
from components.widgets.plots import export_buttons
from data.history.dataset import SIDES
from server.services import Services

UNSOLD = "Also draw those that only the catalogue lists, or that only guests have bought"
OTHER_SIDES = "['users', 'items'].filter(side => !value.includes(side))"


def layout() -> Component:
    chips = [
        dmc.Chip(theme.worded(f"{{{side.capitalize()}}}"), value=side, variant="light", radius="md") for side in SIDES
    ]
    unsold = dmc.Chip("Unsold", id="draw-unsold", checked=False, variant="light", radius="md")
    menu = [dmc.MenuTarget(dmc.Button("More", id="more", variant="default")), dmc.MenuDropdown(answers.actions())]
    controls = [
        html.Div(search.layout(), className="search"),
        _select(
            "colour-by",
            "Colour by",
            value=colours.REGIONS,
            allowDeselect=False,
            leftSection="Colour",
            leftSectionWidth=62,
            maxDropdownHeight=520,
        ),
        _select("highlight-one", "Highlight one", searchable=True, clearable=True, limit=100),
        html.Div(className="spacer"),
        dmc.Group(dmc.ChipGroup(chips, id="sides", multiple=True, value=list(SIDES)), gap=6, wrap="nowrap"),
        html.Div(unsold, id="unsold-choice", hidden=True, title=UNSOLD),
        dmc.SegmentedControl(id="dimensions", data=["2D", "3D"], value="2D"),
        export_buttons(ids.MAP),
        dmc.Menu(menu, position="bottom-end", shadow="md", keepMounted=True),
    ]
    return html.Div(controls, id="toolbar")


def register(app: Dash, services: Services) -> None:
    bind(app, "colour-by", ids.COLOUR, stored="value ?? 'regions'")
    bind(app, "highlight-one", ids.HIGHLIGHT)
    bind(app, "sides", ids.HIDDEN, shown=OTHER_SIDES, stored=f"value.length ? {OTHER_SIDES} : []")
    bind(app, "draw-unsold", ids.UNSOLD, prop="checked")
    bind(app, "dimensions", ids.DIMS, shown="value + 'D'", stored="parseInt(value)")
    search.register(app, services)

    @app.callback(
        Output("colour-by", "data"),
        Output("unsold-choice", "hidden"),
        Output("draw-unsold", "children"),
        Input(ids.READY, "data"),
        Input(ids.REVISION, "data"),
    )
    def offer_choices(key: str | None, _revision: str) -> tuple[list[Any], bool, str]:
        if key is None:
            return [], True, ""
        run = services.run(key)
        unsold = int((~run.dataset.sold).sum())
        return colours.options(run), not unsold, f"{unsold:,} {'unsold' if run.ratings.events else 'unrated'}"

    @app.callback(
        Output("highlight-one", "data"),
        Output("highlight-one", "display"),
        Input(ids.READY, "data"),
        Input(ids.COLOUR, "data"),
    )
    def offer_labels(key: str | None, colour: str) -> tuple[list[str], str]:
        found = colours.chosen(services.run(key), colour) if key else None
        return (found[1].labels, "block") if found else ([], "none")


def _select(id: str, purpose: str, **settings: Any) -> Component:
    return html.Div(select(id, purpose, **settings), className=id)
