"""The figures that stand under each of the two maps."""

import pandas as pd
from dash import html
from dash.development.base_component import Component

from components import theme
from components.compare.findings import spelled
from components.compare.map_studies import APART, ERROR, NDCG, NEAR, UNPACKING


def headlines(figures: pd.DataFrame, model: str, events: bool) -> list[Component]:
    if model not in figures.index:
        return [theme.note("The figures of this map appear once it has been tested, below.")]
    row = figures.loc[model]
    accuracy = (row["ranking"], ".3f", "Ranking", NDCG) if events else (row["mae"], ".3f", "Error (MAE)", ERROR)
    return [
        _figure(row["near_is_liked"], ".0%", "Near is liked", NEAR),
        _figure(*accuracy),
        *[
            _figure(row[f"unpacking_{side}"], ".2f", f"Unpacking, {side}", UNPACKING, row[f"gain_{side}"])
            for side in ("users", "items")
        ],
        _figure(row["legible"], ".0%", "Kept apart", APART),
    ]


def _figure(value: float, spec: str, label: str, help: str, gain: float | None = None) -> Component:
    remark = "" if pd.isna(gain) else f"{gain:+.0%} vs DeepMF"
    return html.Div([html.Div([html.B(spelled(value, spec)), html.Small(remark)]), theme.explained(label, help)])
