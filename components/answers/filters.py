"""The two fields in which a group, and the group to compare it with, are put together."""

import json
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Dash, Input, State, ctx, set_props
from dash.development.base_component import Component

from components import ids
from components.answers import pieces
from data.runs import Run
from models.analysis import groups, segments
from models.analysis.cache import per_run
from models.analysis.groups import SEGMENT, Group
from server.services import Services

MOST_LABELS = 200  # of one attribute


def field(run: Run, role: str, group: Group | None, label: str, placeholder: str) -> Component:
    """`role` is "group" or "versus": the part of the selection that the field sets."""
    values = _values(run, group)
    return dmc.MultiSelect(
        id={"filter": role},
        label=label,
        placeholder="and…" if values else placeholder,
        data=_options(run),
        value=values,
        searchable=True,
        filter={"function": "wordStarts"},
        selectFirstOptionOnChange=True,
        clearable=True,
        nothingFoundMessage="No such segment or attribute",
        maxDropdownHeight=340,
        comboboxProps={"keepMounted": False, "shadow": "md"},
        size="xs",
        mb=8,
    )


def register(app: Dash, services: Services) -> None:
    @app.callback(
        Input({"filter": ALL}, "value"), State(ids.RUN, "data"), State(ids.SELECTION, "data"), prevent_initial_call=True
    )
    def choose(_: list[Any], key: str, selection: dict[str, Any] | None) -> None:
        if len(ctx.triggered_prop_ids) != 1:
            return
        run, role, values = services.run(key), ctx.triggered_id["filter"], ctx.triggered[0]["value"] or []
        chosen = {each: (selection or {}).get(each) for each in ("group", "versus")}
        if values != _values(run, chosen[role]):
            chosen[role] = _group(run, values)
            left = [each for each in chosen.values() if each]
            set_props(ids.SELECTION, {"data": pieces.selecting(*left) if left else None})


@per_run
def _options(run: Run) -> list[Any]:
    """Demographics first: segments can be picked on the map too."""
    ordered = sorted(groups.filterable(run).items(), key=lambda pair: pair[1].activity)
    return [
        {
            "group": title,
            "items": [
                {"value": json.dumps([title, label]), "label": groups.phrase(title, label)}
                for label in attribute.labels[:MOST_LABELS]
            ],
        }
        for title, attribute in ordered
    ]


def _values(run: Run, group: Group | None) -> list[str]:
    chosen = {SEGMENT: [groups.name(run, group)]} if group and "segment" in group else groups.filters(group)
    return [json.dumps([title, label]) for title, labels in chosen.items() for label in labels]


def _group(run: Run, values: list[str]) -> Group | None:
    chosen: dict[str, list[str]] = {}
    for title, label in map(json.loads, values):
        chosen.setdefault(title, []).append(label)
    for segment, name in enumerate(segments.of(run).names):
        if chosen == {SEGMENT: [name]}:
            return {"segment": segment}
    return {"filters": chosen} if chosen else None
