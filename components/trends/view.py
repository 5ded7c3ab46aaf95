"""The Trends view: three sentences, a measure over time, and what changed between two periods."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, State, dcc, html
from dash.development.base_component import Component

from components.state import ids
from components.training.poll import CHANGED
from components.trends import campaigns, changed, over_time
from components.widgets import theme
from data.store.runs import Run
from models.analysis import periods
from models.analysis.trends import headlines, trends
from server.services import Services

SHOWN = "trends-shown"
"""The Store of the run and the choices. It changes only while Trends is shown, so other views cost it no request."""

BODY = "trends-body"
STORES = (ids.READY, ids.GRAIN, ids.MEASURE, ids.BETWEEN, CHANGED)


def layout() -> Component:
    return html.Div([html.Div(id=BODY, className="trends"), dcc.Store(id=SHOWN)])


def register(app: Dash, services: Services) -> None:
    app.clientside_callback(
        """(view, ...values) => {
            const before = values.pop();
            const isNew = view === "trends" && JSON.stringify(values) !== JSON.stringify(before);
            return isNew ? values : dash_clientside.no_update;
        }""",
        Output(SHOWN, "data"),
        [Input(name, "data") for name in (ids.VIEW, *STORES)],
        State(SHOWN, "data"),
    )

    @app.callback(Output(BODY, "children"), Input(SHOWN, "data"))
    def show(values: list[Any]) -> Any:
        key, grain, measure, between, _ = values
        return body(services.run(key) if key else None, grain, measure, between)

    over_time.register(app)
    changed.register(app)


def body(run: Run | None, grain: Any = None, measure: str | None = None, between: list[str] | None = None) -> Any:
    if run is None or not periods.has_any(run):
        return theme.empty(*_lack(run), theme.setter("Open Data", "button", view="data"))
    grain = grain or periods.usual_grain(run)
    cards = [over_time.card(run, grain, measure), changed.card(run, grain, between)]
    cards.insert(0 if run.campaigns else len(cards), campaigns.card(run))
    papers = [dmc.Paper(card, withBorder=True, p="md", className="compare-card") for card in cards]
    return [*_opening(run), *papers]


def _opening(run: Run) -> list[Component]:
    sentences = headlines.sentences(run, trends.table(run, periods.usual_grain(run)))
    said = [html.H2(sentences[0]), html.P(" ".join(sentences[1:]))] if sentences else []
    said += [html.P(caveat, className="trends-caveat") for caveat in trends.caveats(run)]
    return [html.Div(said, className="compare-verdict trusted")] if said else []


def _lack(run: Run | None) -> tuple[str, str]:
    if run is None:
        return "No trends yet", "They appear here once a map is trained."
    if run.dataset.shortfall:
        return "Trends need the history", run.dataset.shortfall
    return "Trends need dates", "Import files with a date column that covers more than a week."
