"""One measure by month or week, for everyone and for each segment and saved group."""

from typing import Any

from dash import Dash, Input, html, set_props
from dash.development.base_component import Component

from components.figures import trends as figures
from components.state import ids
from components.widgets import tables, theme
from components.widgets.plots import titled
from data.store.runs import Run
from models.analysis.groups.groups import GroupSelection, Saved, Segment
from models.analysis.periods import Grain
from models.analysis.trends import trends

OVERALL, BY_GROUP, TABLE = "trends-overall", "trends-by-group", "trends-table"


def card(run: Run, grain: Grain, measure: str | None) -> list[Component]:
    titles, table = figures.measures(run), trends.table(run, grain)
    measure = measure if measure in titles else next(iter(titles))
    choices = [
        _choice(ids.MEASURE, titles, str(measure)),
        _choice(ids.GRAIN, {"month": "Months", "week": "Weeks"}, grain),
    ]
    overall, by_group = (draw(run, table, grain, str(measure)) for draw in (figures.overall, figures.by_group))
    note = f"{figures.meaning(run, str(measure))} Groups have today's members. Click a bar to see it on the map."
    return [
        html.Div(choices, className="trends-controls"),
        titled(OVERALL, overall, height=220),
        html.Div(titled(BY_GROUP, by_group, height=by_group["layout"]["meta"]["height"]), className="trends-groups"),
        html.Div([theme.note(note), tables.buttons(TABLE, "All measures")], className="compare-footer"),
    ]


def register(app: Dash) -> None:
    for chart in (OVERALL, BY_GROUP):
        app.callback(Input(chart, "clickData"))(_light_up)


def _light_up(click: dict[str, Any] | None) -> None:
    """Shows the clicked period on the map, with the group selected. Everyone and the guests are no selection."""
    if not click:
        return
    point = click["points"][0]
    kind, id = point["customdata"]
    selection = None
    if kind in ("segment", "saved"):
        selection = GroupSelection(group=Segment(segment=int(id)) if kind == "segment" else Saved(saved=id)).to_json()
    for store, value in {ids.PERIOD: point["x"], ids.SELECTION: selection, ids.VIEW: "explore"}.items():
        set_props(store, {"data": value})


def _choice(store: str, titles: dict[str, str], chosen: str) -> Component:
    buttons = [
        theme.setter(title, "chosen" if name == chosen else "", **{store: name}) for name, title in titles.items()
    ]
    return html.Div(buttons, className="trends-choice", role="group")
