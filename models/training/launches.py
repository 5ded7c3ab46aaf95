"""
Which products with no sale are new, and so worth offering, rather than dead stock.

Sales cannot tell the two apart. A date in the catalogue can, and so can an update that first lists the product.
"""

from itertools import islice

import numpy as np
import pandas as pd

from data.history.dataset import Dataset
from data.store.runs import Run
from models.forecast.config import HORIZON, LaunchConfig


def new_products(run: Run, config: LaunchConfig) -> np.ndarray:
    """(items,): which have not sold, and were launched or first listed lately."""
    dataset = run.dataset
    if dataset.sold.all():
        return ~dataset.sold
    is_new = dataset.items["id"].isin(_listed_lately(run, config)).to_numpy()
    if dataset.calendar is not None and (launched := _launch_dates(dataset, config)) is not None:
        age = (dataset.calendar.end - launched).dt.days
        is_new = np.where(launched.notna(), age.between(-HORIZON, config.new_days), is_new)
    return is_new & ~dataset.sold


def _listed_lately(run: Run, config: LaunchConfig) -> list[str]:
    """The ids of the unsold products that the latest updates brought. Without dates, only the last one is recent."""
    newer, calendar, found = run.dataset, run.dataset.calendar, []
    for older in islice(run.earlier_datasets(), config.most_updates if calendar else 1):
        found += _added(newer, older, config)
        if calendar and older.calendar and (calendar.last - older.calendar.last).days > config.new_days:
            break
        newer = older
    return found


def _added(newer: Dataset, older: Dataset, config: LaunchConfig) -> list[str]:
    """A shop's first product list brings all its dead stock with it, and so tells of no launch."""
    unsold, known = newer.items["id"][~newer.sold], older.everyone("items")["id"]
    added = unsold[~unsold.isin(known)].tolist()
    had_list = len(known) - len(older.fees) - older.sold.sum() >= len(unsold) / 2
    return added if had_list or len(added) <= max(config.few_products, config.few_share * len(newer.items)) else []


def _launch_dates(dataset: Dataset, config: LaunchConfig) -> pd.Series | None:
    """The catalogue's column of dates that comes soonest before its products' first sales, whatever it is called."""
    dates = dataset.items.select_dtypes("datetime")
    if dates.columns.empty:
        return None
    first_sale = dataset.interactions.groupby("item")["time"].min().reindex(dates.index)
    waits = dates.apply(lambda column: (first_sale.dt.normalize() - column.dt.normalize()).dt.days)
    comes_before = waits.ge(0).sum() >= config.before_share * waits.count().clip(lower=1)
    return dates[waits.loc[:, comes_before].median().idxmin()] if comes_before.any() else None
