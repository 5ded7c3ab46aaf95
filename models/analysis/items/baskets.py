"""What is bought in the same order as a product."""

from typing import Literal

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.special import pdtrc

from data.store.runs import Run
from models.analysis import sales, significance
from models.core.cache import per_run

FEWEST_TOGETHER = 3


def unit(run: Run) -> Literal["order", "day"] | None:
    """What makes a basket: an order's number, or else a customer's day. None where the data has no baskets."""
    dataset = run.dataset
    if dataset.kind != "events" or not dataset.has_orders:
        return None
    return "order" if len(dataset.orders) else "day"


def together(run: Run, item: int, most: int = 5) -> pd.DataFrame:
    """
    `item`, the `count` of baskets that hold both, their `share` of this product's baskets, and the `lift`: how many
    times as often it is in those as in all baskets. The surest come first, and what chance explains is left out.
    """
    contents, holders = _baskets(run)
    sold, own = np.diff(holders.indptr), contents[holders[[item]].indices]
    counts, evidence = company(own, sold, item, among=np.arange(len(sold)))
    top = np.argsort(-evidence, kind="stable")[: min(most, np.count_nonzero(evidence))]
    share = counts[top] / max(sold[item], 1)
    return pd.DataFrame(
        {"item": top, "count": counts[top], "share": share, "lift": share * contents.shape[0] / sold[top]}
    )


def company(rows: sp.csr_array, totals: np.ndarray, item: int, *, among: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """
    `rows` are the baskets, or the customers, that hold `item`, and `totals` counts every item in all rows. For each
    item `among` those given: how many of the rows hold it, and the log likelihood ratio against chance, or 0 where
    chance would do. Long rows hold everything more often, so chance is measured by their length.
    """
    counts = np.bincount(rows.indices, minlength=len(totals))[among]
    others = totals[among] * (rows.nnz - rows.shape[0]) / max(totals.sum() - totals[item], 1)
    log_p = np.log(pdtrc(np.maximum(counts - 1, 0), others).clip(1e-300))
    real = significance.real(log_p, len(among)) & (counts >= FEWEST_TOGETHER) & (among != item)
    return counts, np.where(real, counts * np.log(counts.clip(1) / others.clip(1e-9)) - counts + others, 0)


@per_run
def _baskets(run: Run) -> tuple[sp.csr_array, sp.csr_array]:
    """(baskets, items), and the same by item. Each order is a basket, whether a customer's or a guest's."""
    lines, items = sales.orders(run).lines, len(run.dataset.items)
    is_counted = (lines["order"] >= 0) & (lines["item"] < items) & (unit(run) is not None)
    if unit(run) == "day":
        is_counted &= lines["time"].notna()
    basket, distinct = pd.factorize(lines["order"][is_counted])
    places = basket, lines["item"][is_counted].to_numpy()
    contents = sp.csr_array((np.ones(len(basket), bool), places), (len(distinct), items))
    return contents, contents.T.tocsr()
