"""What the back-test found, in tables and in plain words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from data.store.runs import Run
from data.words import Words, words_for
from models.analysis.customers.forecast_status import days_from
from models.core.cache import per_run
from models.evaluation import backtest
from models.evaluation.backtest import FORECAST, Backtest
from models.evaluation.verdict import Verdict
from models.training.artifacts import BACKTEST

FEWEST_BUYERS = 30  # for a campaign's own gains curve
MEASURES = {
    "offers": ("Offers", "How high what each returning {user} {liked} stood among ten offers (NDCG@10)."),
    "new_offers": ("Offers of new {items}", "The same, for what they had never {liked}."),
    "audience": ("Audiences", "The share of one {item}'s {fans} who were reached by mailing 5% of {users}."),
    "new_audience": ("Audiences of new {fans}", "The same, among those who had never {liked} it."),
    "returning": ("Who comes back", "How often one who came back was ranked above one who did not (AUC)."),
    "spend_caught": ("Who spends most", "The share of the spend that came from the tenth who were ranked first."),
}
RATINGS_HELP = {"new_offers": MEASURES["offers"][1], "new_audience": MEASURES["audience"][1]}


@dataclass(frozen=True, eq=False)
class BacktestResults:
    """
    `days` names the 30 days that were hidden. `scores` has a row for each `measure` and `method`, with the measure's
    `title` and `help`, the `score`, and the `lead`: 1 where the forecast beats that method by more than luck, -1 where
    it loses, else 0. `calibration` has the buyers `expected` and who `came`, for `pairs` with a chance from `low` to
    `high`. Where nothing could be tested, `reason` says why and the rest is empty.
    """

    reason: str
    days: str
    scores: pd.DataFrame
    calibration: pd.DataFrame
    verdict: Verdict | None


@dataclass(frozen=True, eq=False)
class Gains:
    """
    `curves` has the share of the buyers `reached` for each `method` and share of the eligible customers `mailed`. They
    are the campaign's `own`, or else those of a sample of single products, since its own had too few buyers.
    """

    curves: pd.DataFrame
    own: bool
    days: str


def stored_results(run: Run) -> BacktestResults | None:
    """None until the back-test has been made."""
    if not run.has(BACKTEST):
        return None
    artifact, words = run.read(BACKTEST), words_for(run.dataset.kind)
    if "reason" in artifact.facts:
        return BacktestResults(artifact.facts["reason"], "", pd.DataFrame(), pd.DataFrame(), None)
    scores, days = artifact.tables["scores"], days_from(pd.Timestamp(artifact.facts["cut"]))
    titles, helps = ({name: words.fill(texts[at]) for name, texts in MEASURES.items()} for at in (0, 1))
    if run.dataset.kind == "ratings":
        helps |= {name: words.fill(text) for name, text in RATINGS_HELP.items()}
    scores = scores.assign(title=scores["measure"].map(titles), help=scores["measure"].map(helps))
    return BacktestResults(
        "", days, scores, artifact.tables["calibration"], verdict(scores, artifact.facts, days, words)
    )


def gains(run: Run, items: Sequence[int] | np.ndarray = (), *, new_only: bool = False) -> Gains | None:
    """How a campaign for these items would have done in the hidden days. None where there is no back-test."""
    if not run.has(BACKTEST) or "reason" in run.read(BACKTEST).facts:
        return None
    past, new_only = _stored(run), new_only or run.dataset.kind == "ratings"
    rows = np.unique(past.items[np.asarray(items, int)])
    if len(rows := rows[rows >= 0]) and past.bought[:, rows].nnz >= FEWEST_BUYERS:
        buyers, places = past.places(rows, next(past.forecast.prospects([rows])), new_only)
        if len(buyers) >= FEWEST_BUYERS:
            return Gains(backtest.gains(places), True, days_from(past.cut))
    pooled = run.read(BACKTEST).tables["gains"]
    curves = pooled[pooled["new_only"] == new_only].drop(columns="new_only").reset_index(drop=True)
    return Gains(curves, False, days_from(past.cut))


def verdict(scores: pd.DataFrame, facts: dict, days: str, words: Words) -> Verdict:
    """Each measure is judged against its best simple rule."""
    ours = scores[scores["method"] == FORECAST].set_index("measure")["score"]
    rivals = scores[scores["method"] != FORECAST].sort_values("score", kind="stable").groupby("measure").tail(1)
    rivals = rivals.set_index("measure").reindex(ours.index)
    wins, level, losses = (rivals[rivals["lead"] == lead] for lead in (1, 0, -1))
    parts = [
        f"beats the best simple rule on {len(wins)} of {len(rivals)} measures" if len(wins) else "beats no simple rule"
    ]
    parts += [f"loses on {_listed(losses['title'].str.lower())}"] if len(losses) else []
    details = [
        f"{row.title}: “{row.method}” did better, at {row.score:.3f} against our {ours[measure]:.3f}."
        for measure, row in losses.iterrows()
    ]
    if len(level):
        details.append(f"On {_listed(level['title'].str.lower())}, it differs from the best rule by no more than luck.")
    details.append(
        f"In audiences for {facts['campaigns']} {words.items} it expected {facts['expected']:,.0f} {words.fans}, and "
        f"{facts['came']:,.0f} came. Its range held for {facts['held'] / facts['campaigns']:.0%} of them."
    )
    return Verdict(
        len(wins) > len(losses), f"Tested on {days}, the forecast {', and '.join(parts)}.", " ".join(details)
    )


def _listed(texts: pd.Series) -> str:
    *others, last = texts
    return f"{', '.join(others)} and {last}" if others else last


@per_run
def _stored(run: Run) -> Backtest:
    return Backtest.from_artifact(run.read(BACKTEST))
