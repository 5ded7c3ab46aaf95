"""What changed between two periods, or at the last update. Each finding lights up on the map."""

from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import Dash, html
from dash.development.base_component import Component

from components.answers.pieces import swatch
from components.figures.colours import region_colours
from components.state import ids
from components.widgets import tables, theme
from components.widgets.controls import bind
from data.store.runs import Run
from data.words import count, words_for
from models.analysis import periods
from models.analysis.groups import moves
from models.analysis.groups.groups import GroupSelection, Moved, Segment
from models.analysis.periods import UPDATE, Comparison, Grain
from models.analysis.selection import ItemSelection, Selection
from models.analysis.trends import changes
from models.training.stored import stored_segments

FIRST, SECOND, TABLE = "trends-first", "trends-second", "trends-changes"
LISTED = 8
VERDICTS = {1: "▲ grew", -1: "▼ shrank", 0: "within chance"}
BY_ACTIVITY = "Active {users} in each. A change must hold like for like."
BY_MEMBERS = "{Users} in each. A segment has grown if it gained more than its share."


def card(run: Run, grain: Grain, between: list[str] | None) -> list[Component]:
    keys = periods.chosen_keys(run, grain, between)
    compared = periods.comparison(run, keys)
    heading = html.Div([html.H2("What changed"), *_controls(run, grain, keys)], className="trends-controls")
    if compared is None:
        return [heading, theme.note("Choose two different periods.")]
    items = changes.by_item(run, compared)
    columns = [
        _segments(run, compared),
        _moves(run, compared, keys),
        _items(run, items[items["change"] > 0], "{Items} that rose"),
        _items(run, items[items["change"] < 0], "{Items} that fell"),
    ]
    note = f"{compared.second.days} against {compared.first.days}."
    if any(period.partial for key in keys if (period := periods.named(run, key))):
        note += " A part period is set against as many days of the other."
    footer = html.Div([theme.note(note), tables.buttons(TABLE, "All changes")], className="compare-footer")
    return [heading, html.Div(columns, className="trends-changes"), footer]


def register(app: Dash) -> None:
    first, second = (f"tastemap.component('{id}').props.value" for id in (FIRST, SECOND))
    bind(app, FIRST, ids.BETWEEN, shown=None, stored=f"[value, {second}]")
    bind(app, SECOND, ids.BETWEEN, shown=None, stored=f"[{first}, value]")


def _controls(run: Run, grain: Grain, keys: list[str]) -> list[Component]:
    newest_first = reversed(periods.covered(run, grain))
    options: Any = [{"value": each.key, "label": each.label, "disabled": each.empty} for each in newest_first]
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
    period = None if compared.update else compared.second.key or None
    rows = []
    for number, each in enumerate(changes.by_segment(run, compared).to_dict("records")):
        label = [swatch(region_colours(run)[number]), each["name"]]
        verdict = "like for like, within chance" if each["by_calendar"] else VERDICTS[each["change"]]
        rows.append(
            _row(
                _on_the_map(label, GroupSelection(group=Segment(segment=number)), period),
                f"{each['before']:,} → {each['after']:,}",
                html.Span(verdict, className="trends-real" if each["change"] else "trends-chance"),
            )
        )
    about = BY_MEMBERS if compared.update else BY_ACTIVITY
    return _column("Segments", words_for(run.dataset.kind).fill(about), rows)


def _moves(run: Run, compared: Comparison, keys: list[str]) -> Component:
    names, found = stored_segments(run).names, moves.counted(run, compared)
    if found.empty:
        return _column("Who moved", "Nobody moved to another segment.", [])
    rows = []
    for source, target, users in found[:LISTED].to_numpy().tolist():
        movers = GroupSelection(group=Moved(moved=(source, target), between=keys))
        rows.append(_row(_on_the_map(f"{names[source]} → {names[target]}", movers), f"{users:,}"))
    words = words_for(run.dataset.kind)
    total = count(int(found["users"].sum()), words.user)
    return _column("Who moved", f"{total} in all, by what they {words.liked} since.", rows)


def _items(run: Run, found: pd.DataFrame, title: str) -> Component:
    rows = [
        _row(_on_the_map(each["name"], ItemSelection(row=each["row"])), f"{each['before']:,} → {each['after']:,}")
        for each in found[:LISTED].to_dict("records")
    ]
    counted = "Customers who bought" if run.ratings.events else "Ratings of"
    about = f"{counted} each. The clearest of {len(found):,}." if rows else "None by more than chance."
    return _column(words_for(run.dataset.kind).fill(title), about, rows)


def _on_the_map(label: Any, selection: Selection, period: str | None = None) -> Component:
    return theme.setter(label, selection=selection, period=period, view="explore")


def _row(*cells: Any) -> Component:
    return html.Tr([html.Td(cell) for cell in cells])


def _column(title: str, about: str, rows: list[Component]) -> Component:
    return html.Div([html.H3(title), theme.note(about), html.Table(html.Tbody(rows))])
