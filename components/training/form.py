"""The Train button, with the expert settings folded away."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, State, html
from dash.development.base_component import Component

from components.training import runs
from components.training.poll import start
from components.widgets import theme
from data.errors import StoreError, TastemapError
from models.training.settings import Settings
from server.services import Services

FORM, TRAIN = "training-form", "train"
LIKE, SEED, HIDDEN, DGN = "training-like", "training-seed", "training-hidden", "training-dgn"

SEEDS = range(2**31)
HIDDEN_UNITS = range(10, 1001)
METHODS = {"default": "Default", "published": "As published"}


def panel() -> Component:
    return html.Div([runs.layout(), html.Div(id=FORM)])


def register(app: Dash, services: Services) -> None:
    @app.callback(Output(FORM, "children"), Input(runs.VERSION, "data"))
    def show(version: str) -> Component | None:
        try:
            facts = services.store.version_facts(version)
        except StoreError:  # none is chosen, or the list of data sets says what is wrong with it
            return None
        if not services.can_edit():
            return theme.note("Editors train maps. You can open those that they have made.")
        services.jobs.expect(facts["users"], facts["items"])
        return _form(facts)

    @app.callback(
        Input(TRAIN, "n_clicks"),
        State(runs.VERSION, "data"),
        *(State(id, "value") for id in (LIKE, SEED, HIDDEN, DGN)),
        running=[(Output(TRAIN, "loading"), True, False)],
    )
    def train(clicks: int | None, version: str, *values: Any) -> None:
        if clicks:
            start(services, version, read_settings(*values))


def read_settings(like: Any, seed: Any, hidden: Any, dgn: Any) -> Settings:
    """From the form's values. An empty field means the default."""
    if dgn not in METHODS:
        raise TastemapError("Choose one of the two methods for similar items.")
    return Settings(
        like=like if isinstance(like, int | float) else None,
        seed=_whole_number("The seed", seed, SEEDS, Settings.seed),
        hidden=_whole_number("The number of hidden units", hidden, HIDDEN_UNITS, Settings.hidden),
        dgn=dgn,
    )


def _whole_number(name: str, value: Any, allowed: range, default: int) -> int:
    if value in (None, ""):
        return default
    if not isinstance(value, int) or value not in allowed:
        raise TastemapError(f"{name} must be a whole number from {allowed[0]:,} to {allowed[-1]:,}.")
    return value


def _form(facts: dict[str, Any]) -> Component:
    promise = "The map and similar items come first. 3D and the comparisons follow by themselves."
    offer = dmc.Group([dmc.Button("Train", id=TRAIN, px="xl"), dmc.Text(promise, size="sm", c="dimmed")])
    fields = dmc.SimpleGrid(_fields(facts), cols={"base": 1, "sm": 2}, mt="xs")
    return html.Div([offer, html.Details([html.Summary("Expert settings"), fields], className="training-settings")])


def _fields(facts: dict[str, Any]) -> list[Component]:
    like = dmc.NumberInput(
        id=LIKE,
        label="Like threshold",
        description="The lowest rating that counts as a like.",
        value=facts["like"],
        display="none" if facts["kind"] == "events" else "block",
    )
    method = dmc.Select(
        id=DGN,
        label="Similar items (DGN)",
        description="The paper's own recipe is there to compare with.",
        data=[{"value": value, "label": label} for value, label in METHODS.items()],
        value=Settings.dgn,
        allowDeselect=False,
    )
    seed = _whole_field(SEED, "Seed", "The same data, settings and seed give the same map.", Settings.seed, SEEDS)
    size = "The size of the network that finds similar items."
    return [like, seed, _whole_field(HIDDEN, "Hidden units", size, Settings.hidden, HIDDEN_UNITS), method]


def _whole_field(id: str, label: str, description: str, value: int, allowed: range) -> Component:
    return dmc.NumberInput(
        id=id, label=label, description=description, value=value, min=allowed[0], max=allowed[-1], allowDecimal=False
    )
