"""The Compare view: which map to trust, two maps side by side, and the evidence."""

from typing import Any

from dash import Dash, Input, Output, html, no_update
from dash.development.base_component import Component

from components.compare import cards, lists, maps, stores
from components.compare.stores import Progress
from components.reports.evidence import STUDIES
from components.state import ids
from components.widgets import theme
from models.analysis.evidence import conclusions
from models.evaluation.verdict import Verdict
from server.services import Services

UNTESTED = Verdict(
    False, "How far to trust the taste map?", "The answer appears here once the maps have been tested, below."
)


def layout() -> Component:
    advice = "Maps can be compared once one is trained. If nothing is training, choose a data set and press Train."
    nothing = theme.empty("Nothing to compare yet", advice, theme.setter("Open Data", "button", view="data"))
    page = [html.Div(id="compare-verdict"), maps.layout(), *map(cards.layout, STUDIES), lists.layout()]
    children = [
        stores.layout(),
        html.Div(nothing, className="compare-nothing"),
        html.Div(page, className="compare-page"),
    ]
    return html.Div(children, id="compare", className="waiting")


def register(app: Dash, services: Services) -> None:
    for part in (stores, maps, lists):
        part.register(app, services)
    for study in STUDIES:
        cards.register(app, services, study)
    app.clientside_callback("run => run ? '' : 'waiting'", Output("compare", "className"), Input(ids.READY, "data"))

    @app.callback(Output("compare-verdict", "children"), Input(stores.STATE, "data"))
    def judge(state: Progress | None) -> Any:
        if not state:
            return no_update
        run = services.run(state["run"])
        return _banner(conclusions.on_the_map(run, state["dims"]) or UNTESTED)


def _banner(found: Verdict) -> Component:
    kind = "trusted" if found.trusted else "doubtful"
    return html.Div([html.H2(found.sentence), html.P(found.details)], className=f"compare-verdict {kind}")
