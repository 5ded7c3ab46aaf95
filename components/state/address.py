"""Keeps the shell's stores and the page's address in step, so that links, back and forward work."""

from typing import Any

import dash_mantine_components as dmc
from dash import ClientsideFunction, Dash, Input, Output, State, ctx, dcc, html, no_update
from dash.development.base_component import Component

from components.state import ids
from components.state.link import DEFAULTS, RULES, Link, decode, encode, fitted, from_stores, upgraded
from data.errors import NotFound, StoreError
from data.store.runs import Run
from models.analysis.groups.groups import SAVED, GroupSelection
from models.training.artifacts import SEGMENTS
from server.services import Services

STORES = list(RULES)
ONWARD = "onward"  # a callback writes {"query": …} here to go to another address, as a step in the history
GONE = "This link is to a map that is no longer stored. Its data set may have been deleted or replaced."
DELETED = "This link is to a saved group that has since been deleted. The others are listed in the overview."
LACKING = "Part of this link is about something that this map no longer has, and was left out."
PARTLY = "Part of this link could not be read and was left out. Ask the sender to copy the whole address again."


def layout() -> list[Component]:
    # A store that is given None resets itself when it is built, which would set off all its callbacks.
    state = [dcc.Store(name) if data is None else dcc.Store(name, data=data) for name, data in DEFAULTS.items()]
    plumbing = [dcc.Store(id=name) for name in ("address", "arrived", "link", ONWARD, ids.WEBGL)]
    declared = {
        name: {"default": DEFAULTS[name], "fleeting": rules.fleeting, "resetBy": rules.reset_by}
        for name, rules in RULES.items()
    }
    return [*state, *plumbing, dcc.Store("fields", data=declared), html.Div(id="notice")]


def arrive(services: Services, query: str) -> tuple[Link, str | None]:
    """What to show for this address, and what to tell the viewer if that is not all it asks for."""
    link, whole = decode(query)
    key = link.run or services.opening
    if key is None:
        return Link(view=link.view, dataset=link.dataset), None
    try:
        run = services.run(key)
    except StoreError as error:
        problem = f"{GONE} Choose a data set below." if isinstance(error, NotFound) else str(error)
        return Link(view="data"), problem
    wanted = upgraded(run, link).changed(run=key)
    is_being_rebuilt = services.store.is_pruned(key) and not run.has(SEGMENTS)  # so it cannot tell yet what it has
    shown = wanted if is_being_rebuilt else fitted(run, wanted)
    if not whole:
        return shown, PARTLY
    if shown != wanted:
        return shown, DELETED if _names_deleted_group(run, wanted) else LACKING
    return shown, None


def register(app: Dash, services: Services) -> None:
    app.clientside_callback(
        ClientsideFunction("address", "start"),
        Output("address", "data"),
        Output(ids.WEBGL, "data"),
        Input("fields", "data"),
        prevent_initial_call=False,
    )
    app.clientside_callback(ClientsideFunction("address", "go"), Input(ONWARD, "data"))
    app.clientside_callback(ClientsideFunction("address", "settle"), Input("arrived", "data"))
    app.clientside_callback(ClientsideFunction("address", "remember"), Input("link", "data"))

    @app.callback(
        [Output(name, "data") for name in (*STORES, "arrived")] + [Output("notice", "children")],
        [Input("address", "data"), Input(ids.RUN, "data")],
        [State(name, "data") for name in STORES],
    )
    def follow(address: dict[str, Any] | None, key: str | None, *values: Any) -> list[Any]:
        now = from_stores(*values)
        if address is None or "address.data" not in ctx.triggered_prop_ids:
            return [*_changes(now, Link(view=now.view, run=key)), no_update, None]
        link, problem = arrive(services, address["query"])
        notice = problem and dmc.Alert(problem, color="yellow", withCloseButton=True, closeButtonLabel="Dismiss")
        always = ("view", "run") if address["first"] else ()  # these two set the page going
        return [*_changes(now, link, always), _spelled(services, link), notice]

    @app.callback(Output("link", "data"), [Input(name, "data") for name in STORES])
    def spell(*values: Any) -> str:
        return _spelled(services, from_stores(*values))


def _spelled(services: Services, link: Link) -> str:
    try:
        return encode(link, services.run(link.run) if link.run and link.selection else None)
    except StoreError:  # the views say what is wrong with the run
        return encode(link)


def _changes(old: Link, new: Link, always: tuple[str, ...] = ()) -> list[Any]:
    before = old.to_json()
    return [value if value != before[name] or name in always else no_update for name, value in new.to_json().items()]


def _names_deleted_group(run: Run, link: Link) -> bool:
    if not (isinstance(link.selection, GroupSelection) and run.has(SEGMENTS)):
        return False
    saved = [id for group in link.selection.groups for id in group.as_filters(run).get(SAVED, [])]
    return any(id not in run.saved_groups for id in saved)
