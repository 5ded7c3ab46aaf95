"""The stored results of the studies as tables, with the metrics that are derived from them."""

import pandas as pd

from data.store.runs import Run
from models.core.cache import per_run
from models.evaluation.quality import NU
from models.training.artifacts import RECOMMENDATIONS, metrics_name
from models.training.study_names import METHODS, MODELS, SIZES

RECOMMENDED = "Tastemap's recommendations"


@per_run
def of_models(run: Run, dims: int) -> pd.DataFrame:
    """
    A row for each model that has been tested at this size. The published model has its gain in unpacking over
    DeepMF, as in the paper. The taste map has no unpacking, since its scale is arbitrary.
    """
    models = [model for model in MODELS if run.has(metrics_name(model, dims))]
    frame = pd.DataFrame([run.read(metrics_name(model, dims)).facts for model in models], models, dtype=float)
    if frame.empty:
        return frame
    for side in ("users", "items"):
        frame[f"unpacking_{side}"] = unpacking = frame[f"unpacking_{side}"].mask(frame.index == "taste")
        frame[f"gain_{side}"] = (
            unpacking.where(frame.index == "published") / (unpacking.get("deepmf") or float("nan")) - 1
        )
    legible = (frame["legible_users"] + frame["legible_items"]) / 2
    return frame.assign(model=[MODELS[model] for model in models], legible=legible)


def of_recommending(run: Run, dims: int) -> pd.Series:
    """The held-out ranking of each way of recommending, best first."""
    facts = run.read(RECOMMENDATIONS).facts
    found = {RECOMMENDED: facts["ranking"], METHODS["best-sellers"]: facts["best_sellers"]}
    for row in of_models(run, dims).itertuples():
        found[f"{row.model}, by prediction"] = row.ranking
        if row.Index == "taste":
            found[f"{row.model}, by nearness"] = row.nearest_ten
    return pd.Series(found, dtype=float, name="ranking").sort_values(ascending=False)


def by_size(run: Run) -> pd.DataFrame | None:
    """
    For each model, its error (for events, its ranking) in a column for each size, and the accuracy that is `kept` at
    size 2. None until every size has been tested.
    """
    metric = "ranking" if run.ratings.events else "mae"
    tested = {str(size): frame[metric] for size in SIZES if not (frame := of_models(run, size)).empty}
    if len(tested) < len(SIZES):
        return None
    table = pd.DataFrame(tested).filter(list(MODELS), axis=0)
    ratio = table["2"] / table["10"].where(table["10"] > 0)
    return table.assign(kept=ratio if run.ratings.events else 2 - ratio)


def of_methods(run: Run, study: str) -> pd.DataFrame:
    """A study of the neighbours: a row for each method and ν, with the methods' titles."""
    results = run.read(study).tables["quality"]
    return results.assign(method=results["method"].map(METHODS))


def across_thresholds(results: pd.DataFrame) -> pd.DataFrame:
    """The rows of `of_methods` that differ only in ν as one, with columns such as "q_user 2"."""
    wide = {f"{q} {nu}": results.loc[results["nu"] == nu, q].to_numpy() for q in ("q_user", "q_item") for nu in NU}
    return results[results["nu"] == NU[0]].reset_index(drop=True).drop(columns=["q_user", "q_item"]).assign(**wide)
