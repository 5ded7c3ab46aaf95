"""For editors: erasing a customer who has asked for it."""

from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Dash, Input, Output, State, dcc, html, set_props
from dash.development.base_component import Component

from components.state import ids
from components.training import CHANGED
from components.widgets import theme
from data.store.runs import Run
from data.words import clipped, words_for
from models import workflows
from server.faults import notify
from server.services import Services

CONFIRM, WHO = "erase-confirm", "erase-who"


def form(run: Run, row: int) -> Component:
    """Folded away until it is asked for. It holds the customer's id, since rows move when someone is erased."""
    id, name = run.dataset.users.loc[row, ["id", "name"]]
    noun = words_for(run.dataset.kind).user
    button = dmc.Button(f"Erase {clipped(name, 30)} for good", id={"erase": CONFIRM}, size="xs", color="red")
    parts = [
        html.Summary(f"Erase this {noun}", className="link"),
        theme.note(workflows.erasure_warning(run.dataset, 1)),
        button,
        dcc.Store(id={"erased": WHO}, data=id),
    ]
    return html.Details(parts, className="editing", key=f"{run.key} {id}")


def register(app: Dash, services: Services) -> None:
    @app.callback(
        Input({"erase": ALL}, "n_clicks"),
        State({"erased": ALL}, "data"),
        State(ids.RUN, "data"),
        running=[(Output({"erase": ALL}, "loading"), True, False)],
    )
    def erase(clicks: list[int | None], wanted: list[Any], key: str) -> None:
        if not any(clicks):
            return
        services.require_editor()
        store = services.store
        dataset = store.dataset_of(store.run_facts(key)["version"]).id
        if user_ids := workflows.customers_to_erase(store, dataset, [str(each) for each in wanted]):
            notify(workflows.erase(store, dataset, user_ids))
        set_props(ids.SELECTION, {"data": None})
        set_props(CHANGED, {"data": store.stamp()})
