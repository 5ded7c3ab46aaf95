"""The look that all views share: Mantine's theme, and small pieces of page."""

import json
from typing import Any

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from components.figures.style import FONT, INK
from models.analysis.selection import Value

MANTINE: Any = {
    "fontFamily": FONT,
    "headings": {"fontFamily": FONT, "fontWeight": "650"},
    "primaryColor": "indigo",
    "primaryShade": 8,
    "defaultRadius": "md",
    "black": INK,
    "cursorType": "pointer",
}


def explained(label: Any, explanation: Any) -> Component:
    """A term with a sentence of help, shown on hover and on keyboard focus."""
    term = html.Span(label, className="explained", tabIndex=0)
    events: Any = {"hover": True, "focus": True, "touch": True}
    return dmc.Tooltip(
        term,
        label=explanation,
        multiline=True,
        w=280,
        withArrow=True,
        events=events,
        boxWrapperProps={"display": "inline-block"},
    )


def empty(title: str, advice: str, *actions: Any, busy: bool = False) -> Component:
    """Stands where there is nothing to show yet, and says what to do next."""
    spinner = [dmc.Loader(size="sm", type="dots")] if busy else []
    return html.Div([*spinner, html.H3(title), html.P(advice), *actions], className="empty")


def section(title: Any, *children: Any) -> Component:
    return html.Section([html.H4(title), *children], className="section")


def note(text: Any) -> Component:
    return html.P(text, className="note")


def as_json(values: Any) -> str:
    """They may hold selections and groups."""
    return json.dumps(values, default=Value.to_json)


def setter(label: Any, className: str = "link", **stores: Any) -> Component:
    """A button that writes the shell's stores with no callback, as in `setter("Open Data", view="data")`."""
    marks: dict[str, Any] = {"data-set": as_json(stores)}
    return html.Button(label, className=className, **marks)


def part_setter(label: Any, className: str = "link", **parts: Any) -> Component:
    """A button that changes these parts of the selection, and keeps the rest as it is when the button is pressed."""
    return setter(label, className, **{f"selection.{name}": value for name, value in parts.items()})
