"""
The handler of each kind of selection, and all that is asked of one.

To add a kind, subclass `Selection`, write a module here with its `ANSWER`, and list the two in `ANSWERS` below and in
`AnySelection`, in `components/state/link.py`.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from dash.development.base_component import Component

from components.answers import campaign, group, idea, item, overview, saved_campaign, user
from components.answers.answer import Answer, Viewing
from components.figures import marks as drawing
from data.store.runs import Run
from models.analysis.groups.groups import GroupSelection
from models.analysis.marketing.campaign_spec import CampaignSpec
from models.analysis.marketing.idea import IdeaSelection
from models.analysis.marketing.saved_campaigns import SavedCampaign
from models.analysis.selection import ItemSelection, PointSelection, Selection, UserSelection
from models.embeddings.embedding import Embedding

ANSWERS: dict[type[Selection], Answer[Any]] = {
    ItemSelection: item.ANSWER,
    UserSelection: user.ANSWER,
    GroupSelection: group.ANSWER,
    CampaignSpec: campaign.ANSWER,
    SavedCampaign: saved_campaign.ANSWER,
    IdeaSelection: idea.ANSWER,
}


def panel(run: Run, selection: Selection | None, view: Viewing) -> list[Component]:
    if selection is None:
        return overview.panel(run, edit=view.edit)
    return ANSWERS[type(selection)].panel(run, selection, view)


def marks(run: Run, embedding: Embedding, selection: Selection | None, view: Viewing) -> dict[str, Any]:
    """What `assets/overlay.js` draws over this map to show the selection."""
    if selection is None:
        return {}
    dims = embedding.items.shape[1]
    lighting = ANSWERS[type(selection)].lights(run, selection, replace(view, dims=dims))
    groups = [
        drawing.lit(run, embedding, each.side, np.asarray(each.rows, int), each.colour, each.key, named=each.named)
        for each in lighting.lights
        if len(each.rows)
    ]
    focus = (
        drawing.focus(run, embedding, selection.side, selection.row) if isinstance(selection, PointSelection) else None
    )
    found: dict[str, Any] = {
        "dims": dims,
        "focus": focus,
        "groups": groups,
        "links": drawing.lines(embedding.items, np.array(lighting.links)),
        "outlines": [],
        "segments": list(lighting.segments),
    }
    if embedding.model == "taste":  # a place means nothing on another model's map
        if lighting.newcomer:
            found["focus"] = drawing.idea(*lighting.newcomer)
        if dims == 2:
            found["outlines"] = [each.outline for each in lighting.outlines]
    return found if groups or found["focus"] or found["outlines"] else {}
