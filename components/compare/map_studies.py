"""The evidence about the maps and the recommendations: Tables 2 and 3 of the embeddings paper, and more."""

from dataclasses import replace

import pandas as pd

from components.compare import charts
from components.compare.findings import Column, Findings, Study, Table, judged
from data.runs import Run
from models.analysis.cache import per_run
from models.artifacts import RECOMMENDATIONS, metrics_name
from models.evaluation import names
from models.evaluation.names import METHODS, MODELS, SIZES, SPOKEN

HELD_OUT = "Each model was fitted again with a fifth of the data hidden, and these figures are of that fit."
NDCG = "NDCG@10: how high the hidden likes come among ten items that the user has not had. 1 is perfect."
NEAR = (
    "How often a hidden like lies nearer to its user than a similarly popular item that they never had. "
    "Chance is 50%. "
    "Nearest ten is the NDCG@10 of hidden likes among the items nearest to each user: 1 is perfect."
)
ERROR = "How far predictions are from hidden ratings: on average (MAE), and with large misses counting more (RMSE)."
UNPACKING = (
    "The paper's measure of spread: the mean distance of the points from their centre, and its change from DeepMF's. "
    "Enlarging a map raises it without making the map any clearer, so read it with the next figure."
)
APART = "The share of points that get a cell of their own on a fine grid. Enlarging a map does not change it."

MODEL = Column("model", "Model")
NEARNESS = [
    Column("near_is_liked", "How often", ".0%", "max", "Near means liked", NEAR),
    Column("nearest_ten", "Nearest ten", ".3f", "max", "Near means liked"),
]
ERRORS = [Column("mae", "MAE", ".4f", "min", "Error", ERROR), Column("rmse", "RMSE", ".4f", "min", "Error")]
RANKING = Column("ranking", "Held-out ranking", ".3f", "max", help=NDCG)
SPREADS = [
    Column("unpacking_users", "Users", ".2f", None, "Unpacking", UNPACKING),
    Column("gain_users", "Users, vs DeepMF", "+.0%", None, "Unpacking"),
    Column("unpacking_items", "Items", ".2f", None, "Unpacking"),
    Column("gain_items", "Items, vs DeepMF", "+.0%", None, "Unpacking"),
    Column("legible_users", "Users", ".0%", "max", "Kept apart (scale-free)", APART),
    Column("legible_items", "Items", ".0%", "max", "Kept apart (scale-free)"),
]


def figures(run: Run, dims: int) -> pd.DataFrame:
    """A row for each model that has been tested at this size, with its gain in unpacking over DeepMF."""
    return _figures(run, dims, tuple(model for model in MODELS if run.has(metrics_name(model, dims))))


@per_run
def _figures(run: Run, dims: int, models: tuple[str, ...]) -> pd.DataFrame:
    frame = pd.DataFrame([run.read(metrics_name(model, dims)).facts for model in models], list(models), dtype=float)
    if frame.empty:
        return frame
    for side in ("users", "items"):
        unpacking = frame[f"unpacking_{side}"]
        baseline = unpacking.get("deepmf") or float("nan")
        frame[f"gain_{side}"] = unpacking.drop("deepmf", errors="ignore") / baseline - 1
    legible = (frame["legible_users"] + frame["legible_items"]) / 2
    return frame.assign(model=[MODELS[model] for model in models], legible=legible)


def _models(run: Run, dims: int) -> Findings | None:
    frame = figures(run, dims)
    if frame.empty:
        return None
    accuracy = [RANKING] if run.ratings.events else ERRORS
    farther = " On the published model's map, farther means rated higher." if "published" in frame.index else ""
    note = f"In {dims} dimensions. {HELD_OUT} {judged(frame.iloc[0])}{farther}"
    return Findings("", Table(frame, [MODEL, *NEARNESS, *accuracy, *SPREADS]), note)


def _recommendations(run: Run, dims: int) -> Findings | None:
    if not run.has(RECOMMENDATIONS):
        return None
    facts, models = run.read(RECOMMENDATIONS).facts, figures(run, dims)
    ours = charts.RECOMMENDED
    found = {ours: facts["ranking"], METHODS["best-sellers"]: facts["best_sellers"]}
    for row in models.itertuples():
        found[f"{row.model}, by prediction"] = row.ranking
        if row.Index == "taste":
            found[f"{row.model}, by nearness"] = row.nearest_ten
    ranking = pd.Series(found, dtype=float).sort_values(ascending=False)
    frame = ranking.rename("ranking").rename_axis("model").reset_index()
    note = f"Recommendations add up the strengths in the neighbour lists of what a user likes. {judged(facts)}"
    chart = charts.bars(ranking, title="How well each way finds hidden likes", caption=f"{NDCG} {note}", x="NDCG@10")
    table = Table(frame, [replace(MODEL, title="Way of recommending"), RANKING])
    return Findings(_standing(ranking.dropna(), ours), table, note, {"ranking": chart})


def _standing(ranking: pd.Series, ours: str) -> str:
    if ours not in ranking:
        return ""
    others = ranking.drop(ours)
    outcome = "find hidden likes best" if ranking[ours] > others.max() else "are not the best on this data"
    return f"{ours} {outcome}: {ranking[ours]:.3f}, against {others.max():.3f} for “{others.idxmax()}”."


def _sizes(run: Run, _dims: int) -> Findings | None:
    events = run.ratings.events
    measure = RANKING if events else ERRORS[0]
    tested = {str(size): frame[measure.key] for size in SIZES if not (frame := figures(run, size)).empty}
    if len(tested) < len(SIZES):
        return None
    accuracy = pd.DataFrame(tested).filter(list(MODELS), axis=0)
    ratio = accuracy["2"] / accuracy["10"].where(accuracy["10"] > 0)
    kept = ratio if events else 2 - ratio
    label = "Held-out ranking" if events else "Error (MAE)"
    columns = [
        MODEL,
        *[
            replace(measure, key=size, title=f"Size {size}", group=label, help=NDCG if events else ERROR)
            for size in tested
        ],
        Column("kept", "Accuracy kept at size 2", ".1%", help="100%, less how much worse size 2 is than size 10."),
    ]
    shares = [f"{share:.1%} for {SPOKEN[str(model)]}" for model, share in kept.dropna().items()]
    summary = f"Accuracy at size 2 as a share of that at size 10: {', '.join(shares)}." if shares else ""
    note = f"Over 100% means that size 2 is the more accurate. {HELD_OUT}"
    if events:
        note += f" {judged(figures(run, 2).iloc[0])}"
    series = accuracy.rename(index=MODELS, columns=int).T
    chart = charts.lines(series, title="Accuracy by embedding size", caption=HELD_OUT, x="Embedding size", y=label)
    frame = accuracy.assign(model=accuracy.index.map(MODELS), kept=kept)
    return Findings(summary, Table(frame, columns), note, {"accuracy": chart})


ALL_MODELS = Study(
    "models",
    "All models, figure by figure",
    "Tests every model on data that it never saw, and adds it to the table.",
    lambda run, dims: names.metrics_of(run.ratings.events, dims),
    _models,
)
RECOMMENDING = Study(
    "recommendations",
    "How good are the recommendations?",
    "Hides a fifth of the likes, and counts how many come back among each user's first ten.",
    lambda run, dims: [RECOMMENDATIONS, *names.metrics_of(run.ratings.events, dims)],
    _recommendations,
)
BY_SIZE = Study(
    "sizes",
    "How much accuracy does a drawable map cost?",
    "Fits every model with embeddings of size 2, 3, 5 and 10, as in Table 2 of the embeddings paper.",
    lambda run, dims: names.metrics_of(run.ratings.events, *SIZES),
    _sizes,
)
