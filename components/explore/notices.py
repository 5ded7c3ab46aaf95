"""What stands above a map: that it is of an older version, has been carried on, or lacks something."""

import time
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Dash, Input, Output, State, ctx, html, set_props
from dash.development.base_component import Component

from components import training
from components.state import address, ids
from components.state.link import encode, from_stores, in_newer_run
from components.training import rows, runs
from components.widgets import theme
from data.errors import NotFound
from data.store import DatasetEntry
from data.store.runs import Run
from models import labelling, workflows
from models.analysis.evidence import conclusions
from models.training.artifacts import FORECAST
from models.training.runs import has_dataset_settings
from server.services import Services


def layout() -> Component:
    return html.Div(id="map-notice", role="status")


def notice(services: Services, run: Run) -> list[Component]:
    """A row for each thing that the viewer should know, with what can be done about it."""
    entry = services.store.dataset_of(run.version)
    if entry.current.key == run.version:
        found = [_fit(services, run), _lost_names(services, run), _unfinished(services, run)]
    else:
        found = [_older_version(services, run, entry)]
    found += [[text] for text in workflows.damage_warnings(services.store, entry.id)]
    return [html.Div(parts) for parts in found if parts]


def register(app: Dash, services: Services) -> None:
    @app.callback(
        Output("map-notice", "children"),
        [Input(name, "data") for name in (ids.READY, training.CHANGED, training.COMING)],
    )
    def show(key: str | None, *_changes: Any) -> Any:
        found = notice(services, services.run(key)) if key and services.store.has_run(key) else []
        return found or None

    @app.callback(Input({"map-notice": ALL}, "n_clicks"), [State(name, "data") for name in address.STORES])
    def act(clicks: list[int | None], *values: Any) -> None:
        link, store = from_stores(*values), services.store
        if not (any(clicks) and link.run):
            return
        run = services.run(link.run)
        if ctx.triggered_id["map-notice"] == "redraw":
            runs.redraw(services, run.key)
        elif ctx.triggered_id["map-notice"] == "forget":
            services.require_editor()
            labelling.forget_lost_names(store, run)
            runs.changed(services)
        elif newest := workflows.newest_run(store, store.dataset_of(run.version).current.key):
            newer = services.run(newest)
            query = encode(in_newer_run(link, run, newer), newer)
            set_props(address.ONWARD, {"data": {"query": query, "time": time.time()}})
        else:
            raise NotFound("The current version has no map yet. Train it on the Data view.")


def _older_version(services: Services, run: Run, entry: DatasetEntry) -> list[Any]:
    number = services.store.version_facts(run.version)["number"]
    text = f"This is version {number} of “{entry.name}”. The current one is version {entry.current.number}."
    if workflows.newest_run(services.store, entry.current.key):
        return [text, _button("newest", "Open this view there")]
    return [f"{text} It has no map yet.", theme.setter("Open Data", view="data")]


def _fit(services: Services, run: Run) -> list[Any]:
    if not (found := conclusions.freshness(run)):
        return []
    if not services.can_edit():
        return [] if found.fits else [f"{found.sentence} Ask an editor to redraw it."]
    if found.fits:
        redraw = html.Button("Redraw", id={"map-notice": "redraw"}, className="link")
        return [html.Span(["Newer data was placed on the earlier map, which still fits. ", redraw], className="quiet")]
    return [
        f"{found.sentence} Redrawing moves the points, and names follow their members.",
        _button("redraw", "Redraw"),
    ]


def _lost_names(services: Services, run: Run) -> list[Any]:
    if not (lost := [f"“{name}”" for name in labelling.lost_names(run).values()]):
        return []
    text = f"No segment on this map has the members of {' or '.join(lost)}. A name comes back with its members."
    may_forget = services.can_edit() and has_dataset_settings(services.store, run.key)
    return [text, _button("forget", "Forget these names" if len(lost) > 1 else "Forget it")] if may_forget else [text]


def _unfinished(services: Services, run: Run) -> list[Any]:
    if run.has(FORECAST) or not services.jobs.was_cancelled(run.key):
        return []
    text = "Training was cancelled, so no forecast is being made."
    return [text, rows.button("finish", run.key, "Finish training")] if services.can_edit() else [text]


def _button(act: str, label: str) -> Component:
    return dmc.Button(label, id={"map-notice": act}, size="compact-sm", variant="default")
