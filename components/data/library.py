"""The stored data sets: their list, and the chosen one with its summary and training."""

import time
from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, State, dcc, html, set_props
from dash.development.base_component import Component

from components import ids, theme, training
from components.data import summary
from components.data.adding import OPENED, picker
from components.training import actions
from components.training.runs import DATASET
from data.errors import DataError, StoreError
from data.reading.summary import as_json
from data.store import Entry
from server.services import Services

LIST, DETAILS, CHANGED, TRAINING = "data-list", "data-details", "data-changed", "data-training"
NEW_NAME, BUTTONS = "data-new-name", "data-set"
LONGEST_NAME = 100


def listing() -> Component:
    return dmc.Paper([html.H2("Data sets", className="panel-title"), html.Div(id=LIST)], withBorder=True, p="md")


def details() -> Component:
    stores = [dcc.Store(id=DATASET), dcc.Store(id=CHANGED)]
    trainer = html.Div([dmc.Divider(my="md"), training.panel()], id=TRAINING, hidden=True)
    return dmc.Paper([html.Div(id=DETAILS), trainer, *stores], withBorder=True, p="lg")


def register(app: Dash, services: Services) -> None:
    store = services.store

    @app.callback(Output(DATASET, "data"), Input(OPENED, "data"), prevent_initial_call=True)
    def follow(opened: dict[str, Any]) -> str | None:
        try:
            return store.run_facts(opened.get("run") or "")["dataset"]
        except StoreError:
            return _newest(services)

    @app.callback(
        Output(LIST, "children"),
        Output(DETAILS, "children"),
        Output(TRAINING, "hidden"),
        *(Input(id, "data") for id in (DATASET, OPENED, CHANGED)),
        prevent_initial_call=True,
    )
    def show(chosen: str | None, *_: Any) -> Any:
        entries = store.datasets()
        rows = [_row(entry, entry.key == chosen) for entry in entries] or theme.note("None yet.")
        if chosen not in [entry.key for entry in entries]:
            advice = "Add your files or try a sample." if services.can_edit() else "Ask an editor to add one."
            return rows, theme.empty("No data set is chosen", "Choose one in the list." if entries else advice), True
        try:
            facts = as_json(store.dataset(str(chosen)))
        except StoreError as error:
            mend = [_delete_button(str(chosen))] if services.can_edit() else []
            return rows, theme.empty("This data set cannot be opened", str(error), *mend), True
        return rows, [_heading(services, str(chosen), facts["name"]), *summary.of(facts)], False

    @app.callback(
        Input(NEW_NAME, "n_submit"),
        Input(f"{NEW_NAME}-save", "n_clicks"),
        State(NEW_NAME, "value"),
        State(DATASET, "data"),
        prevent_initial_call=True,
    )
    def rename(submits: int | None, clicks: int | None, name: Any, key: str) -> None:
        if submits or clicks:
            services.require_editor()
            store.rename_dataset(key, checked_name(name))
            set_props(CHANGED, {"data": time.time()})

    @app.callback(actions.clicks(BUTTONS), State(ids.RUN, "data"), prevent_initial_call=True)
    def delete(_clicks: list[int | None], run: str | None) -> None:
        _, key = actions.pressed()
        services.require_editor()
        store.delete_dataset(key)
        if not store.has_run(run or ""):
            set_props(ids.RUN, {"data": services.opening})
        set_props(DATASET, {"data": _newest(services)})


def checked_name(name: Any) -> str:
    if not (text := " ".join(str(name or "").split())):
        raise DataError("Type a name for the data set.")
    return text[:LONGEST_NAME]


def _newest(services: Services) -> str | None:
    return next((entry.key for entry in services.store.datasets()), None)


def _row(entry: Entry, chosen: bool) -> Component:
    facts = entry.facts
    if entry.problem:
        label = [html.Strong("Cannot be opened"), html.Small("Choose it to see why")]
    else:
        added = time.strftime("%d %b %Y", time.localtime(facts["created"]))
        sizes = [theme.count(facts["users"], "user"), theme.count(facts["items"], "item"), added]
        label = [html.Strong(facts["name"]), html.Small(" · ".join(sizes))]
    return theme.setter(label, "data-row chosen" if chosen else "data-row", **{DATASET: entry.key})


def _heading(services: Services, key: str, name: str) -> Component:
    replace = picker("Replace with newer files", "data-action", replaces=key)
    buttons = [_rename_button(name), replace, _delete_button(key)] if services.can_edit() else []
    return html.Div([html.H2(name, className="panel-title"), dmc.Group(buttons, gap=4)], className="data-heading")


def _rename_button(name: str) -> Component:
    field = dmc.TextInput(id=NEW_NAME, label="New name", value=name, debounce=True, w=260)
    return _asking("Rename", dmc.Group([field, dmc.Button("Save", id=f"{NEW_NAME}-save")], align="end", gap="xs"))


def _delete_button(key: str) -> Component:
    warning = dmc.Text("Its maps go with it, and links to them stop working.", size="sm")
    confirm = actions.button(BUTTONS, "delete", key, "Delete this data set", color="red", variant="filled")
    return _asking("Delete data set", dmc.Stack([warning, confirm], gap="xs"))


def _asking(label: str, question: Component) -> Component:
    target = dmc.PopoverTarget(html.Button(label, className="data-action"))
    return dmc.Popover(
        [target, dmc.PopoverDropdown(question)], shadow="md", withArrow=True, trapFocus=True, keepMounted=True
    )
