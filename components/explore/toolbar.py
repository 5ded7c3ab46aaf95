"""Search, colour, 2D or 3D, and export."""

from typing import Any

import dash_mantine_components as dmc
from dash import ClientsideFunction, Dash, Input, Output, State, html
from dash.development.base_component import Component

from components.answers import view as answers
from components.figures import colours
from components.state import ids
from components.widgets import theme, wording
from components.widgets.controls import bind, select
from components.widgets.plots import export_buttons
from data.history.dataset import SIDES, Side
from data.store.runs import Run
from data.words import count, words_for
from models.analysis.items.search import search
from models.analysis.selection import point
from models.core.attributes import evidence
from server.services import Services

FOUND: dict[Side, int] = {"items": 8, "users": 4}
OTHER_SIDES = "['users', 'items'].filter(side => !value.includes(side))"


def layout() -> Component:
    chips = [
        dmc.Chip(wording.text(f"{{{side.capitalize()}}}"), value=side, variant="light", radius="md") for side in SIDES
    ]
    menu = [dmc.MenuTarget(dmc.Button("More", id="more", variant="default")), dmc.MenuDropdown(answers.actions())]
    controls = [
        _select(
            "search",
            "Search names, ids",
            searchable=True,
            filter={"function": "unfiltered"},
            leftSection=html.Span(className="icon search"),
            rightSection=html.Span(),
            maxDropdownHeight=480,
            comboboxProps={"width": 440, "position": "bottom-start", "shadow": "md"},
        ),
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
        dmc.SegmentedControl(id="dimensions", data=["2D", "3D"], value="2D"),
        export_buttons(ids.MAP),
        dmc.Menu(menu, position="bottom-end", shadow="md", keepMounted=True),
    ]
    return html.Div(controls, id="toolbar")


def matches(run: Run, query: str) -> list[dict[str, Any]]:
    """The data of the search box."""
    groups, words = [], words_for(run.dataset.kind)
    for side, limit in FOUND.items():
        names, likes = getattr(run.dataset, side)["name"], evidence(run, side)
        noun = words.fan if side == "items" else words.pair
        found = [
            {"value": theme.as_json(point(side, row)), "label": f"{names.iat[row]} · {count(likes[row], noun)}"}
            for row in search(run, side, query, limit)
        ]
        groups += [{"group": getattr(words, side).capitalize(), "items": found}] if found else []
    return groups


def register(app: Dash, services: Services) -> None:
    bind(app, "colour-by", ids.COLOUR, stored="value ?? 'regions'")
    bind(app, "highlight-one", ids.HIGHLIGHT)
    bind(app, "sides", ids.HIDDEN, shown=OTHER_SIDES, stored=f"value.length ? {OTHER_SIDES} : []")
    bind(app, "dimensions", ids.DIMS, shown="value + 'D'", stored="parseInt(value)")
    app.clientside_callback(ClientsideFunction("explore", "found"), Input("search", "value"))

    @app.callback(
        Output("search", "data"),
        Output("search", "nothingFoundMessage"),
        Input("search", "searchValue"),
        State(ids.READY, "data"),
    )
    def suggest(query: str | None, key: str | None) -> tuple[list[Any], str | None]:
        if not (key and query and query.strip()):
            return [], None
        return matches(services.run(key), query), "Nothing has that name or id. Try fewer words."

    @app.callback(Output("colour-by", "data"), Input(ids.READY, "data"), Input(ids.REVISION, "data"))
    def offer_colours(key: str | None, _revision: str) -> list[Any]:
        return colours.options(services.run(key)) if key else []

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
