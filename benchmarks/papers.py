"""
Our means over three seeds, beside the figures that the papers report, as Markdown. docs/papers.md has a selection.

    python -m benchmarks.papers ml-100k/ ml-1m/ filmtrust/ratings.txt
"""

import argparse
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd
from tqdm import tqdm

from data.reading import read_dataset
from data.store import Store
from data.store.runs import Run
from models.training import pipeline
from models.training.artifacts import BASELINES, HIDDEN_UNITS, metrics_name
from models.training.registry import METHOD_TITLES, MODEL_TITLES, SIZES
from models.training.settings import Settings
from models.workflows import open_run

SEEDS = (0, 1, 2)
LIKES = {"MovieLens 100K": 4, "MovieLens 1M": 4, "FilmTrust": 3}
UNITS_TESTED_ON = "MovieLens 100K"
FITS = [(model, 2) for model in MODEL_TITLES] + [
    (model, size) for model in ("published", "deepmf") for size in SIZES[1:]
]

# Tables 2 and 3 of the embeddings paper: MAE at each size, then unpacking of users and items, proposed and DeepMF.
PAPERS_MAE = {"MovieLens 100K": (0.7355, 0.7368, 0.7297, 0.7213), "MovieLens 1M": (0.6927, 0.6875, 0.6839, 0.6801)}
PAPERS_UNPACKING = {
    "MovieLens 100K": (0.8317, 0.4789, 0.8943, 0.6346),
    "MovieLens 1M": (0.8289, 0.5552, 0.9762, 0.7372),
}
AT_SIZE_2 = {
    "mae": "MAE",
    "near_is_liked": "Near means liked",
    "nearest_ten": "Nearest ten",
    "legible_users": "Users kept apart",
    "legible_items": "Items kept apart",
}


def trained(store: Store, name: str, path: Path) -> list[Run]:
    dataset = store.save_dataset(read_dataset(path))
    runs = [open_run(store, dataset, Settings(like=LIKES[name], seed=seed)) for seed in SEEDS]
    artifacts = [*(metrics_name(*fit) for fit in FITS), BASELINES, *([HIDDEN_UNITS] if name == UNITS_TESTED_ON else [])]
    for run in tqdm(runs, name):
        pipeline.build(run, artifacts)
    return runs


def mean_metrics(runs: list[Run], model: str, size: int = 2) -> pd.Series:
    return pd.DataFrame(run.read(metrics_name(model, size)).facts for run in runs).mean()


def mean_quality(runs: list[Run], artifact: str, by: str, method: str | None = None) -> dict[object, list[str]]:
    """For each value of `by`: Q_user at each ν, Q_item at each ν, and the held-out ranking."""
    results = pd.concat(run.read(artifact).tables["quality"] for run in runs)
    if method:
        results = results[results["method"] == method]
    found = {}
    for key, same in results.groupby(by, sort=False):
        means = same.groupby("nu")[["q_user", "q_item", "ranking"]].mean()
        found[key] = [slashed(means["q_user"]), slashed(means["q_item"]), f"{means['ranking'].iloc[0]:.3f}"]
    return found


def slashed(numbers: Iterable[float]) -> str:
    return " / ".join(f"{number:.3f}" for number in numbers)


def accuracy_rows(name: str, runs: list[Run]) -> Iterable[list[object]]:
    found = {"Paper": PAPERS_MAE[name]} if name in PAPERS_MAE else {}
    found |= {
        MODEL_TITLES[m]: tuple(mean_metrics(runs, m, size)["mae"] for size in SIZES) for m in ("published", "deepmf")
    }
    for source, errors in found.items():
        yield [name, source, *(f"{error:.4f}" for error in errors), f"{2 - errors[0] / errors[-1]:.1%}"]


def unpacking_rows(name: str, runs: list[Run]) -> Iterable[list[object]]:
    pair = [mean_metrics(runs, model) for model in ("published", "deepmf")]
    found = {"Paper": PAPERS_UNPACKING[name]} if name in PAPERS_UNPACKING else {}
    found["Ours"] = tuple(each[f"unpacking_{side}"] for side in ("users", "items") for each in pair)
    for source, metrics in found.items():
        yield [name, source, *(f"{slashed(two)} ({two[0] / two[1] - 1:+.0%})" for two in (metrics[:2], metrics[2:]))]


def model_rows(name: str, runs: list[Run]) -> Iterable[list[object]]:
    for model, title in MODEL_TITLES.items():
        yield [name, title, *(f"{value:.3f}" for value in mean_metrics(runs, model)[list(AT_SIZE_2)])]


def method_rows(name: str, runs: list[Run]) -> Iterable[list[object]]:
    for method, cells in mean_quality(runs, BASELINES, "method").items():
        yield [name, METHOD_TITLES[str(method)], *cells]


def unit_rows(name: str, runs: list[Run]) -> Iterable[list[object]]:
    if name == UNITS_TESTED_ON:
        for hidden, cells in mean_quality(runs, HIDDEN_UNITS, "hidden", "published").items():
            yield [name, hidden, *cells]


QUALITY = ["Q_user, ν = 0 / 1 / 2 / 3", "Q_item, ν = 0 / 1 / 2 / 3", "Held-out ranking"]
TABLES = {
    accuracy_rows: ["Source", *(f"MAE, size {size}" for size in SIZES), "Kept"],
    unpacking_rows: ["Source", "Users: published model / DeepMF", "Items: published model / DeepMF"],
    model_rows: ["Model", *AT_SIZE_2.values()],
    method_rows: ["Method", *QUALITY],
    unit_rows: ["Hidden units", *QUALITY],
}


def markdown(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in [headings, ["---"] * len(headings), *rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("paths", nargs=len(LIKES), type=Path, metavar="PATH", help=", ".join(LIKES))
    parser.add_argument("--home", type=Path, help="a store to keep the runs in, so that a second call resumes")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        store = Store(args.home or Path(scratch))
        runs = {name: trained(store, name, path) for name, path in zip(LIKES, args.paths, strict=True)}
        for rows_of, headings in TABLES.items():
            print(markdown(["Data", *headings], (row for name in runs for row in rows_of(name, runs[name]))))


if __name__ == "__main__":
    main()
