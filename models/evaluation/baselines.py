"""What a manager would do in a spreadsheet, as rivals for the forecast."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy.sparse as sp

from models.core.top_k import best, best_of_rows
from models.forecast.history import History


@dataclass(frozen=True, eq=False)
class Baselines:
    """
    `standing` (users,) adds the ranks of recency, frequency and spend, and lies between 0 and 1. `spent` is past spend.
    `again` is (users, items) and `sales` is (items,): purchases, counting for less the older they are.
    """

    standing: np.ndarray
    spent: np.ndarray
    again: sp.csr_array
    sales: np.ndarray

    def best_sellers(self, had: sp.csr_array, count: int) -> np.ndarray:
        """(rows of `had`, count): the best-sellers that each row lacks, padded with -1."""
        top = np.argsort(-self.sales, kind="stable")[: count + int(np.diff(had.indptr).max(initial=0))][:2000]
        place, found = best(self.sales[top].astype(np.float32) * (had[:, top].toarray() == 0), count)
        return np.where(found > 0, top[place], -1)

    def buy_it_again(self, users: np.ndarray, count: int) -> np.ndarray:
        """(users, count): their own products, of two alike the one that sells better, and then best-sellers."""
        own = self.again[users]
        own.data += 1e-3 * self.sales[own.indices] / self.sales.max()
        both = np.hstack([best_of_rows(own, count)[0], self.best_sellers(own, count)])
        return np.take_along_axis(both, np.argsort(both < 0, axis=1, kind="stable")[:, :count], 1)

    def past_buyers(self, items: np.ndarray) -> np.ndarray:
        """(users,): a score that has those who bought any of the items first, and then the best customers."""
        bought = self.again @ np.bincount(items, minlength=len(self.sales)).astype(np.float32)
        return np.where(bought > 0, 1 + bought, self.standing)


def fit(past: History) -> Baselines:
    last = np.full(past.shape[0], -1, np.int32)
    np.maximum.at(last, past.visit_user, past.visit_day)
    spent = past.by_user(past.spend)
    standing = pd.DataFrame({"recency": last, "frequency": past.visits, "spend": spent}).rank(pct=True).mean(axis=1)
    return Baselines(
        standing.to_numpy(), spent, past.matrix(past.by_pair(past.fading(60))), past.by_item(past.fading(30))
    )
