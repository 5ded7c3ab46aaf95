"""What stands above a map that is of an older version, or that no longer fits its data."""

import time
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Dash, Input, Output, State, ctx, html, set_props
from dash.development.base_component import Component

from components import training
from components.state import address, ids
from components.state.link import encode, from_stores, in_newer_run
from components.widgets import theme
from data.errors import NotFound
from data.store.runs import Run
from models import workflows
from models.analysis.evidence import freshness
from models.training.settings import Settings
from server.services import Services


def layout() -> Component:
    return html.Div(id="map-notice", role="status")


def notice(services: Services, run: Run) -> list[Any] | None:
    entry = services.store.dataset_of(run.version)
    if entry.current.key != run.version:
        number = services.store.version_facts(run.version)["number"]
        text = f"This is version {number} of “{entry.name}”. The current one is version {entry.current.number}."
        if workflows.newest_run(services.store, entry.current.key):
            return [text, _button("newest", "Open this view there")]
        return [f"{text} It has no map yet.", theme.setter("Open Data", view="data")]
    if (found := freshness.assess(run)) and not found.fits:
        advice = "Redrawing moves the points, and keeps the segments' names where it can."
        return (
            [f"{found.sentence} {advice}", _button("redraw", "Redraw")]
            if services.can_edit()
            else [f"{found.sentence} Ask an editor to redraw it."]
        )
    return None


def register(app: Dash, services: Services) -> None:
    @app.callback(Output("map-notice", "children"), Input(ids.READY, "data"), Input(training.CHANGED, "data"))
    def show(key: str | None, _changed: Any) -> Any:
        return notice(services, services.run(key)) if key and services.store.has_run(key) else None

    @app.callback(Input({"map-notice": ALL}, "n_clicks"), [State(name, "data") for name in address.STORES])
    def act(clicks: list[int | None], *values: Any) -> None:
        link, store = from_stores(*values), services.store
        if not (any(clicks) and link.run):
            return
        run = services.run(link.run)
        if ctx.triggered_id["map-notice"] == "redraw":
            services.require_editor()
            redrawn = workflows.open_run(store, run.version, Settings.from_manifest(run.settings), redraw=True)
            services.jobs.complete(redrawn.key)
            set_props(ids.RUN, {"data": redrawn.key})
            set_props(training.COMING, {"data": None})
            training.watch()
        elif newest := workflows.newest_run(store, store.dataset_of(run.version).current.key):
            query = encode(in_newer_run(link, run, services.run(newest)))
            set_props(address.ONWARD, {"data": {"query": query, "time": time.time()}})
        else:
            raise NotFound("The current version has no map yet. Train it on the Data view.")


def _button(act: str, label: str) -> Component:
    return dmc.Button(label, id={"map-notice": act}, size="compact-sm", variant="default")
