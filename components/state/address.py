"""Keeps the shell's stores and the page's address in step, so that links, back and forward work."""

from copy import deepcopy
from dataclasses import asdict, fields, replace
from typing import Any

import dash_mantine_components as dmc
from dash import ClientsideFunction, Dash, Input, Output, State, ctx, dcc, html, no_update
from dash.development.base_component import Component

from components.figures import colours
from components.state import ids
from components.state.link import Link, decode, encode
from data.errors import NotFound, StoreError
from data.history.dataset import SIDES
from data.store.runs import Run
from models.analysis import periods
from models.analysis.groups import groups
from models.analysis.groups.facets import SEGMENT
from models.analysis.marketing import campaign_spec
from models.core.attributes import ACTIVITY_TITLES
from models.training.artifacts import SEGMENTS
from models.training.stored import stored_segments
from server.services import Services

STORES = [each.name for each in fields(Link)]
ONWARD = "onward"  # a callback writes {"query": …} here to go to another address, as a step in the history
GONE = "This link is to a map that is no longer stored. Its data set may have been deleted or replaced."
PARTLY = "Part of this link does not fit this map and was left out. Ask the sender to copy the whole address again."


def layout() -> list[Component]:
    # A store that is given None resets itself when it is built, which would set off all its callbacks.
    state = [dcc.Store(name) if data is None else dcc.Store(name, data=data) for name, data in asdict(Link()).items()]
    plumbing = [dcc.Store(id=name) for name in ("address", "arrived", "link", ONWARD, ids.WEBGL)]
    return [*state, *plumbing, html.Div(id="notice")]


def arrive(services: Services, query: str) -> tuple[Link, str | None]:
    """What to show for this address, and what to tell the viewer if that is not all it asks for."""
    link, whole = decode(query)
    key = link.run or services.opening
    if key is None:
        return Link(view=link.view), None
    try:
        run = services.run(key)
    except StoreError as error:
        problem = f"{GONE} Choose a data set below." if isinstance(error, NotFound) else str(error)
        return Link(view="data"), problem
    link = _retitled(run, link)
    fitted = _fitted(run, link)
    return replace(fitted, run=key), None if whole and fitted == link else PARTLY


def register(app: Dash, services: Services) -> None:
    app.clientside_callback(
        ClientsideFunction("shell", "start"),
        Output("address", "data"),
        Output(ids.WEBGL, "data"),
        Input("shell", "id"),
        prevent_initial_call=False,
    )
    app.clientside_callback(ClientsideFunction("shell", "go"), Input(ONWARD, "data"))
    app.clientside_callback(ClientsideFunction("shell", "settle"), Input("arrived", "data"))
    app.clientside_callback(ClientsideFunction("shell", "remember"), Input("link", "data"))

    @app.callback(
        [Output(name, "data") for name in (*STORES, "arrived")] + [Output("notice", "children")],
        [Input("address", "data"), Input(ids.RUN, "data")],
        [State(name, "data") for name in STORES],
    )
    def follow(address: dict[str, Any] | None, key: str | None, *values: Any) -> list[Any]:
        now = Link(*values)
        if address is None or "address.data" not in ctx.triggered_prop_ids:
            return [*_changes(now, Link(view=now.view, run=key)), no_update, None]
        link, problem = arrive(services, address["query"])
        notice = problem and dmc.Alert(problem, color="yellow", withCloseButton=True, closeButtonLabel="Dismiss")
        always = ("view", "run") if address["first"] else ()  # these two set the page going
        return [*_changes(now, link, always), encode(link), notice]

    @app.callback(Output("link", "data"), [Input(name, "data") for name in STORES])
    def spell(*values: Any) -> str:
        return encode(Link(*values))


def _changes(old: Link, new: Link, always: tuple[str, ...] = ()) -> list[Any]:
    same = {name for name, value in asdict(new).items() if getattr(old, name) == value and name not in always}
    return [no_update if name in same else value for name, value in asdict(new).items()]


def _retitled(run: Run, link: Link) -> Link:
    """Older links call the counts of purchases by their titles for ratings, and segments by their given names."""
    titles = {ACTIVITY_TITLES["ratings"][side]: ACTIVITY_TITLES[run.dataset.kind][side] for side in SIDES}
    side, colon, title = link.colour.partition(":")
    selection = deepcopy(link.selection)
    for group in (selection.get(role) for role in ("group", "versus") if selection):
        if group and "filters" in group:
            group["filters"] = {titles.get(title, title): labels for title, labels in group["filters"].items()}
            if SEGMENT in group["filters"] and run.has(SEGMENTS):
                named = dict(zip(stored_segments(run).given_names, stored_segments(run).ids, strict=True))
                group["filters"][SEGMENT] = [named.get(label, label) for label in group["filters"][SEGMENT]]
    return replace(link, colour=side + colon + titles.get(title, title), selection=selection)


def _fitted(run: Run, link: Link) -> Link:
    """The link, less whatever this run does not have."""
    found = colours.chosen(run, link.colour)
    if not found and link.colour != colours.NONE:
        link = replace(link, colour=colours.REGIONS)
    if not (found and link.highlight in found[1].labels):
        link = replace(link, highlight=None)
    if not _exists(run, link.selection):
        link = replace(link, selection=None)
    if link.period and not periods.named(run, link.period):
        link = replace(link, period=None)
    lacks_groups = link.sheet == "comparison" and (link.selection or {}).get("kind") != "group"
    return replace(link, sheet=None) if lacks_groups else link


def _exists(run: Run, selection: dict[str, Any] | None) -> bool:
    if selection is None:
        return True
    if selection["kind"] == "group":
        return run.has(SEGMENTS) and all(
            groups.exists(run, group) for group in (selection["group"], selection["versus"]) if group
        )
    if selection["kind"] == "campaign":
        known = campaign_spec.categories(run)
        labelled = all(title in known and label in known[title].labels for title, label in selection["labels"])
        return labelled and max(selection["items"], default=0) < len(run.dataset.items)
    return selection["row"] < len(getattr(run.dataset, f"{selection['kind']}s"))
