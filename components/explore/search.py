"""The search box, which finds whatever the page shows by a name: products, customers, groups and campaigns."""

from typing import Any

from dash import ClientsideFunction, Dash, Input, Output, State, html
from dash.development.base_component import Component

from components.state import ids
from components.widgets import theme
from components.widgets.controls import select
from data.history.dataset import Side
from data.store.runs import Run
from data.words import count, words_for
from models.analysis.groups import saved_groups
from models.analysis.groups.groups import AnyGroup, Filters, GroupSelection, Overdue, Saved, Segment
from models.analysis.items.search import by_category, folded_query, is_exact, matching_labels, matching_names, search
from models.analysis.marketing.saved_campaigns import SavedCampaign
from models.analysis.selection import Selection, point
from models.core.attributes import attributes, evidence
from models.training.stored import stored_segments
from server.services import Services

MOST_ITEMS, MOST_OTHERS = 8, 4  # in each section of the list
WIDTH = "min(440px, 100vw - 32px)"

Match = tuple[Selection, str, str]  # what it selects, its name, and a note beside that


def layout() -> Component:
    return select(
        "search",
        "Search names, ids",
        searchable=True,
        filter={"function": "unfiltered"},
        leftSection=html.Span(className="icon search"),
        rightSection=html.Span(),
        maxDropdownHeight=480,
        comboboxProps={"width": WIDTH, "position": "bottom-start", "shadow": "md"},
    )


def matches(run: Run, query: str) -> list[dict[str, Any]]:
    """The data of the search box. A section that begins with the very name typed comes first, for Enter to take."""
    if not folded_query(query):
        return []
    words, named = words_for(run.dataset.kind), search(run, "items", query, MOST_ITEMS)
    categories = by_category(run, query, max(MOST_OTHERS, MOST_ITEMS - len(named)))
    sections = {
        words.items.capitalize(): _points(run, "items", named),
        "Segments and groups": _groups(run, query),
        "Campaigns": _campaigns(run, query),
        **{heading: _points(run, "items", rows) for heading, rows in categories.items()},
        words.users.capitalize(): _points(run, "users", search(run, "users", query, MOST_OTHERS)),
    }
    filled = [(heading, found) for heading, found in sections.items() if found]
    filled.sort(key=lambda section: not is_exact(section[1][0][1], query))
    listed: set[str] = set()
    options = []
    for heading, found in filled:
        labels = {theme.as_json(selection): f"{name} · {note}" for selection, name, note in found}
        entries = [{"value": value, "label": label} for value, label in labels.items() if value not in listed]
        listed.update(labels)
        if entries:
            options.append({"group": heading, "items": entries})
    return options


def register(app: Dash, services: Services) -> None:
    app.clientside_callback(ClientsideFunction("explore", "found"), Input("search", "value"))

    @app.callback(
        Output("search", "data"),
        Output("search", "nothingFoundMessage"),
        Input("search", "searchValue"),
        State(ids.READY, "data"),
    )
    def suggest(query: str | None, key: str | None) -> tuple[list[Any], str | None]:
        if not (key and query and query.strip()):
            return [], None
        return matches(services.run(key), query), "Nothing has that name or id. Try fewer words."


def _points(run: Run, side: Side, rows: list[int]) -> list[Match]:
    words, likes = words_for(run.dataset.kind), evidence(run, side)
    noun = words.fan if side == "items" else words.pair
    return [(point(side, row), point(side, row).title(run), count(likes[row], noun)) for row in rows]


def _groups(run: Run, query: str) -> list[Match]:
    """Segments, saved groups, and the users who have one label of an attribute."""
    named: list[AnyGroup] = [Segment(segment=number) for number in range(len(stored_segments(run).ids))]
    named += [Saved(saved=id) for id in saved_groups.names(run)]
    if Overdue().exists(run):
        named.append(Overdue())
    found = [named[place] for place in matching_names([group.name(run) for group in named], query)]
    for title, attribute in attributes(run, "users").items():
        if attribute.numbers is None:  # a number that is typed is far likelier to be an id than a band
            labels = matching_labels(run, "users", title, query)[:MOST_OTHERS]
            found += [Filters(filters={title: [label]}) for label in labels]
    noun = words_for(run.dataset.kind).user
    return [
        (GroupSelection(group=group), group.name(run), count(int(group.mask(run).sum()), noun))
        for group in found[:MOST_OTHERS]
    ]


def _campaigns(run: Run, query: str) -> list[Match]:
    saved = list(run.campaigns.items())
    found = [saved[place] for place in matching_names([record["name"] for _, record in saved], query)]
    noun = words_for(run.dataset.kind).user
    return [
        (SavedCampaign(id=id), record["name"], count(len(record["members"]), noun))
        for id, record in found[:MOST_OTHERS]
    ]
