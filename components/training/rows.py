"""How a job is named and listed on the page, and the buttons that act on it."""

import time
from typing import Any

import dash_mantine_components as dmc
from dash import Dash, html, set_props
from dash.development.base_component import Component

from components.training import actions
from data.errors import StoreError
from server.jobs.callback import REQUEST
from server.jobs.queue import Job
from server.services import Services

BUTTONS = "training-job"
ACTED = "training-acted"


def register(app: Dash, services: Services) -> None:
    @app.callback(actions.clicks(BUTTONS))
    def act(_clicks: list[int | None]) -> None:
        act, key = actions.pressed()
        jobs = services.jobs
        {"cancel": jobs.cancel, "retry": jobs.retry, "repair": jobs.complete, "finish": jobs.complete}[act](key)
        set_props(ACTED if act == "cancel" else REQUEST, {"data": time.time()})


def button(act: str, key: str, label: str, **look: Any) -> Component:
    """The key is a job's, to cancel or retry, or a run's, to repair or finish."""
    return actions.button(BUTTONS, act, key, label, **look)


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
