"""The panel of a group of users, and the wide sheet that sets two groups side by side."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from components import tables, theme
from components.answers import filters, findings, pieces
from components.answers.findings import AGAINST_GROUP, AGAINST_REST, Colours
from data.runs import Run
from data.words import count, percent
from models.analysis import contrasts, differences, groups, recommend
from models.analysis.contrasts import Contrast
from models.analysis.groups import Group

OFFERS = 5
HOW = (
    "The items that their likes lead to most strongly, counting only users who have not had them. "
    f"For a group of over {recommend.GROUP_SAMPLE:,} users, worked out on a sample of that many."
)


def panel(run: Run, selection: dict[str, Any]) -> list[Component]:
    group, versus = selection["group"], selection.get("versus")
    contrast, names = contrasts.of(run, group, versus), groups.names(run, group, versus)
    fields = [filters.field(run, "versus", versus, "Compare with", "Everyone else")]
    if "outline" not in group:
        fields.insert(0, filters.field(run, "group", group, "Group", "Everyone"))
    head = [pieces.title(groups.title(run, group, versus)), *fields]
    if not contrast.sizes[0]:
        advice = "Draw the outline around some of the round dots." if "outline" in group else "Remove a filter."
        return [*head, theme.empty("No users here", advice)]
    colours = AGAINST_GROUP if versus else AGAINST_REST
    size = _sides(run, contrast, names) if versus else _metrics(run, contrast, 0)
    export = tables.buttons("members", "Export users")
    if obstacle := _obstacle(contrast):
        return [*head, size, export, theme.note(obstacle)]
    head += [size, html.Div([export, theme.setter("Side by side", "button", sheet="comparison")], className="actions")]
    if versus:
        likes = [_taste(run, contrast, side, f"Liked more by: {names[side]}", colours, 3, 6) for side in (0, 1)]
    else:
        likes = [_taste(run, contrast, 0, "What they like more than others do", colours, 3, 6), _offers(run, group)]
    return [*head, *_verdict(contrast), pieces.key(*names, colours), *_who(contrast, colours, 4), *likes]


def sheet(run: Run, selection: dict[str, Any]) -> list[Component]:
    group, versus = selection["group"], selection.get("versus")
    contrast, names = contrasts.of(run, group, versus), groups.names(run, group, versus)
    colours = AGAINST_GROUP if versus else AGAINST_REST
    tastes = [
        _taste(run, contrast, side, f"Liked more by: {names[side]}", colours, 4, contrasts.LISTED) for side in (0, 1)
    ]
    who = html.Div([_sides(run, contrast, names), *_verdict(contrast), *_who(contrast, colours, 10)])
    top = [pieces.key(*names, colours), tables.buttons("differences", "Export differences")]
    return [html.Div(top, className="actions"), html.Div([who, *tastes], className="columns")]


def _metrics(run: Run, contrast: Contrast, side: int) -> Component:
    size = contrast.sizes[side]
    users = {f"users, {percent(size / len(run.dataset.users))} of all": f"{size:,}"}
    return pieces.metrics(users | pieces.money(run, contrast.sales[side], size))


def _sides(run: Run, contrast: Contrast, names: tuple[str, str]) -> Component:
    return html.Div(
        [html.Div([html.B(names[side]), _metrics(run, contrast, side)]) for side in (0, 1)], className="sides"
    )


def _obstacle(contrast: Contrast) -> str | None:
    if contrast.shared == contrast.sizes[0] == contrast.sizes[1]:
        return "These are the same users. Change one of the groups."
    if min(contrast.sizes) < differences.FEWEST:
        return f"Too few users to compare: each side needs {differences.FEWEST} or more. Change the selection."
    return None


def _verdict(contrast: Contrast) -> list[Component]:
    notes: list[Component] = []
    if not (contrast.kinds or any(contrast.favourites)):
        text = "No real difference in what they like. Any gap is slight, or within what chance gives groups this size."
        notes.append(html.P(text, className="verdict"))
    if contrast.shared:
        where = "the smaller one only" if contrast.shared in contrast.sizes else "neither"
        notes.append(theme.note(f"In both groups: {count(contrast.shared, 'user')}, counted below in {where}."))
    return notes


def _who(contrast: Contrast, colours: Colours, most: int) -> list[Component]:
    if not contrast.traits:
        return []
    typical = findings.typical(contrast.traits) if colours == AGAINST_REST else []
    return [theme.section(findings.heading("Who they are"), *typical, *findings.traits(contrast.traits, colours, most))]


def _offers(run: Run, group: Group) -> Component:
    offered = zip(*recommend.for_group(run, groups.members(run, group), OFFERS), strict=True)
    entries = [pieces.row(pieces.link(run, "item", item), f"new to {percent(share)}") for item, share in offered]
    found = pieces.rows(entries) if entries else theme.note("Their likes lead to nothing new. Try a larger group.")
    return theme.section(theme.explained("What to offer them", HOW), found)


def _taste(
    run: Run, contrast: Contrast, side: int, heading: str, colours: Colours, kinds: int, items: int
) -> Component:
    preferred = [each for each in contrast.kinds if each.more == (side == 0)][:kinds]
    shares = [html.H5("Share of their likes"), findings.kinds(preferred, colours)] if preferred else []
    favourites = contrast.favourites[side][:items]
    return theme.section(
        findings.heading(heading),
        *shares,
        *([html.H5("Share of users who like it")] if favourites else []),
        findings.items(run, favourites, colours),
    )
