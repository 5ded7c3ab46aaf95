"""The jobs in the header: a stage and a bar, which unfold into the loss curve, the queue and any failure."""

import time
from typing import Any

import dash_mantine_components as dmc
from dash import Dash, dcc, html, set_props
from dash.development.base_component import Component

from components import theme
from components.figures.plot import Figure, figure, plot
from components.training import actions
from data.errors import StoreError
from data.store import key_of
from server.jobs.callback import REQUEST
from server.jobs.queue import Job
from server.services import Services

BOX, FOLD, STAGE, BAR = "training", "training-fold", "training-stage", "training-bar"
CANCEL, LIST, CURVE_BOX, CURVE = "training-cancel", "training-list", "training-curve-box", "training-curve"
ACTED = "training-acted"
JOB_BUTTONS = "training-job"

CURVE_EVERY = 0.6  # seconds; drawing takes processor time from training


def layout() -> Component:
    summary = html.Summary([html.Span(id=STAGE, role="status"), html.Progress(id=BAR, max="100", value="0")])
    loss = theme.explained("Training loss", "How far the model still is from the data. It falls as the model learns.")
    curve = html.Div([html.H4(loss), html.Div(id=CURVE_BOX)], className="training-curve")
    card = html.Div([html.Div(id=LIST), curve], className="training-card")
    parts = [html.Details([summary, card], id=FOLD), html.Div(id=CANCEL), dcc.Store(id=ACTED)]
    return html.Div(parts, id=BOX, className="training", hidden=True)


def register(app: Dash, services: Services) -> None:
    @app.callback(actions.clicks(JOB_BUTTONS), prevent_initial_call=True)
    def act(_clicks: list[int | None]) -> None:
        act, key = actions.pressed()
        jobs = services.jobs
        {"cancel": jobs.cancel, "retry": jobs.retry, "repair": jobs.complete}[act](key)
        set_props(ACTED if act == "cancel" else REQUEST, {"data": time.time()})


def outline(services: Services, jobs: list[Job], *, damaged: str | None) -> None:
    """Shows which jobs there are. `damaged` is the page's run, if parts of it must be made again."""
    editor, lead = services.can_edit(), _lead(jobs)
    rows = [_damage_row(damaged, editor)] if damaged else []
    rows += [_job_row(services, job, cancel=job is not lead) for job in jobs]
    trouble = bool(damaged) or any(job.state == "failed" for job in jobs)
    set_props(BOX, {"hidden": not rows, "className": f"training{' trouble' * trouble}{' idle' * (lead is None)}"})
    set_props(LIST, {"children": rows})
    set_props(CANCEL, {"children": _cancel_button(lead, "Cancel") if lead and editor else None})
    set_props(FOLD, {"open": bool(damaged) or (editor and (trouble or bool(lead and lead.is_first_map)))})


def advance(jobs: list[Job], seen: dict[str, Any]) -> dict[str, Any]:
    """Shows how far the leading job is, where that differs from `seen`. Returns what the page has then seen."""
    lead = _lead(jobs)
    now = {"stage": _stage(lead, jobs), "done": round(100 * lead.done) if lead else 0}
    if now["stage"] != seen.get("stage"):
        set_props(STAGE, {"children": now["stage"]})
    if now["done"] != seen.get("done"):
        set_props(BAR, {"value": str(now["done"])})
    losses = lead.losses if lead and len(lead.losses) > 1 else []
    curve = key_of(losses) if losses else None
    if curve == seen.get("curve") or (curve and time.time() < seen.get("drawn", 0) + CURVE_EVERY):
        return now | {"curve": seen.get("curve"), "drawn": seen.get("drawn", 0)}
    set_props(CURVE_BOX, {"children": plot(CURVE, loss_figure(losses), height=150) if losses else None})
    return now | {"curve": curve, "drawn": time.time()}


def loss_figure(losses: list[float]) -> Figure:
    line = {"y": losses, "mode": "lines", "name": "Loss", "line": {"color": theme.ACCENT}, "hoverinfo": "y"}
    steps = {"text": "Training steps", "font": {"size": 12, "color": theme.MUTED}}
    return figure(
        [line],
        title="Training loss",
        margin={"l": 8, "r": 8, "t": 8, "b": 8},
        xaxis={"showticklabels": False, "showgrid": False, "fixedrange": True, "title": steps},
        yaxis={"nticks": 4, "fixedrange": True},
    )


def _lead(jobs: list[Job]) -> Job | None:
    live = [job for job in jobs if job.state != "failed"]
    return min(live, key=lambda job: job.state != "running", default=None)


def _stage(lead: Job | None, jobs: list[Job]) -> str:
    if lead is None:
        return "Training failed" if jobs else "This map is damaged"
    return lead.stage if lead.state == "running" and lead.stage else "Getting ready to train"


def _job_row(services: Services, job: Job, *, cancel: bool) -> Component:
    what = "The map" if job.is_first_map else "3D and comparisons" if job.is_follow_up else "Further results"
    title = f"{what} of {_dataset_name(services, job)}"
    if job.state == "failed":
        buttons = [actions.button(JOB_BUTTONS, "retry", job.id, "Try again"), _cancel_button(job, "Dismiss")]
        return _row(title, job.problem, buttons if services.can_edit() else [])
    state = "Training now. You can go on browsing." if job.state == "running" else "Waiting for a free worker."
    return _row(title, state, [_cancel_button(job, "Cancel")] if cancel and services.can_edit() else [])


def _damage_row(run: str, editor: bool) -> Component:
    advice = "Train it again to mend it." if editor else "Ask an editor to train it again."
    buttons = [actions.button(JOB_BUTTONS, "repair", run, "Train again")] if editor else []
    return _row("Some files of this map are damaged", f"Other maps are not affected. {advice}", buttons)


def _row(title: str, text: str, buttons: list[Component]) -> Component:
    return html.Div([html.Strong(title), html.P(text), dmc.Group(buttons, gap="xs")], className="training-row")


def _cancel_button(job: Job, label: str) -> Component:
    return actions.button(JOB_BUTTONS, "cancel", job.id, label, variant="subtle", color="gray")


def _dataset_name(services: Services, job: Job) -> str:
    try:
        return services.store.dataset_of(services.store.run_facts(job.run)["version"]).name
    except StoreError:
        return "a data set that cannot be read"
