"""The earlier runs of a data set, to open, finish, mend or delete."""

import time
from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, State, dcc, html, set_props
from dash.development.base_component import Component

from components import ids, theme
from components.training import actions
from components.training.poll import OUTLINE, watch
from data.errors import StoreError
from data.store import Entry
from models.artifacts import FIRST, FOLLOW_UP
from models.settings import Settings
from server.services import Services

DATASET = "dataset"
"""The Data view's Store of the chosen data set's key."""

LIST, CHANGED, DUE = "training-runs", "training-runs-changed", "training-runs-due"
RUN_BUTTONS = "training-run"

COLOURS = {"Ready": "teal", "Training": "indigo", "Unfinished": "gray", "Damaged": "red", "Unreadable": "red"}
MENDS = {"Unfinished": "Finish training", "Damaged": "Train again"}


def layout() -> Component:
    return html.Div([html.Div(id=LIST), dcc.Store(id=CHANGED), dcc.Store(id=DUE)])


def register(app: Dash, services: Services) -> None:
    app.clientside_callback(
        "view => view === 'data' ? Date.now() : dash_clientside.no_update",
        Output(DUE, "data"),
        [Input(id, "data") for id in (ids.VIEW, DATASET, OUTLINE, CHANGED)],
    )

    @app.callback(Output(LIST, "children"), Input(DUE, "data"), State(DATASET, "data"), prevent_initial_call=True)
    def show(_due: float, dataset: str | None) -> Component | None:
        # A run whose manifest cannot be read belongs to no known data set, so it is listed under each.
        entries = [entry for entry in services.store.runs() if entry.problem or entry.facts["dataset"] == dataset]
        return (
            theme.section("Maps of this data set", *(_row(services, entry) for entry in entries)) if entries else None
        )

    @app.callback(actions.clicks(RUN_BUTTONS), State(ids.RUN, "data"), prevent_initial_call=True)
    def act(_clicks: list[int | None], shown: str | None) -> None:
        services.require_editor()
        act, key = actions.pressed()
        if act == "complete":
            services.jobs.complete(key)
            watch()
        else:
            services.store.delete_run(key)
            if key == shown:
                set_props(ids.RUN, {"data": services.opening})
        set_props(CHANGED, {"data": time.time()})


def condition(services: Services, entry: Entry) -> tuple[str, str | None]:
    """One of `COLOURS`, and what is wrong if anything is."""
    try:
        if services.store.damaged_artifacts(entry.key):
            return "Damaged", "Some of its files are damaged."
    except StoreError as error:
        return "Unreadable", str(error)
    if services.store.has_run(entry.key, *FIRST, *FOLLOW_UP):
        return "Ready", None
    busy = any(job.run == entry.key and job.state != "failed" for job in services.jobs.queue.jobs())
    return "Training" if busy else "Unfinished", None


def describe(settings: dict[str, Any], dataset: dict[str, Any]) -> str:
    """The settings that differ from the defaults."""
    changes = {
        f"likes from {settings['like']:g}": dataset["kind"] == "ratings" and settings["like"] != dataset["like"],
        f"seed {settings['seed']}": settings["seed"] != Settings.seed,
        f"{settings['hidden']} hidden units": settings["hidden"] != Settings.hidden,
        "DGN as published": settings["dgn"] != Settings.dgn,
    }
    text = ", ".join(label for label, changed in changes.items() if changed) or "default settings"
    return text[0].upper() + text[1:]


def _row(services: Services, entry: Entry) -> Component:
    state, problem = condition(services, entry)
    when = time.strftime("%d %b %Y, %H:%M", time.localtime(entry.facts["created"])) if entry.facts else ""
    words = html.Div([html.Strong(_title(services, entry)), html.P(problem or when)])
    buttons = [dmc.Badge(state, color=COLOURS[state], variant="light")]
    if state != "Unreadable":
        buttons.append(theme.setter("Open map", "button", run=entry.key, view="explore"))
    if services.can_edit():
        if state in MENDS:
            buttons.append(actions.button(RUN_BUTTONS, "complete", entry.key, MENDS[state]))
        buttons.append(_delete_button(entry.key))
    return html.Div([words, dmc.Group(buttons, gap="sm", wrap="nowrap")], className="training-run")


def _title(services: Services, entry: Entry) -> str:
    try:
        facts = services.store.run_facts(entry.key)
        return describe(facts["settings"], services.store.dataset_facts(facts["dataset"]))
    except StoreError:
        return "A map that cannot be opened"


def _delete_button(key: str) -> Component:
    ask = dmc.Button("Delete", size="compact-sm", variant="subtle", color="gray", c="dimmed", fw=400)
    confirm = actions.button(RUN_BUTTONS, "delete", key, "Delete this map", color="red", variant="filled")
    question = dmc.Stack([dmc.Text("Links to it will stop working. The data set stays.", size="sm"), confirm], gap="xs")
    return dmc.Popover([dmc.PopoverTarget(ask), dmc.PopoverDropdown(question)], shadow="md", withArrow=True)
