"""The metrics that stand under each map. Every map has the same ones, in the same places."""

import pandas as pd
from dash import html
from dash.development.base_component import Component

from components.reports.evidence import maps as evidence
from components.reports.evidence.study import spelled
from components.widgets import theme
from data.history.dataset import SIDES, Side
from data.store.runs import Run
from data.words import Words, words_for
from models.analysis.evidence import metrics


def headlines(run: Run, model: str, dims: int) -> list[Component]:
    tested, words = metrics.of_models(run, dims), words_for(run.dataset.kind)
    if model not in tested.index:
        return [theme.note("The metrics of this map appear once it has been tested, below.")]
    row = tested.loc[model].to_dict()
    if run.ratings.events:
        accuracy = _headline(spelled(row["ranking"], ".3f"), "Ranking", words.fill(evidence.NDCG))
    else:
        accuracy = _headline(spelled(row["mae"], ".3f"), "Error (MAE)", evidence.ERROR)
    nearness = _headline(spelled(row["near_is_liked"], ".0%"), f"Near is {words.liked}", words.fill(evidence.NEAR))
    unpacking = [_unpacking(row, side, words) for side in SIDES]
    apart = [
        _headline(spelled(row[f"legible_{side}"], ".0%"), f"Kept apart, {getattr(words, side)}", evidence.APART)
        for side in SIDES
    ]
    return [*unpacking, nearness, *apart, accuracy, _scaling(row, words)]


def _unpacking(row: dict, side: Side, words: Words) -> Component:
    gain = row[f"gain_{side}"]
    remark = "" if pd.isna(gain) else f"{gain:+.0%}"
    label = f"Unpacking, {getattr(words, side)}"
    return _headline(spelled(row[f"framed_{side}"], ".2f"), label, evidence.UNPACKING, remark)


def _scaling(row: dict, words: Words) -> Component:
    """Says that the maps were scaled alike, and gives the paper's raw figures where the model has them."""
    raw = []
    for side in SIDES:
        value, gain = row[f"unpacking_{side}"], row[f"raw_gain_{side}"]
        if pd.notna(value):
            raw.append(f"{getattr(words, side)} {value:.2f}" + ("" if pd.isna(gain) else f" ({gain:+.0%} vs DeepMF)"))
    unscaled = f" Unscaled, as in the paper: {', '.join(raw)}." if raw else ""
    gains = "" if pd.isna(row["gain_users"]) else ", with its gain over DeepMF"
    return theme.note(f"Unpacking is after scaling each map to the same frame{gains}.{unscaled}")


def _headline(value: str, label: str, help: str, remark: str = "") -> Component:
    return html.Div([html.Div([html.B(value), html.Small(remark)]), theme.explained(label, help)])
