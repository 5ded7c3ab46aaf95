"""The look that all views share: Mantine's theme, and small pieces of page."""

import json
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Dash, Input, Output, ctx, html, no_update
from dash.development.base_component import Component

from components.figures.style import FONT, INK
from components.state import ids
from data.words import RATINGS, words_for
from models.analysis.selection import Value
from server.services import Services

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


def worded(template: str) -> Component:
    """
    Text in the fixed layout that follows the open data: customers and products, or users and items.
    The template is one for `Words.fill`. It is also the id, so it can stand in the page only once.
    """
    return html.Span(RATINGS.fill(template), id={"says": template})


def register(app: Dash, services: Services) -> None:
    @app.callback(Output({"says": ALL}, "children"), Input(ids.READY, "data"))
    def reword(key: str | None) -> object:
        if key is None:
            return [no_update] * len(ctx.outputs_list)
        words = words_for(services.run(key).dataset.kind)
        return [words.fill(each["id"]["says"]) for each in ctx.outputs_list]
