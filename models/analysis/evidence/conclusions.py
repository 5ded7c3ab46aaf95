"""What the studies' results come to, in sentences. A lead is claimed only where it is beyond noise."""

from dataclasses import dataclass

import pandas as pd

from data.store.runs import Run
from data.words import Words, words_for
from models.analysis.evidence import metrics
from models.evaluation.quality import NU
from models.evaluation.verdict import RANKING, Tested, Verdict, verdict
from models.training.artifacts import CATALOGUE_GAIN, metrics_name
from models.training.registry import METHOD_TITLES, SPOKEN
from models.training.stored import stored_map

OURS, PAPERS = METHOD_TITLES["default"], METHOD_TITLES["published"]
CLOSED_FORM, BEST_SELLERS = METHOD_TITLES["closed-form"], METHOD_TITLES["best-sellers"]

LEAST_KEPT = 0.9  # of a map's lead over chance when it was drawn
MOST_NEW = 0.5  # of the likes


@dataclass(frozen=True)
class Freshness:
    fits: bool
    sentence: str


def on_the_map(run: Run, dims: int) -> Verdict | None:
    """How far to trust the taste map. None until it and DeepMF have been tested."""
    table, tested = metrics.of_models(run, dims), {}
    for model in table.index:
        residuals = run.read(metrics_name(model, dims)).arrays
        tested[model] = Tested(SPOKEN[model], table.loc[model].drop("model").dropna().to_dict(), residuals)
    return verdict(tested, words_for(run.dataset.kind))


def freshness(run: Run) -> Freshness | None:
    """Whether a map that was carried on to newer data still fits it. None for one that was drawn from this data."""
    weights, words = stored_map(run).weights, words_for(run.dataset.kind)
    if "nearness" not in weights:
        return None
    now, then = float(weights["nearness"]), float(weights["drawn_nearness"])
    new = 1 - float(weights["drawn_likes"]) / max(run.ratings.likes.nnz, 1)
    if new > MOST_NEW:
        return Freshness(False, f"{new:.0%} of the {words.pairs} came in after this map was drawn.")
    fits = now - 0.5 >= LEAST_KEPT * (then - 0.5)
    opening = "The map still fits" if fits else "The map no longer fits well"
    nearer = words.fill("what a {user} {liked} lies nearer to them than another {item}")
    return Freshness(fits, f"{opening}: {nearer} {now:.0%} of the time, against {then:.0%} when it was drawn.")


def on_the_catalogue(run: Run) -> str:
    """What the items' descriptions added, once that has been tested."""
    facts, words = run.read(CATALOGUE_GAIN).facts, words_for(run.dataset.kind)
    if not facts["columns"]:
        return words.fill("There is no catalogue to learn from. Add a table with the {items}' names or categories.")
    catalogue = f"The catalogue ({', '.join(facts['columns'])})"
    if (gains := metrics.catalogue_gains(run)) is None:
        return f"{catalogue} told nothing beyond chance about who {words.liked} what, so it was not used."
    sentences: list[str] = []
    for lead, verb in ((1, "helped"), (-1, "did harm")):
        if len(found := gains[gains["lead"] == lead]):
            most = found.to_dict("records")[int((found["with"] - found["without"]).abs().argmax())]
            where = f"for {words.items} {most['among'].lower()}" if most["items"] == "rare" else "overall"
            change = f"“{most['test']}” goes from {most['without']:.1%} to {most['with']:.1%} {where}"
            sentences.append(
                f"{'It' if sentences else catalogue} {verb} in {len(found)} of {len(gains)} tests: {change}."
            )
    sentences = sentences or [f"{catalogue} changed no test by more than noise."]
    if (more := facts["listed_with"] - facts["listed_without"]) > 0:
        sentences.append(f"It finds similar {words.items} for {more:,} that would have none.")
    return " ".join(sentences)


def on_recommending(ranking: pd.Series, words: Words) -> str:
    """From `metrics.of_recommending`."""
    outcomes = {1: f"find hidden {words.pairs} best", 0: "are level with the best", -1: "are not the best on this data"}
    standing = _standing(ranking, metrics.RECOMMENDED)
    return f"{metrics.RECOMMENDED} {outcomes[standing[0]]}: {standing[1]}." if standing else ""


def on_sizes(table: pd.DataFrame) -> str:
    """From `metrics.by_size`."""
    shares = [f"{share:.1%} for {SPOKEN[str(model)]}" for model, share in table["kept"].dropna().items()]
    return f"Accuracy at size 2 as a share of that at size 10: {', '.join(shares)}." if shares else ""


def on_neighbours(scores: pd.DataFrame, words: Words) -> str:
    """From `metrics.across_thresholds`, by method."""
    q_user = scores.filter(like="q_user")
    best_knn = q_user.drop([OURS, PAPERS, CLOSED_FORM, BEST_SELLERS], errors="ignore").max()
    papers_wins, our_wins = (q_user.loc[[PAPERS, OURS]] > best_knn).sum(axis=1)
    sentences = [
        f"By the paper's Q_user, DGN as published beats all five KNN methods at {papers_wins} of {len(NU)} values of "
        f"ν, and the default DGN at {our_wins}."
    ]
    if q_user.mean(axis=1).idxmax() == BEST_SELLERS:
        sentences.append(f"But one list of best-sellers for every {words.item} beats them all: Q rewards popularity.")
    ranking = scores["ranking"].dropna()
    if standing := _standing(ranking, OURS):
        outcome = {1: "leads", 0: "is level with the best", -1: "does not lead"}[standing[0]]
        sentences.append(f"At finding hidden {words.pairs}, the default DGN {outcome}, with {standing[1]}.")
    if CLOSED_FORM in ranking:
        start, gain = ranking[CLOSED_FORM], ranking[OURS] - ranking[CLOSED_FORM]
        sentences.append(f"The default starts from the closed form, a ridge regression that alone scores {start:.3f}.")
        sentences.append(f"The network's training changes that by {gain:+.3f}.")
    return " ".join(sentences)


def on_hidden_units(q_user: pd.DataFrame, ranking: pd.DataFrame) -> str:
    """Each table has a row for each number of hidden units, and a column for each network."""
    changes = []
    for measure, values in (("Q_user at ν = 0", q_user[PAPERS]), ("held-out ranking", ranking[OURS])):
        if values.notna().all():
            changes.append(f"{measure} goes from {values.iat[0]:.3f} to {values.iat[-1]:.3f} for “{values.name}”")
    return f"From {ranking.index[0]} to {ranking.index[-1]} hidden units, {' and '.join(changes)}."


def _standing(ranking: pd.Series, ours: str) -> tuple[int, str] | None:
    """Whether one way of ranking leads the best of the others, is level or trails it, and the two figures."""
    ranking = ranking.dropna()
    if ours not in ranking or len(ranking) < 2:
        return None
    others = ranking.drop(ours)
    figures = f"{ranking[ours]:.3f} against {others.max():.3f} for “{others.idxmax()}”"
    return RANKING.lead(ranking[ours], others.max()), figures
