"""A campaign as a viewer has set it up: which products, how many customers, and which."""

from typing import Any

import numpy as np

from data.runs import Run
from data.words import count, short_title, words_for
from models.analysis import campaigns, groups, segments
from models.analysis.attributes import Attribute, attributes
from models.analysis.campaigns import Campaign

Brief = dict[str, Any]
"""
The products are the rows in `items`, those with any of the `labels` (pairs of attribute and label), and those in the
`area` (an outline, or None). `size`, `new_only` and `control` are as for `campaigns.plan`.
"""

USUAL_SHARE, SMALL_AUDIENCE = 0.05, 50


def start(run: Run, items: list[int], *, new_only: bool = False) -> Brief:
    users = len(run.dataset.users)
    size = min(users, max(SMALL_AUDIENCE, int(float(f"{USUAL_SHARE * users:.2g}"))))
    chosen = {"items": [int(row) for row in items], "labels": [], "area": None}
    return {"kind": "campaign", **chosen, "size": size, "new_only": new_only or not run.ratings.events, "control": 0}


def categories(run: Run) -> dict[str, Attribute]:
    """The attributes of items by which a campaign can choose them."""
    return {title: each for title, each in attributes(run, "items").items() if not each.activity}


def products(run: Run, brief: Brief) -> np.ndarray:
    """Rows, most liked first."""
    chosen = np.isin(np.arange(len(run.dataset.items)), brief["items"])
    for title, label in brief["labels"]:
        chosen |= title in categories(run) and categories(run)[title].mask([label])
    if brief["area"]:
        chosen |= groups.inside(segments.flat_map(run).items, brief["area"]["outline"])
    rows = np.flatnonzero(chosen)
    return rows[np.argsort(-run.ratings.item_likes[rows], kind="stable")]


def plan(run: Run, brief: Brief) -> Campaign | None:
    """None until it has a product."""
    if not len(rows := products(run, brief)):
        return None
    return campaigns.plan(run, rows, brief["size"], new_only=brief["new_only"], control=brief["control"])


def name(run: Run, brief: Brief) -> str:
    rows = products(run, brief)
    if len(rows) == 1:
        return short_title(run.dataset.items["name"].iat[rows[0]], 60)
    if len(brief["labels"]) == 1 and not (brief["items"] or brief["area"]):
        return groups.phrase(*brief["labels"][0])
    return count(len(rows), words_for(run.dataset.kind).item)
