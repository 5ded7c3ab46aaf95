"""The panel of valuable customers who are overdue by their own rhythm, with what to offer each."""

from typing import Any

import pandas as pd
from dash import html
from dash.development.base_component import Component

from components.answers import pieces
from components.widgets import tables, theme
from data.store.runs import Run
from data.words import count, percent, words_for
from models.analysis import sales
from models.analysis.customers import contacts, forecast_status, habits
from models.analysis.groups import groups

LISTED = 30


def panel(run: Run) -> list[Component]:
    late, words = groups.overdue(run), words_for(run.dataset.kind)
    head = [pieces.title(groups.Overdue().name(run)), theme.note(_rule(run))]
    if left_out := int((habits.is_overdue(run) & ~contacts.allowed(run)).sum()):
        head.append(theme.note(contacts.left_out(run, left_out)))
    if late.empty:
        return [*head, theme.empty("Nobody is overdue", "Look again once you have added newer data.")]
    sold = sales.totals(run, "users", late["user"].to_numpy())
    rest = [theme.note(f"The export has all {len(late):,}.")] if len(late) > LISTED else []
    return [
        *head,
        pieces.metrics({words.users: f"{len(late):,}"} | pieces.money(run, sold, len(late))),
        theme.note(f"{sales.scope(run)} {forecast_status.status(run).sentence}"),
        tables.buttons("overdue", "Export with offers"),
        html.Ol([_entry(run, each) for each in late.head(LISTED).itertuples()], className="offers"),
        *rest,
    ]


def _rule(run: Run) -> str:
    worth = "spent" if "spend" in run.dataset.interactions else "ordered"
    whom = f"Of the {percent(habits.VALUABLE)} of {words_for(run.dataset.kind).users} who have {worth} most"
    rhythm = f"those who have ordered on {habits.FEWEST_DAYS} days or more"
    late = f"over {habits.LATE:g} times their usual gap and over {habits.LEAST_DELAY} days longer than it"
    return f"{whom}, {rhythm}, and have now been away for {late}."


def _entry(run: Run, customer: Any) -> Component:
    worth = count(int(customer.orders), "order") if pd.isna(customer.spend) else sales.money(run, customer.spend)
    rhythm = f"Every {count(round(customer.rhythm), 'day')} or so, but not for {customer.days_since:,.0f}."
    offer: list[Any] = [
        " Offer ",
        pieces.link(run, "item", customer.item),
        pieces.chance(customer.offer_chance, " ({})"),
    ]
    details = html.Small([rhythm, *(offer if customer.item >= 0 else [])])
    return html.Li([html.Span(worth, className="aside"), pieces.link(run, "user", customer.user), details])
