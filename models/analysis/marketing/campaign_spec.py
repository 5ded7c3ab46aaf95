"""A campaign as a viewer has set it up: which products, how many customers, and which."""

from typing import Any

import numpy as np

from data.store.runs import Run
from data.words import count, short_title, words_for
from models.analysis.groups import groups
from models.analysis.marketing import campaigns
from models.analysis.marketing.campaigns import Campaign
from models.core.attributes import Attribute, attributes
from models.training.stored import stored_map

CampaignSpec = dict[str, Any]
"""
The products are the rows in `items`, those with any of the `labels` (pairs of attribute and label), and those in the
`area` (an outline, or None). `size`, `new_only` and `control` are as for `campaigns.plan`.
"""

USUAL_SHARE, SMALL_AUDIENCE = 0.05, 50


def start(run: Run, items: list[int], *, new_only: bool = False) -> CampaignSpec:
    users = len(run.dataset.users)
    size = min(users, max(SMALL_AUDIENCE, int(float(f"{USUAL_SHARE * users:.2g}"))))
    chosen = {"items": [int(row) for row in items], "labels": [], "area": None}
    return {"kind": "campaign", **chosen, "size": size, "new_only": new_only or not run.ratings.events, "control": 0}


def categories(run: Run) -> dict[str, Attribute]:
    """The attributes of items by which a campaign can choose them."""
    return {title: each for title, each in attributes(run, "items").items() if not each.activity}


def products(run: Run, spec: CampaignSpec) -> np.ndarray:
    """Rows, most liked first."""
    chosen = np.isin(np.arange(len(run.dataset.items)), spec["items"])
    for title, label in spec["labels"]:
        chosen |= title in categories(run) and categories(run)[title].mask([label])
    if spec["area"]:
        chosen |= groups.inside(stored_map(run).items, spec["area"]["outline"])
    rows = np.flatnonzero(chosen)
    return rows[np.argsort(-run.ratings.item_likes[rows], kind="stable")]


def plan(run: Run, spec: CampaignSpec) -> Campaign | None:
    """None until it has a product."""
    if not len(rows := products(run, spec)):
        return None
    return campaigns.plan(run, rows, spec["size"], new_only=spec["new_only"], control=spec["control"])


def name(run: Run, spec: CampaignSpec) -> str:
    rows = products(run, spec)
    if len(rows) == 1:
        return short_title(run.dataset.items["name"].iat[rows[0]], 60)
    if len(spec["labels"]) == 1 and not (spec["items"] or spec["area"]):
        return groups.phrase(*spec["labels"][0])
    return count(len(rows), words_for(run.dataset.kind).item)
