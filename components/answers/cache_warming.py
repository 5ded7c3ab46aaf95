"""
Works ahead of the viewer: the first map while the browser is still loading Plotly, and then, while the viewer takes it
in, what the panels share, so that the first click is quick too.
"""

import threading
from contextlib import suppress

from dash import Dash, Input, Output, State, dcc
from dash.development.base_component import Component
from flask import Response, request

from components.figures import colours, graph_layout
from components.figures.map import map_figure
from components.state import ids
from data.errors import StoreError
from models.analysis import sales
from models.analysis.customers import offers
from models.analysis.evidence import backtest_results
from models.analysis.groups import contrasts
from models.neighbours.lists import LISTED
from models.training.artifacts import FIRST
from models.training.stored import stored_map
from server.services import Services

PAUSE = 2000  # milliseconds, for which the first map has the server to itself


def timer() -> Component:
    return dcc.Interval(id="cache-warming", interval=PAUSE, max_intervals=1, disabled=True)


def register(app: Dash, services: Services) -> None:
    once = threading.Lock()

    @app.server.after_request
    def draw_after_layout(response: Response) -> Response:
        if request.path == "/_dash-layout" and once.acquire(blocking=False):
            threading.Thread(target=_draw_first_map, args=(services,), daemon=True).start()
        return response

    restart = [Output("cache-warming", "n_intervals"), Output("cache-warming", "disabled")]
    app.clientside_callback("key => [0, !key]", restart, Input(ids.READY, "data"))

    @app.callback(Input("cache-warming", "n_intervals"), State(ids.READY, "data"))
    def warm_cache(ticks: int, key: str | None) -> None:
        if ticks and key:
            run = services.run(key)
            contrasts.of_segments(run)
            graph_layout.layout(run, int(run.ratings.item_likes.argmax()), LISTED)
            offers.for_customer(run, int(run.ratings.user_likes.argmax()), 1)
            backtest_results.gains(run)
            sales.ledger(run, "items")


def _draw_first_map(services: Services) -> None:
    """The figure is dropped. What counts is all that the run has cached by then."""
    key = services.opening
    if key and services.store.has_run(key, *FIRST):
        with suppress(StoreError):  # the page reports it
            run = services.run(key)
            map_figure(run, stored_map(run))
            colours.options(run)
