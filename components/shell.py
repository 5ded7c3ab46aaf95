"""The page: its header, the three views and the stores that they share."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, dcc, html
from dash.development.base_component import Component

from components import address, ids, theme, training
from components.answers import view as answers
from components.compare import view as compare
from components.controls import bind
from components.data import view as data
from components.explore import view as explore
from components.link import VIEWS
from data.errors import StoreError
from server.services import Services


def layout() -> Component:
    views = {"explore": explore.layout(), "compare": compare.layout(), "data": data.layout()}
    page = [
        _header(),
        *address.layout(),
        dcc.Store(id=ids.ARTIFACTS),
        html.Main([html.Div(html.Div(view), id=f"{name}-view", className="view") for name, view in views.items()]),
        answers.layout(),
    ]
    return dmc.MantineProvider(html.Div(page, id="shell"), theme=theme.MANTINE, forceColorScheme="light")


def register(app: Dash, services: Services) -> None:
    for part in (address, training, explore, answers, compare, data):
        part.register(app, services)
    bind(app, "views", ids.VIEW)
    app.clientside_callback(
        f"view => {list(VIEWS)}.map(name => name === view ? 'view shown' : 'view')",
        [Output(f"{name}-view", "className") for name in VIEWS],
        Input(ids.VIEW, "data"),
    )

    @app.callback(Output("showing", "children"), Input(ids.RUN, "data"), Input(ids.VIEW, "data"))
    def showing(key: str | None, _view: str) -> list[Any]:
        return [*_dataset(services, key), *_account(services)]


def _dataset(services: Services, key: str | None) -> list[Any]:
    try:
        dataset = services.run(key).dataset if key else None
    except StoreError:
        dataset = None
    if dataset is None:
        return []
    pairs = theme.count(len(dataset.pairs), "rating" if dataset.kind == "ratings" else "like")
    sizes = [theme.count(len(dataset.users), "user"), theme.count(len(dataset.items), "item"), pairs]
    badge = dmc.Badge("Generated data", variant="light", color="gray") if dataset.generated else None
    return [theme.setter(dataset.name, "dataset-name", view="data"), badge, html.Span(" · ".join(sizes))]


def _account(services: Services) -> list[Component]:
    account = services.account()
    if account is None:
        return []
    return [html.Form(html.Button(f"Sign out {account.name}", className="link"), action="logout", method="post")]


def _header() -> Component:
    tabs = dmc.TabsList([dmc.TabsTab(name.capitalize(), value=name) for name in VIEWS])
    start = [html.H1("Tastemap"), dmc.Tabs(tabs, id="views", value=VIEWS[0])]
    return html.Header([*start, html.Div(id="showing"), training.status()], id="header")
