"""The toolbar above, the map on the left and the panel on the right."""

from dash import Dash, dcc, html
from dash.development.base_component import Component

from components.explore import map, notices, panel, readiness, toolbar
from components.state import ids
from server.services import Services


def layout() -> Component:
    stores = [dcc.Store(id=name) for name in (ids.READY, readiness.DRAWABLE, ids.REVISION)]
    stage = html.Div([map.layout(), panel.layout()], className="stage")
    return html.Div([*stores, notices.layout(), toolbar.layout(), stage], id="explore", className="waiting")


def register(app: Dash, services: Services) -> None:
    for part in (readiness, toolbar, map, panel, notices):
        part.register(app, services)
