"""The metrics that stand under each of the two maps."""

import pandas as pd
from dash import html
from dash.development.base_component import Component

from components.reports.evidence.maps import APART, ERROR, NDCG, NEAR, UNPACKING
from components.reports.evidence.study import spelled
from components.widgets import theme
from data.store.runs import Run
from data.words import words_for
from models.analysis.evidence import metrics


def headlines(run: Run, model: str, dims: int) -> list[Component]:
    tested, words = metrics.of_models(run, dims), words_for(run.dataset.kind)
    if model not in tested.index:
        return [theme.note("The metrics of this map appear once it has been tested, below.")]
    row = tested.loc[model]

    def headline(key: str, spec: str, label: str, help: str, gain: float | None = None) -> Component:
        remark = html.Small("" if pd.isna(gain) else f"{gain:+.0%} vs DeepMF")
        value = html.Div([html.B(spelled(row[key], spec)), remark])
        return html.Div([value, theme.explained(words.fill(label), words.fill(help))])

    accuracy = ("ranking", ".3f", "Ranking", NDCG) if run.ratings.events else ("mae", ".3f", "Error (MAE)", ERROR)
    unpacking = [
        headline(f"unpacking_{side}", ".2f", f"Unpacking, {getattr(words, side)}", UNPACKING, row[f"gain_{side}"])
        for side in ("users", "items")
        if pd.notna(row[f"unpacking_{side}"])
    ]
    nearness = headline("near_is_liked", ".0%", "Near is {liked}", NEAR)
    return [nearness, headline(*accuracy), *unpacking, headline("legible", ".0%", "Kept apart", APART)]
