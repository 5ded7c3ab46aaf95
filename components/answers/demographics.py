"""Small maps of where the users of each demographic group lie."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, State, dcc, html
from dash.development.base_component import Component

from components.figures import small_maps
from components.state import ids
from components.widgets import theme
from components.widgets.plots import plot
from data.store.runs import Run
from data.words import words_for
from models.analysis import significance
from models.analysis.groups import contrasts, differences, facets, groups
from models.training.stored import stored_segments
from server.services import Services

EVEN = (
    "Passes each axis through the cumulative normal distribution, as in Figure 3 of the paper on variational "
    "Euclidean embeddings. It opens up crowded parts, but distances can no longer be read."
)
AROUND = 170  # pixels of the window that the sheet's margins and the colour bar take
SHADINGS: Any = [{"value": "density", "label": "Density"}, {"value": "lift", "label": "Compared with everyone"}]


def sheet(run: Run, window: int = 1366) -> list[Component]:
    """`window` is the width of the browser's, in pixels."""
    titles, words = list(facets.by_title(run, "users")), words_for(run.dataset.kind)
    if not titles:
        return [theme.empty(f"Nothing is known about these {words.users}", "Add a table of them on the Data view.")]
    named: dict[str, Any] = {"aria-label": f"Split {words.users} by"}
    controls = [
        dmc.Select(id="split-by", data=titles, value=titles[0], allowDeselect=False, size="xs", w=220, **named),
        dmc.SegmentedControl(id="shading", data=SHADINGS, value="density", size="xs"),
        dmc.Switch(id="evenly", label="Evenly spread", checked=False, size="sm"),
        dmc.Text(theme.explained("cumulative normal", EVEN), size="xs", c="dimmed", span=True),
    ]
    # Filled in here, because a first callback inside a sheet that is still opening does not always show.
    return [
        dmc.Group(controls),
        dcc.Store(id="split-window", data=window),
        html.P(verdict(run, titles[0]), id="split-verdict", className="verdict"),
        html.Div(
            _maps(run, titles[0], window, lift=False, even=False),
            id="split-maps",
            style={"minHeight": small_maps.TALLEST},
        ),
    ]


def verdict(run: Run, title: str) -> str:
    """Whether the groups lie in different segments by more than chance."""
    if title not in differences.demographics(run):
        return f"{title} comes from the same data as the map, so it is not tested for a difference."
    names = stored_segments(run).names
    tests = len(names) * len(differences.demographics(run)[title].labels)
    found = [
        (each.log_p, f"{groups.phrase(title, each.label)} in {name}")
        for name, contrast in zip(names, contrasts.of_segments(run), strict=True)
        for each in contrast.traits[title]
        if each.real and each.more and significance.real(each.log_p, tests)
    ]
    if not found:
        return f"No real difference: {title} says nothing clear about who is in which segment."
    return f"{title} goes with taste. Commoner than elsewhere: {'; '.join(text for _, text in sorted(found)[:3])}."


def register(app: Dash, services: Services) -> None:
    @app.callback(
        Output("split-maps", "children"),
        Output("split-verdict", "children"),
        Input("split-by", "value"),
        Input("shading", "value"),
        Input("evenly", "checked"),
        State(ids.RUN, "data"),
        State("split-window", "data"),
    )
    def draw(title: str, shading: str, even: bool, key: str, window: int) -> tuple[Component, str]:
        run = services.run(key)
        return _maps(run, title, window, lift=shading == "lift", even=even), verdict(run, title)


def _maps(run: Run, title: str, window: int, *, lift: bool, even: bool) -> Component:
    figure = small_maps.small_maps(
        run, facets.by_title(run, "users")[title], lift=lift, even=even, width=window - AROUND
    )
    maps = plot("small-maps", figure, height=figure["layout"]["meta"]["height"])
    return html.Div([maps, theme.note(figure["layout"]["meta"]["caption"])])
