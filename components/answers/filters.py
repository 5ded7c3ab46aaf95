"""The fields in which a group is put together: to look at, to compare with, or to limit a campaign to."""

import json
from typing import Any

from dash import Dash, Input, Output, State, no_update
from dash.development.base_component import Component

from components.state import ids
from components.widgets import theme
from components.widgets.controls import bind, multi_search
from data.store.runs import Run
from models.analysis.groups import groups
from models.analysis.groups.facets import SEGMENT
from models.analysis.groups.groups import SAVED, Filters, Group, Saved, Segment
from models.analysis.items.search import matching_labels
from models.training.stored import stored_segments
from server.services import Services

MOST_LABELS = 200  # of one attribute at a time. Typing finds the others


def field(run: Run, role: str, group: Group | None, label: str, placeholder: str) -> Component:
    """`role` is "group", "versus" or "within": the part of the selection that the field sets."""
    values = _values(run, group)
    return multi_search(
        f"filter-{role}",
        label,
        placeholder,
        values,
        data=options(run, "", values),
        filter={"function": "wordStarts"},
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
        labels = attribute.labels[:MOST_LABELS] + [label for of, label, *_ in chosen if of == title]
        if query and len(attribute.labels) > MOST_LABELS and title != SAVED:
            labels += matching_labels(run, "users", title, query)[:MOST_LABELS]
        entries = [
            {"value": _value(run, title, each), "label": groups.phrase(title, groups.spoken(run, title, each))}
            for each in dict.fromkeys(labels)
        ]
        found.append({"group": title, "items": entries})
    return found


def register(app: Dash, services: Services) -> None:
    def suggest(query: str | None, values: list[str] | None, key: str) -> Any:
        run = services.run(key)
        many = any(len(each.labels) > MOST_LABELS for each in groups.filterable(run).values())
        return options(run, query, values or []) if query and many else no_update

    bind(app, "filter-group", ids.SELECTION, shown=None, stored="tastemap.selectionOf(value, before)")
    for role in ("versus", "within"):
        bind(app, f"filter-{role}", f"selection.{role}", shown=None, stored="tastemap.groupOf(value)")
    for id in ("filter-group", "filter-versus", "filter-within"):
        app.callback(Output(id, "data"), Input(id, "searchValue"), State(id, "value"), State(ids.RUN, "data"))(suggest)


def _values(run: Run, group: Group | None) -> list[str]:
    chosen = group.as_filters(run) if group else {}
    return [_value(run, title, label) for title, labels in chosen.items() for label in labels]


def _value(run: Run, title: str, label: str) -> str:
    """For `assets/answers.js`. A segment or a saved group that is chosen alone is selected as such."""
    alone: list[Group] = []
    if title == SAVED:
        alone = [Saved(saved=label)]
    elif title == SEGMENT and label in stored_segments(run).ids:
        alone = [Segment(segment=stored_segments(run).ids.index(label))]
    return theme.as_json([title, label, *alone])
