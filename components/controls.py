"""Ties a control to one of the shell's stores, in the browser."""

from dash import Dash, Input, Output, State


def bind(
    app: Dash, control: str, store: str, *, prop: str = "value", shown: str = "value", stored: str = "value"
) -> None:
    """`shown` and `stored` are JavaScript expressions of `value` that convert each way."""
    app.clientside_callback(f"value => {shown}", Output(control, prop), Input(store, "data"))
    app.clientside_callback(
        f"""(chosen, value) => {{
            if (JSON.stringify(chosen) !== JSON.stringify({shown})) {{
                tastemap.set({{"{store}": (value => {stored})(chosen)}});
            }}
        }}""",
        Input(control, prop),
        State(store, "data"),
        prevent_initial_call=True,
    )
