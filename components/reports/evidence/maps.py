"""The evidence about the maps and the recommendations: Tables 2 and 3 of the embeddings paper, and more."""

from dataclasses import replace

from components.figures import charts
from components.reports.evidence.study import Field, Outcome, Scoreboard, Study, judged
from data.store.runs import Run
from data.words import words_for
from models.analysis.evidence import conclusions, metrics
from models.training.artifacts import RECOMMENDATIONS, metrics_of
from models.training.registry import MODEL_TITLES, SIZES

HELD_OUT = "Each model was fitted again with a fifth of the data hidden, and these metrics are of that fit."
NDCG = "NDCG@10: how high the hidden {pairs} come among ten {items} that the {user} has not had. 1 is perfect."
NEAR = (
    "How often a hidden {pair} lies nearer to its {user} than a similarly popular {item} that they never had. "
    "Chance is 50%. "
    "Nearest ten is the NDCG@10 of hidden {pairs} among the {items} nearest to each {user}: 1 is perfect."
)
ERROR = "How far predictions are from hidden ratings: on average (MAE), and with large misses counting more (RMSE)."
UNPACKING = (
    "How spread out the points are: their mean distance from their centre, after each map is scaled to the same frame, "
    "a circle of radius 1 that holds 99% of its points. Points that fill it evenly score about 0.67."
)
RAW_UNPACKING = (
    "The paper's own figure, in each map's units, by which it sets the published model against DeepMF. "
    "It doubles when a map is drawn twice as large."
)
SAME_FRAME = "Unpacking is given after scaling each map to the same frame, and for the paper's two models also raw."
APART = "The share of points that get a cell of their own on a fine grid. Enlarging a map does not change it."

MODEL = Field("model", "Model")
NEARNESS = [
    Field("near_is_liked", "How often", ".0%", "max", "Near means {liked}", NEAR),
    Field("nearest_ten", "Nearest ten", ".3f", "max", "Near means {liked}"),
]
ERRORS = [Field("mae", "MAE", ".4f", "min", "Error", ERROR), Field("rmse", "RMSE", ".4f", "min", "Error")]
RANKING = Field("ranking", "Held-out ranking", ".3f", "max", help=NDCG)
FRAMED, RAW = "Unpacking, same frame", "Unpacking"
SPREADS = [
    Field("framed_users", "{Users}", ".2f", "max", FRAMED, UNPACKING),
    Field("framed_items", "{Items}", ".2f", "max", FRAMED),
    Field("unpacking_users", "{Users}", ".2f", None, RAW, RAW_UNPACKING),
    Field("raw_gain_users", "{Users}, vs DeepMF", "+.0%", None, RAW),
    Field("unpacking_items", "{Items}", ".2f", None, RAW),
    Field("raw_gain_items", "{Items}, vs DeepMF", "+.0%", None, RAW),
    Field("legible_users", "{Users}", ".0%", "max", "Kept apart (scale-free)", APART),
    Field("legible_items", "{Items}", ".0%", "max", "Kept apart (scale-free)"),
]


def _models(run: Run, dims: int) -> Outcome | None:
    frame, words = metrics.of_models(run, dims), words_for(run.dataset.kind)
    if frame.empty:
        return None
    accuracy = [RANKING] if run.ratings.events else ERRORS
    farther = " On the published model's map, farther means rated higher." if "published" in frame.index else ""
    note = f"In {dims} dimensions. {HELD_OUT} {SAME_FRAME} {judged(frame.iloc[0], words)}{farther}"
    return Outcome("", Scoreboard(frame, [MODEL, *NEARNESS, *accuracy, *SPREADS]), note)


def _recommendations(run: Run, dims: int) -> Outcome | None:
    if not run.has(RECOMMENDATIONS):
        return None
    ranking, words = metrics.of_recommending(run, dims), words_for(run.dataset.kind)
    how = f"Without a forecast, offers add up the neighbours of what a {words.user} {words.liked}, and favour hits."
    note = f"{how} {judged(run.read(RECOMMENDATIONS).facts, words)}"
    title = f"How well each way finds hidden {words.pairs}"
    chart = charts.bars(ranking, title=title, caption=f"{words.fill(NDCG)} {note}", x="NDCG@10")
    table = Scoreboard(
        ranking.rename_axis("model").reset_index(), [replace(MODEL, title="Way of recommending"), RANKING]
    )
    return Outcome(conclusions.on_recommending(ranking, words), table, note, {"ranking": chart})


def _sizes(run: Run, _dims: int) -> Outcome | None:
    if (table := metrics.by_size(run)) is None:
        return None
    events = run.ratings.events
    metric, label, help = (RANKING, "Held-out ranking", NDCG) if events else (ERRORS[0], "Error (MAE)", ERROR)
    fields = [
        MODEL,
        *[replace(metric, key=str(size), title=f"Size {size}", family=label, help=help) for size in SIZES],
        Field("kept", "Accuracy kept at size 2", ".1%", help="100%, less how much worse size 2 is than size 10."),
    ]
    note = f"Over 100% means that size 2 is the more accurate. {HELD_OUT}"
    if events:
        note += f" {judged(metrics.of_models(run, 2).iloc[0], words_for(run.dataset.kind))}"
    series = table.drop(columns="kept").rename(index=MODEL_TITLES, columns=int).T
    title = "Ranking by embedding size (higher is better)" if events else "Error by embedding size (lower is better)"
    chart = charts.lines(series, title=title, caption=HELD_OUT, x="Embedding size", y=label)
    scoreboard = Scoreboard(table.assign(model=table.index.map(MODEL_TITLES)), fields)
    return Outcome(conclusions.on_sizes(table), scoreboard, note, {"accuracy": chart})


ALL_MODELS = Study(
    "models",
    "All models, metric by metric",
    "Tests every model on data that it never saw, and adds it to the table.",
    lambda run, dims: metrics_of(run.ratings.events, dims),
    _models,
)
RECOMMENDING = Study(
    "recommendations",
    "How well do the neighbours and the maps recommend?",
    "Hides a fifth of the {pairs}, and counts how many come back among each {user}'s first ten.",
    lambda run, dims: [RECOMMENDATIONS, *metrics_of(run.ratings.events, dims)],
    _recommendations,
)
BY_SIZE = Study(
    "sizes",
    "How much accuracy does a drawable map cost?",
    "Fits every model with embeddings of size 2, 3, 5 and 10, as in Table 2 of the embeddings paper.",
    lambda run, dims: metrics_of(run.ratings.events, *SIZES),
    _sizes,
)
