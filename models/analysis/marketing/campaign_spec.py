"""A campaign as a viewer has set it up: which products, how many customers, and which."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, field_validator

from data.store.runs import Run
from data.words import count, words_for
from models.analysis.customers import forecast_status
from models.analysis.groups import groups
from models.analysis.groups.groups import AnyGroup, Outline
from models.analysis.marketing import campaigns
from models.analysis.marketing.campaigns import Campaign
from models.analysis.selection import Row, Selection, rows_in_newer_run
from models.core.attributes import Attribute, attributes
from models.core.cache import per_run
from models.training.stored import stored_map

USUAL_SHARE, SMALL_AUDIENCE = 0.05, 50
CONTROL_SHARES = (0, 0.1, 0.2)


class CampaignSpec(Selection):
    """
    The products are the rows in `items`, those with any of the `labels` (pairs of attribute and label), and those in
    the `area`. The audience comes from the group `within`, or from everyone. The rest is as for `campaigns.plan_all`.
    """

    kind: Literal["campaign"] = "campaign"
    items: list[Row] = []  # noqa: RUF012
    labels: list[tuple[str, str]] = []  # noqa: RUF012
    area: Outline | None = None
    size: Annotated[int, Field(gt=0, lt=10**9)]
    new_only: bool = False
    control: float = 0
    within: AnyGroup | None = None

    @field_validator("control")
    @classmethod
    def _offered(cls, share: float) -> float:
        if share not in CONTROL_SHARES:
            raise ValueError(f"it must be one of {CONTROL_SHARES}")
        return share

    def exists(self, run: Run) -> bool:
        known = categories(run)
        labelled = all(title in known and label in known[title].labels for title, label in self.labels)
        has_group = self.within is None or self.within.exists(run)
        return labelled and has_group and max(self.items, default=0) < len(run.dataset.items)

    def in_newer_run(self, old: Run, new: Run) -> Self | None:
        """None if the group is gone, since the audience must not widen to everyone unnoticed."""
        within = self.within.in_newer_run(old, new) if self.within else None
        if self.within and not within:
            return None
        area = self.area.in_newer_run(old, new) if self.area else None
        return self.changed(items=rows_in_newer_run("items", self.items, old, new), area=area, within=within)


def start(run: Run, items: list[int], *, new_only: bool = False) -> CampaignSpec:
    users = len(run.dataset.users)
    size = min(users, max(SMALL_AUDIENCE, int(float(f"{USUAL_SHARE * users:.2g}"))))
    return CampaignSpec(items=items, size=size, new_only=new_only or not run.ratings.events)


def categories(run: Run) -> dict[str, Attribute]:
    """The attributes of items by which a campaign can choose them."""
    return {title: each for title, each in attributes(run, "items").items() if not each.activity}


def products(run: Run, spec: CampaignSpec) -> np.ndarray:
    """Rows, most liked first. One that is out of stock counts only if it was chosen by name."""
    chosen = _in_bulk(run, spec) & ~forecast_status.unavailable(run)
    chosen[spec.items] = True
    rows = np.flatnonzero(chosen)
    return rows[np.argsort(-run.ratings.item_likes[rows], kind="stable")]


def out_of_stock(run: Run, spec: CampaignSpec) -> np.ndarray:
    """The rows that its categories and its area would have brought, had they been available."""
    return np.setdiff1d(np.flatnonzero(_in_bulk(run, spec) & forecast_status.unavailable(run)), spec.items)


def _in_bulk(run: Run, spec: CampaignSpec) -> np.ndarray:
    chosen = np.zeros(len(run.dataset.items), bool)
    for title, label in spec.labels:
        chosen |= title in categories(run) and categories(run)[title].mask([label])
    if spec.area:
        chosen |= groups.inside(stored_map(run).items, spec.area.outline)
    return chosen


def plan(run: Run, spec: CampaignSpec) -> Campaign | None:
    """None until it has a product."""
    if not len(rows := products(run, spec)):
        return None
    within = spec.within.mask(run) if spec.within else None
    return campaigns.plan(run, rows, spec.size, new_only=spec.new_only, within=within, control=spec.control)


def name(run: Run, spec: CampaignSpec) -> str:
    rows = products(run, spec)
    if len(rows) == 1:
        return product_name(run, rows[0])
    if len(spec.labels) == 1 and not (spec.items or spec.area):
        return groups.phrase(*spec.labels[0])
    return count(len(rows), words_for(run.dataset.kind).item)


def product_name(run: Run, row: int) -> str:
    """With its id, where another product would read the same."""
    name, id = (run.dataset.items[column].iat[row] for column in ("name", "id"))
    return f"{name} ({id})" if _shares_its_name(run)[row] else name


@per_run
def _shares_its_name(run: Run) -> np.ndarray:
    return run.dataset.items["name"].str.strip().str.casefold().duplicated(keep=False).to_numpy()
