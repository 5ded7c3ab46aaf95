"""Ways to get a new data set: the user's own files, MovieLens, or the demo shop."""

from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Dash, Input, Output, dcc, html
from dash.development.base_component import Component

from components import training
from components.training import rows
from components.widgets import theme
from data.errors import DataError
from data.history.dataset import Dataset
from data.samples import demo_orders, downloads
from data.sources import limits
from models import workflows
from models.training.settings import Settings
from server.faults import notify
from server.services import Services

UPLOAD = "upload"
"""The Store that assets/upload.js fills with what arrived: `id`, and the data set that it `replaces` or `adds` to."""

OPENED = "data-opened"
"""The Store that changes when the view is turned to, so that it costs nothing while hidden."""

CARD, SAMPLES, SAMPLE_PROBLEM = "data-adding", "data-samples", "data-sample-problem"
DEMO = "demo"


def layout() -> Component:
    formats = f"CSV or other text, Excel, Parquet, JSON Lines, SQLite, or a zip of them, up to {limits.SIZE}"
    drop = picker([html.Strong("Choose files"), html.Span(" or drop them here"), html.Small(formats)], "dropzone")
    samples = {key: each.name for key, each in downloads.DOWNLOADS.items()} | {DEMO: "Demo shop"}
    buttons = [rows.action_button(SAMPLES, "add", key, name, size="compact-xs", h=26) for key, name in samples.items()]
    return dmc.Paper(
        [
            html.H2("Add your data", className="panel-title"),
            theme.note("Ratings or an order export, with a customer list and a catalogue if you have them."),
            drop,
            theme.section(
                "Or try a sample",
                dmc.Group(buttons, gap=6, mb=6),
                html.Div(id=SAMPLE_PROBLEM),
                theme.note(f"MovieLens is downloaded when you click. {downloads.MOVIELENS_TERMS}"),
            ),
            dcc.Store(id=UPLOAD, storage_type="session"),
        ],
        id=CARD,
        display="none",
        withBorder=True,
        p="md",
    )


def picker(label: Any, className: str, **upload: str | None) -> Component:
    """A button that asks for files and sends them. They may go `to` an upload that `replaces` or `adds` to data."""
    marks: dict[str, Any] = {f"data-{name}": value for name, value in upload.items() if value}
    marks |= {"data-upload": limits.SIZE.most, "data-limit": str(limits.SIZE)}
    return html.Button(label, className=className, **marks)


def progress() -> Component:
    """Driven by assets/upload.js."""
    bar = [html.Div(id="upload-status"), dmc.Progress(id="upload-bar", value=0, mt=6, **{"aria-label": "Upload"})]
    problem = dmc.Alert(id="upload-problem", color="red", hide=True, withCloseButton=True, closeButtonLabel="Dismiss")
    return html.Div([html.Div(bar, id="upload-progress", hidden=True), problem], className="upload-state")


def open_map(
    services: Services, dataset: Dataset, *, into: str | None = None, adding: bool = False, name: str | None = None
) -> None:
    """Imports it, queues its training and turns to Explore."""
    settings = workflows.dataset_settings(services.store, into) if into else Settings()
    imported = workflows.import_dataset(services.store, dataset, into=into, adding=adding, name=name)
    training.start(services, imported.version, settings)
    if imported.message:
        notify(imported.message)


def register(app: Dash, services: Services) -> None:
    @app.callback(Output(CARD, "display"), Input(OPENED, "data"))
    def show(_opened: Any) -> str:
        return "block" if services.can_edit() else "none"

    @app.callback(
        Output(SAMPLE_PROBLEM, "children"),
        rows.clicks(SAMPLES),
        running=[(Output({"group": SAMPLES, "act": ALL, "key": ALL}, "loading"), True, False)],
    )
    def add_sample(_clicks: list[int | None]) -> Component | None:
        _, key = rows.pressed()
        services.require_editor()
        try:
            open_map(services, _sample(services, key))
        except DataError as error:
            return dmc.Alert(str(error), color="red", p="xs", mb="xs")
        return None


def _sample(services: Services, key: str) -> Dataset:
    if key in downloads.DOWNLOADS:
        return downloads.fetch(downloads.DOWNLOADS[key], scratch=services.store.scratch)
    return demo_orders.shop().dataset
