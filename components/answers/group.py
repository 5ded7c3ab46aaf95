"""The panel of a group of users, and the wide sheet that sets two groups side by side."""

from typing import Any

import numpy as np
import pandas as pd
from dash import html
from dash.development.base_component import Component

from components.answers import editing, filters, findings, overdue, pieces
from components.answers.answer import Answer, Light, Lighting, Viewing
from components.answers.findings import AGAINST_GROUP, AGAINST_REST, Colours
from components.figures.colours import region_colours
from components.widgets import tables, theme
from data.store.runs import Run
from data.words import Words, clipped, count, percent, words_for
from models.analysis import periods
from models.analysis.customers import contacts, forecast_status, offers
from models.analysis.groups import contrasts, differences
from models.analysis.groups.contrasts import Contrast
from models.analysis.groups.groups import Group, GroupSelection, Outline, Overdue, Saved, Segment
from models.analysis.marketing import campaign_spec

OFFERS = 5
HOW = (
    "The {items} that most of them are expected to {like}, counting only {users} who have not had them. "
    f"For a group of over {offers.GROUP_SAMPLE:,}, worked out on a sample of that many."
)


def panel(run: Run, selection: GroupSelection, view: Viewing) -> list[Component]:
    group, versus, words = selection.group, selection.versus, words_for(run.dataset.kind)
    if isinstance(group, Overdue) and not versus:
        return overdue.panel(run)
    contrast, names = contrasts.compare(run, group, versus), selection.names(run)
    head = [
        pieces.title(selection.title(run)),
        *([theme.note(group.description(run))] if group.description(run) and not versus else []),
        *([editing.form(run, group)] if view.edit and not versus and group.exists(run) else []),
        *_fields(run, selection),
    ]
    if not contrast.sizes[0]:
        if isinstance(group, Saved) and not group.exists(run):
            return [theme.empty("This group has been deleted", "Go back to the overview to see the others.")]
        advice = "Draw the outline around some of the round dots." if isinstance(group, Outline) else "Remove a filter."
        return [*head, theme.empty(f"No {words.users} here", advice)]
    colours = _colours(run, selection)
    head += [_sides(run, contrast, names) if versus else _metrics(run, contrast, 0), *pieces.scope(run)]
    export = tables.buttons("members", f"Export {words.users}")
    if obstacle := _obstacle(contrast, words):
        return [*head, export, theme.note(obstacle)]
    head.append(html.Div([export, theme.setter("Side by side", "button", sheet="comparison")], className="actions"))
    if versus:
        likes = _tastes(run, contrast, names, colours, 3, 6)
    else:
        likes = [
            _taste(run, contrast, 0, f"What they {words.like} more than others do", colours, 3, 6),
            _offers(run, group),
        ]
    return [*head, *_verdict(contrast, words), pieces.key(*names, colours), *_who(contrast, colours, 4), *likes]


def lights(run: Run, selection: GroupSelection, view: Viewing) -> Lighting:
    segments = [group.segment for group in selection.groups if isinstance(group, Segment)]
    stand_apart = selection.versus is None or len(segments) == 2  # in the colours that they have on the map
    colours = (None, None) if stand_apart else AGAINST_GROUP
    active, when = (periods.active(run, view.period), ", active then") if view.period else (True, "")
    found = [
        Light("users", np.flatnonzero(group.mask(run) & active), colour, clipped(name, 50) + when)
        for group, name, colour in zip(selection.groups, selection.names(run), colours, strict=False)
    ]
    outlines = [group for group in selection.groups if isinstance(group, Outline)]
    return Lighting(found, outlines=outlines, segments=segments)


ANSWER = Answer(panel, lights)


def sheet(run: Run, selection: GroupSelection) -> list[Component]:
    group, versus = selection.group, selection.versus
    contrast, names = contrasts.compare(run, group, versus), selection.names(run)
    colours = _colours(run, selection)
    tastes, verdict = (
        _tastes(run, contrast, names, colours, 4, contrasts.LISTED),
        _verdict(contrast, words_for(run.dataset.kind)),
    )
    who = html.Div([_sides(run, contrast, names), *pieces.scope(run), *verdict, *_who(contrast, colours, 10)])
    top = [pieces.key(*names, colours), tables.buttons("differences", "Export differences")]
    return [html.Div(top, className="actions"), html.Div([who, *tastes], className="columns")]


def _colours(run: Run, selection: GroupSelection) -> Colours:
    """Of the two sides' bars. Segments keep the colours that they have on the map."""
    match selection.groups:
        case [Segment(segment=only)]:
            return region_colours(run)[only], AGAINST_REST[1]
        case [Segment(segment=first), Segment(segment=second)] if selection.exists(run):
            return region_colours(run)[first], region_colours(run)[second]
    return AGAINST_GROUP if selection.versus else AGAINST_REST


def _fields(run: Run, selection: GroupSelection) -> list[Component]:
    """A group that is no set of filters has no field."""
    group, versus = selection.group, selection.versus
    own = [filters.field(run, "group", group, "Group", "Everyone")] if filters.fits(group) else []
    other = filters.field(run, "versus", versus, "Compare with", selection.names(run)[1])
    links = [pieces.lasso("Compare with a lasso", "versus")]
    if versus:
        links.append(theme.part_setter("With everyone else", versus=None))
    return [*own, other, html.P(links, className="inline")]


def _metrics(run: Run, contrast: Contrast, side: int) -> Component:
    size = contrast.sizes[side]
    users = {f"{words_for(run.dataset.kind).users}, {percent(size / len(run.dataset.users))} of all": f"{size:,}"}
    return pieces.metrics(users | pieces.money(run, contrast.sales[side], size))


def _sides(run: Run, contrast: Contrast, names: tuple[str, str]) -> Component:
    return html.Div(
        [html.Div([html.B(names[side]), _metrics(run, contrast, side)]) for side in (0, 1)], className="sides"
    )


def _obstacle(contrast: Contrast, words: Words) -> str | None:
    if contrast.shared == contrast.sizes[0] == contrast.sizes[1]:
        return f"These are the same {words.users}. Change one of the groups."
    if min(contrast.sizes) < differences.FEWEST:
        return f"Too few {words.users} to compare: each side needs {differences.FEWEST} or more. Change the selection."
    return None


def _verdict(contrast: Contrast, words: Words) -> list[Component]:
    notes: list[Component] = []
    if not (contrast.kinds or any(contrast.favourites)):
        text = (
            f"No real difference in what they {words.like}. Any gap is slight, or could be chance in groups this size."
        )
        notes.append(html.P(text, className="verdict"))
    if contrast.shared:
        where = "the smaller one only" if contrast.shared in contrast.sizes else "neither"
        notes.append(theme.note(f"In both groups: {count(contrast.shared, words.user)}, counted below in {where}."))
    return notes


def _who(contrast: Contrast, colours: Colours, most: int) -> list[Component]:
    if not contrast.traits:
        return []
    typical = findings.typical(contrast.traits) if colours[1] == AGAINST_REST[1] else []
    return [theme.section(findings.heading("Who they are"), *typical, *findings.traits(contrast.traits, colours, most))]


def _offers(run: Run, group: Group) -> Component:
    words = words_for(run.dataset.kind)

    def worth(offer: Any) -> str:
        untried = f"new to {percent(offer.untried)}"
        return untried if pd.isna(offer.buyers) else f"{offer.buyers:,.{int(offer.buyers < 10)}f} expected · {untried}"

    if isinstance(group, Segment):
        found = offers.for_segment(run, group.segment, OFFERS)
    else:
        found = offers.for_group(run, group.members(run), OFFERS)
    entries = [pieces.row(pieces.link(run, "item", each.item), worth(each)) for each in found.itertuples()]
    heading = theme.explained("What to offer them", words.fill(HOW))
    if not entries:
        return theme.section(heading, theme.note("Nothing new follows for them. Try a larger group."))
    _, barred = contacts.among(run, group.members(run))
    note = theme.note(f"{forecast_status.status(run).sentence} {contacts.left_out(run, barred)}".strip())
    plan = theme.setter("Plan a campaign", "button", selection=campaign_spec.start(run, []).changed(within=group))
    actions = html.Div([tables.buttons("mailing-offers", "Export offers"), plan], className="actions")
    return theme.section(heading, pieces.rows(entries), note, actions)


def _tastes(
    run: Run, contrast: Contrast, names: tuple[str, str], colours: Colours, kinds: int, items: int
) -> list[Component]:
    liked = words_for(run.dataset.kind).liked.capitalize()
    return [_taste(run, contrast, side, f"{liked} more by {names[side]}", colours, kinds, items) for side in (0, 1)]


def _taste(
    run: Run, contrast: Contrast, side: int, heading: str, colours: Colours, kinds: int, items: int
) -> Component:
    words = words_for(run.dataset.kind)
    preferred = [each for each in contrast.kinds if each.more == (side == 0)][:kinds]
    shares = [html.H5(f"Share of their {words.pairs}"), findings.kinds(preferred, colours)] if preferred else []
    favourites = contrast.favourites[side][:items]
    return theme.section(
        findings.heading(heading),
        *shares,
        *([html.H5(f"Share who {words.liked} it")] if favourites else []),
        findings.items(run, favourites, colours),
    )
