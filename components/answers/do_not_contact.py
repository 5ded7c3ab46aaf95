"""The planner's section on who may not be contacted, where an editor uploads the do-not-contact list."""

import base64
import tempfile
from pathlib import Path

import dash_mantine_components as dmc
from dash import Dash, Input, State, dcc, set_props
from dash.development.base_component import Component
from werkzeug.utils import secure_filename

from components.answers.saved_campaign import confirmed
from components.state import ids
from components.training import CHANGED
from components.widgets import tables, theme
from data.store.runs import Run
from data.words import count, words_for
from models import outreach
from models.analysis.customers import contacts
from server import faults
from server.services import Services

UPLOAD, CLEAR = "do-not-contact-upload", "do-not-contact-clear"
UPLOADING = "A CSV or Excel file of ids or emails. It is added to the list, which lasts through updates."


def section(run: Run, *, edit: bool) -> Component:
    words, has_list = words_for(run.dataset.kind), bool(run.do_not_contact)
    if contacts.declined(run).any() or run.dataset.contacts["consent"].notna().any():
        consent = f"{count(contacts.declined(run).sum(), words.user)} declined marketing."
    else:
        consent = "Your files do not say who has declined marketing."
    listed = f"The do-not-contact list has {count(contacts.listed(run).sum(), words.user)}." if has_list else ""
    parts = [theme.note(contacts.DAMAGED if contacts.is_damaged(run) else f"{consent} {listed}")]
    if not contacts.allowed(run).all():
        parts.append(theme.note("They are in no audience, offers or overdue list, but stay on the map and in totals."))
        parts.append(tables.buttons("do-not-contact", "Export them"))
    if edit:
        button = dmc.Button("Upload a do-not-contact list", size="xs", variant="light")
        parts += [dcc.Upload(button, id=UPLOAD), theme.note(UPLOADING)]
    if edit and has_list:
        parts.append(confirmed("Empty the list", "Let all on it be contacted again", CLEAR))
    return theme.section("Who may not be contacted", *parts)


def register(app: Dash, services: Services) -> None:
    @app.callback(Input(UPLOAD, "contents"), State(UPLOAD, "filename"), State(ids.RUN, "data"))
    def add(contents: str | None, name: str, key: str) -> None:
        if not contents:
            return
        services.require_editor()
        set_props(UPLOAD, {"contents": None})
        with tempfile.TemporaryDirectory(dir=services.store.scratch) as folder:
            path = Path(folder, secure_filename(name) or "list")
            path.write_bytes(base64.b64decode(contents.partition(",")[2]))
            faults.notify(outreach.add_to_do_not_contact(services.store, services.run(key), path))
        set_props(CHANGED, {"data": services.store.stamp()})

    @app.callback(Input(CLEAR, "data"), State(ids.RUN, "data"))
    def clear(asked: bool | None, key: str) -> None:
        if asked:
            services.require_editor()
            outreach.clear_do_not_contact(services.store, services.run(key))
            set_props(CHANGED, {"data": services.store.stamp()})
