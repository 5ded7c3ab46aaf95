"""The two fields in which a group, and the group to compare it with, are put together."""

import json
from typing import Any

from dash import ALL, MATCH, Dash, Input, Output, State, ctx, no_update, set_props
from dash.development.base_component import Component

from components.answers import pieces
from components.state import ids
from components.state.link import read_selection
from components.widgets.controls import multi_search
from data.store.runs import Run
from models.analysis.groups import groups
from models.analysis.groups.facets import SEGMENT
from models.analysis.groups.groups import SAVED, Filters, Group, Saved, Segment
from models.analysis.items.search import matching_labels
from models.training.stored import stored_segments
from server.services import Services

MOST_LABELS = 200  # of one attribute at a time. Typing finds the others


def field(run: Run, role: str, group: Group | None, label: str, placeholder: str) -> Component:
    """`role` is "group" or "versus": the part of the selection that the field sets."""
    values = _values(run, group)
    return multi_search(
        {"filter": role},
        label,
        placeholder,
        values,
        data=options(run, "", values),
        filter={"function": "wordStarts"},
        selectFirstOptionOnChange=True,
        clearable=True,
        nothingFoundMessage="No such segment or attribute",
        maxDropdownHeight=340,
        mb=8,
    )


def fits(group: Group) -> bool:
    """Whether a field can show this group."""
    return isinstance(group, Segment | Saved | Filters)


def options(run: Run, query: str, values: list[str]) -> list[Any]:
    """Each attribute's first labels, those that are chosen, and of very many also those that match what is typed."""
    found, chosen = [], [json.loads(value) for value in values]
    for title, attribute in sorted(groups.filterable(run).items(), key=lambda pair: pair[1].activity):
        labels = attribute.labels[:MOST_LABELS] + [label for of, label in chosen if of == title]
        if query and len(attribute.labels) > MOST_LABELS and title != SAVED:
            labels += matching_labels(run, "users", title, query)[:MOST_LABELS]
        entries = [
            {"value": json.dumps([title, each]), "label": groups.phrase(title, groups.spoken(run, title, each))}
            for each in dict.fromkeys(labels)
        ]
        found.append({"group": title, "items": entries})
    return found


def register(app: Dash, services: Services) -> None:
    @app.callback(
        Output({"filter": MATCH}, "data"),
        Input({"filter": MATCH}, "searchValue"),
        State({"filter": MATCH}, "value"),
        State(ids.RUN, "data"),
    )
    def suggest(query: str | None, values: list[str] | None, key: str) -> Any:
        run = services.run(key)
        many = any(len(each.labels) > MOST_LABELS for each in groups.filterable(run).values())
        return options(run, query, values or []) if query and many else no_update

    @app.callback(Input({"filter": ALL}, "value"), State(ids.RUN, "data"), State(ids.SELECTION, "data"))
    def choose(_: list[Any], key: str, selection: dict[str, Any] | None) -> None:
        if len(ctx.triggered_prop_ids) != 1:
            return
        run, role, values = services.run(key), ctx.triggered_id["filter"], ctx.triggered[0]["value"] or []
        chosen = {each: getattr(read_selection(selection), each, None) for each in ("group", "versus")}
        if values != _values(run, chosen[role]):
            chosen[role] = _group(run, values)
            left = [each for each in chosen.values() if each]
            set_props(ids.SELECTION, {"data": pieces.selecting(*left) if left else None})


def _values(run: Run, group: Group | None) -> list[str]:
    chosen = group.as_filters(run) if group else {}
    return [json.dumps([title, label]) for title, labels in chosen.items() for label in labels]


def _group(run: Run, values: list[str]) -> Group | None:
    chosen: dict[str, list[str]] = {}
    for title, label in map(json.loads, values):
        chosen.setdefault(title, []).append(label)
    if len(values) == 1 and SAVED in chosen:
        return Saved(saved=chosen[SAVED][0])
    for segment, id in enumerate(stored_segments(run).ids):
        if chosen == {SEGMENT: [id]}:
            return Segment(segment=segment)
    return Filters(filters=chosen) if chosen else None
