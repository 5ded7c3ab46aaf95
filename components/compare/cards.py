"""A card for each study: its summary, charts and table, or the button that runs it."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, State, dcc, html, no_update
from dash.development.base_component import Component

from components.compare import stores
from components.compare.stores import Progress
from components.reports.evidence.study import Field, Outcome, Scoreboard, Study
from components.widgets import tables, theme
from components.widgets.plots import titled
from data.words import Words, words_for
from server.services import Services

FEW_LINES = 4  # more need room for their legend


def card(title: Any, *children: Any, id: str) -> Component:
    return dmc.Paper([html.H2(title), *children], id=id, withBorder=True, p="md", className="compare-card")


def layout(study: Study) -> Component:
    name = f"compare-{study.name}"
    return card(theme.worded(study.title), html.Div(id=f"{name}-body"), dcc.Store(id=f"{name}-shown"), id=name)


def register(app: Dash, services: Services, study: Study) -> None:
    name = f"compare-{study.name}"

    @app.callback(
        Output(f"{name}-body", "children"),
        Output(f"{name}-shown", "data"),
        Input(stores.STATE, "data"),
        State(f"{name}-shown", "data"),
    )
    def show(state: Progress | None, shown: Any) -> Any:
        if not state:
            return no_update
        run, dims = services.run(state["run"]), state["dims"]
        artifacts = study.artifacts(run, dims)
        standing = stores.standing(state, artifacts)
        if standing == shown:
            return no_update
        found, words = study.find(run, dims), words_for(run.dataset.kind)
        offer = stores.offer(state, artifacts, words.fill(study.purpose), begun=found is not None)
        return [found and _outcome(name, found, words), offer], standing


def grid(table: Scoreboard) -> Component:
    """The table on the page, with the best of each column in bold."""
    upper = [_heading(family) for family in table.families()]
    lower = [html.Th(column.title, className=_kind(column)) for column in table.fields if column.family]
    head = html.Thead([html.Tr(upper), html.Tr(lower)])
    body = html.Tbody([html.Tr(list(map(_cell, table.fields, row))) for row in table.cells()])
    return html.Div(html.Table([head, body]), className="compare-table")


def footer(name: str, note: str) -> Component:
    return html.Div([theme.note(note), tables.buttons(name)], className="compare-footer")


def _outcome(name: str, found: Outcome, words: Words) -> Component:
    if found.table is None:
        return theme.note(found.summary)
    crowded = any(len(chart["data"]) > FEW_LINES for chart in found.charts.values())
    drawn = [titled(f"{name}-{key}", chart, height=380 if crowded else 300) for key, chart in found.charts.items()]
    table = html.Div([grid(found.table.shown(words)), footer(name, found.note)])
    summary = html.P(found.summary, className="compare-summary")
    if len(drawn) == 1:
        return html.Div([summary, html.Div([*drawn, table], className="compare-row")])
    return html.Div([summary, html.Div(drawn, className="compare-row"), table])


def _heading(family: list[Field]) -> Component:
    first = family[0]
    title = first.family or first.title
    label = theme.explained(title, first.help) if first.help else title
    if first.family:
        return html.Th(label, colSpan=len(family), className="group")
    return html.Th(label, rowSpan=2, className=_kind(first))


def _cell(column: Field, cell: tuple[str, bool]) -> Component:
    text, best = cell
    return html.Td(text, className=f"{_kind(column)} best" if best else _kind(column))


def _kind(column: Field) -> str:
    return "number" if column.spec else "text"
