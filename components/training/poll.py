"""Keeps a page up to date with the jobs and the store: quickly while a job runs, and seldom otherwise."""

import time
from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, State, ctx, dcc, html, set_props
from dash.development.base_component import Component

from components.state import ids
from components.training import progress, rows
from data.errors import StoreError
from data.store import key_of
from models.training.settings import Settings
from server.faults import NOTICES
from server.jobs.dispatch import REQUEST
from server.jobs.queue import Job
from server.services import Services

COMING = "coming"
"""The Store of the artifacts of the page's run that a queued or running job is to make."""

OUTLINE = "training-outline"
"""The Store that changes whenever any job is queued, starts or ends, or the page's run gains an artifact."""

CHANGED = "data-changed"
"""The Store that changes when this page or another adds, renames or deletes a data set or a run."""

TIMER = "training-timer"
SEEN = "training-seen"

LAST_STRETCH_PACE, BUSY_PACE, IDLE_PACE = 100, 500, 2500  # milliseconds from one answer to the next question
LAST_STRETCH = 0.5  # of a first map. Asking often before then would only take processor time from training


def layout() -> Component:
    stores = [*(dcc.Store(id=id) for id in (COMING, OUTLINE, REQUEST, rows.ACTED)), dcc.Store(id=SEEN, data={})]
    timer = dcc.Interval(id=TIMER, interval=IDLE_PACE)
    return html.Div([progress.layout(), dmc.NotificationContainer(id=NOTICES, position="bottom-left"), timer, *stores])


def watch() -> None:
    """For a callback that has queued a job: the page then starts the background callback and shows the job."""
    set_props(REQUEST, {"data": time.time()})


def start(services: Services, dataset: str, settings: Settings) -> None:
    """For a callback: trains the data set unless that is done, and turns to its map."""
    turn_to(services.jobs.train(dataset, settings))


def turn_to(run: str) -> None:
    """For a callback: shows the map of a run whose training has just been queued."""
    set_props(ids.RUN, {"data": run})
    set_props(ids.VIEW, {"data": "explore"})
    set_props(COMING, {"data": None})  # not known until the next poll
    watch()


def register(app: Dash, services: Services) -> None:
    app.clientside_callback(
        "view => view === 'explore' && dash_clientside.no_update",
        Output(progress.FOLD, "open"),
        Input(ids.VIEW, "data"),
    )

    @app.callback(
        Input(TIMER, "n_intervals"),
        Input(ids.RUN, "data"),
        Input(REQUEST, "data"),
        Input(rows.ACTED, "data"),
        Input(CHANGED, "data"),
        State(ids.VIEW, "data"),
        State(ids.ARTIFACTS, "data"),
        State(COMING, "data"),
        State(SEEN, "data"),
        # Dash drops an answer once the next question is asked, so a slow server would never be heard.
        running=[(Output(TIMER, "disabled"), True, False)],
    )
    def poll(_tick: int, run: str | None, *values: Any) -> None:
        view, artifacts, coming, seen = values[-4:]
        jobs = services.jobs.queue.jobs()  # first, so that a job which has ended has all its artifacts listed
        names, damaged = _artifacts(services, run, seen)
        is_news = not damaged and seen.get("sound") != [run, names]
        if run and is_news and not any(job.run == run for job in jobs):
            services.jobs.supply(run)
            jobs = services.jobs.queue.jobs()
        stamp, waiting = services.store.stamp(), run if view == "explore" else None
        outline = key_of(run, names, damaged, stamp, [(job.id, job.state) for job in jobs])
        now = {"outline": outline, "stamp": stamp, "pace": _pace(jobs, run), "sound": [] if damaged else [run, names]}
        if stamp != seen.get("stamp", stamp) and CHANGED not in ctx.triggered_prop_ids.values():
            set_props(CHANGED, {"data": stamp})
        if outline != seen.get("outline"):
            set_props(OUTLINE, {"data": outline})
            set_props(progress.STRIP, {"children": progress.strip(services, jobs, damaged=run if damaged else None)})
            progress.outline(services, jobs, run=waiting)
        usable = {"run": run, "names": [name for name in names if name not in damaged]}
        if usable != artifacts:
            set_props(ids.ARTIFACTS, {"data": usable})
        if now["pace"] != seen.get("pace"):
            set_props(TIMER, {"interval": now["pace"]})
        wanted = sorted({name for job in jobs if job.run == run and job.state != "failed" for name in job.artifacts})
        if wanted != coming:
            set_props(COMING, {"data": wanted})
        now |= progress.advance(jobs, seen)
        if now != seen:
            set_props(SEEN, {"data": now})


def _artifacts(services: Services, run: str | None, seen: dict[str, Any]) -> tuple[list[str], list[str]]:
    """The run's artifacts, and the damaged among them. Files that this page has found sound are not checked again."""
    try:
        names = services.store.artifacts(run or "")
        return names, [] if seen.get("sound") == [run, names] else services.store.damaged_artifacts(run or "")
    except StoreError:  # there is no run, or the views say what is wrong with it
        return [], []


def _pace(jobs: list[Job], run: str | None) -> int:
    live = [job for job in jobs if job.state != "failed"]
    if any(job.run == run and job.is_first_map and job.done >= LAST_STRETCH for job in live):
        return LAST_STRETCH_PACE
    return BUSY_PACE if live else IDLE_PACE
