"""A data set's versions, to open, go back to or delete, and how newer files differ from the current one."""

from collections import defaultdict
from contextlib import suppress
from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import Dash, State, html, set_props
from dash.development.base_component import Component

from components import training
from components.data.summary import text_table
from components.state import ids
from components.training import rows, runs
from components.widgets import theme
from data.choices import Choices
from data.errors import StoreError
from data.history import versions
from data.history.dataset import Dataset
from data.store import DatasetEntry, Entry
from data.words import count, day, words_for
from models import workflows
from models.training.artifacts import FIRST
from server.services import Services

BUTTONS, LET_IN = "data-version", "data-let-in"
UNFOLDED = 5


def listing(services: Services, entry: DatasetEntry) -> Component:
    """With what is left out of the current one, and any damaged record. Only the latest versions are unfolded."""
    damage = [dmc.Alert(text, color="red", mt="sm") for text in workflows.damage_warnings(services.store, entry.id)]
    maps: dict[str, list[Entry]] = defaultdict(list)
    for run in services.store.runs_of(entry):
        maps[run.facts["version"]].append(run)
    shown = [each for place, each in enumerate(entry.versions) if place < UNFOLDED or each is entry.current]
    older = [_row(services, entry, each, maps[each.key]) for each in entry.versions if each not in shown]
    rows = [_row(services, entry, each, maps[each.key]) for each in shown]
    if older:
        rows.append(html.Details([html.Summary(count(len(older), "older version"), className="link"), *older]))
    history = html.Div(theme.section("Versions", *rows), id="data-versions") if len(rows) > 1 else None
    return html.Div([*damage, _left_out(services, entry), history])


def consequences(plan: workflows.Import) -> list[Component]:
    """For the preview: what confirming will do, where that is more than adding a data set."""
    if plan.holder or not plan.earlier:
        return [dmc.Alert(plan.message, color="gray", mb="md")] if plan.message else []
    changes = versions.differences(plan.earlier, plan.dataset).to_numpy().tolist()
    table = html.Div(text_table(["", "Stored now", "Afterwards", "Change"], changes), className="data-skipped")
    cautions = [
        dmc.Alert(text, color="yellow", p="xs", mb="xs") for text in versions.cautions(plan.earlier, plan.dataset)
    ]
    kept = [getattr(words_for(plan.dataset.kind), side) for side in plan.dataset.summary.get("kept_tables", ())]
    keeping = f" What is known about {' and '.join(kept)} is kept too, since no new list came." if kept else ""
    told = theme.note(f"{plan.message}{keeping} You can undo this on the Data view.")
    return [theme.section("What changes", *cautions, table, told)]


def register(app: Dash, services: Services) -> None:
    store = services.store

    @app.callback(rows.clicks(BUTTONS), State(ids.RUN, "data"))
    def act(_clicks: list[int | None], shown: str | None) -> None:
        act, key = rows.pressed()
        services.require_editor()
        if act == "delete":
            store.delete_version(key)
            runs.changed(services, shown)
        else:
            store.use_version(key)
            set_props(ids.RUN, {"data": workflows.newest_run(store, key)})
            runs.changed(services)

    @app.callback(rows.clicks(LET_IN), State(runs.VERSION, "data"))
    def let_in(_clicks: list[int | None], version: str) -> None:
        choice, row = rows.pressed()
        services.require_editor()
        id = store.dataset_of(version).id
        chosen: dict[str, Any] = {choice: [_set_aside(store.dataset(version))[choice]["id"].iat[int(row)]]}
        revised = workflows.revise(store, id, Choices(**chosen))
        training.start(services, revised.version, workflows.dataset_settings(store, id))


def _set_aside(dataset: Dataset) -> dict[str, pd.DataFrame]:
    """Those that are not on the map, by the choice that would let them back in."""
    fees = dataset.unmapped_items[dataset.unmapped_items["id"].isin(dataset.fees)]
    return {"include_users": dataset.left_out_users, "include_items": dataset.left_out_items, "not_fees": fees}


def _left_out(services: Services, entry: DatasetEntry) -> Component | None:
    listed = []
    with suppress(StoreError):
        for choice, table in _set_aside(services.store.dataset(entry.current.key)).items():
            why = "Counted as a fee" if choice == "not_fees" else "Left out"
            for row, (id, name) in enumerate(zip(table["id"], table["name"], strict=True)):
                label = html.Div([html.Strong(name), html.Small(f" {id}" if id != name else ""), html.P(why)])
                button = rows.action_button(LET_IN, choice, str(row), "Let back in")
                listed.append(html.Div([label, button], className="training-run"))
    if not (listed and services.can_edit()):
        return None
    return html.Details([html.Summary(f"{len(listed):,} left out or counted as fees", className="link"), *listed])


def _row(services: Services, entry: DatasetEntry, version: Entry, maps: list[Entry]) -> Component:
    facts, is_current = version.facts, version is entry.current
    about = version.problem or " · ".join(_about(facts))
    added = html.Small(f" added {day(pd.Timestamp.fromtimestamp(facts['created']))}") if facts else None
    words = html.Div([html.Strong(f"Version {version.number}"), added, html.P(about)])
    buttons: list[Component] = [dmc.Badge("In use", color="teal", variant="light")] if is_current else []
    if maps and not is_current:
        best = max(maps, key=lambda run: services.store.has_run(run.key, *FIRST))
        buttons.append(theme.setter("Open map", "button", run=best.key, view="explore"))
    if services.can_edit():
        if not is_current:
            held = count(len(maps), "map")
            warning = f"Version {version.number} of “{entry.name}” goes for good, with its {held}. The others stay."
            buttons.append(rows.action_button(BUTTONS, "use", version.key, "Use this version"))
            buttons.append(runs.delete_button(BUTTONS, version.key, "version", warning))
        elif parent := entry.parent(version):
            buttons.append(rows.action_button(BUTTONS, "undo", parent.key, "Undo"))
    return html.Div([words, dmc.Group(buttons, gap="sm")], className="training-run")


def _about(facts: dict[str, Any]) -> list[str]:
    period = [" to ".join(day(pd.Timestamp(end)) for end in facts["period"])] if facts["period"] else []
    return [*sizes(facts), *period]


def sizes(facts: dict[str, Any]) -> list[str]:
    """Such as "1,200 customers" and "240 products", from a version's facts."""
    words = words_for(facts["kind"])
    return [count(facts["users"], words.user), count(facts["items"], words.item)]
