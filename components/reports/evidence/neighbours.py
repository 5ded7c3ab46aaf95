"""The evidence about the neighbours: Figures 8 to 11 of the DGN paper, and what the catalogue added."""

import pandas as pd

from components.figures import charts
from components.reports.evidence.maps import NDCG, RANKING
from components.reports.evidence.study import Field, Outcome, Scoreboard, Study, judged
from data.store.runs import Run
from data.words import Words, words_for
from models.analysis.evidence import conclusions, metrics
from models.evaluation.quality import NU
from models.training.artifacts import BASELINES, CATALOGUE_GAIN, HIDDEN_UNITS
from models.training.registry import METHOD_TITLES

MEASURES = {
    "q_user": (
        "Q_user",
        "The share of ({user}, {item}) pairs in which the {user}'s history agrees with the {item}'s similarities.",
    ),
    "q_item": ("Q_item", "The share of {items} whose similarities agree with the histories of most {users}."),
}
THRESHOLD = "ν keeps the similarities that lie at least ν standard deviations from each {item}'s mean; 0 keeps all."
METHOD = Field("method", "Method")

SIMILAR = "Similar {items} is how often a hidden {pair} is more similar to the {user}'s others than someone else's is."
NEAR = "Near on the map is how often it lies nearer. Chance is 50% for both."
FAIR = (
    "Both fits are scored by hidden {pairs} alone. Sharing a category is no evidence for a model that was given the "
    "categories, so it is not counted."
)
GAIN_FIELDS = [
    Field("test", "Test"),
    Field("among", "{Items}"),
    Field("likes", "Hidden {pairs}", ",d"),
    Field("without", "From {fans} alone", ".1%"),
    Field("with", "With the catalogue", ".1%"),
    Field("outcome", "Difference"),
]
OUTCOMES = {1: "▲ better", -1: "▼ worse", 0: "within noise"}


def _baselines(run: Run, _dims: int) -> Outcome | None:
    if not run.has(BASELINES):
        return None
    words = words_for(run.dataset.kind)
    results, note = metrics.of_methods(run, BASELINES), _note(run, BASELINES, words)
    drawn = {
        key.replace("_", "-"): charts.lines(
            _pivoted(results, "nu", "method", key),
            title=f"{name} against ν",
            caption=words.fill(f"{meaning} {THRESHOLD} {note}"),
            x="Threshold ν",
            y=name,
        )
        for key, (name, meaning) in MEASURES.items()
    }
    table = _table(results, [METHOD])
    scores = table.frame.set_index("method")
    title = "Held-out ranking of each method"
    drawn["ranking"] = charts.bars(scores["ranking"], title=title, caption=f"{words.fill(NDCG)} {note}", x="NDCG@10")
    return Outcome(conclusions.on_neighbours(scores, words), table, note, drawn)


def _hidden_units(run: Run, _dims: int) -> Outcome | None:
    if not run.has(HIDDEN_UNITS):
        return None
    words = words_for(run.dataset.kind)
    results = metrics.of_methods(run, HIDDEN_UNITS).sort_values(["method", "hidden"])
    note = _note(run, HIDDEN_UNITS, words)
    name, meaning = MEASURES["q_user"]
    drawn = {
        key: charts.lines(
            _pivoted(results[results["method"] == METHOD_TITLES[key]], "hidden", "nu", "q_user").add_prefix("ν = "),
            title=f"{name} by hidden units: {METHOD_TITLES[key]}",
            caption=words.fill(f"{meaning} {THRESHOLD} {note}"),
            x="Hidden units",
            y=name,
        )
        for key in ("published", "default")
    }
    unfiltered = results[results["nu"] == NU[0]]
    ranking = _pivoted(unfiltered, "hidden", "method", "ranking")
    title = "Held-out ranking by hidden units"
    drawn["ranking"] = charts.lines(
        ranking, title=title, caption=f"{words.fill(NDCG)} {note}", x="Hidden units", y="NDCG@10"
    )
    q_user = _pivoted(unfiltered, "hidden", "method", "q_user")
    summary = conclusions.on_hidden_units(q_user, ranking)
    return Outcome(summary, _table(results, [METHOD, Field("hidden", "Hidden units", "d")]), note, drawn)


def _catalogue(run: Run, _dims: int) -> Outcome | None:
    if not run.has(CATALOGUE_GAIN):
        return None
    words, summary = words_for(run.dataset.kind), conclusions.on_the_catalogue(run)
    if (gains := metrics.catalogue_gains(run)) is None:
        return Outcome(summary, None, "")
    note = f"{words.fill(f'{SIMILAR} {NEAR} {FAIR}')} {judged(run.read(CATALOGUE_GAIN).facts, words)}"
    return Outcome(summary, Scoreboard(gains.assign(outcome=gains["lead"].map(OUTCOMES)), GAIN_FIELDS), note)


def _pivoted(results: pd.DataFrame, rows: str, columns: str, values: str) -> pd.DataFrame:
    """A pivot that keeps the columns in the order of the results."""
    return results.pivot(index=rows, columns=columns, values=values)[results[columns].unique()]


def _table(results: pd.DataFrame, leading: list[Field]) -> Scoreboard:
    """One row for each value of the leading fields, with Q at every ν."""
    fields = [
        Field(f"{key} {nu}", f"ν = {nu}", ".3f", "max", name, f"{meaning} {THRESHOLD}")
        for key, (name, meaning) in MEASURES.items()
        for nu in NU
    ]
    return Scoreboard(metrics.across_thresholds(results), [*leading, *fields, RANKING])


def _note(run: Run, study: str, words: Words) -> str:
    facts = run.read(study).facts
    counted = zip((words.users, words.items), (facts["q_users"], facts["q_items"]), run.ratings.shape, strict=True)
    sampled = " and ".join(f"{some:,} of {every:,} {side}" for side, some, every in counted if some < every)
    estimate = f" It is estimated from a random sample: {sampled}." if sampled else ""
    return f"Q is measured on the data that the methods were fitted to.{estimate} {judged(facts, words)}"


AGAINST_BASELINES = Study(
    "neighbours",
    "Are the similar {items} better than the classic methods give?",
    "Sets DGN against its closed form, five KNN methods and the best-sellers, as in Figures 8 to 10 of the DGN paper.",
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
CATALOGUE = Study(
    "catalogue-gain",
    "What did the catalogue add?",
    "Hides a fifth of the {pairs}, and fits the neighbours and the map with and without the {items}' descriptions.",
    lambda run, dims: [CATALOGUE_GAIN],
    _catalogue,
)
