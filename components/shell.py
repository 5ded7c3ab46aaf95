"""The page: its header, the views and the stores that they share."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, dcc, html
from dash.development.base_component import Component

from components import training
from components.answers import view as answers
from components.compare import view as compare
from components.data import view as data
from components.explore import view as explore
from components.state import address, ids
from components.state.link import VIEWS
from components.trends import view as trends
from components.widgets import controls, theme
from components.widgets.controls import bind
from data.errors import StoreError
from data.words import count, words_for
from models.analysis import sales
from server.services import Services


def layout() -> Component:
    views = {"explore": explore.layout(), "trends": trends.layout(), "compare": compare.layout(), "data": data.layout()}
    page = [
        _header(),
        training.strip(),
        *address.layout(),
        dcc.Store(id=ids.ARTIFACTS),
        html.Main([html.Div(html.Div(view), id=f"{name}-view", className="view") for name, view in views.items()]),
        answers.layout(),
    ]
    return dmc.MantineProvider(html.Div(page, id="shell"), theme=theme.MANTINE, forceColorScheme="light")


def register(app: Dash, services: Services) -> None:
    for module in (address, controls, theme, training, explore, answers, trends, compare, data):
        module.register(app, services)
    bind(app, "views", ids.VIEW)
    app.clientside_callback(
        f"view => {list(VIEWS)}.map(name => name === view ? 'view shown' : 'view')",
        [Output(f"{name}-view", "className") for name in VIEWS],
        Input(ids.VIEW, "data"),
    )

    @app.callback(Output("showing", "children"), [Input(id, "data") for id in (ids.RUN, ids.VIEW, training.CHANGED)])
    def showing(key: str | None, *_: Any) -> list[Any]:
        return [*_dataset(services, key), *_account(services)]


def _dataset(services: Services, key: str | None) -> list[Any]:
    try:
        run = services.run(key or "")
        dataset, name = run.dataset, services.store.dataset_of(run.version).name
    except StoreError:
        return []
    words = words_for(dataset.kind)
    sizes = [count(len(dataset.users), words.user), count(int(dataset.sold.sum()), words.item), sales.volume(run)]
    badge = dmc.Badge("Generated data", variant="light", color="gray", flex="none") if dataset.generated else None
    return [theme.setter(name, "dataset-name", view="data"), badge, html.Span(" · ".join(sizes), className="sizes")]


def _account(services: Services) -> list[Component]:
    account = services.account()
    if account is None:
        return []
    return [html.Form(html.Button(f"Sign out {account.name}", className="link"), action="logout", method="post")]


def _header() -> Component:
    tabs = dmc.TabsList([dmc.TabsTab(name.capitalize(), value=name) for name in VIEWS])
    start = [html.H1("Tastemap"), dmc.Tabs(tabs, id="views", value=VIEWS[0])]
    return html.Header([*start, html.Div(id="showing"), training.status()], id="header")
