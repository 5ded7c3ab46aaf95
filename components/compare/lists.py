"""One item's similar items by several methods, next to each other."""

from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import Dash, Input, Output, State, html, no_update
from dash.development.base_component import Component

from components.compare import cards, stores
from components.compare.stores import Progress
from components.state import ids
from components.state.link import DEFAULTS, read_selection
from components.widgets import theme
from components.widgets.controls import bind
from data.store.runs import Run
from data.words import words_for
from models.analysis.items import similar
from models.analysis.items.search import search
from models.analysis.selection import ItemSelection
from models.neighbours.lists import FEWEST_LIKES, LISTED
from models.training.artifacts import METHOD_LISTS
from models.training.registry import METHOD_TITLES
from server.services import Services

NAME = "compare-lists"
SHOWN = 10
PURPOSE = "Lists what is similar to every {item} by both DGNs, the closed form, five KNN methods and the best-sellers."
NOTE = f"Beside each name are its {{fans}}. Click one to move on to it. Exports hold up to {LISTED} for each method."


def layout() -> Component:
    item: dict[str, Any] = {"aria-label": "Search by name or id", "filter": {"function": "unfiltered"}}
    item |= {"value": None, "searchValue": ""}  # left unset, the first suggestions would wipe what was typed
    methods: dict[str, Any] = {
        "aria-label": "Methods",
        "data": [{"value": v, "label": t} for v, t in METHOD_TITLES.items()],
    }
    controls = [
        dmc.Select(id=f"{NAME}-item", data=[], placeholder="Search by name or id", searchable=True, w=300, **item),
        dmc.MultiSelect(
            id=f"{NAME}-methods", value=DEFAULTS[ids.METHODS], placeholder="Add a method", flex=1, **methods
        ),
    ]
    body = [html.Div(controls, className="compare-controls"), html.Div(id=f"{NAME}-body")]
    return cards.card("What does each method call similar?", *body, id=NAME)


def chosen_item(run: Run, selection: dict[str, Any] | None) -> int:
    """The selected item, or else the most liked."""
    selected = read_selection(selection)
    return selected.row if isinstance(selected, ItemSelection) else int(run.ratings.item_likes.argmax())


def register(app: Dash, services: Services) -> None:
    bind(app, f"{NAME}-methods", ids.METHODS)
    app.clientside_callback(f'value => tastemap.selectFound("{NAME}-item", value)', Input(f"{NAME}-item", "value"))
    given = [(stores.STATE, "data"), (stores.PICKED, "data"), (f"{NAME}-methods", "value")]

    @app.callback(Output(f"{NAME}-item", "data"), Input(f"{NAME}-item", "searchValue"), State(ids.READY, "data"))
    def suggest(query: str | None, key: str | None) -> list[dict[str, str]]:
        if not (key and query):
            return []
        run = services.run(key)
        names, rows = run.dataset.items["name"], search(run, "items", query)
        return [{"value": theme.as_json(ItemSelection(row=int(row))), "label": names.iat[row]} for row in rows]

    @app.callback(Output(f"{NAME}-body", "children"), [Input(*source) for source in given])
    def show(state: Progress | None, picked: Any, methods: list[str]) -> Any:
        if not state:
            return no_update
        run = services.run(state["run"])
        purpose = words_for(run.dataset.kind).fill(PURPOSE)
        if (offer := stores.offer(state, [METHOD_LISTS], purpose, "Make the lists")) is not None:
            return offer
        if not methods:
            return theme.empty("No method chosen", "Add one or more methods above.")
        return _columns(run, chosen_item(run, picked[ids.SELECTION]), methods)


def _columns(run: Run, item: int, methods: list[str]) -> Any:
    name, words = run.dataset.items["name"].iat[item], words_for(run.dataset.kind)
    listed = {METHOD_TITLES[method]: similar.by_method(run, item, [method]).head(SHOWN) for method in methods}
    if run.ratings.item_likes[item] < FEWEST_LIKES and all(each.empty for each in listed.values()):
        title = f"{name} has fewer than {FEWEST_LIKES} {words.fans}"
        return theme.empty(title, "Any list would be noise. Find another.")
    columns = [_column(title, each) for title, each in listed.items()]
    heading = html.P(["Similar to ", html.B(name)], className="compare-summary")
    return [heading, html.Div(columns, className="compare-lists"), cards.footer(NAME, words.fill(NOTE))]


def _column(title: str, listed: pd.DataFrame) -> Component:
    entries = [
        html.Li([theme.setter(name, selection=ItemSelection(row=int(row))), html.Small(f"{likes:,}")])
        for row, name, likes in zip(listed.index, listed["name"], listed["likes"], strict=True)
    ]
    return html.Div([html.H3(title), html.Ol(entries) if entries else theme.note("It finds nothing similar.")])
