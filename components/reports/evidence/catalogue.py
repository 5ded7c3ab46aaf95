"""The evidence about the catalogue: what the items' names, categories and price added to their buyers."""

from components.reports.evidence.study import Field, Outcome, Scoreboard, Study, judged
from data.store.runs import Run
from data.words import words_for
from models.analysis.evidence import conclusions, metrics
from models.training.artifacts import CATALOGUE_GAIN

SIMILAR = "Similar {items} is how often a hidden {pair} is more similar to the {user}'s others than someone else's is."
NEAR = "Near on the map is how often it lies nearer. Chance is 50% for both."
FAIR = (
    "Both fits are scored by hidden {pairs} alone. Sharing a category is no evidence for a model that was given the "
    "categories, so it is not counted."
)
FIELDS = [
    Field("test", "Test"),
    Field("among", "{Items}"),
    Field("likes", "Hidden {pairs}", ",d"),
    Field("without", "From {fans} alone", ".1%"),
    Field("with", "With the catalogue", ".1%"),
    Field("outcome", "Difference"),
]
OUTCOMES = {1: "▲ better", -1: "▼ worse", 0: "within noise"}


def _gain(run: Run, _dims: int) -> Outcome | None:
    if not run.has(CATALOGUE_GAIN):
        return None
    words, summary = words_for(run.dataset.kind), conclusions.on_the_catalogue(run)
    if (gains := metrics.catalogue_gains(run)) is None:
        return Outcome(summary, None, "")
    note = f"{words.fill(f'{SIMILAR} {NEAR} {FAIR}')} {judged(run.read(CATALOGUE_GAIN).facts, words)}"
    return Outcome(summary, Scoreboard(gains.assign(outcome=gains["lead"].map(OUTCOMES)), FIELDS), note)


CATALOGUE = Study(
    "catalogue",
    "What did the catalogue add?",
    "Hides a fifth of the {pairs}, and fits the neighbours and the map with and without the {items}' descriptions.",
    lambda run, dims: [CATALOGUE_GAIN],
    _gain,
)
