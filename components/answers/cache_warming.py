"""Works out what the panels share while the viewer takes in the map, so that the first click is quick too."""

from dash import Dash, Input, Output, State, dcc
from dash.development.base_component import Component

from components.figures import graph_layout
from components.state import ids
from models.analysis import sales
from models.analysis.customers import offers
from models.analysis.evidence import backtest_results
from models.analysis.groups import contrasts
from models.neighbours.lists import LISTED
from server.services import Services

PAUSE = 2000  # milliseconds, for which the first map has the server to itself


def timer() -> Component:
    return dcc.Interval(id="cache-warming", interval=PAUSE, max_intervals=1, disabled=True)


def register(app: Dash, services: Services) -> None:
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
