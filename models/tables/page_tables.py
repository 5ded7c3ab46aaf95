"""The tables that can be taken away, with the ids and names of the original files."""

from typing import Any

import numpy as np
import pandas as pd

from data.errors import NotFound
from data.history.dataset import LABELS, Side
from data.store.runs import Run
from models.analysis import sales
from models.analysis.customers import habits
from models.analysis.customers import offers as offering
from models.analysis.groups import contrasts, groups
from models.analysis.groups.groups import Group
from models.analysis.items import baskets, histories
from models.analysis.marketing import campaign_spec
from models.analysis.marketing.campaign_spec import CampaignSpec
from models.core.attributes import evidence
from models.embeddings.embedding import Embedding
from models.training.stored import stored_segments

MOST_OFFERS = 50


def last_label(run: Run) -> str:
    bought = run.dataset.kind == "events" or "spend" in run.dataset.pairs
    return "last purchase" if bought else "last rating"


def listing(run: Run, side: Side, rows: np.ndarray, sold: pd.DataFrame | None = None, **first: Any) -> pd.DataFrame:
    """
    These users or items: id, name, the `first` columns, what the map and the sales say, then their attributes.
    `sold` has a row for each, and stands in for their totals over the whole data set.
    """
    table, found = getattr(run.dataset, side).iloc[rows].reset_index(drop=True), stored_segments(run)
    sold = (sales.ledger(run, side).iloc[rows] if sold is None else sold).reset_index(drop=True).round({"revenue": 2})
    ours = table[LABELS].assign(
        **first,
        segment=pd.Categorical.from_codes(getattr(found, side)[rows], found.names),
        likes=evidence(run, side)[rows],
    )
    known = table.drop(columns=LABELS).apply(_flat)
    return ours.join(sold.rename(columns={"last": last_label(run)})).join(known, suffixes=("", " (in your file)"))


def members(run: Run, group: Group, versus: Group | None = None) -> pd.DataFrame:
    if group == groups.OVERDUE and not versus:
        return overdue(run)
    named = zip((group, versus), groups.names(run, group, versus), strict=True)
    chosen = [(groups.members(run, each), name) for each, name in named if each]
    parts = [listing(run, "users", rows, group=name, **_habits(run, rows)) for rows, name in chosen]
    return pd.concat(parts, ignore_index=True)


def differences(run: Run, group: Group, versus: Group | None = None) -> pd.DataFrame:
    contrast, names = contrasts.compare(run, group, versus), groups.names(run, group, versus)
    about = {
        **contrast.traits,
        "Share of likes": contrast.kinds,
        "Item": [*contrast.favourites[0], *contrast.favourites[1]],
    }
    rows = [
        {
            "about": title,
            "what": each.label,
            "item id": run.dataset.items["id"].iat[each.row] if each.row >= 0 else None,
            "group": names[side],
            "users": None if found is contrast.kinds else each.counts[side],
            "out of": each.totals[side],
            "share": round(each.shares[side], 4),
        }
        for title, found in about.items()
        for each in found
        for side in (0, 1)
        if each.real
    ]
    columns = ["about", "what", "item id", "group", "users", "out of", "share"]
    return pd.DataFrame(rows, columns=columns).astype({"users": "Int64"})


def of_segments(run: Run) -> pd.DataFrame:
    rows = [
        {
            "segment": name,
            "users": contrast.sizes[0],
            "revenue": contrast.sales[0].revenue,
            f"median {last_label(run)}": contrast.sales[0].last,
            "who is in it": "; ".join(contrasts.trait(*mark) for mark in contrast.marks) or None,
            "kinds it prefers": ", ".join(contrast.preferred[:3]) or None,
            "items it prefers": "; ".join(each.label for each in contrast.favourites[0]) or None,
        }
        for name, contrast in zip(stored_segments(run).names, contrasts.of_segments(run), strict=True)
    ]
    return pd.DataFrame(rows).dropna(axis=1, how="all").round({"revenue": 2})


def audience(run: Run, spec: CampaignSpec) -> pd.DataFrame:
    """Best first. What the forecast cannot tell is left out."""
    campaign = campaign_spec.plan(run, spec)
    if campaign is None:
        raise NotFound("This campaign has no products yet. Choose some first.")
    found = campaign.audience
    columns: dict[str, Any] = {"rank": np.arange(len(found)) + 1}
    columns |= _known(found[["chance", "revenue"]].rename(columns={"revenue": "expected revenue"}))
    columns["has had it"] = np.where(found["had"], "yes", "no")
    if spec["control"]:
        columns["mailing"] = np.where(found["control"], "control", "mail")
    return listing(run, "users", found["user"].to_numpy(), **columns)


def overdue(run: Run) -> pd.DataFrame:
    late = groups.overdue(run)
    offered = run.dataset.items[LABELS].reindex(late["item"]).add_prefix("offer ").reset_index(drop=True)
    columns = _known(offered.join(late["offer_chance"].rename("offer chance")))
    return listing(run, "users", late["user"].to_numpy(), **columns, **_habits(run, late["user"].to_numpy()))


def bought_with(run: Run, item: int) -> pd.DataFrame:
    found = baskets.together(run, item, MOST_OFFERS)
    return listing(run, "items", found["item"].to_numpy(), **_known(found.drop(columns="item")))


def fans(run: Run, item: int) -> pd.DataFrame:
    return listing(run, "users", histories.row_of(run.ratings.fans, item))


def offers(run: Run, user: int) -> pd.DataFrame:
    """Without the items' sales, which are the whole shop's."""
    found = offering.for_customer(run, user, MOST_OFFERS // 2)
    return listing(
        run, "items", found["item"].to_numpy(), pd.DataFrame(), **_known(found[["kind", "chance", "reason"]])
    )


def likes(run: Run, user: int) -> pd.DataFrame:
    """With the user's own revenue and last date for each item."""
    liked = histories.likes(run, user)
    value = {"quantity" if run.ratings.events else "rating": liked["value"].to_numpy(float).round(4)}
    own = liked.filter(["spend", "last"]).rename(columns={"spend": "revenue"})
    return listing(run, "items", liked["item"].to_numpy(), own, **value)


def coordinates(run: Run, embedding: Embedding) -> pd.DataFrame:
    parts = []
    for side in ("users", "items"):
        points = getattr(embedding, side).astype(float).round(5)
        axes: dict[str, Any] = dict(zip("xyz", points.T, strict=False))
        table = listing(run, side, np.arange(len(points)), kind=side.removesuffix("s"), **axes)
        parts.append(table[[*LABELS, "kind", *axes, "segment", "likes"]])
    return pd.concat(parts, ignore_index=True)


def _habits(run: Run, users: np.ndarray) -> dict[str, Any]:
    titles = {"days_since": "days since the last", "rhythm": "usual gap in days", "chance": "chance of returning"}
    table = habits.table(run).iloc[users].drop(columns=["segment", "spend"])
    table = table if run.ratings.events else table.drop(columns=["orders", "rhythm"])
    return _known(table.rename(columns=titles | {"expected_spend": "expected spend"}))


def _known(table: pd.DataFrame) -> dict[str, Any]:
    """The columns that have any value, rounded."""
    floats = dict.fromkeys(table.select_dtypes("float32"), float)
    return {
        str(name): column.array
        for name, column in table.astype(floats).round(4).items()
        if table.empty or column.count()
    }


def _flat(column: pd.Series) -> pd.Series:
    """A list becomes one cell, and whole numbers lose their decimal point."""
    return column.map(", ".join, na_action="ignore") if column.dtype == object else column.convert_dtypes()
