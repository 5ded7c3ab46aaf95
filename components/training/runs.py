"""The earlier runs of a data set, to open, finish, mend or delete."""

import time
from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, State, dcc, html, set_props
from dash.development.base_component import Component

from components.state import ids
from components.training import rows
from components.training.poll import CHANGED, OUTLINE, turn_to, watch
from components.widgets import theme
from data.errors import StoreError
from data.store import Entry
from models import workflows
from models.training.artifacts import FIRST
from models.training.runs import has_dataset_settings
from models.training.settings import Settings
from server.faults import notify
from server.services import Services

VERSION = "version"
"""The Data view's Store of the key of the chosen data set's current version."""

LIST, DUE = "training-runs", "training-runs-due"
RUN_BUTTONS = "training-run"

COLOURS = {"Ready": "teal", "Training": "indigo", "Unfinished": "gray", "Damaged": "red", "Unreadable": "red"}
MENDS = {"Unfinished": "Finish training", "Damaged": "Train again"}


def layout() -> Component:
    return html.Div([html.Div(id=LIST), dcc.Store(id=CHANGED), dcc.Store(id=DUE)])


def register(app: Dash, services: Services) -> None:
    app.clientside_callback(
        "view => view === 'data' ? Date.now() : dash_clientside.no_update",
        Output(DUE, "data"),
        [Input(id, "data") for id in (ids.VIEW, VERSION, OUTLINE, CHANGED)],
    )

    @app.callback(Output(LIST, "children"), Input(DUE, "data"), State(VERSION, "data"))
    def show(_due: float, version: str | None) -> Component | None:
        # A run whose manifest cannot be read belongs to no known data set, so it is listed under each.
        entries = [entry for entry in services.store.runs() if entry.problem or entry.facts["version"] == version]
        return theme.section("Maps", *(_row(services, entry) for entry in entries)) if entries else None

    @app.callback(rows.clicks(RUN_BUTTONS), State(ids.RUN, "data"))
    def act(_clicks: list[int | None], shown: str | None) -> None:
        services.require_editor()
        act, key = rows.pressed()
        if act == "complete":
            services.jobs.complete(key)
            watch()
        elif act == "redraw":
            redraw(services, key)
        elif act == "keep":
            workflows.keep_settings(services.store, key)
        else:
            services.store.delete_run(key)
        changed(services, shown)


def changed(services: Services, shown: str | None = None) -> None:
    """For a callback that has changed the store. If the `shown` run has gone, no other is opened in its place."""
    if shown and not services.store.has_run(shown):
        set_props(ids.RUN, {"data": None})
    set_props(CHANGED, {"data": time.time()})


def redraw(services: Services, key: str) -> None:
    """For a callback: draws this map anew from its version's data, and turns to it."""
    services.require_editor()
    run = services.run(key)
    redrawn = workflows.open_run(services.store, run.version, Settings.from_manifest(run.settings), redraw=True)
    if redrawn.key == key:
        notify("This map was drawn from this very data, so it would come out the same. For another, change the seed.")
    services.jobs.complete(redrawn.key)
    turn_to(redrawn.key)


def delete_button(group: str, key: str, what: str, warning: str) -> Component:
    ask = dmc.Button("Delete", size="compact-sm", variant="subtle", color="gray", c="dimmed", fw=400)
    question = dmc.PopoverDropdown(confirmation(group, key, what, warning))
    return dmc.Popover([dmc.PopoverTarget(ask), question], shadow="md", withArrow=True)


def confirmation(group: str, key: str, what: str, warning: str) -> Component:
    confirm = rows.action_button(group, "delete", key, f"Delete this {what}", color="red", variant="filled")
    return dmc.Stack([dmc.Text(warning, size="sm", style={"overflowWrap": "anywhere"}), confirm], gap="xs", maw=300)


def condition(services: Services, entry: Entry) -> tuple[str, str | None]:
    """One of `COLOURS`, and what is wrong if anything is."""
    try:
        if services.store.damaged_artifacts(entry.key):
            return "Damaged", "Some of its files are damaged."
    except StoreError as error:
        return "Unreadable", str(error)
    if services.store.has_run(entry.key, *FIRST, *services.jobs.queue.follow_up(entry.key)):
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
    title = _title(services, entry)
    words = html.Div([html.Strong(title), html.P(problem or when)])
    buttons = [dmc.Badge(state, color=COLOURS[state], variant="light")]
    if state != "Unreadable":
        buttons.append(theme.setter("Open map", "button", run=entry.key, view="explore"))
    if services.can_edit():
        if state in MENDS:
            buttons.append(rows.action_button(RUN_BUTTONS, "complete", entry.key, MENDS[state]))
        if state != "Unreadable" and not has_dataset_settings(services.store, entry.key):
            buttons.append(rows.action_button(RUN_BUTTONS, "keep", entry.key, "Use these settings from now on"))
        if services.store.has_run(entry.key, *FIRST):
            buttons.append(rows.action_button(RUN_BUTTONS, "redraw", entry.key, "Redraw"))
        warning = f"The map “{title}” goes for good, and links to it stop working. The data set stays."
        buttons.append(delete_button(RUN_BUTTONS, entry.key, "map", warning))
    return html.Div([words, dmc.Group(buttons, gap="sm")], className="training-run")


def _title(services: Services, entry: Entry) -> str:
    try:
        facts = services.store.run_facts(entry.key)
        origin = ", carried on" if facts.get("incremental") else ", drawn anew" if facts.get("parent") else ""
        return describe(facts["settings"], services.store.version_facts(facts["version"])) + origin
    except StoreError:
        return "A map that cannot be opened"
