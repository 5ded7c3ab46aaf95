"""The buttons that save a table of the registry as CSV or Excel, and the one callback that serves them all."""

import json
from typing import Any

from dash import Dash, Input, Output, State, dcc, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from components.state import link
from data.errors import NotFound
from data.export.spreadsheets import FORMATS, file_name
from models.tables.registry import ON_PAGE
from server import faults
from server.services import Services

WANTED, FILE = "export-wanted", "export-file"  # outside every panel, so that a redraw loses no download


def layout() -> list[Component]:
    return [dcc.Store(WANTED), dcc.Download(FILE)]


def buttons(name: str, label: str = "") -> Component:
    """CSV and Excel buttons for the table that is declared under this name."""
    joined = html.Div([_button(name, kind, label) for kind in FORMATS], className="plot-export")
    return html.Div([html.Span(label), joined], className="table-export")


def saving(name: str, kind: str) -> dict[str, Any]:
    """The properties that make any element save this table, in one of the `FORMATS`, when it is clicked."""
    return {"data-set": json.dumps({WANTED: [name, kind]})}


def serve(app: Dash, services: Services) -> None:
    """A table is made from the fields of the address as they are at the click, and so from what is on the screen."""

    @app.callback(
        Output(FILE, "data"),
        Input(WANTED, "data"),
        [State(name, "data") for name in link.RULES],
    )
    def download(wanted: list[str] | None, *stores: Any) -> Any:
        view = link.from_stores(*stores)
        if not (wanted and view.run):
            raise PreventUpdate
        name, kind = wanted
        if name not in ON_PAGE or kind not in FORMATS:
            raise NotFound("There is no such table. Reload the page.")
        export = ON_PAGE[name].export(services.run(view.run), dict(view))
        if export.notes:
            faults.notify(" ".join(export.notes))
        _, write = FORMATS[kind]
        return dcc.send_bytes(write(export.rows), file_name(export.title, kind))


def _button(name: str, kind: str, label: str) -> Component:
    text, _ = FORMATS[kind]
    spoken: dict[str, Any] = {"aria-label": f"{label or 'Save'} as {text}"}
    return html.Button(text, **saving(name, kind), **spoken)
