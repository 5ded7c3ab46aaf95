"""An item: its heading, its ratings, its fans, the users to offer it to, and what is bought with it."""

import numpy as np
from dash import html
from dash.development.base_component import Component

from components.answers import campaign, findings, pieces
from components.answers.answer import Answer, Light, Lighting, Viewing
from components.answers.findings import AGAINST_REST
from components.figures import style
from components.widgets import tables, theme
from data.store.runs import Run
from data.words import count, day, percent, words_for
from models.analysis import periods, sales
from models.analysis.customers import forecast_status
from models.analysis.groups import differences
from models.analysis.items import baskets, histories, similar
from models.analysis.marketing import campaign_spec
from models.analysis.periods import Period
from models.analysis.selection import ItemSelection
from models.core.attributes import attributes

TOGETHER = 8
LIFT = "How many times as often it is in those as in all. What chance would explain is left out."


def panel(run: Run, selection: ItemSelection, view: Viewing) -> list[Component]:
    """The heading. The tabs beneath it stay in the page from one item to the next."""
    row, items = selection.row, run.dataset.items
    facts = [_fans_or_none(run, row)]
    for attribute in attributes(run, "items").values():
        if not (attribute.activity or attribute.ordered):
            facts += [attribute.labels[place] for place in np.flatnonzero(attribute.counts(np.array([row])))]
    warning = caveat(run, row)
    if warning and warning != facts[0].lower():
        facts.append(warning)
    if items["id"].iat[row] != items["name"].iat[row]:
        facts.append(f"id\u00a0{items['id'].iat[row]}")
    return [pieces.title(selection.title(run)), theme.note(" · ".join(facts))]


def lights(run: Run, selection: ItemSelection, view: Viewing) -> Lighting:
    if view.period:
        return _light_buyers_then(run, selection.row, view.period)
    if view.tab == "basket":
        return _light_basket(run, selection.row)
    if view.tab == "fans":
        return _light_fans(run, selection.row)
    return _light_similar(run, selection.row, view)


ANSWER = Answer(panel, lights)


def sections(run: Run, item: int) -> list[Component]:
    fans = histories.row_of(run.ratings.fans, item)
    if run.dataset.sold[item]:
        return [*_record(run, item, len(fans)), _audience(run, item), _fans(run, item, fans)]
    revenue = sales.totals(run, "items", np.array([item])).revenue
    takings = [pieces.metrics({"revenue": sales.money(run, revenue)}), *pieces.scope(run, item)] if revenue else []
    return [*takings, _audience(run, item)]


def caveat(run: Run, item: int) -> str:
    """What to know before offering it, if anything."""
    if run.dataset.unavailable[item]:
        return "out of stock or discontinued"
    if not run.dataset.sold[item]:
        return _fans_or_none(run, item).lower()
    return "no longer sells" if forecast_status.stopped(run)[item] else ""


def _fans_or_none(run: Run, item: int) -> str:
    if run.dataset.sold[item]:
        return count(run.ratings.item_likes[item], words_for(run.dataset.kind).fan)
    if not run.ratings.events:
        return "Not rated yet"
    return "Bought only by guests" if (run.dataset.guest_lines["item"] == item).any() else "Not sold yet"


def _record(run: Run, item: int, fans: int) -> list[Component]:
    values = histories.ratings_of(run, item)
    if run.ratings.events:
        found = {
            "buyer" if fans == 1 else "buyers": f"{fans:,}",
            "of all customers": percent(fans / len(run.dataset.users)),
        }
    else:
        found = {"ratings": f"{len(values):,}", "mean rating": f"{values.mean():.2f}"}
        found[f"like it ({run.ratings.like:g} or more)"] = percent(fans / len(values))
    sold = sales.totals(run, "items", np.array([item]))
    if sold.revenue is not None:
        found["revenue"] = sales.money(run, sold.revenue)
    if sold.last is not None:
        found[sales.last_label(run)] = day(sold.last)
    return [pieces.metrics(found), *pieces.scope(run, item), *([] if run.ratings.events else [_chart(run, item)])]


def _chart(run: Run, item: int) -> Component:
    counts = histories.rating_counts(run, item)
    columns = [
        html.Span(
            f"{step:.3g}",
            className="liked" if step >= run.ratings.like else "",
            style={"--height": round(given / counts.max(), 3)},
            **pieces.data(count=f"{given:,}"),
        )
        for step, given in zip(counts.index, counts, strict=True)
    ]
    return html.Div(columns, className="ratings", title="How many users gave each rating")


def _fans(run: Run, item: int, fans: np.ndarray) -> Component:
    words = words_for(run.dataset.kind)
    heading = findings.heading(f"Who its {words.fans} are")
    if len(fans) < differences.FEWEST:
        return theme.section(heading, theme.note(f"With {count(len(fans), words.fan)}, it is too early to say."))
    inside = np.zeros(len(run.dataset.users), bool)
    inside[fans] = True
    traits = differences.traits(run, inside, ~inside)
    return theme.section(
        heading,
        *findings.typical(traits),
        *([pieces.key(f"{len(fans):,} {words.fans}", "Everyone else", AGAINST_REST)] if traits else []),
        *findings.traits(traits, AGAINST_REST, 4),
        html.H5(f"Share of each segment who {words.liked} it"),
        _by_segment(run, item),
        tables.buttons("fans", f"Export {words.fans}"),
    )


def _by_segment(run: Run, item: int) -> Component:
    keenest = histories.fans_by_segment(run, item)[:3].to_dict("records")
    shares = {each["segment"]: f"{percent(each['share'])} ({each['fans']:,})" for each in keenest}
    return pieces.rows([pieces.row(pieces.segment_link(run, segment), share) for segment, share in shares.items()])


def _audience(run: Run, item: int) -> Component:
    spec, words = campaign_spec.start(run, [item], new_only=True), words_for(run.dataset.kind)
    found = campaign_spec.plan(run, spec)
    assert found
    plan = theme.setter("Plan a campaign", "button", selection=spec)
    actions = html.Div([tables.buttons("prospects", "Export audience"), plan], className="actions")
    return theme.section(f"Likeliest new {words.fans}", *campaign.summary(run, found, spec.size), actions)


def bought_with(run: Run, item: int) -> list[Component]:
    """What shares an order with the item, which is not the same as what is similar to it."""
    if (unit := baskets.unit(run)) is None:
        return [theme.empty("This data has no orders", "Import purchases with an order number or a date.")]
    found, where = baskets.together(run, item, TOGETHER), "in the same order" if unit == "order" else "on the same day"
    if found.empty and not run.dataset.sold[item]:
        return [theme.empty("It has too few orders to tell", "See the products that are similar to it instead.")]
    if found.empty:
        return [theme.empty(f"Nothing is bought {where} more often than by chance", "Try a better-known product.")]
    columns = [html.Span(f"Bought {where}"), html.Span("Times"), html.Span(theme.explained("Lift", LIFT))]
    entries = [
        theme.setter(
            [
                html.Div(run.dataset.items["name"].iat[each.item]),
                html.Span(f"{each.count:,}"),
                html.Span(f"{each.lift:,.1f}×"),
            ],
            "neighbour",
            selection=ItemSelection(row=each.item),
        )
        for each in found.itertuples()
    ]
    return [html.Div(columns, className="neighbour heading"), *entries, tables.buttons("bought-with", "Export more")]


def _light_similar(run: Run, item: int, view: Viewing) -> Lighting:
    rows, key = similar.passing(run, item, view.nu)[0], f"Similar {words_for(run.dataset.kind).items}"
    tree = similar.further(run, item, view.nu) if view.grow else {}
    onward = [(branch, twig) for branch, twigs in tree.items() for twig in twigs]
    found = [
        Light("items", rows, style.ACCENT, key, named=True),
        Light("items", [twig for _, twig in onward], pieces.FURTHER, "Similar to those", named=True),
    ]
    return Lighting(found, links=[(item, other) for other in rows] + onward)


def _light_buyers_then(run: Run, item: int, period: Period) -> Lighting:
    key = f"{'Bought' if run.ratings.events else 'Rated'} it, {period.label}"
    return Lighting([Light("users", periods.buyers_of(run, period, item), style.ACCENT, key)])


def _light_basket(run: Run, item: int) -> Lighting:
    rows = baskets.together(run, item, TOGETHER)["item"] if baskets.unit(run) else []
    light = Light("items", rows, style.ACCENT, "Bought with it", named=True)
    return Lighting([light], links=[(item, other) for other in rows])


def _light_fans(run: Run, item: int) -> Lighting:
    fans = words_for(run.dataset.kind).fans
    planned = campaign_spec.plan(run, campaign_spec.start(run, [item], new_only=True))
    found = [
        Light("users", planned.audience["user"] if planned else [], pieces.FURTHER, f"Likeliest new {fans}"),
        Light("users", histories.row_of(run.ratings.fans, item), style.ACCENT, f"Its {fans}"),
    ]
    return Lighting(found)
