"""Uploaded files as the reader understands them, to confirm or change before training."""

import secrets
from contextlib import suppress
from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update, set_props
from dash.development.base_component import Component

from components import theme
from components.data import form, library, summary, values, versions
from components.data.adding import UPLOAD, open_map, picker
from components.data.values import Values
from data.choices import NONE
from data.dataset import Dataset
from data.errors import DataError, NotFound, StoreError
from data.reading.question import Question
from data.reading.reader import Reading
from data.reading.sources import stem
from data.reading.summary import as_json
from data.reading.table import Table
from models import workflows
from server import uploads
from server.services import Services

PREVIEW, HEADING, BODY, STATE, BUSY = (f"preview{part}" for part in ("", "-heading", "-body", "-state", "-busy"))
NAME, CONFIRM, DISCARD = "preview-name", "preview-confirm", "preview-discard"
SAMPLE_ROWS, SAMPLE_COLUMNS = 6, 30
CONTROLS = [{"group": group, "choice": ALL} for group in (form.FORM, form.ANSWER)]


def layout() -> Component:
    name = dmc.TextInput(id=NAME, label="Name", size="xs", w=220)
    buttons = [
        name,
        dmc.Button("Discard", id=DISCARD, variant="default"),
        dmc.Button("Confirm and draw the map", id=CONFIRM, disabled=True),
    ]
    top = html.Div([html.Div(id=HEADING), dmc.Group(buttons, align="end", gap="xs")], className="data-heading")
    busy = dmc.LoadingOverlay(id=BUSY, visible=False, zIndex=5, overlayProps={"backgroundOpacity": 0.5})
    body = html.Div([busy, html.Div(id=BODY)], className="preview-body")
    return html.Div(dmc.Paper([top, body, dcc.Store(id=STATE)], withBorder=True, p="lg"), id=PREVIEW, hidden=True)


def register(app: Dash, services: Services) -> None:
    @app.callback(
        Output(HEADING, "children"),
        Output(BODY, "children"),
        Output(STATE, "data"),
        Output(CONFIRM, "disabled"),
        Input(UPLOAD, "data"),
        *(Input(controls, "value") for controls in CONTROLS),
        State(STATE, "data"),
        running=[(Output(BUSY, "visible"), True, False)],
        prevent_initial_call=True,
    )
    def show(upload: Values | None, _form: Any, _answer: Any, state: Values | None) -> Any:
        if not upload:
            return None, None, None, True
        services.require_editor()
        earlier = _replaced(services, upload)
        if state and state["upload"]["id"] == upload["id"]:
            chosen = _chosen(state, *ctx.inputs_list[1:])
            if chosen == state["chosen"] and upload == state["upload"]:
                return no_update
        else:
            chosen = values.carried_over(earlier.get("summary", {}).get("choices", {}))
            set_props(NAME, {"value": earlier.get("name", "")})
        body, showing, ready = _examine(services, upload, chosen)
        state = {"upload": upload, "chosen": chosen, "showing": showing}
        return _heading(services, upload, earlier.get("name")), body, state, not ready

    @app.callback(
        Input(CONFIRM, "n_clicks"),
        *(State(controls, "value") for controls in CONTROLS),
        State(STATE, "data"),
        State(NAME, "value"),
        running=[(Output(CONFIRM, "loading"), True, False)],
        prevent_initial_call=True,
    )
    def confirm(_clicks: int, _form: Any, _answer: Any, state: Values, name: str | None) -> None:
        services.require_editor()
        accept(services, state["upload"], _chosen(state, *ctx.states_list[:2]), name)
        set_props(UPLOAD, {"data": None})

    @app.callback(Input(DISCARD, "n_clicks"), State(UPLOAD, "data"), prevent_initial_call=True)
    def discard(_clicks: int, upload: Values) -> None:
        services.require_editor()
        uploads.discard(services.store, upload["id"])
        set_props(UPLOAD, {"data": None})


def accept(services: Services, upload: Values, chosen: Values, name: str | None) -> None:
    reading = uploads.reading(services.store, upload["id"], values.to_choices(chosen))
    dataset = replace(reading.dataset, name=library.checked_name(_default_name(reading)))
    typed = library.checked_name(name) if (name or "").strip() else None
    open_map(services, dataset, into=upload.get("replaces"), name=typed)
    uploads.discard(services.store, upload["id"])


def _chosen(state: Values, controls: list[Values], answers: list[Values]) -> Values:
    now = {each["id"]["choice"]: each.get("value") for each in controls}
    now |= {each["id"]["choice"]: each["value"] for each in answers if each.get("value")}
    return values.changed(state["chosen"], state["showing"], now)


def _replaced(services: Services, upload: Values) -> Values:
    try:
        entry = services.store.dataset_entry(upload.get("replaces") or "")
        return entry.current.facts | {"name": entry.name}
    except StoreError:
        return {}


def _default_name(reading: Reading) -> str:
    return stem(reading.sources[0].name.partition("/")[0].partition(": ")[0]) or "My data"


def _examine(services: Services, upload: Values, chosen: Values) -> tuple[Component, Values, bool]:
    """The preview, the values that its controls hold, and whether it can be confirmed. It goes as far as it can."""
    tables: list[str] = []
    guessed: Values = {}
    table, dataset = None, None
    try:
        reading = uploads.reading(services.store, upload["id"], values.to_choices(chosen))
        tables = [source.name for source in reading.files.own]
        table = reading.table
        set_props(NAME, {"placeholder": _default_name(reading)})
        if not reading.is_wide:
            guessed = dict.fromkeys(form.COLUMNS, NONE) | reading.layout[1].taken()
        dataset = reading.dataset
        plan = workflows.plan_import(services.store, dataset, into=upload.get("replaces"))
        outcome = [*versions.outlook(plan), *summary.of(as_json(dataset))]
        guessed |= _guessed_limits(dataset)
    except Question as question:
        outcome = [form.question(question)]
    except (DataError, NotFound) as error:
        outcome = [dmc.Alert(str(error), title="These files cannot be used as they are", color="red", mb="md")]
    given = {name: value for name, value in chosen.items() if value not in (None, "")}
    controls = form.Form(guessed | given, table.headings if table else [], tables, dataset)
    left = html.Div(controls.layout(unfolded=bool(given.keys() & form.FOLDED)))
    right = html.Div([*outcome, *([_sample(table)] if table else [])], className="preview-outcome")
    # A new key makes the browser build the controls afresh, so that none keeps a value from before.
    return (
        html.Div([left, right], key=secrets.token_hex(4), className="data-columns"),
        controls.showing,
        dataset is not None,
    )


def _guessed_limits(dataset: Dataset) -> Values:
    scale, dates = dataset.summary["scale"], dataset.summary["dates"]
    limits = {"like": dataset.like, "lowest": scale[0], "highest": scale[1]} if scale else {}
    return limits | dict(zip(form.PERIOD, dates or (), strict=False))


def _sample(table: Table) -> Component:
    head = table.head(SAMPLE_ROWS, SAMPLE_COLUMNS)
    body = [[theme.shorten(cell, 40) for cell in row] for row in head.to_numpy().tolist()]
    return theme.section(f"The first rows of {table.name}", summary.text_table(list(head), body))


def _heading(services: Services, upload: Values, replaced: str | None) -> list[Component]:
    names = []
    with suppress(NotFound):
        names = uploads.names(services.store, upload["id"])
    more = picker("Add a file", "link", to=upload["id"], replaces=upload.get("replaces"))
    lines = [
        html.H2("Check how your files were read", className="panel-title"),
        theme.note([theme.shorten(", ".join(names), 90), " · ", more]),
    ]
    return (
        [*lines, theme.note(f"Confirming adds a version to “{replaced}”. Nothing is deleted.")]
        if replaced
        else [*lines]
    )
