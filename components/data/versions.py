"""A data set's versions, to open, go back to or delete, and how newer files differ from the current one."""

from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import Dash, State, html, set_props
from dash.development.base_component import Component

from components.data.summary import text_table
from components.state import ids
from components.training import rows, runs
from components.widgets import theme
from data.history import versions
from data.store import DatasetEntry, Entry
from data.words import count, day, words_for
from models import workflows
from server.services import Services

BUTTONS = "data-version"


def listing(services: Services, entry: DatasetEntry) -> Component | None:
    rows = [_row(services, entry, version) for version in entry.versions]
    return html.Div(theme.section("Versions", *rows), id="data-versions") if len(rows) > 1 else None


def outlook(plan: workflows.Import) -> list[Component]:
    """For the preview: what confirming will do, where that is more than adding a data set."""
    if plan.holder or not plan.earlier:
        return [dmc.Alert(plan.message, color="gray", mb="md")] if plan.message else []
    changes = versions.differences(plan.earlier, plan.dataset).to_numpy().tolist()
    table = html.Div(text_table(["", "Stored now", "These files", "Change"], changes), className="data-skipped")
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


def _row(services: Services, entry: DatasetEntry, version: Entry) -> Component:
    facts, is_current = version.facts, version is entry.current
    about = version.problem or " · ".join(_about(facts))
    added = html.Small(f" added {day(pd.Timestamp.fromtimestamp(facts['created']))}") if facts else None
    words = html.Div([html.Strong(f"Version {version.number}"), added, html.P(about)])
    buttons: list[Component] = [dmc.Badge("In use", color="teal", variant="light")] if is_current else []
    if not is_current and (run := workflows.newest_run(services.store, version.key)):
        buttons.append(theme.setter("Open map", "button", run=run, view="explore"))
    if services.can_edit():
        if not is_current:
            maps = count(len(services.store.runs(version.key)), "map")
            warning = f"Version {version.number} of “{entry.name}” goes for good, with its {maps}. The others stay."
            buttons.append(rows.action_button(BUTTONS, "use", version.key, "Use this version"))
            buttons.append(runs.delete_button(BUTTONS, version.key, "version", warning))
        elif parent := entry.parent(version):
            buttons.append(rows.action_button(BUTTONS, "undo", parent.key, "Undo"))
    return html.Div([words, dmc.Group(buttons, gap="sm", wrap="nowrap")], className="training-run")


def _about(facts: dict[str, Any]) -> list[str]:
    period = [" to ".join(day(pd.Timestamp(end)) for end in facts["period"])] if facts["period"] else []
    return [*sizes(facts), *period]


def sizes(facts: dict[str, Any]) -> list[str]:
    """Such as "1,200 customers" and "240 products", from a version's facts."""
    words = words_for(facts["kind"])
    return [count(facts["users"], words.user), count(facts["items"], words.item)]
