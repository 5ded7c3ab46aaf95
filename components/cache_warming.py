"""Works out the first map while the browser is still busy loading Plotly."""

import threading
from contextlib import suppress

from flask import Flask, Response, request

from components.figures import colours
from components.figures.map import map_figure
from data.errors import StoreError
from models.training.artifacts import FIRST
from models.training.stored import stored_map
from server.services import Services


def register(server: Flask, services: Services) -> None:
    once = threading.Lock()

    @server.after_request
    def draw_after_layout(response: Response) -> Response:
        if request.path == "/_dash-layout" and once.acquire(blocking=False):
            threading.Thread(target=_draw, args=(services,), daemon=True).start()
        return response


def _draw(services: Services) -> None:
    """The figure is dropped. What counts is all that the run has cached by then."""
    key = services.opening
    if key and services.store.has_run(key, *FIRST):
        with suppress(StoreError):  # the page reports it
            run = services.run(key)
            map_figure(run, stored_map(run))
            colours.options(run)
