"""Whether a run has enough to be explored, and what to say while it has not."""

from typing import Any

from dash import Dash, Input, Output, State, no_update
from dash.development.base_component import Component

from components.state import ids
from components.training import CHANGED, COMING, rows
from components.widgets import theme
from data.errors import StoreError
from data.store import key_of
from data.store.runs import Run
from models.analysis import periods
from models.analysis.groups import saved_groups
from models.training.artifacts import BACKTEST, FIRST, FORECAST, map_name
from server.services import Services

DRAWABLE = "map-drawable"  # the run's key and the number of dimensions, while that map can be drawn
MESSAGE = "map-message"


def obstacle(services: Services, key: str | None, coming: list[str] | None) -> Component | None:
    """What to show instead of the whole view. `coming` names the artifacts being trained, once that is known."""
    to_data = theme.setter("Open Data", "button", view="data")
    if key is None:
        return theme.empty("No map yet", "Choose a data set or upload your own, then press Train.", to_data)
    try:
        run = services.run(key)
        for name in filter(run.has, FIRST):
            run.read(name)
    except StoreError as error:
        return theme.empty("This map cannot be opened", str(error), to_data)
    missing = [name for name in FIRST if not run.has(name)]
    if not missing:
        return None
    return _missing(services, key, f"The map of {rows.dataset_name(services, key)}", missing[-1], coming, to_data)


def obstacle_in_3d(services: Services, key: str, coming: list[str] | None, webgl: bool) -> Component | None:
    to_plane, name = theme.setter("Show the 2D map", "button", dims=2), map_name("taste", 3)
    if not webgl:
        return theme.empty("3D needs WebGL", "This browser has it turned off. The 2D map works without it.", to_plane)
    run = services.run(key)
    if not run.has(name):
        return _missing(services, key, "The 3D map", name, coming, to_plane)
    try:
        run.read(name)
    except StoreError as error:
        return theme.empty("The 3D map cannot be opened", str(error), to_plane)
    return None


def register(app: Dash, services: Services) -> None:
    @app.callback(
        Output(ids.READY, "data"),
        Output(DRAWABLE, "data"),
        Output(ids.REVISION, "data"),
        Output("explore", "className"),
        Output(MESSAGE, "children"),
        [Input(name, "data") for name in (ids.RUN, ids.DIMS, ids.WEBGL, COMING, ids.ARTIFACTS, CHANGED)],
        [State(ids.READY, "data"), State(DRAWABLE, "data"), State(ids.REVISION, "data")],
    )
    def check(key: str | None, dims: int, webgl: bool, coming: list[str] | None, *rest: Any) -> list[Any]:
        message = obstacle(services, key, coming)
        ready = key if message is None else None
        if ready and dims == 3:
            message = obstacle_in_3d(services, ready, coming, webgl)
        drawable = {"run": key, "dims": dims} if message is None else None
        revision = _revision(services.run(ready)) if ready else None
        now, before = (ready, drawable, revision), rest[-3:]
        changes = [no_update if new == old else new for new, old in zip(now, before, strict=True)]
        shape = "waiting"
        if ready:  # the period control takes its room now, so that the map is drawn once, at the size that it keeps
            shape = "dated" if periods.has_any(services.run(ready)) else ""
        return [*changes, shape, message]


def _revision(run: Run) -> str:
    typed = run.dataset.name, run.segment_names, saved_groups.names(run), list(run.campaigns), run.do_not_contact
    return key_of(*typed, list(run.erased_rows), run.has(FORECAST), run.has(BACKTEST))


def _missing(
    services: Services, key: str, what: str, artifact: str, coming: list[str] | None, way_out: Component
) -> Component:
    if coming is None or artifact in coming:
        return theme.empty(f"{what} is on its way", "It appears here by itself when training gets there.", busy=True)
    if not services.can_edit():
        return theme.empty(f"{what} has not been trained", "Ask an editor to finish its training.", way_out)
    finish = rows.button("finish", key, "Train this map", size="sm", variant="filled")
    return theme.empty(
        f"{what} has not been trained", "Training goes on from what is done, with the same settings.", finish
    )
