"""The stored results of the studies as tables, with the metrics that are derived from them."""

import numpy as np
import pandas as pd

from data.history.dataset import SIDES
from data.history.ratings import ESTABLISHED
from data.store.runs import Run
from data.words import words_for
from models.core.cache import per_run
from models.evaluation import map_metrics
from models.evaluation.quality import NU
from models.evaluation.verdict import NEARNESS
from models.training.artifacts import CATALOGUE_GAIN, RECOMMENDATIONS, map_name, metrics_name
from models.training.registry import METHOD_TITLES, MODEL_TITLES, SIZES
from models.training.stored import stored_map

RECOMMENDED = "Tastemap's recommendations"
IN_THE_PAPER = ["published", "deepmf"]


@per_run
def of_models(run: Run, dims: int) -> pd.DataFrame:
    """
    A row for each model that has been tested at this size, with its stored metrics.

    For users and for items, `framed_…` is the unpacking once the map is scaled to the common frame, and `gain_…` is how
    much more that is than DeepMF's. `unpacking_…` is the paper's raw figure. Only the two models that the paper sets
    against each other keep it, and the published one has the paper's `raw_gain_…`.
    """
    models = tested_models(run, dims)
    frame = pd.DataFrame([_facts(run, model, dims) for model in models], models, dtype=float)
    if frame.empty:
        return frame

    def over_deepmf(values: pd.Series) -> pd.Series:
        return (values / (values.get("deepmf") or np.nan) - 1).drop("deepmf", errors="ignore")

    for side in SIDES:
        raw = frame[f"unpacking_{side}"]
        frame[f"framed_{side}"] = raw / frame["frame"]
        frame[f"gain_{side}"] = over_deepmf(frame[f"framed_{side}"])
        frame[f"unpacking_{side}"] = raw.filter(IN_THE_PAPER)
        frame[f"raw_gain_{side}"] = over_deepmf(raw.filter(IN_THE_PAPER))
    return frame.assign(model=[MODEL_TITLES[model] for model in models])


def tested_models(run: Run, dims: int) -> list[str]:
    return [model for model in MODEL_TITLES if run.has(metrics_name(model, dims))]


def _facts(run: Run, model: str, dims: int) -> dict[str, float | None]:
    """Where a model's test did not measure its frame, the map that is drawn gives its spreads."""
    facts = run.read(metrics_name(model, dims)).facts
    if "frame" not in facts and run.has(map_name(model, dims)):
        return facts | map_metrics.spreads(stored_map(run, model, dims), run.ratings)
    return {"frame": None} | facts


def of_recommending(run: Run, dims: int) -> pd.Series:
    """The held-out ranking of each way of recommending, best first."""
    facts = run.read(RECOMMENDATIONS).facts
    found = {RECOMMENDED: facts["ranking"], METHOD_TITLES["best-sellers"]: facts["best_sellers"]}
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
    table = pd.DataFrame(tested).filter(list(MODEL_TITLES), axis=0)
    ratio = table["2"] / table["10"].where(table["10"] > 0)
    return table.assign(kept=ratio if run.ratings.events else 2 - ratio)


def catalogue_gains(run: Run) -> pd.DataFrame | None:
    """
    The study's table, with each row's `test` and whom it is `among` in words, and its `lead`: 1 where the catalogue
    helped beyond noise and -1 where it harmed. None where the catalogue was not used.
    """
    gains, words = run.read(CATALOGUE_GAIN).tables.get("gain"), words_for(run.dataset.kind)
    if gains is None:
        return None
    tests = {"similar": f"Similar {words.items}", "near": "Near on the map"}
    among = {"all": "All", "rare": f"With under {ESTABLISHED} {words.fans}"}
    gains = gains[gains["likes"] > 0].reset_index(drop=True)
    leads = [NEARNESS.lead(row["with"], row["without"], row["error"]) for row in gains.to_dict("records")]
    return gains.assign(test=gains["measure"].map(tests), among=gains["items"].map(among), lead=leads)


def of_methods(run: Run, study: str) -> pd.DataFrame:
    """A study of the neighbours: a row for each method and ν, with the methods' titles."""
    results = run.read(study).tables["quality"]
    return results.assign(method=results["method"].map(METHOD_TITLES))


def across_thresholds(results: pd.DataFrame) -> pd.DataFrame:
    """The rows of `of_methods` that differ only in ν as one, with columns such as "q_user 2"."""
    wide = {f"{q} {nu}": results.loc[results["nu"] == nu, q].to_numpy() for q in ("q_user", "q_item") for nu in NU}
    return results[results["nu"] == NU[0]].reset_index(drop=True).drop(columns=["q_user", "q_item"]).assign(**wide)
