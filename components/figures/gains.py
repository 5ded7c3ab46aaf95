"""The gains curve of a back-test: how many of the buyers each way of mailing would have reached."""

from typing import Any

from components.figures import style
from components.figures.style import Figure, figure
from data.words import Words
from models.analysis.evidence.backtest_results import Gains
from models.evaluation.backtest import FORECAST, RANDOM

RULES = (style.PALETTE[1], style.PALETTE[2], style.PALETTE[3])


def gains_figure(gains: Gains, words: Words, mailed: float | None = None) -> Figure:
    """`mailed` is a share of the eligible users to mark. The curves are drawn to a few times that."""
    spare, traces = iter(RULES), []
    widest = min(1.0, max(0.3, 3 * mailed)) if mailed else 1.0
    for method, curve in gains.curves.groupby("method", sort=False):
        own: dict[str, dict[str, Any]] = {
            FORECAST: {"color": style.ACCENT, "width": 3},
            RANDOM: {"color": style.MUTED, "dash": "dot"},
        }
        line = own.get(str(method)) or {"color": next(spare)}
        points = {"x": curve["mailed"].tolist(), "y": curve["reached"].tolist()}
        traces.append({"type": "scatter", "mode": "lines", "name": method, "line": {"width": 1.8} | line, **points})
    mark = {"type": "line", "x0": mailed, "x1": mailed, "yref": "paper", "y0": 0, "y1": 1}
    small = {"font": {"size": 11, "color": style.MUTED}}
    return figure(
        traces,
        title=f"{words.fans.capitalize()} reached by each way of mailing",
        caption=f"A back-test on {gains.days}, by a forecast that saw nothing of those days.",
        xaxis={
            "title": {"text": f"{words.users.capitalize()} mailed", **small},
            "tickformat": ".0%",
            "range": [0, widest],
        },
        yaxis={
            "title": {"text": f"{words.fans.capitalize()} reached", **small},
            "tickformat": ".0%",
            "range": [0, 1.02],
        },
        shapes=[mark | {"line": {"color": style.INK, "width": 1, "dash": "dash"}}] if mailed else [],
        legend={
            "orientation": "h",
            "yref": "container",
            "y": 0,
            "yanchor": "bottom",
            "font": {"size": 11},
            "itemsizing": "trace",
        },
        hovermode="x unified",
        dragmode=False,
        margin={"l": 12, "r": 16, "t": 8, "b": 12},
    )
