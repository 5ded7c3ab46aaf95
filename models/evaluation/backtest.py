"""A forecast and the baselines, against what happened."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from data.history.ratings import ESTABLISHED
from data.store.folders import Artifact
from models.evaluation.baselines import Baselines
from models.forecast import intervals
from models.forecast.fitted import Forecast, as_arrays, from_arrays
from models.forecast.intervals import Prospects

FORECAST, RANDOM = "Forecast", "At random"
BEST_CUSTOMERS, PAST_BUYERS, AGAIN, SELLERS = "Best customers", "Past buyers", "Buy it again", "Best-sellers"
TOP, MAILED, JUDGED, CAMPAIGNS = 10, 0.05, 5000, 150
SHARES = np.r_[0:10, 10:30:2, 30:101:5] / 100
BANDS = np.array([0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0001])
SURE = 2.0  # standard errors by which a lead is more than luck
OUTCOME, BASELINE = "trial-", "trial-rules-"  # the prefixes of stored arrays
Credits = dict[str, np.ndarray]  # for each method, what each customer adds to its score


@dataclass(frozen=True, eq=False)
class Backtest:
    """
    Rows are those of the data before the `cut`, and `items` has that row, or -1, for each item of the whole data.
    `bought` (users, items), `came` and `spent` tell what happened in the 30 days from the cut.
    """

    cut: pd.Timestamp
    forecast: Forecast
    baselines: Baselines
    bought: sp.csr_array
    came: np.ndarray
    spent: np.ndarray
    items: np.ndarray

    def places(self, items: np.ndarray, prospects: Prospects, new_only: bool) -> tuple[np.ndarray, Credits]:
        """Those who bought any of the items, and how far down each method's list they were, from 0 to 1."""
        eligible = ~(prospects.had & new_only)
        buyers = np.flatnonzero(eligible & (self.bought @ np.bincount(items, minlength=self.bought.shape[1]) > 0))
        scores = {FORECAST: prospects.score, BEST_CUSTOMERS: self.baselines.standing}
        scores |= {} if new_only else {PAST_BUYERS: self.baselines.past_buyers(items)}
        return buyers, {method: _share_above(score[buyers], score[eligible]) for method, score in scores.items()}

    def to_artifact(self) -> Artifact:
        stored = self.forecast.to_artifact()
        arrays = {name: getattr(self, name) for name in ("came", "spent", "items")}
        arrays |= as_arrays({"bought": self.bought, "again": self.baselines.again})
        arrays = {OUTCOME + name: array for name, array in arrays.items()}
        arrays |= {BASELINE + name: getattr(self.baselines, name) for name in ("standing", "spent", "sales")}
        return Artifact(stored.arrays | arrays, facts=stored.facts | {"cut": str(self.cut.date())})

    @classmethod
    def from_artifact(cls, artifact: Artifact) -> "Backtest":
        forecast = Forecast.from_artifact(artifact)
        stored = from_arrays(artifact.arrays, len(forecast.stopped))
        standing, spent, sales = (stored[BASELINE + name] for name in ("standing", "spent", "sales"))
        baselines = Baselines(standing, spent, stored[OUTCOME + "again"], sales)
        outcome = (stored[OUTCOME + name] for name in ("bought", "came", "spent", "items"))
        return cls(pd.Timestamp(artifact.facts["cut"]), forecast, baselines, *outcome)


def judge(backtest: Backtest, *, events: bool) -> tuple[dict[str, pd.DataFrame], dict[str, Any]]:
    """The tables `scores`, `gains` and `calibration`, and some facts. For ratings, everything is new."""
    rng, fans = (
        np.random.default_rng(0),
        np.bincount(backtest.baselines.again.indices, minlength=len(backtest.baselines.sales)),
    )
    products = rng.permutation(np.flatnonzero(fans >= min(ESTABLISHED, fans.max())))[:CAMPAIGNS, None]
    campaigns = list(zip(products, backtest.forecast.prospects(list(products)), strict=True))
    scores, curves = [], []
    for new_only in (False, True) if events else (True,):
        prefix = "new_" if new_only else ""
        found = [backtest.places(items, each, new_only) for items, each in campaigns]
        buyers = np.concatenate([buyers for buyers, _ in found])
        places = {method: np.concatenate([each[method] for _, each in found]) for method in found[0][1]}
        reached = {method: place < MAILED for method, place in places.items()} | {RANDOM: np.full(len(buyers), MAILED)}
        credits = {method: np.bincount(buyers, each) / max(len(buyers), 1) for method, each in reached.items()}
        scores += [_scores(f"{prefix}offers", _offers(backtest, new_only, rng)), _scores(f"{prefix}audience", credits)]
        curves.append(gains(places).assign(new_only=new_only))
    scores.append(_scores("returning", _returning(backtest)))
    scores += [_scores("spend_caught", _spend_caught(backtest))] if backtest.forecast.money else []
    calibration, facts = _promises(backtest, campaigns)
    tables = {"scores": pd.concat(scores), "gains": pd.concat(curves), "calibration": calibration}
    return {name: table.reset_index(drop=True) for name, table in tables.items()}, facts


def gains(places: Credits) -> pd.DataFrame:
    """For each `method` and share of the customers `mailed`, the share of the buyers `reached`."""
    curves = {method: np.searchsorted(np.sort(each), SHARES) / max(len(each), 1) for method, each in places.items()}
    table = pd.DataFrame({"mailed": SHARES, **curves, RANDOM: SHARES})
    return table.melt("mailed", var_name="method", value_name="reached")


def _share_above(scores: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Equal scores count for half."""
    among = np.sort(among)
    return 1 - (np.searchsorted(among, scores) + np.searchsorted(among, scores, "right")) / (2 * max(len(among), 1))


def _offers(backtest: Backtest, new_only: bool, rng: np.random.Generator) -> Credits:
    """NDCG@10 of what each returning customer bought."""
    forecast, baselines = backtest.forecast, backtest.baselines
    had = sp.csr_array(
        (np.ones(forecast.own.nnz, np.float32), forecast.own.indices, forecast.own.indptr), forecast.own.shape
    )
    bought = backtest.bought - backtest.bought.multiply(had) if new_only else backtest.bought
    users = rng.permutation(np.flatnonzero(bought.sum(axis=1)))[:JUDGED]
    bought, had, count = bought[users], had[users], min(TOP, had.shape[1])
    if not len(users):
        return {}
    ours = forecast.best_new(users, count)[0] if new_only else forecast.best_of_either(users, count)[0]
    lists = {FORECAST: ours, SELLERS: baselines.best_sellers(had if new_only else had * 0, count)}
    lists |= {} if new_only else {AGAIN: baselines.buy_it_again(users, count)}
    discount, wanted = 1 / np.log2(np.arange(count) + 2), bought.sum(axis=1).astype(int)
    found = {RANDOM: wanted / (had.shape[1] - had.sum(axis=1) * new_only) * discount.sum()}
    for method, items in lists.items():
        hits = bought[np.arange(len(users)).repeat(count), items.ravel()].reshape(items.shape)
        found[method] = (hits * (items >= 0)) @ discount
    return {method: gain / discount.cumsum()[wanted.clip(max=count) - 1] / len(users) for method, gain in found.items()}


def _returning(backtest: Backtest) -> Credits:
    """How often a customer who came back was ranked above one who did not."""
    if backtest.came.all():
        return {}
    scores = {
        FORECAST: backtest.forecast.ordering,
        BEST_CUSTOMERS: backtest.baselines.standing,
        RANDOM: np.zeros(len(backtest.came)),
    }
    came, credits = backtest.came, {}
    for method, score in scores.items():
        ahead, behind = 1 - _share_above(score[came], score[~came]), _share_above(score[~came], score[came])
        credits[method] = np.r_[ahead / len(ahead), (behind - behind.mean()) / len(behind)]  # both sides bring luck
    return credits


def _spend_caught(backtest: Backtest) -> Credits:
    """The share of the spend that came from each method's best tenth."""
    share = backtest.spent / (backtest.spent.sum() or 1)
    scores = {FORECAST: backtest.forecast.spend, BEST_CUSTOMERS: backtest.baselines.spent}
    return {method: share * (_share_above(each, each) < 0.1) for method, each in scores.items()} | {RANDOM: share / 10}


def _scores(measure: str, credits: Credits) -> pd.DataFrame:
    """`lead` is 1 where the forecast beats the method by more than luck, -1 where it loses so, and otherwise 0."""
    rows = []
    for method, credit in credits.items():
        if len(margin := credits[FORECAST] - credit):
            lead = np.sign(margin.sum()) * (abs(margin.sum()) > SURE * np.sqrt(np.sum((margin - margin.mean()) ** 2)))
            rows.append((measure, method, float(credit.sum()), int(lead)))
    table = pd.DataFrame(rows, columns=["measure", "method", "score", "lead"])
    return table.astype({"score": float, "lead": int}).sort_values("score", ascending=False)


def _promises(backtest: Backtest, campaigns: list[tuple[np.ndarray, Prospects]]) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Buyers expected and buyers who came: by band of chance, and in the campaigns' audiences."""
    by_item, bands, audiences = backtest.bought.T.tocsr(), np.zeros((3, len(BANDS) - 1)), []
    for items, prospects in campaigns:
        bought, band = by_item[items].toarray()[0], np.searchsorted(BANDS, prospects.score, "right") - 1
        bands += [np.bincount(band, each, len(BANDS) - 1) for each in (None, prospects.score, bought)]
        users = prospects.order(False, max(int(MAILED * len(bought)), 1))
        if promised := intervals.buyers(prospects, users):
            came = bought[users].sum()
            audiences.append((promised.expected, came, promised.low <= came <= promised.high))
    table = pd.DataFrame(
        {"low": BANDS[:-1], "high": BANDS[1:].clip(max=1)}
        | dict(zip(("pairs", "expected", "came"), bands, strict=True))
    )
    expected, came, held = np.sum(audiences, axis=0).tolist()
    return table[table["pairs"] > 0], {"campaigns": len(campaigns), "expected": expected, "came": came, "held": held}
