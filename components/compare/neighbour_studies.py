"""The evidence about the neighbours: Figures 8 to 11 of the DGN paper, with a held-out measure beside them."""

import pandas as pd

from components.compare import charts
from components.compare.findings import Column, Findings, Study, Table, judged, spelled
from components.compare.map_studies import NDCG, RANKING
from data.folders import Artifact
from data.runs import Run
from models.evaluation.names import BASELINES, HIDDEN_UNITS, METHODS
from models.evaluation.quality import NU

MEASURES = {
    "q_user": (
        "Q_user",
        "The share of (user, item) pairs in which the user's ratings agree with the item's similarities.",
    ),
    "q_item": ("Q_item", "The share of items whose similarities agree with the ratings of most users."),
}
THRESHOLD = "ν keeps the similarities that lie at least ν standard deviations from an item's mean; 0 keeps all."
OURS, PAPERS, BEST_SELLERS = METHODS["default"], METHODS["published"], METHODS["best-sellers"]
METHOD = Column("method", "Method")


def _baselines(run: Run, _dims: int) -> Findings | None:
    if not run.has(BASELINES):
        return None
    artifact = run.read(BASELINES)
    results, note = _results(artifact), _note(run, artifact)
    drawn = {
        key.replace("_", "-"): charts.lines(
            _spread_out(results, "nu", "method", key),
            title=f"{name} against ν",
            caption=f"{meaning} {THRESHOLD} {note}",
            x="Threshold ν",
            y=name,
        )
        for key, (name, meaning) in MEASURES.items()
    }
    table = _table(results, [METHOD])
    scores = table.frame.set_index("method")
    title = "Held-out ranking of each method"
    drawn["ranking"] = charts.bars(scores["ranking"], title=title, caption=f"{NDCG} {note}", x="NDCG@10")
    return Findings(_leaders(scores), table, note, drawn)


def _leaders(scores: pd.DataFrame) -> str:
    q_user = scores.filter(like="q_user")
    knn = q_user.drop([OURS, PAPERS, BEST_SELLERS]).max()
    papers, ours = (q_user.loc[[PAPERS, OURS]] > knn).sum(axis=1)
    words = [
        f"By the paper's Q_user, DGN as published beats all five KNN methods at {papers} of {len(NU)} values of ν, "
        f"and the default DGN at {ours}."
    ]
    if q_user.mean(axis=1).idxmax() == BEST_SELLERS:
        words.append("But one list of best-sellers for every item beats every method, so Q rewards popularity.")
    ranking = scores["ranking"].dropna()
    if len(ranking):
        others = ranking.drop(OURS)
        outcome = "leads" if ranking[OURS] > others.max() else "does not lead"
        against = f"{ranking[OURS]:.3f} against {others.max():.3f} for “{others.idxmax()}”"
        words.append(f"At finding hidden likes, the default DGN {outcome}, with {against}.")
    return " ".join(words)


def _hidden_units(run: Run, _dims: int) -> Findings | None:
    if not run.has(HIDDEN_UNITS):
        return None
    artifact = run.read(HIDDEN_UNITS)
    results, note = _results(artifact).sort_values(["method", "hidden"]), _note(run, artifact)
    name, meaning = MEASURES["q_user"]
    drawn = {
        key: charts.lines(
            _spread_out(results[results["method"] == METHODS[key]], "hidden", "nu", "q_user").add_prefix("ν = "),
            title=f"{name} by hidden units: {METHODS[key]}",
            caption=f"{meaning} {THRESHOLD} {note}",
            x="Hidden units",
            y=name,
        )
        for key in ("published", "default")
    }
    unfiltered = results[results["nu"] == NU[0]]
    ranking = _spread_out(unfiltered, "hidden", "method", "ranking")
    title = "Held-out ranking by hidden units"
    drawn["ranking"] = charts.lines(ranking, title=title, caption=f"{NDCG} {note}", x="Hidden units", y="NDCG@10")
    q_user = _spread_out(unfiltered, "hidden", "method", "q_user")
    changes = [_change(f"{name} at ν = 0", PAPERS, q_user), _change("held-out ranking", OURS, ranking)]
    summary = f"From {ranking.index[0]} to {ranking.index[-1]} hidden units, {' and '.join(changes)}."
    return Findings(summary, _table(results, [METHOD, Column("hidden", "Hidden units", "d")]), note, drawn)


def _change(measure: str, method: str, values: pd.DataFrame) -> str:
    first, last = (spelled(value, ".3f") for value in values[method].iloc[[0, -1]])
    return f"{measure} goes from {first} to {last} for “{method}”"


def _results(artifact: Artifact) -> pd.DataFrame:
    results = artifact.tables["quality"]
    return results.assign(method=results["method"].map(METHODS))


def _spread_out(results: pd.DataFrame, rows: str, columns: str, values: str) -> pd.DataFrame:
    """A pivot that keeps the columns in the order of the results."""
    return results.pivot(index=rows, columns=columns, values=values)[results[columns].unique()]


def _table(results: pd.DataFrame, leading: list[Column]) -> Table:
    """One row for each value of the leading columns, with Q at every ν."""
    frame = results[results["nu"] == NU[0]].reset_index(drop=True)
    columns = []
    for key, (name, meaning) in MEASURES.items():
        for nu in NU:
            frame[f"{key} {nu}"] = results.loc[results["nu"] == nu, key].to_numpy()
            columns.append(Column(f"{key} {nu}", f"ν = {nu}", ".3f", "max", name, f"{meaning} {THRESHOLD}"))
    return Table(frame.drop(columns=list(MEASURES)), [*leading, *columns, RANKING])


def _note(run: Run, artifact: Artifact) -> str:
    counted = zip(
        ("users", "items"), (artifact.facts["q_users"], artifact.facts["q_items"]), run.ratings.shape, strict=True
    )
    sampled = " and ".join(f"{some:,} of {every:,} {side}" for side, some, every in counted if some < every)
    estimate = f" It is estimated from a random sample: {sampled}." if sampled else ""
    return f"Q is measured on the ratings that the methods were fitted to.{estimate} {judged(artifact.facts)}"


AGAINST_BASELINES = Study(
    "neighbours",
    "Are the similar items better than the classic methods give?",
    "Sets DGN against five KNN methods and the best-sellers, as in Figures 8 to 10 of the DGN paper.",
    lambda run, dims: [BASELINES],
    _baselines,
)
BY_UNITS = Study(
    "hidden-units",
    "Does a larger network find better neighbours?",
    "Trains both DGNs with 50 to 300 hidden units, as in Figure 11 of the DGN paper. This is the slowest test.",
    lambda run, dims: [HIDDEN_UNITS],
    _hidden_units,
)
