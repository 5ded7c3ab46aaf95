"""An idea for a product: where it would land on the map, what it is like, and who would buy it."""

import json
from typing import Any

import dash_mantine_components as dmc
import numpy as np
import pandas as pd
from dash import Dash, Input, Output, State, html, no_update
from dash.development.base_component import Component

from components.answers import findings, pieces
from components.answers.answer import Answer, Light, Lighting, Viewing
from components.figures import style
from components.state import ids
from components.widgets import theme
from components.widgets.controls import bind, multi_search
from data.store.runs import Run
from data.words import percent, words_for
from models.analysis.groups import differences
from models.analysis.items import ideas
from models.analysis.items.search import matching_names
from models.analysis.marketing.idea import LONGEST_NAME, IdeaSelection, audience, categories, placed
from models.analysis.selection import ItemSelection
from models.training.stored import stored_segments
from server.services import Services

NAME, CATEGORY, PRICE = "idea-name", "idea-category", "idea-price"
SIMILAR, FIRST_IN_LINE, MOST_CHOICES = 6, 4, 50
ADVICE = "Type a name as it would stand in your catalogue, to see where it would land and who would {like} it."
AUDIENCE = "They have {liked} the most that is like it. There is no telling yet how many of them would {like} it."


def panel(run: Run, idea: IdeaSelection, view: Viewing) -> list[Component]:
    words = words_for(run.dataset.kind)
    head = [pieces.title("Try an idea"), *_fields(run, idea)]
    if idea.is_blank:
        return [*head, theme.empty(words.fill("What is the new {item}?"), words.fill(ADVICE))]
    found = placed(run, idea, 2)
    if found.similar.empty:
        return [*head, theme.empty("It cannot be placed", found.reason)]
    return [
        *head,
        theme.section("What it is like", *_similar(run, found.similar)),
        theme.section(words.fill("Who would {like} it"), *_audience(run, audience(run, idea))),
    ]


def lights(run: Run, idea: IdeaSelection, view: Viewing) -> Lighting:
    found = None if idea.is_blank else placed(run, idea, view.dims)
    if found is None or found.position is None:
        return Lighting([])
    words = words_for(run.dataset.kind)
    shown = [
        Light("items", found.similar["row"][:SIMILAR], style.ACCENT, f"Similar {words.items}", named=True),
        Light("users", audience(run, idea), pieces.FURTHER, f"Likeliest {words.fans}"),
    ]
    return Lighting(shown, newcomer=(idea.title, found.position))


ANSWER = Answer(panel, lights)


def register(app: Dash, services: Services) -> None:
    bind(app, NAME, "selection.name", shown=None, stored=f"[...value].slice(0, {LONGEST_NAME}).join('')")
    bind(app, CATEGORY, "selection.category", shown=None, stored="value?.length ? JSON.parse(value[0]) : null")
    bind(app, PRICE, "selection.price", shown=None, stored="value >= 0 && value < 1e12 ? value : null")

    @app.callback(
        Output(CATEGORY, "data"), Input(CATEGORY, "searchValue"), State(CATEGORY, "value"), State(ids.RUN, "data")
    )
    def suggest(query: str | None, chosen: list[str] | None, key: str) -> Any:
        return _choices(services.run(key), query, chosen or []) if query else no_update


def _fields(run: Run, idea: IdeaSelection) -> list[Component]:
    """A category and a price are asked for only where they count in this data."""
    optional = []
    if categories(run):
        chosen = [json.dumps(idea.category)] if idea.category else []
        look: dict[str, Any] = {"filter": {"function": "unfiltered"}, "maxValues": 1, "flex": 1}
        optional.append(multi_search(CATEGORY, "Category", "Optional", chosen, data=_choices(run, "", chosen), **look))
    if ideas.takes_price(run):
        price = "" if idea.price is None else idea.price
        plain: dict[str, Any] = {"allowNegative": False, "hideControls": True, "size": "xs", "w": 90}
        optional.append(dmc.NumberInput(id=PRICE, label="Price", placeholder="Optional", value=price, **plain))
    name = dmc.TextInput(id=NAME, label="Name", value=idea.name, size="xs", mt=6)
    return [name, dmc.Group(optional, gap=8, mt=4)]


def _choices(run: Run, query: str, chosen: list[str]) -> list[dict[str, str]]:
    known = categories(run)
    if query:
        known = [known[place] for place in matching_names([f"{column} {label}" for column, label in known], query)]
    offered = dict.fromkeys([*known[:MOST_CHOICES], *(tuple(json.loads(value)) for value in chosen)])
    return [
        {"value": json.dumps([column, label]), "label": f"{column.capitalize()}: {label}"} for column, label in offered
    ]


def _similar(run: Run, similar: pd.DataFrame) -> list[Component]:
    listed = [(ItemSelection(row=each["row"]), each["basis"]) for each in similar[:SIMILAR].to_dict("records")]
    return [theme.setter([item.title(run), html.Small(basis)], "neighbour", selection=item) for item, basis in listed]


def _audience(run: Run, users: np.ndarray) -> list[Component]:
    words = words_for(run.dataset.kind)
    if not len(users):
        return [theme.note(words.fill("Nobody who may be contacted has {liked} anything like it."))]
    inside = np.isin(np.arange(len(run.dataset.users)), users)
    shares = pd.Series(stored_segments(run).users[users]).value_counts(normalize=True)[:3]
    segments = [pieces.row(pieces.segment_link(run, at), percent(shares[at])) for at in shares.index]
    first = [pieces.link(run, "user", user) for user in users[:FIRST_IN_LINE]]
    return [
        theme.note(f"The likeliest {len(users):,} are lit on the map. {words.fill(AUDIENCE)}"),
        html.H5("Share of them in each segment"),
        pieces.rows(segments),
        *findings.typical(differences.traits(run, inside, ~inside)),
        html.P(["First in line:", *first], className="inline"),
    ]
