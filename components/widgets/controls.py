"""Controls that several panels have, and tying a control to one of the shell's stores in the browser."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, State
from dash.development.base_component import Component


def select(id: str, purpose: str, **settings: Any) -> Component:
    """One without a label. A callback gives it its choices."""
    settings = {"aria-label": purpose, "data": [], "placeholder": purpose, "comboboxProps": {"shadow": "md"}} | settings
    return dmc.Select(id=id, **settings)


def multi_search(id: Any, label: str, placeholder: str, values: list[str], **settings: Any) -> Component:
    """Several choices, found by typing."""
    look: dict[str, Any] = {"comboboxProps": {"keepMounted": False, "shadow": "md"}, "size": "xs"} | settings
    placeholder = "and…" if values else placeholder
    return dmc.MultiSelect(
        id=id, label=label, placeholder=placeholder, value=values, searchable=True, searchValue="", **look
    )


def bind(
    app: Dash, control: str, store: str, *, prop: str = "value", shown: str = "value", stored: str = "value"
) -> None:
    """The control must begin as the store does. `shown` and `stored` convert `value` each way, in JavaScript."""
    app.clientside_callback(f"value => {shown}", Output(control, prop), Input(store, "data"))
    app.clientside_callback(
        f"""(chosen, value) => {{
            if (JSON.stringify(chosen ?? null) !== JSON.stringify(({shown}) ?? null)) {{
                tastemap.set({{"{store}": (value => {stored})(chosen)}});
            }}
        }}""",
        Input(control, prop),
        State(store, "data"),
    )
