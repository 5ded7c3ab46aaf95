"""The period control under the map, and its line of metrics for whatever is selected."""

from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import Dash, Input, Output, html
from dash.development.base_component import Component

from components.state import ids
from components.widgets.controls import bind
from data.store.runs import Run
from data.words import count, words_for
from models.analysis import periods, sales
from models.analysis.groups.groups import GroupSelection
from models.analysis.periods import Grain, Period
from models.analysis.selection import ItemSelection, Selection, UserSelection
from server.services import Services

LINE = "period-line"  # written with the map's marks, which spares each click a request
WHOLE = "Whole period"
GRAINS: dict[Grain, str] = {"month": "Months", "week": "Weeks"}


def layout() -> Component:
    named: dict[str, Any] = {"aria-label": "Period", "clearButtonProps": {"aria-label": "Show the whole period"}}
    choice = dmc.Select(id="period-choice", data=[], placeholder=WHOLE, clearable=True, size="xs", w=230, **named)
    return html.Div([choice, html.Span(id=LINE, role="status")], id="period-bar")


def line(run: Run, period: Period | None, selection: Selection | None) -> str:
    if period is None:
        return "Choose a month or a week to see who was active then."
    if period.empty:
        return "The data has nothing from these days."
    words = words_for(run.dataset.kind)
    match selection:
        case ItemSelection(row=row):
            found, verb = periods.item_activity(run, period, row), "bought" if run.ratings.events else "rated"
            parts = [f"{count(found.active, words.user)} {verb} this {words.item}"]
        case UserSelection(row=row):
            found = periods.activity(run, period, np.arange(len(run.dataset.users)) == row)
            parts = [f"This {words.user} was {'active' if found.active else 'not active'}"]
        case GroupSelection(group=group):
            members = group.mask(run)
            found = periods.activity(run, period, members)
            parts = [f"{group.name(run)}: {found.active:,} of {members.sum():,} active"]
        case _:
            found = periods.activity(run, period)
            off_the_map = found.active - int(periods.active(run, period).sum())
            remark = f" ({off_the_map:,} not on the map)" if off_the_map else ""
            parts = [f"{count(found.active, words.user)} active{remark}"]
    if found.orders is not None:
        parts.append(count(found.orders, "order"))
    if found.revenue is not None:
        from_guests = f", {sales.money(run, found.guest_revenue)} of it from guests" if found.guest_revenue else ""
        parts.append(f"{sales.money(run, found.revenue)} net revenue{from_guests}")
    if sales.missing_guests(run) and selection is None:
        parts.append("stored without guests")
    if period.partial:
        parts.append(f"only {period.days}")
    return " · ".join(parts)


def register(app: Dash, services: Services) -> None:
    bind(app, "period-choice", ids.PERIOD)

    @app.callback(Output("period-choice", "data"), Input(ids.READY, "data"))
    def offer(key: str | None) -> list[Any]:
        if not (key and periods.has_any(run := services.run(key))):
            return []
        return [
            {
                "group": title,
                "items": [{"value": each.key, "label": each.label} for each in periods.covered(run, grain)[::-1]],
            }
            for grain, title in GRAINS.items()
        ]
