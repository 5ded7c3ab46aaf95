"""Uploaded files as the reader understands them, to confirm or change before training."""

import secrets
from contextlib import suppress
from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update, set_props
from dash.development.base_component import Component

from components.data import form, library, summary, values, versions
from components.data.adding import UPLOAD, open_map, picker
from components.data.values import Values
from components.widgets import theme
from data.choices import COLUMNS, NONE
from data.errors import DataError, NotFound, StoreError
from data.history.dataset import Dataset
from data.questions import Question
from data.reading.reader import Reading
from data.reading.summary import as_json, decoding
from data.sources.finding import stem
from data.sources.table import Table
from data.words import clipped
from models import workflows
from server import uploads
from server.services import Services

PREVIEW, HEADING, BODY, STATE, BUSY = (f"preview{part}" for part in ("", "-heading", "-body", "-state", "-busy"))
NAME, CONFIRM, DISCARD = "preview-name", "preview-confirm", "preview-discard"
REMOVE = "preview-remove"
SAMPLE_ROWS, SAMPLE_COLUMNS = 6, 30
CONTROLS = [{"group": group, "choice": ALL} for group in (form.FORM, form.ANSWER)]


def layout() -> Component:
    name = dmc.TextInput(id=NAME, label="Name", size="xs", w=220, persistence=True, persistence_type="session")
    buttons = [
        name,
        dmc.Button("Discard", id=DISCARD, variant="default"),
        dmc.Button("Confirm and draw the map", id=CONFIRM, disabled=True),
    ]
    top = html.Div([html.Div(id=HEADING), dmc.Group(buttons, align="end", gap="xs")], className="data-heading")
    busy = dmc.LoadingOverlay(id=BUSY, visible=False, zIndex=5, overlayProps={"backgroundOpacity": 0.5})
    body = html.Div([busy, html.Div(id=BODY)], className="preview-body")
    return html.Div(
        dmc.Paper([top, body, dcc.Store(id=STATE, storage_type="session")], withBorder=True, p="lg"),
        id=PREVIEW,
        hidden=True,
    )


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
    )
    def show(upload: Values | None, _form: Any, _answer: Any, state: Values | None) -> Any:
        if not upload:
            return None, None, None, True
        if not services.can_edit():  # an editor who used this tab before has left it
            set_props(UPLOAD, {"data": None})
            return None, None, None, True
        earlier = _target(services, upload)
        if state and state["upload"]["id"] == upload["id"]:
            chosen = _chosen(state, *ctx.inputs_list[1:])
            if chosen == state["chosen"] and upload == state["upload"] and ctx.inputs_list[1]:  # none after a reload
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
    )
    def confirm(_clicks: int, _form: Any, _answer: Any, state: Values, name: str | None) -> None:
        services.require_editor()
        accept(services, state["upload"], _chosen(state, *ctx.states_list[:2]), name)
        set_props(UPLOAD, {"data": None})

    @app.callback(Input({"group": REMOVE, "name": ALL}, "n_clicks"), State(UPLOAD, "data"))
    def remove(clicks: list[int | None], upload: Values) -> None:
        if any(clicks):
            services.require_editor()
            uploads.remove(services.store, upload["id"], ctx.triggered_id["name"])
            left = uploads.names(services.store, upload["id"])
            set_props(UPLOAD, {"data": upload | {"time": secrets.token_hex(4)} if left else None})

    @app.callback(Input(DISCARD, "n_clicks"), State(UPLOAD, "data"))
    def discard(_clicks: int, upload: Values) -> None:
        services.require_editor()
        uploads.discard(services.store, upload["id"])
        set_props(UPLOAD, {"data": None})


def accept(services: Services, upload: Values, chosen: Values, name: str | None) -> None:
    reading = _reading(services, upload, chosen)
    dataset = replace(reading.dataset, name=library.checked_name(_default_name(reading)))
    typed = library.checked_name(name) if (name or "").strip() else None
    open_map(services, dataset, name=typed, **_destination(upload))
    uploads.discard(services.store, upload["id"])


def _chosen(state: Values, controls: list[Values], answers: list[Values]) -> Values:
    now = {each["id"]["choice"]: each.get("value") for each in controls}
    now = values.answered(now, state["chosen"], [str(each["value"]) for each in answers if each.get("value")])
    return values.changed(state["chosen"], state["showing"], now)


def _destination(upload: Values) -> Values:
    return {"into": upload.get("adds") or upload.get("replaces"), "adding": bool(upload.get("adds"))}


def _reading(services: Services, upload: Values, chosen: Values) -> Reading:
    earlier = _target(services, upload).get("summary")
    return uploads.reading(services.store, upload["id"], values.to_choices(chosen), earlier, bool(upload.get("adds")))


def _target(services: Services, upload: Values) -> Values:
    """The facts of the data set that the files replace or add to."""
    try:
        entry = services.store.dataset_entry(_destination(upload)["into"] or "")
        return entry.current.facts | {"name": entry.name}
    except StoreError:
        return {}


def _default_name(reading: Reading) -> str:
    return stem(reading.used[0].name.partition("/")[0].partition(": ")[0]) or "My data"


def _examine(services: Services, upload: Values, chosen: Values) -> tuple[Component, Values, bool]:
    """The preview, the values that its controls hold, and whether it can be confirmed. It goes as far as it can."""
    guessed: Values = {}
    facts: Values = {}
    reading, table, dataset = None, None, None
    try:
        reading = _reading(services, upload, chosen)
        with suppress(DataError):  # it is raised again below, with any other questions
            table = reading.table
            set_props(NAME, {"placeholder": _default_name(reading)})
            if not reading.is_wide:
                guessed = (
                    dict.fromkeys(COLUMNS, NONE) | reading.roles.taken | {"discount_as": reading.roles.discount_as}
                )
        plan = workflows.plan_import(services.store, reading.dataset, **_destination(upload))
        dataset, facts = reading.dataset, as_json(reading.dataset)
        if not upload.get("adds"):  # an update carries the map on, and compiles nothing
            services.jobs.expect(len(dataset.users), int(dataset.sold.sum()))
        outcome = [*versions.consequences(plan), *summary.describe(facts)]
        guessed |= _guessed_limits(dataset) | {name: facts[name] for name in ("currency", "encoding")}
    except Question as question:
        outcome = [form.questions(question)]
    except (DataError, NotFound) as error:
        outcome = [dmc.Alert(str(error), title="These files cannot be used as they are", color="red", mb="md")]
    given = {name: value for name, value in chosen.items() if value not in (None, "")}
    controls = form.Form(guessed | given | ({"fees": facts.get("fees")} if facts else {}), reading, table, dataset)
    if facts.get("encoding"):
        beside = html.Div([decoding(facts), controls.encoding()], className="preview-encoding")
        outcome.insert(0, dmc.Alert(beside, color="yellow" if facts["encoded"] else "gray", p="xs"))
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
    head = table.headings[:SAMPLE_COLUMNS]
    cells = ([clipped(cell, 40) for cell in table.columns[each][:SAMPLE_ROWS].cells()] for each in head)
    body = [list(row) for row in zip(*cells, strict=True)]
    return theme.section(f"The first rows of {table.name}", summary.text_table(head, body))


def _heading(services: Services, upload: Values, target: str | None) -> list[Component]:
    names = []
    with suppress(NotFound):
        names = uploads.names(services.store, upload["id"])
    more = picker("Add a file", "link", to=upload["id"], replaces=upload.get("replaces"), adds=upload.get("adds"))
    files = html.Div([*map(_file, names), more], className="preview-files")
    effect = "adds these files to" if upload.get("adds") else "makes these files a new version of"
    told = [theme.note(f"Confirming {effect} “{target}”. Nothing is deleted.")] if target else []
    return [html.H2("Check how your files were read", className="panel-title"), files, *told]


def _file(name: str) -> Component:
    label: Values = {"aria-label": f"Remove {name}"}
    remove = html.Button("×", id={"group": REMOVE, "name": name}, **label)
    return html.Span([clipped(name, 40), remove], className="preview-file")
