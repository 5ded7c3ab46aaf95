"""What the Compare view's panels are drawn from, and the buttons that ask for what the run lacks."""

import json
from collections.abc import Sequence
from typing import Any

from dash import Dash, Input, Output, State, dcc, html, no_update
from dash.development.base_component import Component

from components import training
from components.state import ids
from components.widgets import theme
from data.errors import NotFound
from models.training.artifacts import BACKTEST, METHOD_LISTS, all_studies, map_name
from models.training.registry import DRAWN
from server.services import Services

RUN, LOOK, PICKED = "compare-run", "compare-look", "compare-picked"
MIRRORS = {
    RUN: (ids.READY, ids.DIMS, ids.ARTIFACTS, training.COMING),
    LOOK: (ids.COLOUR, ids.HIGHLIGHT, ids.WEBGL, ids.REVISION),
    PICKED: (ids.SELECTION, ids.NU),
}
"""Copies of the shell's stores that change only while Compare is shown, so that other views cost it no request."""

STATE = "compare-state"
"""The `run` and `dims`, the artifacts that the run `has` and that are `coming`, and whether the viewer may `edit`."""

WANTED = "compare-wanted"
OFFERED = {
    *all_studies(events=False),
    METHOD_LISTS,
    BACKTEST,
    *(map_name(model, dims) for model in DRAWN for dims in (2, 3)),
}

Progress = dict[str, Any]


def layout() -> Component:
    return html.Div([dcc.Store(id=name) for name in (*MIRRORS, STATE, WANTED)])


def standing(state: Progress, artifacts: Sequence[str]) -> list[Any]:
    """All that a panel which needs these artifacts depends on. While it stays the same, nothing is redrawn."""
    return [state["run"], [[name, name in state["has"], name in state["coming"]] for name in artifacts]]


def offer(
    state: Progress, artifacts: Sequence[str], purpose: str, action: str = "Run this test", *, begun: bool = False
) -> Component | None:
    """What to show while some of these artifacts are missing. `begun` says that it stands below earlier results."""
    missing = [name for name in artifacts if name not in state["has"]]
    if not missing:
        return None
    title = "More to test" if begun else "Not run yet"
    if all(name in state["coming"] for name in missing):
        return theme.empty("On its way", f"{purpose} It runs in the background, and appears here.", busy=True)
    if not state["edit"]:
        return theme.empty(title, f"{purpose} Ask an editor to run it.")
    wanted: dict[str, Any] = {WANTED: missing}
    return theme.empty(title, f"{purpose} The result is stored.", theme.setter(action, "button", **wanted))


def register(app: Dash, services: Services) -> None:
    for mirror, stores in MIRRORS.items():
        app.clientside_callback(
            f"(...values) => tastemap.whileComparing({json.dumps(stores)}, ...values)",
            Output(mirror, "data"),
            [Input(name, "data") for name in (*stores, ids.VIEW)],
            State(mirror, "data"),
        )

    @app.callback(Output(STATE, "data"), Input(RUN, "data"), State(STATE, "data"))
    def look(shell: dict[str, Any], before: Progress | None) -> Any:
        if not (key := shell[ids.READY]):
            return None if before else no_update
        artifacts = {"has": services.store.artifacts(key), "coming": shell[training.COMING] or []}
        state = {"run": key, "dims": shell[ids.DIMS], "edit": services.can_edit()} | artifacts
        return no_update if state == before else state

    @app.callback(Output(WANTED, "data"), Input(WANTED, "data"), State(ids.READY, "data"))
    def ask(wanted: list[str] | None, key: str) -> Any:
        if not wanted:
            return no_update
        services.require_editor()
        if not set(wanted) <= OFFERED:
            raise NotFound("There is no such test. Reload the page.")
        services.jobs.submit(key, wanted)
        training.watch()
        return None
