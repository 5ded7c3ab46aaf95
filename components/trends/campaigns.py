"""How the saved campaigns did: what was expected against what came, and the mailed against the control group."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from components.widgets import tables, theme
from data.store.runs import Run
from data.words import percent, words_for
from models.analysis import sales
from models.analysis.marketing import campaign_spec, control_groups, reporting, saved_campaigns
from models.analysis.marketing.saved_campaigns import Outcome, Result, SavedCampaign, Status

MOST_SHOWN = 20
NOTE = (
    "{Fans} and revenue count the whole audience, control group included, and only the campaign's {items} in its days. "
    "Revenue is net of returns. The difference is between the shares who {liked}, with its "
    f"{percent(control_groups.CONFIDENCE)} interval. Only that shows what the mailing caused."
)


def card(run: Run) -> list[Component]:
    records, words = saved_campaigns.records(run), words_for(run.dataset.kind)
    plan = theme.setter("Plan a campaign", selection=campaign_spec.start(run, []), view="explore")
    heading = html.Div([html.H2("How campaigns did"), plan], className="trends-controls")
    if not records:
        return [heading, theme.note("Save a campaign with a control group. Its result appears here with newer data.")]
    shown = dict(list(records.items())[:MOST_SHOWN])
    results = saved_campaigns.results(run, shown.values())
    rows = [_cells(run, id, result) for id, result in zip(shown, results, strict=True)]
    titles = [title for title in rows[0] if any(row[title] for row in rows)]
    classes = {title: "text" if title in ("Campaign", "Verdict") else "number" for title in titles}
    head = html.Thead(html.Tr([html.Th(title, className=classes[title]) for title in titles]))
    body = html.Tbody([html.Tr([html.Td(row[title], className=classes[title]) for title in titles]) for row in rows])
    rest = f" The export has all {len(records):,}." if len(records) > MOST_SHOWN else ""
    footer = [theme.note(words.fill(NOTE) + rest), tables.buttons("campaigns", "All campaigns")]
    table = html.Div(html.Table([head, body]), className="compare-table campaign-results")
    return [heading, table, html.Div(footer, className="compare-footer")]


def _cells(run: Run, id: str, result: Result) -> dict[str, Any]:
    record, came, fans = result.record, result.everyone, words_for(run.dataset.kind).fans.capitalize()
    name = theme.setter(record.name, selection=SavedCampaign(id=id), view="explore")
    verdict = theme.explained(html.B(reporting.headline(result)), reporting.explanation(run, result))
    so_far = "" if result.status == Status.FINISHED else " so far"
    cells: dict[str, Any] = dict.fromkeys(
        ["Campaign", "Verdict", f"{fans} expected", f"{fans} who came", "Revenue expected", "Revenue that came"]
    )
    cells |= {"Campaign": [name, html.Small(reporting.days(record))], "Verdict": verdict}
    if record.buyers:
        number, ends = reporting.expected_buyers(record.buyers)
        cells[f"{fans} expected"] = [number, html.Small(ends)]
    if record.revenue:
        amount, ends = reporting.expected_revenue(run, record.revenue)
        cells["Revenue expected"] = [amount, html.Small(ends)]
    if came:
        cells[f"{fans} who came"] = f"{came.buyers:,}{so_far}"
    if came and came.revenue is not None:
        cells["Revenue that came"] = sales.money(run, round(came.revenue)) + so_far
    cells["Mailed"] = _side(run, record.mailed, result.mailed)
    cells["Held back"] = _side(run, len(record.control), result.control)
    return cells | {"Difference": result.lift and reporting.points(result.lift)}


def _side(run: Run, size: int, outcome: Outcome | None) -> Any:
    """The mailed or the control group: its size, and once they are known its buyers and its revenue per head."""
    if not (size and outcome):
        return f"{size:,}"
    if outcome.revenue is None:
        return reporting.rate(outcome)
    return [reporting.rate(outcome), html.Small(f"{sales.money(run, outcome.revenue / size)} each")]
