"""The panel of a campaign: its products and size, who is in the audience, and what to expect of them."""

import json
from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import Dash, Input, Output, State, dcc, html, no_update
from dash.development.base_component import Component

from components.answers import do_not_contact, filters, pieces, saved_campaign
from components.answers.answer import Answer, Light, Lighting, Viewing
from components.figures import style
from components.figures.gains import gains_figure
from components.state import ids
from components.widgets import tables, theme
from components.widgets.controls import bind, multi_search
from components.widgets.plots import export_buttons, plot
from data.store.runs import Run
from data.words import count, percent, words_for
from models.analysis.customers import contacts, forecast_status
from models.analysis.evidence import backtest_results
from models.analysis.groups import groups
from models.analysis.items.search import matching_labels, search
from models.analysis.marketing import campaign_spec, campaigns, control_groups
from models.analysis.marketing.campaign_spec import CONTROL_SHARES, CampaignSpec
from models.analysis.marketing.campaigns import Campaign
from server.services import Services

MOST_CHOICES = 12  # of products, and of each attribute's labels
FIRST_IN_LINE = 4
MOST_WARNED_OF = 3
ASSUMED_SHARE = 0.1  # of an audience who buy anyway, where there is no forecast to tell
PRODUCTS, SIZE, NEW_ONLY, HELD_BACK = (f"campaign-{name}" for name in ("products", "size", "new-only", "control"))
CONTROL = (
    "Marks this share of the audience, drawn at random, as “control” in the export. Leave them out of the mailing. "
    "What the others then buy beyond them is what the mailing caused."
)


def panel(run: Run, spec: CampaignSpec, view: Viewing) -> list[Component]:
    campaign, words = campaign_spec.plan(run, spec), words_for(run.dataset.kind)
    title = pieces.title(f"Campaign for {campaign_spec.name(run, spec)}" if campaign else "Plan a campaign")
    head, barred = [title, *_fields(run, spec)], do_not_contact.section(run, edit=view.edit)
    if campaign is None:
        advice = f"Search for one or several {words.items} or a category, or draw round some on the map."
        question = theme.empty(f"Which {words.items} is it for?", advice)
        return [*head, *_out_of_stock(run, spec), question, *saved_campaign.links(run), barred]
    actions = [*_control_group(run, spec, campaign), tables.buttons("audience", "Export audience")]
    if view.edit:
        actions.append(saved_campaign.form(run))
    products = saved_campaign.products(run, campaign_spec.products(run, spec), *_out_of_stock(run, spec))
    return [*head, *summary(run, campaign, spec.size, *actions), products, *_back_test(run, spec, campaign), barred]


def lights(run: Run, spec: CampaignSpec, view: Viewing) -> Lighting:
    products, campaign = campaign_spec.products(run, spec), campaign_spec.plan(run, spec)
    key = f"The campaign's {words_for(run.dataset.kind).items}"
    found = [
        Light("items", products, style.CONTRAST, key, named=len(products) <= saved_campaign.MOST_NAMED),
        Light("users", campaign.audience["user"] if campaign else [], style.ACCENT, "Its audience"),
    ]
    return Lighting(found, outlines=[spec.area] if spec.area else [])


ANSWER = Answer(panel, lights)


def summary(run: Run, campaign: Campaign, size: int, *actions: Component) -> list[Component]:
    """The audience's size and what to expect of it, then any `actions`, then the small print and who is first."""
    words, users = words_for(run.dataset.kind), campaign.audience["user"]
    notes = [
        html.P(f"{problem}: {_some(run, items)}.", className="verdict warning")
        for problem, items in campaigns.unsellable(run, campaign.items).items()
    ]
    left_out = [theme.note(contacts.left_out(run, campaign.left_out))] if campaign.left_out else []
    if users.empty:
        reason = f"Nobody: there are too few {words.fans} to tell, or all prospects have had it."
        return [*notes, theme.note(reason), *left_out]
    whole = f"{words.users} of {campaign.eligible:,}"
    metrics = {f"{whole}, all the prospects" if len(users) < size else whole: f"{len(users):,}"}
    metrics |= saved_campaign.expected(run, campaign.buyers, campaign.revenue)
    meaning = f" A range should hold four times in five. {campaigns.CAVEAT}" if campaign.buyers else ""
    if campaign.buyers and not run.dataset.sold[campaign.items].all():
        meaning += words.fill(
            " A {item} that has not sold yet is expected to sell as similar ones do, which is a guess."
        )
    mailed = users[~campaign.audience["control"]]
    first = [pieces.link(run, "user", user) for user in mailed[:FIRST_IN_LINE]]
    return [
        *notes,
        pieces.metrics(metrics),
        *left_out,
        *actions,
        theme.note(forecast_status.status(run).sentence + meaning),
        html.P(["First in line:", *first], className="inline"),
    ]


def choices(run: Run, query: str, values: list[str]) -> list[Any]:
    """The data of the products' field: those chosen, and the categories and products that match."""
    chosen = [json.loads(value) for value in values]
    found = []
    for title in campaign_spec.categories(run):
        labels = [each[1] for each in chosen if isinstance(each, list) and each[0] == title]
        labels += matching_labels(run, "items", title, query)[:MOST_CHOICES]
        entries = [
            {"value": json.dumps([title, each]), "label": groups.phrase(title, each)} for each in dict.fromkeys(labels)
        ]
        found.append({"group": title, "items": entries})
    best_sellers = np.argsort(-run.ratings.item_likes)[:MOST_CHOICES].tolist()
    rows = search(run, "items", query, MOST_CHOICES) if query else best_sellers
    rows += [each for each in chosen if isinstance(each, int)]
    products = [{"value": str(row), "label": campaign_spec.product_name(run, row)} for row in dict.fromkeys(rows)]
    return [*found, {"group": words_for(run.dataset.kind).items.capitalize(), "items": products}]


def layout() -> list[Component]:
    """The stores that the panels' buttons write. They lie outside the panel, so that a redraw loses no click."""
    return [dcc.Store(name) for name in (saved_campaign.SAVE, saved_campaign.DELETE, do_not_contact.CLEAR)]


def register(app: Dash, services: Services) -> None:
    do_not_contact.register(app, services)
    saved_campaign.register(app, services)
    products = """before?.kind !== "campaign" ? undefined : {
        ...before,
        items: value.map((each) => JSON.parse(each)).filter(Number.isInteger),
        labels: value.map((each) => JSON.parse(each)).filter(Array.isArray),
    }"""
    bind(app, PRODUCTS, ids.SELECTION, shown=None, stored=products)
    bind(app, SIZE, "selection.size", shown=None, stored="value >= 1 ? Math.min(Math.round(value), 1e8) : undefined")
    bind(app, NEW_ONLY, "selection.new_only", shown=None, stored="JSON.parse(value)")
    bind(app, HELD_BACK, "selection.control", shown=None, stored="JSON.parse(value)")

    @app.callback(
        Output(PRODUCTS, "data"), Input(PRODUCTS, "searchValue"), State(PRODUCTS, "value"), State(ids.RUN, "data")
    )
    def suggest(query: str | None, values: list[str] | None, key: str) -> Any:
        return choices(services.run(key), query, values or []) if query else no_update


def _fields(run: Run, spec: CampaignSpec) -> list[Component]:
    words = words_for(run.dataset.kind)
    values = [json.dumps(each) for each in (*spec.labels, *spec.items)]
    products = multi_search(
        PRODUCTS,
        words.items.capitalize(),
        "Search names, ids and categories",
        values,
        data=choices(run, "", values),
        filter={"function": "unfiltered"},
        hidePickedOptions=True,
        nothingFoundMessage="Nothing has that name or id",
    )
    lasso = [pieces.lasso(f"Lasso {words.items} on the map", "area")]
    lasso += [theme.part_setter("Drop the lasso", area=None)] if spec.area else []
    limits: dict[str, Any] = {"min": 1, "max": len(run.dataset.users), "allowDecimal": False, "step": 10}
    settings: list[Component] = [
        dmc.NumberInput(id=SIZE, label="Audience size", value=spec.size, size="xs", w=110, **limits)
    ]
    if run.ratings.events:
        whom: Any = [
            {"value": "false", "label": f"All {words.users}"},
            {"value": "true", "label": f"New {words.fans} only"},
        ]
        settings.append(dmc.SegmentedControl(id=NEW_ONLY, data=whom, value=json.dumps(spec.new_only), size="xs"))
    row = dmc.Group(settings, align="end", gap=8, justify="space-between")
    return [products, html.P(lasso, className="inline"), _limit(run, spec), row]


def _limit(run: Run, spec: CampaignSpec) -> Component:
    """The group that the audience is chosen from."""
    if spec.within is None or filters.fits(spec.within):
        return filters.field(run, "within", spec.within, "Choose among", "Everyone, or a segment, group or filters")
    widen = theme.part_setter("Choose among everyone", within=None)
    return html.P([f"Chosen among: {spec.within.name(run)}", widen], className="inline")


def _control_group(run: Run, spec: CampaignSpec, campaign: Campaign) -> list[Component]:
    shares: Any = [{"value": str(share), "label": percent(share) if share else "Nobody"} for share in CONTROL_SHARES]
    choice = dmc.SegmentedControl(id=HELD_BACK, data=shares, value=f"{spec.control:g}", size="xs")
    split = html.B(f"{campaign.mailed:,} mailed, {campaign.held_back:,} held back. ")
    return [
        html.Div([theme.explained("Hold back as a control", CONTROL), choice], className="spread"),
        theme.note([split, _smallest_effect(run, campaign)]),
    ]


def _smallest_effect(run: Run, campaign: Campaign) -> str:
    if not campaign.held_back:
        return "Without a control group, nothing will show what the mailing caused."
    words, audience = words_for(run.dataset.kind), len(campaign.audience)
    share = campaign.buyers.expected / audience if campaign.buyers else ASSUMED_SHARE
    lift = control_groups.smallest_lift(share, campaign.mailed, campaign.held_back)
    if lift is None:
        return "That is too few to show any effect. Enlarge the audience, or hold back more."
    rise = f"a rise from {percent(share)} to {percent(share + lift)} who {words.like}"
    gain = count(round(lift * campaign.mailed), f"more {words.fan}")
    effect = f"smallest effect that this could show is {rise}, or {gain}."
    return f"The {effect}" if campaign.buyers else f"If {percent(share)} would {words.like} anyway, the {effect}"


def _out_of_stock(run: Run, spec: CampaignSpec) -> list[Component]:
    items = campaign_spec.out_of_stock(run, spec)
    return [theme.note(f"Left out as out of stock or discontinued: {_some(run, items)}.")] if len(items) else []


def _some(run: Run, items: np.ndarray) -> str:
    names = ", ".join(campaign_spec.product_name(run, row) for row in items[:MOST_WARNED_OF])
    return f"{names} and {len(items) - MOST_WARNED_OF:,} more" if len(items) > MOST_WARNED_OF else names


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
