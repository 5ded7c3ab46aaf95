"""What the page takes from this package besides the panels: their callbacks, the menu and the wide sheet."""

import json
from typing import Any

import dash_mantine_components as dmc
from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html, no_update
from dash.development.base_component import Component

from components.answers import (
    cache_warming,
    campaign,
    demographics,
    editing,
    erasing,
    filters,
    group,
    idea,
    overview,
    user,
)
from components.state import address, ids
from components.state.link import Link, from_stores
from components.widgets import tables
from data.export import spreadsheets
from data.store.runs import Run
from models.analysis.groups.groups import GroupSelection
from server.services import Services

SHOWN = "sheet-shown"  # the open sheet's name, run and selection, and the width of the window


def actions() -> list[Component]:
    def opening(label: str, sheet: str) -> Component:
        marks: dict[str, Any] = {"data-set": json.dumps({ids.SHEET: sheet})}
        return dmc.MenuItem(label, **marks)

    return [
        opening("Table of segments", "segments"),
        opening("Demographics side by side", "demographics"),
        dmc.MenuDivider(),
        dmc.MenuItem("Save a report to share", id="report"),
        *(
            dmc.MenuItem(f"Coordinates as {text}", **tables.saving("coordinates", kind))
            for kind, (text, _) in spreadsheets.FORMATS.items()
        ),
    ]


def layout() -> Component:
    close: Any = {"aria-label": "Close"}
    modal = dmc.Modal(id="sheet-modal", size=1240, yOffset=24, className="sheet", closeButtonProps=close)
    return html.Div(
        [
            dcc.Store(SHOWN),
            cache_warming.timer(),
            modal,
            dcc.Download("report-file"),
            *tables.layout(),
            *campaign.layout(),
        ]
    )


def register(app: Dash, services: Services) -> None:
    for module in (cache_warming, campaign, demographics, editing, erasing, filters, idea, user):
        module.register(app, services)
    tables.serve(app, services)

    @app.callback(
        Output("sheet-modal", "opened"),
        Output("sheet-modal", "title"),
        Output("sheet-modal", "children"),
        Input(SHOWN, "data"),
        [State(name, "data") for name in address.STORES],
    )
    def open_sheet(shown: dict[str, Any] | None, *stores: Any) -> tuple[bool, Any, Any]:
        if not shown:
            return False, no_update, None
        return True, *_sheet(services.run(shown["run"]), from_stores(*stores), shown["width"])

    app.clientside_callback(
        ClientsideFunction("answers", "sheet"),
        Output(SHOWN, "data"),
        [Input(name, "data") for name in (ids.SHEET, ids.READY, ids.VIEW, ids.SELECTION, ids.REVISION)],
        State(SHOWN, "data"),
    )
    app.clientside_callback(
        ClientsideFunction("answers", "closed"), Input("sheet-modal", "opened"), State(SHOWN, "data")
    )

    @app.callback(Output("report-file", "data"), Input("report", "n_clicks"), State(ids.RUN, "data"))
    def save_report(clicks: int | None, key: str | None) -> Any:
        if not (clicks and key):
            return no_update
        from components.reports import report  # kept out of the start-up

        run = services.run(key)
        return dcc.send_string(report.page(run), spreadsheets.file_name(f"report {run.dataset.name}", "html"))


def _sheet(run: Run, link: Link, width: int) -> tuple[str, list[Component]]:
    if link.sheet == "comparison" and isinstance(link.selection, GroupSelection):
        return "Two groups side by side", group.sheet(run, link.selection)
    if link.sheet == "demographics":
        return "Demographics side by side", demographics.sheet(run, width, link)
    return "Taste segments", overview.sheet(run)
