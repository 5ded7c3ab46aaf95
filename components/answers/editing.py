"""For editors: renaming a segment, and saving, renaming and deleting a group."""

from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Dash, Input, State, ctx, html, set_props
from dash.development.base_component import Component

from components.state import ids
from components.state.link import read_selection
from components.training import CHANGED
from components.widgets import theme
from data.store.runs import Run
from models import labelling
from models.analysis.groups import saved_groups
from models.analysis.groups.groups import Group, GroupSelection, Saved, Segment
from models.training.stored import stored_segments
from server.services import Services


def form(run: Run, group: Group) -> Component:
    """Folded away until it is asked for."""
    is_named = isinstance(group, Segment | Saved)
    given = stored_segments(run).given_names[group.segment] if isinstance(group, Segment) else "Name"
    value, spoken = group.name(run) if is_named else "", {"aria-label": "Name"}
    settings: dict[str, Any] = {
        "value": value,
        "placeholder": given,
        "size": "xs",
        "flex": 1,
        "debounce": True,
        **spoken,
    }
    parts = [
        html.Summary("Rename" if is_named else "Save as a group", className="link"),
        dmc.Group([dmc.TextInput(id={"name": "text"}, **settings), _button("save", "Save")], gap=6),
        theme.note(_effect(run, group)),
    ]
    if isinstance(group, Saved):
        parts.append(
            html.Details(
                [html.Summary("Delete", className="link"), _button("delete", "Delete it for everyone", color="red")]
            )
        )
    return html.Details(parts, className="editing", key=str([run.key, group, value]))


def register(app: Dash, services: Services) -> None:
    @app.callback(
        Input({"naming": ALL}, "n_clicks"),
        Input({"name": ALL}, "n_submit"),
        State({"name": ALL}, "value"),
        State(ids.RUN, "data"),
        State(ids.SELECTION, "data"),
    )
    def apply(_clicks: list[Any], _submits: list[Any], typed: list[str], key: str, selected: Any) -> None:
        selection = read_selection(selected)
        if len(ctx.triggered) != 1 or not ctx.triggered[0]["value"] or not isinstance(selection, GroupSelection):
            return
        services.require_editor()
        store, run, name = services.store, services.run(key), typed[0] or ""
        match selection.group:
            case Saved(saved=id) if ctx.triggered_id.get("naming") == "delete":
                labelling.delete_group(store, run, id)
                set_props(ids.SELECTION, {"data": None})
            case Saved(saved=id):
                labelling.rename_group(store, run, id, name)
            case Segment(segment=number):
                labelling.rename_segment(store, run, number, name)
            case group:
                saved = Saved(saved=labelling.save_group(store, run, group, name))
                set_props(ids.SELECTION, {"data": GroupSelection(group=saved).to_json()})
        set_props(CHANGED, {"data": store.stamp()})


def _effect(run: Run, group: Group) -> str:
    if isinstance(group, Segment):
        return "Everyone sees it, also in reports. Leave it empty to restore the given name."
    if isinstance(group, Saved):
        return "Everyone sees it."
    if saved_groups.definition(run, group.as_filters(run))["filters"]:
        return "Whoever passes these filters is in it, also after an update."
    return "It keeps these members."


def _button(act: str, label: str, **look: Any) -> Component:
    return dmc.Button(label, id={"naming": act}, size="xs", **look)
