"""The panel beside the map: an overview, or whatever is selected."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, html
from dash.development.base_component import Component

from components.answers import item, kinds
from components.answers.answer import Viewing
from components.explore import neighbours
from components.state import ids
from components.state.link import read_selection
from components.widgets import theme
from components.widgets.controls import bind
from models.analysis.items import baskets
from models.analysis.selection import ItemSelection
from server.services import Services

TABS = {"similar": "Similar {items}", "basket": "Bought together", "fans": "{Fans} and audience"}


def layout() -> Component:
    tabs = [
        dmc.TabsList([dmc.TabsTab(theme.worded(label), value=name) for name, label in TABS.items()], grow=True),
        dmc.TabsPanel(neighbours.layout(), value="similar"),
        dmc.TabsPanel(html.Div(id="item-basket"), value="basket"),
        dmc.TabsPanel(html.Div(id="item-fans"), value="fans"),
    ]
    parts = [
        theme.setter("← Overview", "link back", selection=None),
        html.Div(id="panel-body"),
        html.Div(dmc.Tabs(tabs, id="item-tabs", value="similar"), className="item-tabs"),
    ]
    return html.Aside(parts, id="panel", className="nothing", tabIndex=-1)


def register(app: Dash, services: Services) -> None:
    neighbours.register(app, services)
    bind(app, "item-tabs", ids.TAB)

    @app.callback(
        Output("panel-body", "children"),
        Output("panel", "className"),
        Output("item-basket", "children"),
        Output("item-fans", "children"),
        Input(ids.READY, "data"),
        Input(ids.SELECTION, "data"),
        Input(ids.TAB, "data"),
        Input(ids.REVISION, "data"),
    )
    def show(key: str | None, selected: Any, tab: str, _revision: str) -> tuple[Any, ...]:
        if key is None:
            return None, "nothing", None, None
        run, selection = services.run(key), read_selection(selected)
        body = kinds.panel(run, selection, Viewing(tab=tab, edit=services.can_edit()))
        if not isinstance(selection, ItemSelection):
            return body, selection.kind if selection else "nothing", None, None
        basket = item.bought_with(run, selection.row) if tab == "basket" else None
        fans = item.sections(run, selection.row) if tab == "fans" else None
        return body, "item" if baskets.unit(run) or basket else "item no-baskets", basket, fans
