"""Demographics: tables of who buys what, and small maps of where the users of each group lie."""

from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import Dash, Input, Output, State, dcc, html
from dash.development.base_component import Component

from components.figures import small_maps
from components.state import ids
from components.state.link import Link
from components.widgets import tables, theme
from components.widgets.controls import bind
from components.widgets.plots import plot
from data.store.runs import Run
from data.words import words_for
from models.analysis.groups import crosstabs, differences, facets
from models.analysis.groups.crosstabs import Crosstab
from server.services import Services

EVEN = (
    "Passes each axis through the cumulative normal distribution, as in Figure 3 of the paper on variational "
    "Euclidean embeddings. It opens up crowded parts, but distances can no longer be read."
)
READING = (
    "Orange is more than among everyone and blue is less, with how many times as much. "
    "A cell is blank where chance could explain the difference."
)
DARKEST = 4  # times as much as everyone, or as little
ALWAYS_LISTED = 8  # groups
AROUND = 170  # pixels of the window that the sheet's margins and the colour bar take
SHADINGS: Any = [{"value": "density", "label": "Density"}, {"value": "lift", "label": "Compared with everyone"}]


def sheet(run: Run, window: int = 1366, link: Link | None = None) -> list[Component]:
    """`window` is the width of the browser's, in pixels. It opens with the split and the shading of `link`."""
    titles, words, link = list(facets.by_title(run, "users")), words_for(run.dataset.kind), link or Link()
    if not titles:
        return [theme.empty(f"Nothing is known about these {words.users}", "Add a table of them on the Data view.")]
    title = link.split if link.split in titles else titles[0]
    named: dict[str, Any] = {"aria-label": f"Split {words.users} by"}
    controls = [
        dmc.Select(id="split-by", data=titles, value=title, allowDeselect=False, size="xs", w=220, **named),
        dmc.SegmentedControl(id="shading", data=SHADINGS, value=link.shade, size="xs"),
        dmc.Switch(id="evenly", label="Evenly spread", checked=link.even, size="sm"),
        dmc.Text(theme.explained("cumulative normal", EVEN), size="xs", c="dimmed", span=True),
    ]
    # Filled in here, because a first callback inside a sheet that is still opening does not always show.
    maps = _maps(run, title, window, lift=link.shade == "lift", even=link.even)
    return [
        dmc.Group(controls),
        dcc.Store(id="split-window", data=window),
        html.P(crosstabs.verdict(run, title), id="split-verdict", className="verdict"),
        html.Div(_tables(run, title), id="split-tables"),
        html.Div(maps, id="split-maps", style={"minHeight": small_maps.TALLEST}),
    ]


def register(app: Dash, services: Services) -> None:
    bind(app, "split-by", ids.SPLIT, shown="value ?? undefined")
    bind(app, "shading", ids.SHADE)
    bind(app, "evenly", ids.EVEN, prop="checked")

    @app.callback(
        Output("split-verdict", "children"),
        Output("split-tables", "children"),
        Output("split-maps", "children"),
        Input("split-by", "value"),
        Input("shading", "value"),
        Input("evenly", "checked"),
        State(ids.RUN, "data"),
        State("split-window", "data"),
    )
    def draw(title: str, shading: str, even: bool, key: str, window: int) -> tuple[str, list[Component], Component]:
        run = services.run(key)
        maps = _maps(run, title, window, lift=shading == "lift", even=even)
        return crosstabs.verdict(run, title), _tables(run, title), maps


def _maps(run: Run, title: str, window: int, *, lift: bool, even: bool) -> Component:
    attribute = facets.by_title(run, "users")[title]
    figure = small_maps.small_maps(run, attribute, lift=lift, even=even, width=window - AROUND)
    maps = plot("small-maps", figure, height=figure["layout"]["meta"]["height"])
    return html.Div([maps, theme.note(figure["layout"]["meta"]["caption"])])


def _tables(run: Run, title: str) -> list[Component]:
    """Who buys what. A table in which chance explains every cell is left out."""
    if title not in differences.demographics(run):
        return []
    fill = words_for(run.dataset.kind).fill
    found = {
        fill("Share of each group's {users} in each segment"): crosstabs.by_segment(run, title),
        fill("Share of each group's {pairs} in each category"): crosstabs.by_kind(run, title),
    }
    sections = [theme.section(heading, _grid(each)) for heading, each in found.items() if each and each.real.any()]
    footer = html.Div([theme.note(READING), tables.buttons("who-buys-what", "Export")], className="compare-footer")
    return [*sections, footer] if sections else []


def _grid(table: Crosstab) -> Component:
    """Groups that differ in nothing share one last row, so that a long list of them does not bury the rest."""
    differs = table.real.any(axis=1)
    listed = np.flatnonzero(differs | (len(table.groups) <= ALWAYS_LISTED)).tolist()
    rows = [
        html.Tr([html.Th("Everyone"), *(html.Td(_share(share, share)) for share in table.usual)], className="everyone")
    ]
    for row in listed:
        label = html.Th([table.groups[row], html.Small(f"{table.sizes[row]:,}")])
        rows.append(html.Tr([label, *(_cell(table, row, column) for column in range(len(table.columns)))]))
    if len(listed) < len(table.groups):
        alike = ", ".join(np.compress(~differs, table.groups))
        rows.append(
            html.Tr(html.Td(f"No real difference: {alike}.", colSpan=len(table.columns) + 1, className="alike"))
        )
    head = html.Thead(html.Tr([html.Th(), *map(html.Th, table.columns)]))
    return html.Div(html.Table([head, html.Tbody(rows)]), className="crosstab")


def _cell(table: Crosstab, row: int, column: int) -> Component:
    if not table.real[row, column]:
        return html.Td()
    share, lift = table.shares[row, column], table.lift[row, column]
    strength = min(abs(np.log2(max(lift, 1e-3))) / np.log2(DARKEST), 1)
    return html.Td(
        [_share(share, table.usual[column]), html.Small(f"×{lift:.2f}" if abs(lift - 1) < 0.1 else f"×{lift:.1f}")],
        className="more" if lift > 1 else "less",
        style={"--strength": round(float(strength), 2)},
    )


def _share(share: float, usual: float) -> str:
    """A column has the decimals that its `usual` share needs."""
    return f"{share:.1%}" if usual >= 0.02 else f"{share:.2%}"
