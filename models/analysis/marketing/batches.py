"""Campaigns as the command line asks for them: products by their ids, and a group by its name."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from data.choices import Choices
from data.errors import DataError
from data.history.dataset import Dataset
from data.reading.ids import clean_ids, locate
from data.sources.finding import find_sources
from data.store.runs import Run
from models.analysis.customers import contacts
from models.analysis.groups import saved_groups
from models.analysis.groups.groups import Group, Saved, Segment
from models.analysis.marketing import campaigns
from models.analysis.marketing.campaigns import Campaign
from models.training.stored import stored_segments

Wanted = Mapping[str, Sequence[str]]  # the ids of each campaign's products
MOST_NAMED = 5


def read_campaigns(path: Path) -> dict[str, list[str]]:
    """From a table with the columns `campaign` and `item`."""
    table = find_sources(path)[0].read(Choices(header="yes"))
    rows = pd.DataFrame({name: table.columns[table.find(name)].cells() for name in ("campaign", "item")})
    if rows.empty or (rows == "").any(axis=None):
        raise DataError(f"{path.name} needs a campaign and an item on every row, and at least one row.")
    return {str(name): list(items) for name, items in rows.groupby("campaign", sort=False)["item"]}


def product_rows(dataset: Dataset, wanted: Wanted) -> dict[str, np.ndarray]:
    """Each campaign's products that are on the map. Raises for an id that the data does not have."""
    given = pd.Series(list(dict.fromkeys(id for ids in wanted.values() for id in ids)), dtype="str")
    known = dataset.everyone("items")["id"]
    places = locate(clean_ids(given), known)
    places = np.where(places >= 0, places, pd.Index(known).get_indexer(given.str.removeprefix("'")))  # as exported
    if (places < 0).any():
        raise DataError(f"The data has no product with the id {_some(list(given[places < 0]))}. Check the spelling.")
    place = dict(zip(given, places, strict=True))
    rows = {name: np.array([place[id] for id in ids if place[id] < len(dataset.items)]) for name, ids in wanted.items()}
    if not any(map(len, rows.values())):
        raise DataError("None of these is a product on the map. A fee cannot have a campaign.")
    return {name: items for name, items in rows.items() if len(items)}


def plan(
    run: Run, wanted: Wanted, size: int, *, within: str | None = None, **options: Any
) -> tuple[dict[str, Campaign], list[str]]:
    """
    The campaigns by name, and notes on whatever was left out or came out short. `within` names a segment or a saved
    group, and the other `options` are those of `campaigns.plan_all`.
    """
    rows, mask = product_rows(run.dataset, wanted), _group_named(run, within).mask(run) if within else None
    with threadpool_limits(1):  # the blocks of customers already use every core
        found = campaigns.plan_all(run, list(rows.values()), size, within=mask, **options)
        planned = dict(zip(rows, found, strict=True))
    notes = [f"{name}: none of its products is on the map, so it has no audience." for name in wanted - rows.keys()]
    if short := [name for name, campaign in planned.items() if len(campaign.audience) < size]:
        notes.append(f"There are fewer than {size:,} prospects for {_some(short)}.")
    for problem, items in campaigns.unsellable(run, np.unique(np.concatenate(list(rows.values())))).items():
        notes.append(f"{problem}: {_some(run.dataset.items['id'].iloc[items].tolist())}.")
    for name, campaign in planned.items():
        if left_out := contacts.left_out(run, campaign.left_out):
            notes.append(f"{name}: {left_out}" if len(planned) > 1 else left_out)
    return planned, notes


def _group_named(run: Run, name: str) -> Group:
    known: dict[str, Group] = {title: Segment(segment=at) for at, title in enumerate(stored_segments(run).names)}
    known |= {title: Saved(saved=id) for id, title in saved_groups.names(run).items()}
    for title, group in known.items():
        if title.casefold() == name.strip().casefold():
            return group
    raise DataError(f"No segment or saved group is called “{name}”. Choose from: {'; '.join(known)}.")


def _some(names: list[str]) -> str:
    more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more
