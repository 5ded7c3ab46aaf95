"""What kinds of users there are: the list of segments beside the map, and their full table."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from components.answers import filters, pieces
from components.widgets import tables, theme
from data.store.runs import Run
from data.words import count, day, percent, words_for
from models.analysis import sales
from models.analysis.groups import contrasts, differences, saved_groups
from models.analysis.groups.contrasts import Contrast
from models.analysis.groups.groups import GroupSelection, Overdue, Saved
from models.analysis.marketing import campaign_spec
from models.training.stored import stored_segments

ORDINARY = "Much like everyone else"


def panel(run: Run) -> list[Component]:
    found, words = stored_segments(run), words_for(run.dataset.kind)
    shares = found.sizes / len(found.users)
    entries = [pieces.row(pieces.segment_link(run, segment), percent(share)) for segment, share in enumerate(shares)]
    sizes = f"{count(len(found.users), words.user)} in {count(len(shares), 'taste segment')}. Pick one."
    opens = [theme.setter("Table of segments", "button", sheet="segments")]
    if differences.demographics(run):
        opens.append(theme.setter("Demographics", "button", sheet="demographics"))
    return [
        pieces.title(f"Who are your {words.users}?"),
        html.P(found.sentences[0], className="verdict warning") if found.tasteless else theme.note(sizes),
        pieces.rows(entries),
        html.Div(opens, className="actions"),
        html.Div(_next_steps(run), className="actions"),
        theme.section(
            "Look at a group",
            pieces.rows([_saved(run, id, name) for id, name in saved_groups.names(run).items()]),
            filters.field(run, "group", None, f"Filter {words.users}", "Choose attributes or segments"),
            theme.note(f"Or lasso some on the map. Click any point, or search, to see who {words.liked} what."),
        ),
    ]


def _saved(run: Run, id: str, name: str) -> Component:
    return pieces.row(
        theme.setter(name, selection=GroupSelection(group=Saved(saved=id))), f"{saved_groups.mask(run, id).sum():,}"
    )


def _next_steps(run: Run) -> list[Component]:
    steps = [theme.setter("Plan a campaign", "button", selection=campaign_spec.start(run, []))]
    if run.ratings.events and run.dataset.period and run.dataset.has_history:
        steps.append(theme.setter(Overdue().name(run), "button", selection=GroupSelection(group=Overdue())))
    return steps


def sheet(run: Run) -> list[Component]:
    rows = [_cells(run, segment, contrast) for segment, contrast in enumerate(contrasts.of_segments(run))]
    head = html.Thead(html.Tr([html.Th(heading) for heading in rows[0]]))
    body = html.Tbody(
        [html.Tr([html.Td(cell, **pieces.data(label=title)) for title, cell in row.items()]) for row in rows]
    )
    reading = theme.note("Each segment against everyone else. Only differences that chance does not explain are given.")
    return [
        html.Div([reading, tables.buttons("segments", "Export table")], className="actions"),
        html.Table([head, body], className="segments"),
        *pieces.scope(run),
    ]


def _cells(run: Run, segment: int, contrast: Contrast) -> dict[str, Any]:
    size, sold, words = contrast.sizes[0], contrast.sales[0], words_for(run.dataset.kind)
    cells = {
        "Segment": pieces.segment_link(run, segment),
        words.users.capitalize(): _two(f"{size:,}", percent(size / sum(contrast.sizes))),
    }
    if sold.revenue is not None:
        cells["Revenue"] = _two(sales.money(run, sold.revenue), f"{sales.money(run, sold.revenue / size)} each")
    if "last" in sales.ledger(run, "users"):
        cells[f"Median {sales.last_label(run)}"] = day(sold.last) if sold.last else ""
    if contrast.traits:
        cells["Who is in it"] = "\n".join(contrasts.trait(*mark) for mark in contrast.marks[:3]) or html.Small(ORDINARY)
    liked = [pieces.link(run, "item", each.row) for each in contrast.favourites[0][:3]]
    lead = [html.B(", ".join(contrast.preferred[:3]))] if contrast.preferred else []
    return cells | {
        f"What they {words.like} more than others do": html.Div(lead + liked or "Nothing stands out", className="likes")
    }


def _two(main: str, aside: str) -> Any:
    return [main, html.Small(aside)]
