"""The Data view. While files are being checked, their preview takes the place of the library."""

import dash_mantine_components as dmc
from dash import Dash, Input, Output, dcc, html
from dash.development.base_component import Component

from components.data import adding, library, preview, versions
from components.state import ids
from server.services import Services

LIBRARY = "data-library"


def layout() -> Component:
    shelf = dmc.Stack([adding.layout(), library.listing()])
    browsing = html.Div([shelf, library.details()], id=LIBRARY, className="data-columns")
    return html.Div([adding.progress(), browsing, preview.layout(), dcc.Store(id=adding.OPENED)])


def register(app: Dash, services: Services) -> None:
    for part in (adding, library, preview, versions):
        part.register(app, services)
    app.clientside_callback(
        "(view, run) => view === 'data' ? {run, time: Date.now()} : dash_clientside.no_update",
        Output(adding.OPENED, "data"),
        Input(ids.VIEW, "data"),
        Input(ids.RUN, "data"),
    )
    app.clientside_callback(
        "upload => [Boolean(upload), !upload]",
        Output(LIBRARY, "hidden"),
        Output(preview.PREVIEW, "hidden"),
        Input(adding.UPLOAD, "data"),
    )
