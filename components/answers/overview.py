"""What kinds of users there are: the list of segments beside the map, and their full table."""

from typing import Any

import pandas as pd
from dash import html
from dash.development.base_component import Component

from components.answers import filters, pieces
from components.widgets import tables, theme
from data.store.runs import Run
from data.words import count, day, percent, percents, short_title, words_for
from models.analysis import sales
from models.analysis.groups import contrasts, differences, saved_groups
from models.analysis.groups.contrasts import Contrast
from models.analysis.groups.groups import GroupSelection, Overdue, Saved
from models.analysis.items.basis import columns_used
from models.analysis.marketing import campaign_spec
from models.analysis.marketing.idea import IdeaSelection
from models.analysis.selection import ItemSelection
from models.analysis.trends import growth, segment_table
from models.training.stored import stored_segments

ORDINARY = "Much like everyone else"
LOOSE = "This segment did not come back when the search was repeated on part of the data. Do not build a plan on it."
ARROWS = {1: "▲ ", -1: "▼ ", 0: ""}


def panel(run: Run, *, edit: bool = False) -> list[Component]:
    found, words = stored_segments(run), words_for(run.dataset.kind)
    shares = found.sizes / len(found.users)
    entries = [
        pieces.row(html.Div(_named(run, segment), className="segment-name"), percent(share))
        for segment, share in enumerate(shares)
    ]
    sizes = f"{count(len(found.users), words.user)} in {count(len(shares), 'taste segment')}. Pick one."
    opens = [theme.setter("Table of segments", "button", sheet="segments")]
    if differences.demographics(run):
        opens.append(theme.setter("Demographics", "button", sheet="demographics"))
    return [
        pieces.title(f"Who are your {words.users}?"),
        html.P(found.sentences[0], className="verdict warning") if found.tasteless else theme.note(sizes),
        pieces.rows(entries),
        html.Div(opens, className="actions"),
        html.Div(_next_steps(run, edit), className="actions"),
        theme.section(
            "Look at a group",
            pieces.rows([_saved(run, id, name) for id, name in saved_groups.names(run).items()]),
            filters.field(run, "group", None, f"Filter {words.users}", "Choose attributes or segments"),
            theme.note(f"Or lasso some on the map. Click any point, or search, to see who {words.liked} what."),
        ),
    ]


def _named(run: Run, segment: int) -> list[Component]:
    """Its name, whether it is loose, and how much of what it likes the given name covers."""
    found, words = stored_segments(run), words_for(run.dataset.kind)
    parts = [pieces.segment_link(run, segment)]
    if found.loose[segment]:
        parts.append(html.Span("loose", className="loose", title=LOOSE))
    if cover := found.covers[segment]:
        ours, theirs = percents(*cover)
        renamed = "" if found.names[segment] == found.given_names[segment] else f"{found.given_names[segment]}: "
        parts.append(html.Small(f"{renamed}{ours} of {words.pairs} (others {theirs})"))
    return parts


def _saved(run: Run, id: str, name: str) -> Component:
    return pieces.row(
        theme.setter(name, selection=GroupSelection(group=Saved(saved=id))), f"{saved_groups.mask(run, id).sum():,}"
    )


def _next_steps(run: Run, edit: bool) -> list[Component]:
    steps = [theme.setter("Plan a campaign", "button", selection=campaign_spec.start(run, []))]
    if Overdue().exists(run):
        steps.append(theme.setter(Overdue().name(run), "button", selection=GroupSelection(group=Overdue())))
    if edit:
        steps.append(theme.setter("Try an idea", "button", selection=IdeaSelection()))
    return [*steps, tables.buttons("mailing-offers", "Export offers")]


def sheet(run: Run) -> list[Component]:
    *segments, everyone = segment_table.table(run).to_dict("records")
    rows = [
        {"Segment": html.Div(_named(run, segment), className="segment-name")}
        | _figures(run, figures, everyone)
        | _description(run, contrast)
        for segment, (figures, contrast) in enumerate(zip(segments, contrasts.of_segments(run), strict=True))
    ]
    total = {"Segment": words_for(run.dataset.kind).fill("All {users}")} | _figures(run, everyone, everyone)
    body = html.Tbody([html.Tr(_cells(row)) for row in rows])
    parts: list[Component] = [html.Thead(html.Tr([html.Th(heading) for heading in rows[0]])), body]
    if len(rows) > 1:
        parts.append(html.Tfoot(html.Tr([html.Th(total.pop("Segment")), *_cells(total), html.Td()])))
    reading = theme.note("Each segment against everyone else. Only differences that chance does not explain are given.")
    return [
        html.Div([reading, tables.buttons("segments", "Export table")], className="actions"),
        html.Table(parts, className="segments"),
        *pieces.scope(run),
        theme.note(_notes(run, everyone)),
    ]


def _cells(row: dict[str, Any]) -> list[Component]:
    return [html.Td(cell, **pieces.data(label=" ".join(heading.split()))) for heading, cell in row.items()]


def _figures(run: Run, row: dict[Any, Any], everyone: dict[Any, Any]) -> dict[str, Any]:
    """The cells for a row of `segment_table.table`, by heading. A column is there if `everyone` has its figure."""
    words = words_for(run.dataset.kind)
    cells: dict[str, Any] = {words.users.capitalize(): [f"{row['users']:,}", html.Small(percent(row["user_share"]))]}
    if pd.notna(everyone["revenue"]):
        share = percent(row["revenue_share"]) if pd.notna(row["revenue_share"]) else ""
        cells["Revenue"] = [sales.money(run, row["revenue"]), html.Small(share)]
        cells["Median\nspend"] = [sales.money(run, row["median_spend"])]
        if pd.notna(row["top_spenders"]):
            few = count(int(row["top_spenders"]), words.user)
            cells["Revenue"].append(html.Small(f"over half from\n{few}", className="few"))
    if pd.notna(everyone["trend"]):
        cells["Trend"] = _trend(row["trend"], row["trend_direction"])
    if pd.notna(everyone["expected_spend"]):
        cells["Expected in\n30 days"] = sales.money(run, row["expected_spend"])
    if pd.notna(everyone["last"]):
        cells[f"Median\n{sales.last_label(run)}"] = day(row["last"]) if pd.notna(row["last"]) else ""
    return cells


def _trend(change: float, direction: int) -> Any:
    if pd.isna(change):
        return "–"
    return [f"{ARROWS[direction]}{change:+.0%}".replace("-", "−"), html.Small("" if direction else "within chance")]


def _description(run: Run, contrast: Contrast) -> dict[str, Any]:
    """Who is in a segment, and what they like more than others do."""
    names, who = run.dataset.items["name"], "; ".join(contrasts.trait(*mark) for mark in contrast.marks[:3])
    kinds = [html.B(", ".join(contrast.preferred[:3]))] if contrast.preferred else []
    liked = [
        theme.setter(short_title(names.iat[each.row]), selection=ItemSelection(row=each.row), sheet=None)
        for each in contrast.favourites[0][:3]
    ]
    heading = words_for(run.dataset.kind).fill("What they {like} more than others do")
    likes = html.Div(kinds + liked or "Nothing stands out", className="likes")
    if not contrast.traits:
        return {heading: likes}
    return {f"{heading},\nand who they are": [likes, html.Div(who or html.Small(ORDINARY))]}


def _notes(run: Run, everyone: dict[Any, Any]) -> str:
    notes = []
    if (stretches := growth.recent_stretches(run)) and pd.notna(everyone["trend"]):
        measure = "revenue for each trading day" if sales.has_money(run) else "the number of active {users}"
        measure = words_for(run.dataset.kind).fill(measure)
        notes.append(f"The trend is the change in {measure}, {stretches[1].days} against {stretches[0].days}.")
    if given := columns_used(run):
        notes.append(
            f"The segments were found with the help of the catalogue ({', '.join(given)}). "
            "A preference for a category therefore describes a segment, and is no evidence that the segment is real."
        )
    if any(stored_segments(run).loose):
        notes.append("A loose segment did not come back when the search was repeated on part of the data.")
    return " ".join(notes)
