"""The evidence about the forecast: its back-test beside the simple rules."""

import pandas as pd

from components.figures import charts
from components.figures.gains import gains_figure
from components.figures.style import Figure
from components.reports.evidence.study import Field, Outcome, Scoreboard, Study
from data.store.runs import Run
from data.words import Words, words_for
from models.analysis.evidence import backtest_results
from models.training.artifacts import BACKTEST


def _back_test(run: Run, _dims: int) -> Outcome | None:
    found, gains, words = backtest_results.stored_results(run), backtest_results.gains(run), words_for(run.dataset.kind)
    if found is None:
        return None
    if found.verdict is None or gains is None:
        return Outcome(f"The forecast cannot be tested on this data. {found.reason}", None, "")
    scores = found.scores
    frame = scores.pivot(index="method", columns="measure", values="score").loc[scores["method"].unique()]
    measures = scores.drop_duplicates("measure").itertuples()
    fields = [Field(each.measure, each.title, ".3f", "max", help=each.help) for each in measures]
    note = f"Everything was fitted again without {found.days}, and then tested on those days. Higher is better."
    drawn = {"gains": gains_figure(gains, words), "chances": _chances(found.calibration, words, note)}
    table = Scoreboard(frame.reset_index(), [Field("method", "Method"), *fields])
    return Outcome(f"{found.verdict.sentence} {found.verdict.details}", table, note, drawn)


def _chances(calibration: pd.DataFrame, words: Words, note: str) -> Figure:
    bands = calibration[calibration["pairs"] > 0]
    labels = [
        f"{100 * low:.3g}–{min(100 * high, 100):.3g}%" for low, high in zip(bands["low"], bands["high"], strict=True)
    ]
    counts = bands[["expected", "came"]].set_axis(labels).rename(columns=str.capitalize)
    title = f"{words.fans.capitalize()} expected, and those who came"
    return charts.paired_bars(counts, title=title, caption=note, x="Chance that the forecast gave")


BACK_TEST = Study(
    "forecast",
    "Does the forecast beat the simple rules?",
    "Hides the last 30 days, forecasts them, and sets that against what a spreadsheet would do.",
    lambda run, dims: [BACKTEST],
    _back_test,
)
