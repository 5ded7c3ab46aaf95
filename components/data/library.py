"""The stored data sets: their list, and the chosen one with its summary, versions and training."""

import time
from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, State, dcc, html, no_update, set_props
from dash.development.base_component import Component

from components import training
from components.data import summary, versions
from components.data.adding import OPENED, picker
from components.state import ids
from components.training import rows, runs
from components.training.poll import CHANGED
from components.training.runs import VERSION
from components.widgets import theme
from data.errors import DataError, StoreError
from data.history.dataset import Dataset
from data.reading.summary import as_json
from data.store import DatasetEntry
from models import workflows
from server.services import Services

DATASET = "data-shown"
"""
The Store of the id of the data set that is shown: the one that the viewer has chosen, or else that of the open map.
It is "" once that is deleted, so that no other takes its place.
"""

LIST, DETAILS, TRAINING = "data-list", "data-details", "data-training"
NEW_NAME, BUTTONS = "data-new-name", "data-set"
LONGEST_NAME = 100


def listing() -> Component:
    return dmc.Paper([html.H2("Data sets", className="panel-title"), html.Div(id=LIST)], withBorder=True, p="md")


def details() -> Component:
    stores = [dcc.Store(id=DATASET), dcc.Store(id=VERSION)]
    trainer = html.Div([dmc.Divider(my="md"), training.panel()], id=TRAINING, hidden=True)
    return dmc.Paper([html.Div(id=DETAILS), trainer, *stores], withBorder=True, p="lg")


def register(app: Dash, services: Services) -> None:
    store = services.store

    @app.callback(Output(DATASET, "data"), Input(OPENED, "data"), Input(ids.DATASET, "data"), State(DATASET, "data"))
    def follow(opened: dict[str, Any] | None, chosen: str | None, shown: str | None) -> Any:
        if opened is None:
            return no_update
        if chosen:
            return chosen
        try:
            return store.dataset_of(store.run_facts(opened.get("run") or "")["version"]).id
        except StoreError:
            return next((entry.id for entry in store.datasets()), None) if shown is None else shown

    @app.callback(
        Output(LIST, "children"),
        Output(DETAILS, "children"),
        Output(TRAINING, "hidden"),
        Output(VERSION, "data"),
        *(Input(id, "data") for id in (DATASET, OPENED, CHANGED)),
        State(VERSION, "data"),
    )
    def show(chosen: str | None, _opened: Any, _changed: Any, before: str | None) -> Any:
        entries = store.datasets()
        rows = [_row(entry, entry.id == chosen) for entry in entries] or theme.note("None yet.")
        entry = next((entry for entry in entries if entry.id == chosen), None)
        if entry is None:
            advice = "Add your files or try a sample." if services.can_edit() else "Ask an editor to add one."
            advice = "Choose one in the list." if entries else advice
            return rows, theme.empty("No data set is chosen", advice), True, None
        version, history = entry.current.key, versions.listing(services, entry)
        try:
            dataset = store.dataset(version)
        except StoreError as error:
            mend = [_delete_button(services, entry)] if services.can_edit() else []
            return rows, [theme.empty("This data set cannot be opened", str(error), *mend), history], True, None
        body = [_heading(services, entry), *_lack(dataset), *summary.describe(as_json(dataset)), history]
        return rows, body, False, no_update if version == before else version

    @app.callback(
        Input(NEW_NAME, "n_submit"),
        Input(f"{NEW_NAME}-save", "n_clicks"),
        State(NEW_NAME, "value"),
        State(DATASET, "data"),
    )
    def rename(submits: int | None, clicks: int | None, name: Any, id: str) -> None:
        if submits or clicks:
            services.require_editor()
            store.rename_dataset(id, checked_name(name))
            runs.changed(services)

    @app.callback(rows.clicks(BUTTONS), State(ids.RUN, "data"))
    def delete(_clicks: list[int | None], shown: str | None) -> None:
        _, id = rows.pressed()
        services.require_editor()
        store.delete_dataset(id)
        set_props(DATASET, {"data": ""})
        runs.changed(services, shown)


def checked_name(name: Any) -> str:
    if not (text := " ".join(str(name or "").split())):
        raise DataError("Type a name for the data set.")
    return text[:LONGEST_NAME]


def _row(entry: DatasetEntry, chosen: bool) -> Component:
    facts = entry.current.facts
    about = ["Choose it to see why"]
    if facts:
        about = [*versions.sizes(facts), time.strftime("%d %b %Y", time.localtime(facts["created"]))]
    label = [html.Strong(entry.name), html.Small(" · ".join(about))]
    return theme.setter(label, "data-row chosen" if chosen else "data-row", dataset=entry.id)


def _heading(services: Services, entry: DatasetEntry) -> Component:
    add = picker("Add newer data", "data-action", adds=entry.id)
    replace = picker("Replace with newer files", "data-action", replaces=entry.id)
    buttons = [add, replace, _rename_button(entry.name), _delete_button(services, entry)] if services.can_edit() else []
    return html.Div([html.H2(entry.name, className="panel-title"), dmc.Group(buttons, gap=4)], className="data-heading")


def _lack(dataset: Dataset) -> list[Component]:
    return [dmc.Alert(dataset.shortfall, color="yellow", mt="sm")] if dataset.shortfall else []


def _rename_button(name: str) -> Component:
    field = dmc.TextInput(id=NEW_NAME, label="New name", value=name, debounce=True, w=260)
    return _asking("Rename", dmc.Group([field, dmc.Button("Save", id=f"{NEW_NAME}-save")], align="end", gap="xs"))


def _delete_button(services: Services, entry: DatasetEntry) -> Component:
    warning = f"This removes {workflows.contents(services.store, entry)}. It cannot be undone, and links stop working."
    return _asking("Delete data set", runs.confirmation(BUTTONS, entry.id, "data set", warning))


def _asking(label: str, question: Component) -> Component:
    target = dmc.PopoverTarget(html.Button(label, className="data-action"))
    return dmc.Popover(
        [target, dmc.PopoverDropdown(question)], shadow="md", withArrow=True, trapFocus=True, keepMounted=True
    )
