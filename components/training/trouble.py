"""Failed jobs and damaged maps, in a strip under the header. It moves the page down, so it covers nothing."""

from dash import html
from dash.development.base_component import Component

from components.training import rows
from server.jobs.queue import Job
from server.services import Services

STRIP = "training-trouble"


def layout() -> Component:
    return html.Div(id=STRIP, role="alert")


def strip(services: Services, jobs: list[Job], *, damaged: str | None) -> list[Component]:
    """`damaged` is the page's run, if some of its artifacts must be made again."""
    failures = [_failure(services, job) for job in jobs if job.state == "failed"]
    return [_damage(services, damaged), *failures] if damaged else failures


def _failure(services: Services, job: Job) -> Component:
    buttons = [rows.button("retry", job.id, "Try again"), rows.cancel_button(job, "Dismiss")]
    return rows.row(f"{rows.title(services, job)} failed", job.problem, buttons if services.can_edit() else [])


def _damage(services: Services, run: str) -> Component:
    title = f"Some files of the map of {rows.dataset_name(services, run)} are damaged"
    if not services.can_edit():
        return rows.row(title, "Other maps are not affected. Ask an editor to train it again.", [])
    return rows.row(title, "Other maps are not affected.", [rows.button("repair", run, "Train again")])
