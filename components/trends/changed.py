"""What changed between two periods, or at the last update. Each finding lights up on the map."""

from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import Dash, Input, State, html, set_props
from dash.development.base_component import Component

from components.answers.pieces import selecting, swatch
from components.figures.colours import region_colours
from components.state import ids
from components.widgets import tables, theme
from data.errors import NotFound
from data.store.runs import Run
from data.words import words_for
from models.analysis import periods
from models.analysis.groups import moves
from models.analysis.periods import UPDATE, Comparison, Grain
from models.analysis.trends import changes
from models.training.stored import stored_segments
from server.services import Services

FIRST, SECOND, TABLE = "trends-first", "trends-second", "trends-changes"
LISTED = 8
VERDICTS = {1: "▲ grew", -1: "▼ shrank", 0: "within chance"}


def card(run: Run, grain: Grain, between: list[str] | None) -> list[Component]:
    keys = _keys(run, grain, between)
    compared = periods.comparison(run, keys)
    heading = html.Div([html.H2("What changed"), *_controls(run, grain, keys)], className="trends-controls")
    if compared is None:
        return [heading, theme.note("Choose two different periods.")]
    columns = [_segments(run, compared), _moves(run, compared, keys), *(_items(run, compared, way) for way in (1, -1))]
    note = f"{compared.second.days} against {compared.first.days}."
    if any(period.partial for key in keys if (period := periods.named(run, key))):
        note += " A part period is set against as many days of the other."
    footer = html.Div([theme.note(note), tables.buttons(TABLE, "All changes")], className="compare-footer")
    return [heading, html.Div(columns, className="trends-changes"), footer]


def register(app: Dash, services: Services) -> None:
    @app.callback(Input(FIRST, "value"), Input(SECOND, "value"))
    def choose(first: str | None, second: str | None) -> None:
        if first and second:
            set_props(ids.BETWEEN, {"data": [first, second]})

    def export(key: str, grain: Any, between: list[str] | None) -> tuple[str, pd.DataFrame]:
        run = services.run(key)
        if (compared := periods.comparison(run, _keys(run, grain or periods.usual_grain(run), between))) is None:
            raise NotFound("Choose two different periods first.")
        return f"changes {compared.first.name} to {compared.second.name}", changes.table(run, compared)

    tables.register(app, TABLE, export, *(State(id, "data") for id in (ids.READY, ids.GRAIN, ids.BETWEEN)))


def _keys(run: Run, grain: Grain, between: list[str] | None) -> list[str]:
    known = {UPDATE, *(each.key for each in periods.covered(run, grain))}
    return between if between and set(between) <= known else periods.usual_keys(run, grain)


def _controls(run: Run, grain: Grain, keys: list[str]) -> list[Component]:
    options: Any = [{"value": each.key, "label": each.label} for each in reversed(periods.covered(run, grain))]
    if keys == [UPDATE]:
        other = periods.last_two(run, grain)
        return [html.Span("at the last update"), theme.setter("Compare two periods instead", between=other)]
    look: dict[str, Any] = {"data": options, "size": "xs", "w": 190, "allowDeselect": False}
    first, second = (
        dmc.Select(id=id, value=key, **look | {"aria-label": label})
        for id, key, label in zip((FIRST, SECOND), (keys[0], keys[-1]), ("From", "To"), strict=True)
    )
    update = [theme.setter("Show the last update", between=[UPDATE])] if periods.comparison(run, [UPDATE]) else []
    return [html.Span("from"), first, html.Span("to"), second, *update]


def _segments(run: Run, compared: Comparison) -> Component:
    rows = [
        _row(
            _shown([swatch(region_colours(run)[number]), each["name"]], selecting({"segment": number}), compared),
            f"{each['before']:,} → {each['after']:,}",
            html.Span(VERDICTS[each["change"]], className="trends-real" if each["change"] else "trends-chance"),
        )
        for number, each in enumerate(changes.of_segments(run, compared).to_dict("records"))
    ]
    fill = words_for(run.dataset.kind).fill
    if compared.update:
        return _column("Segments", fill("{Users} in each. A segment has grown if it gained more than its share."), rows)
    return _column("Segments", fill("Active {users} in each."), rows)


def _moves(run: Run, compared: Comparison, keys: list[str]) -> Component:
    names, found = stored_segments(run).names, moves.counted(run, compared)
    rows = [
        _row(
            _shown(f"{names[source]} → {names[target]}", selecting({"moved": [source, target], "between": keys})),
            f"{users:,}",
        )
        for source, target, users in found[:LISTED].to_numpy().tolist()
    ]
    total = words_for(run.dataset.kind).fill(
        f"{found['users'].sum():,} {{users}} in all, by what they {{liked}} since."
    )
    return _column("Who moved", total if rows else "Nobody moved to another segment.", rows)


def _items(run: Run, compared: Comparison, way: int) -> Component:
    found, fill = changes.of_items(run, compared), words_for(run.dataset.kind).fill
    found = found[found["change"] == way]
    rows = [
        _row(
            _shown(each["name"], {"kind": "item", "row": each["row"]}, compared),
            f"{each['before']:,} → {each['after']:,}",
        )
        for each in found[:LISTED].to_dict("records")
    ]
    counted = "Buyers" if run.ratings.events else "Ratings"
    about = f"{counted} of each. The clearest of {len(found):,}." if rows else "None by more than chance."
    return _column(fill("{Items} that rose" if way > 0 else "{Items} that fell"), about, rows)


def _shown(label: Any, selection: dict[str, Any], compared: Comparison | None = None) -> Component:
    period = compared.second.key if compared and not compared.update and selection["kind"] == "group" else None
    return theme.setter(label, selection=selection, period=period or None, view="explore")


def _row(*cells: Any) -> Component:
    return html.Tr([html.Td(cell) for cell in cells])


def _column(title: str, about: str, rows: list[Component]) -> Component:
    return html.Div([html.H3(title), theme.note(about), html.Table(html.Tbody(rows))])
