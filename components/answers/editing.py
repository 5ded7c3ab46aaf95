"""For editors: renaming a segment, and saving, renaming and deleting a group."""

from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Dash, Input, State, ctx, html, set_props
from dash.development.base_component import Component

from components.answers import pieces
from components.state import ids
from components.training import CHANGED
from components.widgets import theme
from data.store.runs import Run
from models import labelling
from models.analysis.groups import groups
from models.analysis.groups.groups import Group
from models.training.stored import stored_segments
from server.services import Services


def form(run: Run, group: Group) -> Component:
    """Folded away until it is asked for."""
    is_named = "segment" in group or "saved" in group
    given = dict(enumerate(stored_segments(run).given_names)).get(group.get("segment", -1), "Name")
    value, spoken = groups.name(run, group) if is_named else "", {"aria-label": "Name"}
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
        theme.note(_effect(group)),
    ]
    if "saved" in group:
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
    def apply(_clicks: list[Any], _submits: list[Any], typed: list[str], key: str, selection: Any) -> None:
        if len(ctx.triggered) != 1 or not ctx.triggered[0]["value"] or "group" not in (selection or {}):
            return
        services.require_editor()
        store, run, group, name = services.store, services.run(key), selection["group"], typed[0] or ""
        if ctx.triggered_id.get("naming") == "delete":
            labelling.delete_group(store, run, group["saved"])
            set_props(ids.SELECTION, {"data": None})
        elif "segment" in group:
            labelling.rename_segment(store, run, group["segment"], name)
        elif "saved" in group:
            labelling.rename_group(store, run, group["saved"], name)
        else:
            set_props(
                ids.SELECTION, {"data": pieces.selecting({"saved": labelling.save_group(store, run, group, name)})}
            )
        set_props(CHANGED, {"data": store.stamp()})


def _effect(group: Group) -> str:
    if "segment" in group:
        return "Everyone sees it, also in reports. Leave it empty to restore the given name."
    if "saved" in group:
        return "Everyone sees it."
    return (
        "Whoever passes these filters is in it, also after an update."
        if groups.filters(group)
        else "It keeps these members."
    )


def _button(act: str, label: str, **look: Any) -> Component:
    return dmc.Button(label, id={"naming": act}, size="xs", **look)
