"""Controls that several panels have, and tying a control to a field of the view."""

from typing import Any

import dash_mantine_components as dmc
from dash import ClientsideFunction, Dash, Input
from dash.development.base_component import Component

from components.state import address
from server.services import Services

FOLLOW = ClientsideFunction("controls", "follow")  # brings the controls up to date with their fields


def select(id: str, purpose: str, **settings: Any) -> Component:
    """One without a label. A callback gives it its choices."""
    settings = {"aria-label": purpose, "data": [], "placeholder": purpose, "comboboxProps": {"shadow": "md"}} | settings
    if settings.get("searchable"):
        settings.setdefault("filter", {"function": "wordStarts"})
    return dmc.Select(id=id, **settings)


def multi_search(id: Any, label: str, placeholder: str, values: list[str], **settings: Any) -> Component:
    """Several choices, found by typing."""
    look: dict[str, Any] = {"comboboxProps": {"keepMounted": False, "shadow": "md"}, "size": "xs"} | settings
    if values:
        placeholder = "" if len(values) == settings.get("maxValues") else "and…"
    return dmc.MultiSelect(
        id=id, label=label, placeholder=placeholder, value=values, searchable=True, searchValue="", **look
    )


def bind(
    app: Dash,
    control: str,
    field: str,
    *,
    prop: str = "value",
    shown: str | None = "value",
    stored: str = "value",
) -> None:
    """
    Ties a control to a field of the view, or to a part of the selection such as "selection.size", in the browser.

    The control owns its value while a person is using it: see `assets/controls.js`. It needs no `debounce`.

    `stored` is a JavaScript expression that turns the control's `value` into the field's. It may use the field's value
    `before`, and gives `undefined` to leave the field alone. `shown` turns the field's `value` into the control's. It
    is None for a control in a panel that the server redraws with each change to the field. A control in the fixed
    layout must begin at the field's default.
    """
    to_control = "null" if shown is None else f"(value) => {shown}"
    app.clientside_callback(
        f"""tastemap.bind({{
            id: "{control}", field: "{field}", prop: "{prop}", shown: {to_control}, stored: (value, before) => {stored}
        }})""",
        Input(control, prop),
    )


def register(app: Dash, services: Services) -> None:
    """One callback serves all, since Dash takes those with the same inputs and no output for one."""
    app.clientside_callback(FOLLOW, [Input(name, "data") for name in address.STORES])
