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
from models.analysis.groups import groups
from models.analysis.periods import Grain, Period
from models.analysis.trends import period_activity
from server.services import Services

LINE = "period-line"  # written with the map's marks, which spares each click a request
WHOLE = "Whole period"
GRAINS: dict[Grain, str] = {"month": "Months", "week": "Weeks"}


def layout() -> Component:
    named: dict[str, Any] = {"aria-label": "Period", "clearButtonProps": {"aria-label": "Show the whole period"}}
    choice = dmc.Select(id="period-choice", data=[], placeholder=WHOLE, clearable=True, size="xs", w=230, **named)
    return html.Div([choice, html.Span(id=LINE, role="status")], id="period-bar")


def line(run: Run, period: Period | None, selection: dict[str, Any] | None) -> str:
    if period is None:
        return "Choose a month or a week to see who was active then."
    words, everyone = words_for(run.dataset.kind), np.arange(len(run.dataset.users))
    match selection:
        case {"kind": "item", "row": row}:
            found = period_activity.of_item(run, period, row)
            parts = [
                f"{count(found.active, words.user)} {'bought' if run.ratings.events else 'rated'} this {words.item}"
            ]
        case {"kind": "user", "row": row}:
            found = period_activity.of_users(run, period, everyone == row)
            parts = [f"This {words.user} was {'' if found.active else 'not '}active"]
        case {"kind": "group", "group": group}:
            found = period_activity.of_users(run, period, members := groups.mask(run, group))
            parts = [f"{groups.name(run, group)}: {found.active:,} of {members.sum():,} active"]
        case _:
            found = period_activity.of_users(run, period, everyone >= 0)
            parts = [f"{found.active:,} of {count(len(everyone), words.user)} active"]
    parts += [] if found.orders is None else [count(found.orders, "order")]
    parts += [] if found.revenue is None else [f"{sales.money(run, found.revenue)} net revenue"]
    return " · ".join(parts) + (f" · only {period.days}" if period.partial else "")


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
