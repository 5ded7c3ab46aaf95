"""Buttons in a list that is drawn anew, each naming what to do and to which job or run."""

from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, ctx
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate


def button(group: str, act: str, key: str, label: str, **look: Any) -> Component:
    style: dict[str, Any] = {"size": "compact-sm", "variant": "light"} | look
    return dmc.Button(label, id={"group": group, "act": act, "key": key}, **style)


def clicks(group: str) -> Input:
    return Input({"group": group, "act": ALL, "key": ALL}, "n_clicks")


def pressed() -> tuple[str, str]:
    """The act and the key of the button that was pressed. Dash also calls back when the buttons merely appear."""
    if len(ctx.triggered) != 1 or not ctx.triggered[0]["value"]:
        raise PreventUpdate
    return ctx.triggered_id["act"], ctx.triggered_id["key"]
