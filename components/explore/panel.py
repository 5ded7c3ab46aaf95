"""The panel beside the map: an overview, or whatever is selected."""

from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import ClientsideFunction, Dash, Input, Output, html
from dash.development.base_component import Component

from components.answers import view as answers
from components.explore import neighbours
from components.state import ids
from components.widgets import theme, wording
from components.widgets.controls import bind
from data.store.runs import Run
from data.words import count, words_for
from models.analysis.customers import forecast_status
from models.analysis.items import baskets
from models.core.attributes import attributes
from server.services import Services

TABS = {"similar": "Similar {items}", "basket": "Bought together", "fans": "{Fans} and audience"}


def layout() -> Component:
    tabs = [
        dmc.TabsList([dmc.TabsTab(wording.text(label), value=name) for name, label in TABS.items()], grow=True),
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


def body(run: Run, selection: dict[str, Any] | None, *, edit: bool = False) -> Any:
    if selection is None:
        return answers.overview(run)
    if selection["kind"] == "group":
        return answers.group_panel(run, selection, edit=edit)
    if selection["kind"] == "campaign":
        return answers.campaign_panel(run, selection)
    if selection["kind"] == "user":
        return answers.user_panel(run, selection["row"])
    return _item_heading(run, selection["row"])


def register(app: Dash, services: Services) -> None:
    neighbours.register(app, services)
    bind(app, "item-tabs", ids.TAB)
    app.clientside_callback(ClientsideFunction("explore", "turnPage"), Input(ids.SELECTION, "data"))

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
    def show(key: str | None, selection: dict[str, Any] | None, tab: str, _revision: str) -> tuple[Any, ...]:
        if key is None:
            return None, "nothing", None, None
        run, kind = services.run(key), selection["kind"] if selection else "nothing"
        if not selection or kind != "item":
            return body(run, selection, edit=services.can_edit()), kind, None, None
        basket = answers.bought_with(run, selection["row"]) if tab == "basket" else None
        fans = answers.item_sections(run, selection["row"]) if tab == "fans" else None
        return body(run, selection), "item" if baskets.unit(run) or basket else "item no-baskets", basket, fans


def _item_heading(run: Run, row: int) -> list[Component]:
    items = run.dataset.items
    facts = [count(run.ratings.item_likes[row], words_for(run.dataset.kind).fan)]
    for attribute in attributes(run, "items").values():
        if not (attribute.activity or attribute.ordered):
            facts += [attribute.labels[place] for place in np.flatnonzero(attribute.counts(np.array([row])))]
    if forecast_status.stopped(run)[row]:
        facts.append("no longer sells")
    if items["id"].iat[row] != items["name"].iat[row]:
        facts.append(f"id\u00a0{items['id'].iat[row]}")
    return [html.H2(items["name"].iat[row], className="panel-title"), theme.note(" · ".join(facts))]
