"""The look that all views share: colours, the frame of a plot, and small pieces of page."""

import json
from html import escape as escape_html
from typing import Any

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

FONT = 'Inter, system-ui, -apple-system, "Segoe UI", Roboto, Arial, sans-serif'
INK = "#1d2433"
MUTED = "#5f6b7c"
LINE = "#e4e7ec"
GREY = "#b9c0cc"
ACCENT = "#3b5bdb"
CONTRAST = "#d55e00"

# From the colour-blind-safe schemes of Okabe and Ito and of Paul Tol, less what is too pale for a dot on white.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#332288", "#d55e00", "#56b4e9", "#882255", "#999933", "#44aa99")
RAMP = ("#f0b429", "#7dbb4c", "#1fa187", "#2c728e", "#414487", "#440154")

MANTINE: Any = {
    "fontFamily": FONT,
    "headings": {"fontFamily": FONT, "fontWeight": "650"},
    "primaryColor": "indigo",
    "primaryShade": 8,
    "defaultRadius": "md",
    "black": INK,
    "cursorType": "pointer",
}

_AXIS = {"gridcolor": LINE, "linecolor": LINE, "zeroline": False, "automargin": True, "title": {"standoff": 8}}
TEMPLATE = {
    "layout": {
        "font": {"family": FONT, "size": 12, "color": INK},
        "title": {"x": 0, "xref": "container", "pad": {"l": 12}, "font": {"size": 15, "weight": 600}},
        "colorway": list(PALETTE),
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "margin": {"l": 12, "r": 12, "t": 40, "b": 12},
        "hoverlabel": {"bgcolor": "white", "bordercolor": LINE, "font": {"family": FONT, "color": INK}},
        "legend": {"itemsizing": "constant"},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}


def escape(text: object) -> str:
    """Plotly reads tags and %{…} in titles, legends, ticks and hover text, so users' text passes through here."""
    return escape_html(str(text), quote=False).replace("%{", "%&#123;")


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip(" ,") + "…"


def channels(colour: str) -> list[int]:
    """The red, green and blue of a colour written as #rrggbb."""
    return list(bytes.fromhex(colour[1:]))


def count(number: int, noun: str) -> str:
    """Such as "1 user" and "1,200 users"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def explained(label: Any, explanation: str) -> Component:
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


def setter(label: Any, className: str = "link", **stores: Any) -> Component:
    """A button that writes the shell's stores with no callback, as in `setter("Open Data", view="data")`."""
    marks: dict[str, Any] = {"data-set": json.dumps(stores)}
    return html.Button(label, className=className, **marks)
