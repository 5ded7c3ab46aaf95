"""
The jobs in the header: a stage and a bar, which unfold into the loss curve and the queue. Failed jobs and damaged maps
have a strip below it, which moves the page down and so covers nothing.
"""

import time
from typing import Any

from dash import html, set_props
from dash.development.base_component import Component

from components.figures import style
from components.figures.style import Figure, figure
from components.training import rows
from components.widgets import theme
from components.widgets.plots import plot
from data.store import key_of
from server.jobs.queue import Job
from server.services import Services

BOX, FOLD, STAGE, BAR = "training", "training-fold", "training-stage", "training-bar"
CANCEL, LIST, CURVE_BOX, CURVE = "training-cancel", "training-list", "training-curve-box", "training-curve"
STRIP = "training-trouble"

CURVE_EVERY = 0.6  # seconds; drawing takes processor time from training


def layout() -> Component:
    summary = html.Summary([html.Span(id=STAGE, role="status"), html.Progress(id=BAR, max="100", value="0")])
    loss = theme.explained("Training loss", "How far the model still is from the data. It falls as the model learns.")
    curve = html.Div([html.H4(loss), html.Div(id=CURVE_BOX)], className="training-curve")
    card = html.Div([html.Div(id=LIST), curve], className="training-card")
    children = [html.Details([summary, card], id=FOLD), html.Div(id=CANCEL)]
    return html.Div(children, id=BOX, className="training", hidden=True)


def strip_layout() -> Component:
    return html.Div(id=STRIP, role="alert")


def strip(services: Services, jobs: list[Job], *, damaged: str | None) -> list[Component]:
    """`damaged` is the page's run, if some of its artifacts must be made again."""
    failures = [_failure(services, job) for job in jobs if job.state == "failed"]
    return [_damage(services, damaged), *failures] if damaged else failures


def outline(services: Services, jobs: list[Job], *, run: str | None) -> None:
    """Shows which jobs there are. It unfolds by itself only while the page has no map, and so no control, to cover."""
    editor, lead = services.can_edit(), _lead(jobs)
    live = [job for job in jobs if job.state != "failed"]
    set_props(BOX, {"hidden": lead is None})
    set_props(LIST, {"children": [_row(services, job, cancel=editor and job is not lead) for job in live]})
    set_props(CANCEL, {"children": rows.cancel_button(lead) if lead and editor else None})
    set_props(FOLD, {"open": bool(editor and lead and lead.is_first_map and lead.run == run)})


def advance(jobs: list[Job], seen: dict[str, Any]) -> dict[str, Any]:
    """Shows how far the leading job is, where that differs from `seen`. Returns what the page has then seen."""
    lead = _lead(jobs)
    now = {"stage": _stage(lead), "done": round(100 * lead.done) if lead else 0}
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
    line = {"y": losses, "mode": "lines", "name": "Loss", "line": {"color": style.ACCENT}, "hoverinfo": "y"}
    steps = {"text": "Training steps", "font": {"size": 12, "color": style.MUTED}}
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


def _stage(lead: Job | None) -> str:
    return lead.stage if lead and lead.state == "running" and lead.stage else "Getting ready to train"


def _row(services: Services, job: Job, *, cancel: bool) -> Component:
    if job.state == "running":
        state = "Training now. You can go on browsing."
    else:
        state = "Waiting for a free worker." if services.jobs.has_room() else "Waiting for free space on the disk."
    return rows.row(rows.title(services, job), state, [rows.cancel_button(job)] if cancel else [])


def _failure(services: Services, job: Job) -> Component:
    buttons = [rows.button("retry", job.id, "Try again"), rows.cancel_button(job, "Dismiss")]
    return rows.row(f"{rows.title(services, job)} failed", job.problem, buttons if services.can_edit() else [])


def _damage(services: Services, run: str) -> Component:
    title = f"Some files of the map of {rows.dataset_name(services, run)} are damaged"
    if not services.can_edit():
        return rows.row(title, "Other maps are not affected. Ask an editor to train it again.", [])
    return rows.row(title, "Other maps are not affected.", [rows.button("repair", run, "Train again")])
