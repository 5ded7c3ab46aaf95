"""The Explore view's layout, and when there is enough of a run to show."""

from typing import Any

from dash import Dash, Input, Output, State, dcc, html, no_update
from dash.development.base_component import Component

from components import ids
from components.explore import map, panel, toolbar
from data.errors import StoreError
from models.parts import FIRST
from server.services import Services


def layout() -> Component:
    stage = html.Div([map.layout(), panel.layout()], className="stage")
    return html.Div([dcc.Store(id=ids.READY), toolbar.layout(), stage], id="explore", className="waiting")


def register(app: Dash, services: Services) -> None:
    for part in (toolbar, map, panel):
        part.register(app, services)

    @app.callback(
        Output(ids.READY, "data"),
        Output("explore", "className"),
        Input(ids.RUN, "data"),
        Input(ids.PARTS, "data"),
        State(ids.READY, "data"),
    )
    def check(key: str | None, _parts: Any, before: str | None) -> Any:
        try:
            ready = key if key and all(services.run(key).has(name) for name in FIRST) else None
        except StoreError:
            ready = None
        return no_update if ready == before else (ready, "" if ready else "waiting")
