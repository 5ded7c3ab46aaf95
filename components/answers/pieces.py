"""The small parts that the panels are made of. Each is as few components as can be, since each costs time to draw."""

import json
import math
from collections.abc import Sequence
from typing import Any

from dash import html
from dash.development.base_component import Component

from components.figures.colours import region_colours
from components.figures.style import PALETTE
from components.widgets import theme
from data.store.runs import Run
from data.words import day, percent, percents, words_for
from models.analysis import sales
from models.analysis.groups.differences import Finding
from models.analysis.groups.groups import GroupSelection, Segment
from models.analysis.sales import Sales
from models.analysis.selection import point
from models.training.stored import stored_segments

FURTHER = PALETTE[2]  # for points that are one step further from the selection


def link(run: Run, kind: str, row: int) -> Component:
    """The name of a user or an item, which selects it."""
    selection = point("users" if kind == "user" else "items", row)
    return theme.setter(selection.title(run), selection=selection, sheet=None)


def segment_link(run: Run, segment: int) -> Component:
    label = [swatch(region_colours(run)[segment]), stored_segments(run).names[segment]]
    return theme.setter(label, selection=GroupSelection(group=Segment(segment=segment)), sheet=None)


def lasso(label: str, part: str) -> Component:
    """A button that takes up the lasso. `assets/lasso.js` makes the outline this part of the selection."""
    return html.Button(label, className="link", **data(set=json.dumps({"dims": 2}), lasso=part))


def chance(share: float, form: str = "{}") -> str:
    """Empty where there is no forecast."""
    return "" if math.isnan(share) else form.format(">99%" if share > 0.995 else percent(share))


def title(text: Any) -> Component:
    return html.H2(text, className="panel-title")


def swatch(colour: str) -> Component:
    return html.Span(className="swatch", style={"background": colour})


def metrics(values: dict[str, str]) -> Component:
    """Headline numbers, each over its label."""
    return html.Div([html.Span(value, **data(label=label)) for label, value in values.items()], className="metrics")


def money(run: Run, sold: Sales, users: int) -> dict[str, str]:
    """The metrics of a group's sales, as far as the data has them."""
    words, found = words_for(run.dataset.kind), {}
    if sold.revenue is not None and users:
        label = "revenue" if sold.share is None else f"{percent(sold.share)} of {words.users}' revenue"
        found[label] = sales.money(run, sold.revenue)
        found[f"revenue per {words.user}"] = sales.money(run, sold.revenue / users)
    if sold.last is not None:
        found[f"median {sales.last_label(run)}"] = day(sold.last)
    return found


def scope(run: Run, item: int | None = None) -> list[Component]:
    """The note that says what the sums of money cover, if there are any: the customers', or this item's."""
    sentence = sales.scope(run, item)
    again = [" ", theme.setter("Open Data", view="data", sheet=None)] if run.dataset.shortfall else []
    return [theme.note([sentence, *again])] if sentence else []


def row(label: Any, value: str) -> Component:
    return html.Li(label, className="entry", **data(value=value))


def rows(entries: Sequence[Component]) -> Component:
    return html.Ul(list(entries), className="entries")


def key(first: str, second: str, colours: tuple[str, str]) -> Component:
    """Says which bar is whose."""
    return html.P([swatch(colours[0]), first, swatch(colours[1]), second], className="bars-key")


def bars(
    findings: Sequence[Finding], labels: Sequence[Any], colours: tuple[str, str], counted: bool = True
) -> Component:
    """A pair of bars for each finding, with both shares, and both counts if they count users."""
    widest = max((max(each.shares) for each in findings), default=0) or 1

    def pair(finding: Finding, label: Any) -> Component:
        texts = [
            f"{share} ({count:,})" if counted else share
            for share, count in zip(percents(*finding.shares), finding.counts, strict=True)
        ]
        style = {"--first": round(finding.shares[0] / widest, 3), "--second": round(finding.shares[1] / widest, 3)}
        drawn = html.Span(className="pair", style=style, **data(first=texts[0], second=texts[1]))
        return html.Li([label, drawn])

    pairs = [pair(finding, label) for finding, label in zip(findings, labels, strict=True)]
    return html.Ul(pairs, className="bars", style={"--first-colour": colours[0], "--second-colour": colours[1]})


def data(**values: str) -> dict[str, Any]:
    return {f"data-{name}": value for name, value in values.items()}
