"""How a job is named and listed on the page, and the buttons that act on it."""

import time
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Dash, Input, ctx, html, set_props
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from data.errors import StoreError
from server.jobs.dispatch import REQUEST
from server.jobs.queue import Job
from server.services import Services

BUTTONS = "training-job"
ACTED = "training-acted"


def register(app: Dash, services: Services) -> None:
    @app.callback(clicks(BUTTONS))
    def act(_clicks: list[int | None]) -> None:
        act, key = pressed()
        jobs = services.jobs
        {"cancel": jobs.cancel, "retry": jobs.retry, "repair": jobs.complete, "finish": jobs.complete}[act](key)
        set_props(ACTED if act == "cancel" else REQUEST, {"data": time.time()})


def button(act: str, key: str, label: str, **look: Any) -> Component:
    """The key is a job's, to cancel or retry, or a run's, to repair or finish."""
    return action_button(BUTTONS, act, key, label, **look)


def cancel_button(job: Job, label: str = "Cancel") -> Component:
    return button("cancel", job.id, label, variant="subtle", color="gray")


def row(heading: str, text: str, buttons: list[Component]) -> Component:
    return html.Div([html.Strong(heading), html.P(text), dmc.Group(buttons, gap="xs")], className="training-row")


def title(services: Services, job: Job) -> str:
    later = "The forecast, 3D and comparisons" if job.is_follow_up else "Further results"
    what = "The map" if job.is_first_map else later
    return f"{what} of {dataset_name(services, job.run)}"


def dataset_name(services: Services, run: str) -> str:
    try:
        return f"“{services.store.dataset_of(services.store.run_facts(run)['version']).name}”"
    except StoreError:
        return "a data set that cannot be read"


def action_button(group: str, act: str, key: str, label: str, **look: Any) -> Component:
    style: dict[str, Any] = {"size": "compact-sm", "variant": "light"} | look
    return dmc.Button(label, id={"group": group, "act": act, "key": key}, **style)


def clicks(group: str) -> Input:
    return Input({"group": group, "act": ALL, "key": ALL}, "n_clicks")


def pressed() -> tuple[str, str]:
    """The act and the key of the button that was pressed. Dash also calls back when the buttons merely appear."""
    if len(ctx.triggered) != 1 or not ctx.triggered[0]["value"]:
        raise PreventUpdate
    return ctx.triggered_id["act"], ctx.triggered_id["key"]
