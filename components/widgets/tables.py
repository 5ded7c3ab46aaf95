"""The buttons that save a table as CSV or Excel."""

from collections.abc import Callable
from typing import Any

import pandas as pd
from dash import Dash, Input, Output, State, ctx, dcc, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from data.export.spreadsheets import FORMATS, file_name

CHANGED = "The selection has changed. Select it again, then export."


def buttons(name: str, label: str = "") -> Component:
    """CSV and Excel buttons for the table that is registered under this name."""
    joined = html.Div([_button(name, kind, label) for kind in FORMATS], className="plot-export")
    return html.Div([html.Span(label), joined, dcc.Download(id=f"{name}-file")], className="table-export")


def register(app: Dash, name: str, make: Callable[..., tuple[str, pd.DataFrame]], *states: State) -> None:
    """Serves `buttons(name)`. `make` takes the values of `states`, and gives the file's title and its table."""
    clicks = [Input(f"{name}-{kind}", "n_clicks") for kind in FORMATS]

    @app.callback(Output(f"{name}-file", "data"), clicks, list(states))
    def download(*values: Any) -> Any:
        if not any(values[: len(clicks)]):
            raise PreventUpdate
        kind = str(ctx.triggered_id).removeprefix(f"{name}-")
        title, table = make(*values[len(clicks) :])
        return dcc.send_bytes(FORMATS[kind][1](table), file_name(title, kind))


def _button(name: str, kind: str, label: str) -> Component:
    text = FORMATS[kind][0]
    spoken: dict[str, Any] = {"aria-label": f"{label or 'Save'} as {text}"}
    return html.Button(text, id=f"{name}-{kind}", **spoken)
