"""Which parts of the run are there and which are on their way, and the buttons that ask for the rest."""

from collections.abc import Sequence
from typing import Any

from dash import Dash, Input, Output, State, dcc, html, no_update
from dash.development.base_component import Component

from components import ids, theme, training
from data.errors import NotFound
from models.experiments import names
from models.parts import map_name
from server.services import Services

STATE = "compare-state"
"""
A store that changes only while Compare is shown. It holds the `run`, the parts that it `has`, those that are `coming`
and whether the viewer may `edit`. It is None where there is no run to show.
"""
WANTED = "compare-wanted"
OFFERED = {
    *names.everything(events=False),
    names.METHOD_LISTS,
    *(map_name(model, dims) for model in names.DRAWN for dims in (2, 3)),
}

Progress = dict[str, Any]


def layout() -> Component:
    return html.Div([dcc.Store(id=STATE), dcc.Store(id=WANTED)])


def standing(state: Progress, parts: Sequence[str]) -> list[Any]:
    """All that a panel which needs these parts depends on. While it stays the same, the panel needs no redrawing."""
    return [state["run"], [[name, name in state["has"], name in state["coming"]] for name in parts]]


def offer(state: Progress, parts: Sequence[str], purpose: str, action: str = "Run this test") -> Component | None:
    """What to show while some of these parts are missing."""
    missing = [name for name in parts if name not in state["has"]]
    if not missing:
        return None
    if all(name in state["coming"] for name in missing):
        return theme.empty("On its way", f"{purpose} It runs in the background, and appears here.", busy=True)
    if not state["edit"]:
        return theme.empty("Not run yet", f"{purpose} Ask an editor to run it.")
    wanted: dict[str, Any] = {WANTED: missing}
    return theme.empty("Not run yet", f"{purpose} The result is stored.", theme.setter(action, "button", **wanted))


def register(app: Dash, services: Services) -> None:
    @app.callback(
        Output(STATE, "data"),
        [Input(name, "data") for name in (ids.VIEW, ids.READY, training.COMING, ids.PARTS)],
        State(STATE, "data"),
    )
    def look(view: str, key: str | None, coming: list[str] | None, _parts: Any, before: Progress | None) -> Any:
        if view != "compare":
            return no_update
        state = key and {
            "run": key,
            "has": services.store.parts(key),
            "coming": coming or [],
            "edit": services.can_edit(),
        }
        return no_update if state == before else state

    @app.callback(Output(WANTED, "data"), Input(WANTED, "data"), State(ids.READY, "data"), prevent_initial_call=True)
    def ask(wanted: list[str] | None, key: str) -> Any:
        if not wanted:
            return no_update
        services.require_editor()
        if not set(wanted) <= OFFERED:
            raise NotFound("There is no such test. Reload the page.")
        services.jobs.submit(key, wanted)
        training.watch()
        return None
