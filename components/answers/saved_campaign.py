"""Saving a campaign, and the panel of a saved one: its audience, what was expected, and what came."""

import json
from typing import Any

import dash_mantine_components as dmc
import numpy as np
import pandas as pd
from dash import Dash, Input, State, html, set_props
from dash.development.base_component import Component

from components.answers import pieces
from components.answers.answer import Answer, Light, Lighting, Viewing
from components.figures import style
from components.state import ids
from components.state.link import read_selection
from components.training import CHANGED
from components.widgets import tables, theme
from data.errors import DataError
from data.store.runs import Run
from data.words import count, words_for
from models import outreach
from models.analysis import sales
from models.analysis.customers import contacts
from models.analysis.marketing import campaign_spec, campaigns, reporting, saved_campaigns
from models.analysis.marketing.campaign_spec import CampaignSpec
from models.analysis.marketing.saved_campaigns import Result, SavedCampaign
from models.forecast.config import HORIZON
from models.forecast.intervals import Range
from models.training.artifacts import FORECAST
from server.services import Services

NAME, SINCE, SAVE, DELETE = (f"campaign-{name}" for name in ("name", "since", "save", "delete"))
MOST_LISTED, MOST_NAMED = 10, 30  # of its products, in the panel and on the map


def panel(run: Run, selection: SavedCampaign, view: Viewing) -> list[Component]:
    if selection.id not in run.campaigns:
        return [theme.empty("This campaign has been deleted", "Open Trends to see the others.")]
    record = selection.record(run)
    result = next(saved_campaigns.results(run, [record]))
    _, left_out = contacts.among(run, saved_campaigns.rows(run, "users", record.members))
    split = f"{record.mailed:,} mailed, {len(record.control):,} held back"
    parts = [
        pieces.title(record.name),
        html.P([html.Span(reporting.days(record)), html.Span(split)], className="about"),
        html.P([html.B(f"{reporting.headline(result)}. "), reporting.explanation(run, result)], className="verdict"),
        pieces.metrics(_came(run, result) | expected(run, record.buyers, record.revenue)),
        theme.note("These count the whole audience, control group included."),
        tables.buttons("saved-audience", "Export audience"),
    ]
    if record.control:
        parts.append(theme.note("Send only to the rows that are marked “mail”."))
    if left_out:
        parts.append(theme.note(contacts.left_out(run, left_out)))
    parts.append(products(run, saved_campaigns.rows(run, "items", record.items)))
    if view.edit:
        parts.append(confirmed("Delete this campaign", "Delete it for everyone", DELETE))
    return parts


def lights(run: Run, selection: SavedCampaign, view: Viewing) -> Lighting:
    if selection.id not in run.campaigns:
        return Lighting([])
    record = selection.record(run)
    items = saved_campaigns.rows(run, "items", record.items)
    audience, control = (saved_campaigns.rows(run, "users", each) for each in (record.members, record.control))
    key = f"The campaign's {words_for(run.dataset.kind).items}"
    return Lighting(
        [
            Light("items", items, style.CONTRAST, key, named=len(items) <= MOST_NAMED),
            Light("users", np.setdiff1d(audience, control), style.ACCENT, "Mailed"),
            Light("users", control, style.PALETTE[2], "Held back"),
        ]
    )


ANSWER = Answer(panel, lights)


def form(run: Run) -> Component:
    """For the planner. It is folded away until it is asked for."""
    # What is typed outlasts a redraw of the panel, until a campaign is saved.
    look: dict[str, Any] = {"size": "xs", "persistence": 1 + len(run.campaigns), "persistence_type": "memory"}
    fields: list[Component] = [dmc.TextInput(id=NAME, label="Campaign name", value="", flex=1, **look)]
    first = campaigns.first_day(run)
    days: dict[str, Any] = {"value": first, "minDate": first, "valueFormat": "D MMM YYYY", "disabled": first is None}
    fields.append(dmc.DateInput(id=SINCE, label="First day", w=110, **look, **days))
    fields.append(dmc.Button("Save", size="xs", **pieces.data(set=json.dumps({SAVE: True}))))
    if first is None:
        effect = "Keeps this audience. Without dates, the data cannot tell how it did."
    elif run.has(FORECAST):
        effect = (
            f"Keeps the audience and its control group. Once the data has its {HORIZON} days, Trends reports on it."
        )
    else:
        effect = "Better wait for the forecast: it chooses a better audience, and says what to expect of it."
    parts = [html.Summary("Save this campaign"), dmc.Group(fields, gap=6, align="end"), theme.note(effect)]
    return html.Details(parts, className="editing campaign-saving")


def confirmed(offer: str, action: str, store: str) -> Component:
    """A button for what cannot be undone, which takes a click to unfold. It writes the `store`."""
    button = dmc.Button(action, size="xs", color="red", **pieces.data(set=json.dumps({store: True})))
    return html.Details([html.Summary(offer, className="link"), html.Div(button)], className="editing")


def links(run: Run) -> list[Component]:
    entries = [
        pieces.row(theme.setter(record.name, selection=SavedCampaign(id=id)), reporting.days(record))
        for id, record in saved_campaigns.records(run).items()
    ]
    return [theme.section("Saved campaigns", pieces.rows(entries))] if entries else []


def products(run: Run, items: np.ndarray, *notes: Component) -> Component:
    """A campaign's products, each with its id, which tells those of the same name apart."""
    words, ids = words_for(run.dataset.kind), run.dataset.items["id"]
    entries = [
        pieces.row(
            pieces.link(run, "item", row), f"id {ids.iat[row]} · {count(run.ratings.item_likes[row], words.fan)}"
        )
        for row in items[:MOST_LISTED]
    ]
    rest = [theme.note(f"And {len(items) - MOST_LISTED:,} more.")] if len(items) > MOST_LISTED else []
    heading = f"Its {count(len(items), words.item)}" if len(items) > 1 else f"Its {words.item}"
    export = [tables.buttons("campaign-products", f"Export {words.items}")] if rest else []
    return theme.section(heading, *notes, pieces.rows(entries), *rest, *export)


def expected(run: Run, buyers: Range | None, revenue: Range | None) -> dict[str, str]:
    """The metrics of what an audience is expected to do."""
    found = {}
    if buyers:
        number, ends = reporting.expected_buyers(buyers)
        found[f"{words_for(run.dataset.kind).fans} expected,\n{ends}"] = number
    if revenue:
        amount, ends = reporting.expected_revenue(run, revenue)
        found[f"revenue expected,\n{ends}"] = amount
    return found


def register(app: Dash, services: Services) -> None:
    open_view = State(ids.RUN, "data"), State(ids.SELECTION, "data")

    app.clientside_callback(f'enters => {{ if (enters) tastemap.set({{"{SAVE}": true}}); }}', Input(NAME, "n_submit"))

    @app.callback(Input(SAVE, "data"), State(NAME, "value"), State(SINCE, "value"), *open_view)
    def save(asked: bool | None, name: str | None, since: str | None, key: str, selected: Any) -> None:
        spec = read_selection(selected)
        if not (asked and isinstance(spec, CampaignSpec)):
            return
        services.require_editor()
        run = services.run(key)
        if (campaign := campaign_spec.plan(run, spec)) is None:
            raise DataError(words_for(run.dataset.kind).fill("Choose the campaign's {items} first."))
        start = pd.Timestamp(since).date() if since else None
        (id,) = outreach.save_campaigns(services.store, run, {name or "": campaign}, start)
        set_props(ids.SELECTION, {"data": SavedCampaign(id=id).to_json()})
        set_props(CHANGED, {"data": services.store.stamp()})

    @app.callback(Input(DELETE, "data"), *open_view)
    def delete(asked: bool | None, key: str, selected: Any) -> None:
        selection = read_selection(selected)
        if asked and isinstance(selection, SavedCampaign):
            services.require_editor()
            outreach.delete_campaign(services.store, services.run(key), selection.id)
            set_props(ids.SELECTION, {"data": None})
            set_props(CHANGED, {"data": services.store.stamp()})


def _came(run: Run, result: Result) -> dict[str, str]:
    if result.everyone is None:
        return {}
    when = "in those days" if result.verdict else "so far"
    found = {f"{words_for(run.dataset.kind).fans} {when}": f"{result.everyone.buyers:,}"}
    if result.everyone.revenue is not None:
        found[f"net revenue {when}"] = sales.money(run, round(result.everyone.revenue))
    return found
