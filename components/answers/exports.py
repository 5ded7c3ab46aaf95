"""Serves the export buttons of the panels, and names their files."""

from functools import partial
from typing import Any

import pandas as pd
from dash import Dash, State

from components.state import ids
from components.widgets import tables
from data.errors import NotFound
from data.store.runs import Run
from models.analysis.groups import groups
from models.analysis.marketing import campaign_spec
from models.tables import page_tables
from models.training.artifacts import map_name
from models.training.stored import stored_map
from server.services import Services

Export = tuple[str, pd.DataFrame]  # the file's title, and its table

OF_SELECTION: dict[str, tuple[str, Any]] = {
    "members": ("group", page_tables.members),
    "differences": ("group", page_tables.differences),
    "audience": ("campaign", page_tables.audience),
    "bought-with": ("item", page_tables.bought_with),
    "fans": ("item", page_tables.fans),
    "offers": ("user", page_tables.offers),
    "likes": ("user", page_tables.likes),
}
"""For each export, the kind of selection that it is of, and what makes its table."""


def of_selection(name: str, run: Run, selection: dict[str, Any] | None) -> Export:
    kind, make = OF_SELECTION[name]
    if kind == "campaign" and selection and selection["kind"] == "item":
        selection = campaign_spec.start(run, [selection["row"]], new_only=True)
    if not selection or selection["kind"] != kind:
        raise NotFound(tables.CHANGED)
    if kind == "campaign":
        return f"{name} {campaign_spec.name(run, selection)}", make(run, selection)
    if kind == "group":
        chosen = selection["group"], selection.get("versus")
        return f"{name} {groups.title(run, *chosen)}", make(run, *chosen)
    return f"{name} {getattr(run.dataset, f'{kind}s')['name'].iat[selection['row']]}", make(run, selection["row"])


def register(app: Dash, services: Services) -> None:
    def selected(name: str, key: str, selection: dict[str, Any] | None) -> Export:
        return of_selection(name, services.run(key), selection)

    def every_segment(key: str) -> Export:
        run = services.run(key)
        return f"segments {run.dataset.name}", page_tables.of_segments(run)

    def coordinates(key: str, dims: int) -> Export:
        run, solid = services.run(key), map_name("taste", 3)
        shown = stored_map(run, dims=3 if dims == 3 and run.has(solid) else 2)
        return f"coordinates {run.dataset.name}", page_tables.coordinates(run, shown)

    for name in OF_SELECTION:
        tables.register(app, name, partial(selected, name), State(ids.RUN, "data"), State(ids.SELECTION, "data"))
    tables.register(app, "segments", every_segment, State(ids.RUN, "data"))
    tables.register(app, "coordinates", coordinates, State(ids.RUN, "data"), State(ids.DIMS, "data"))
