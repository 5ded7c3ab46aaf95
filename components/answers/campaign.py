"""The panel of a campaign: its products and size, who is in the audience, and what to expect of them."""

import json
from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import ALL, Dash, Input, Output, State, ctx, html, no_update, set_props
from dash.development.base_component import Component

from components.answers import pieces
from components.answers.answer import Answer, Light, Lighting, Viewing
from components.figures import style
from components.figures.gains import gains_figure
from components.state import ids
from components.state.link import read_selection
from components.widgets import tables, theme
from components.widgets.controls import multi_search
from components.widgets.plots import export_buttons, plot
from data.store.runs import Run
from data.words import count, percent, short_title, words_for
from models.analysis import sales
from models.analysis.customers import forecast_status
from models.analysis.evidence import backtest_results
from models.analysis.groups import groups
from models.analysis.items.search import matching_labels, search
from models.analysis.marketing import campaign_spec, campaigns
from models.analysis.marketing.campaign_spec import CONTROL_SHARES, CampaignSpec
from models.analysis.marketing.campaigns import Campaign
from server.services import Services

MOST_CHOICES = 12  # of products, and of each attribute's labels
FIRST_IN_LINE = 4
MOST_NAMED = 30
CONTROL = (
    "Marks this share of the audience, drawn at random, as “control” in the export. Leave them out of the mailing. "
    "What the others then buy beyond them is what the mailing caused."
)


def panel(run: Run, spec: CampaignSpec, view: Viewing) -> list[Component]:
    campaign, words = campaign_spec.plan(run, spec), words_for(run.dataset.kind)
    head = [
        pieces.title(f"Campaign for {campaign_spec.name(run, spec)}" if campaign else "Plan a campaign"),
        *_fields(run, spec),
    ]
    if campaign is None:
        advice = f"Search for one or several {words.items} or a category, or draw round some on the map."
        return [*head, theme.empty(f"Which {words.items} is it for?", advice)]
    shares: Any = [{"value": str(share), "label": percent(share) if share else "Nobody"} for share in CONTROL_SHARES]
    control = dmc.SegmentedControl(id={"brief": "control"}, data=shares, value=f"{spec.control:g}", size="xs")
    holding = html.Div([theme.explained("Hold back as a control", CONTROL), control], className="spread")
    export = [holding, tables.buttons("audience", "Export audience")] if len(campaign.audience) else []
    return [*head, *summary(run, campaign, spec.size), *export, *_back_test(run, spec, campaign)]


def lights(run: Run, spec: CampaignSpec, view: Viewing) -> Lighting:
    products, campaign = campaign_spec.products(run, spec), campaign_spec.plan(run, spec)
    key = f"The campaign's {words_for(run.dataset.kind).items}"
    found = [
        Light("items", products, style.CONTRAST, key, named=len(products) <= MOST_NAMED),
        Light("users", campaign.audience["user"] if campaign else [], style.ACCENT, "Its audience"),
    ]
    return Lighting(found, outlines=[spec.area] if spec.area else [])


ANSWER = Answer(panel, lights)


def summary(run: Run, campaign: Campaign, size: int) -> list[Component]:
    """The audience's size, what to expect of it, and who is first."""
    words, users = words_for(run.dataset.kind), campaign.audience["user"]
    stopped = ", ".join(short_title(name) for name in run.dataset.items["name"].iloc[campaign.stopped[:3]])
    more = f" and {len(campaign.stopped) - 3:,} more" if len(campaign.stopped) > 3 else ""
    warning = [html.P(f"No longer selling: {stopped}{more}.", className="verdict warning")] if stopped else []
    if users.empty:
        return [*warning, theme.note(f"Nobody: there are too few {words.fans} to tell, or all prospects have had it.")]
    found = {
        f"{words.users} of {campaign.eligible:,}" + (", all the prospects" * (len(users) < size)): f"{len(users):,}"
    }
    if buyers := campaign.buyers:
        found[f"{words.fans} expected,\n{buyers.low:,.0f} to {buyers.high:,.0f}"] = (
            f"{buyers.expected:,.{int(buyers.expected < 10)}f}"
        )
    if revenue := campaign.revenue:
        low, expected, high = (sales.money(run, round(each)) for each in (revenue.low, revenue.expected, revenue.high))
        found[f"revenue expected,\n{low} to {high}"] = expected
    meaning = f" A range should hold four times in five. {campaigns.CAVEAT}" if buyers else ""
    first = [pieces.link(run, "user", user) for user in users[:FIRST_IN_LINE]]
    return [
        *warning,
        pieces.metrics(found),
        theme.note(forecast_status.status(run).sentence + meaning),
        html.P(["First in line:", *first], className="inline"),
    ]


def choices(run: Run, query: str, values: list[str]) -> list[Any]:
    """The data of the products' field: those chosen, and the categories and products that match."""
    chosen, names = [json.loads(value) for value in values], run.dataset.items["name"]
    found = []
    for title in campaign_spec.categories(run):
        labels = [each[1] for each in chosen if isinstance(each, list) and each[0] == title]
        labels += matching_labels(run, "items", title, query)[:MOST_CHOICES]
        entries = [
            {"value": json.dumps([title, each]), "label": groups.phrase(title, each)} for each in dict.fromkeys(labels)
        ]
        found.append({"group": title, "items": entries})
    rows = (
        search(run, "items", query, MOST_CHOICES)
        if query
        else np.argsort(-run.ratings.item_likes)[:MOST_CHOICES].tolist()
    )
    rows += [each for each in chosen if isinstance(each, int)]
    products = [{"value": str(row), "label": names.iat[row]} for row in dict.fromkeys(rows)]
    return [*found, {"group": words_for(run.dataset.kind).items.capitalize(), "items": products}]


def register(app: Dash, services: Services) -> None:
    @app.callback(
        Output({"brief": "products"}, "data"),
        Input({"brief": "products"}, "searchValue"),
        State({"brief": "products"}, "value"),
        State(ids.RUN, "data"),
    )
    def suggest(query: str | None, values: list[str] | None, key: str) -> Any:
        return choices(services.run(key), query, values or []) if query else no_update

    @app.callback(Input({"brief": ALL}, "value"), State(ids.SELECTION, "data"))
    def change(_: list[Any], selected: Any) -> None:
        spec = read_selection(selected)
        if len(ctx.triggered_prop_ids) == 1 and isinstance(spec, CampaignSpec):
            changed = spec.changed(**_read(ctx.triggered_id["brief"], ctx.triggered[0]["value"]))
            if changed != spec:
                set_props(ids.SELECTION, {"data": changed.to_json()})


def _read(field: str, value: Any) -> dict[str, Any]:
    """What a field's value changes in the campaign spec."""
    if field == "products":
        chosen = [json.loads(each) for each in value or []]
        return {
            "items": [each for each in chosen if isinstance(each, int)],
            "labels": [each for each in chosen if isinstance(each, list)],
        }
    if field == "size":
        return {"size": max(1, int(value))} if isinstance(value, int | float) else {}
    return {field: json.loads(value)}


def _fields(run: Run, spec: CampaignSpec) -> list[Component]:
    words = words_for(run.dataset.kind)
    values = [json.dumps(each) for each in (*spec.labels, *spec.items)]
    products = multi_search(
        {"brief": "products"},
        words.items.capitalize(),
        "Search names, ids and categories",
        values,
        data=choices(run, "", values),
        filter={"function": "unfiltered"},
        hidePickedOptions=True,
        nothingFoundMessage="Nothing has that name or id",
    )
    lasso = [pieces.lasso(f"Lasso {words.items} on the map", spec, "area")]
    lasso += [theme.setter("Drop the lasso", selection=spec.changed(area=None))] if spec.area else []
    limits: dict[str, Any] = {
        "min": 1,
        "max": len(run.dataset.users),
        "allowDecimal": False,
        "step": 10,
        "debounce": 400,
    }
    settings = [
        dmc.NumberInput(id={"brief": "size"}, label="Audience size", value=spec.size, size="xs", w=110, **limits)
    ]
    whom: Any = [
        {"value": "false", "label": f"All {words.users}"},
        {"value": "true", "label": f"New {words.fans} only"},
    ]
    switch = dmc.SegmentedControl(id={"brief": "new_only"}, data=whom, value=json.dumps(spec.new_only), size="xs")
    row = dmc.Group([*settings, *([switch] if run.ratings.events else [])], align="end", gap=8, justify="space-between")
    return [products, html.P(lasso, className="inline"), row]


def _back_test(run: Run, spec: CampaignSpec, campaign: Campaign) -> list[Component]:
    gains = backtest_results.gains(run, campaign_spec.products(run, spec), new_only=spec.new_only)
    if gains is None or campaign.audience.empty:
        tested = backtest_results.stored_results(run)
        waiting = "The back-test appears here once training has got to it."
        return [theme.note(f"There is no back-test. {tested.reason}" if tested else waiting)] if campaign.buyers else []
    words, mailed = words_for(run.dataset.kind), len(campaign.audience) / campaign.eligible
    reached = [
        f"{str(method).lower()} {percent(np.interp(mailed, curve['mailed'], curve['reached']))}"
        for method, curve in gains.curves.groupby("method", sort=False)
    ]
    fewest = count(backtest_results.FEWEST_BUYERS, words.fan)
    sample = "" if gains.own else f" These had under {fewest} then, so this is for typical {words.items}."
    text = f"Mailing {percent(mailed)} for {gains.days} would have reached this share of the {words.fans}: "
    text += f"{', '.join(reached)}.{sample}"
    heading = html.Div([html.H4("How it did on your last 30 days"), export_buttons("gains")], className="spread")
    chart = plot("gains", gains_figure(gains, words, mailed), height=250, buttons=False)
    return [html.Section([heading, theme.note(text), chart], className="section")]
