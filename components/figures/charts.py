"""Line and bar charts in which a model or method keeps its colour."""

from typing import Any

import pandas as pd

from components.figures import style
from components.figures.style import Figure, figure
from models.analysis.evidence.metrics import RECOMMENDED
from models.training.registry import METHOD_TITLES, MODEL_TITLES

SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "cross", "x", "star", "hexagon", "pentagon")
_PLACES = {title: place for titles in (MODEL_TITLES, METHOD_TITLES) for place, title in enumerate(titles.values())}
_LEGEND = {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom", "itemsizing": "trace"}
_MARGIN = {"l": 12, "r": 12, "t": 12, "b": 12}


def lines(series: pd.DataFrame, *, title: str, caption: str, x: str, y: str) -> Figure:
    """One line for each column, over the index."""
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": name,
            "x": series.index.tolist(),
            "y": _numbers(values),
            "line": {"color": _colour(str(name), place), "width": 2},
            "marker": {"symbol": SYMBOLS[_PLACES.get(str(name), place)], "size": 7},
            "hovertemplate": "%{y:.3f}",
        }
        for place, (name, values) in enumerate(series.items())
    ]
    return figure(
        traces,
        title=title,
        caption=caption,
        xaxis={"title": _titled(x), "tickvals": series.index.tolist()},
        yaxis={"title": _titled(y)},
        legend=_LEGEND,
        hovermode="x unified",
        dragmode=False,
        margin=_MARGIN,
    )


def bars(values: pd.Series, *, title: str, caption: str, x: str) -> Figure:
    """One bar for each entry, the longest on top."""
    ranked = values.dropna().sort_values()
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": _numbers(ranked),
        "y": ranked.index.tolist(),
        "marker": {"color": [_bar_colour(name) for name in ranked.index]},
        "texttemplate": "%{x:.3f}",
        "textposition": "outside",
        "cliponaxis": False,
        "hoverinfo": "skip",
    }
    axes = {"xaxis": {"title": _titled(x), "rangemode": "tozero"}, "yaxis": {"ticklabelstandoff": 6}}
    return figure([trace], title=title, caption=caption, dragmode=False, margin=_MARGIN | {"r": 40}, **axes)


def paired_bars(table: pd.DataFrame, *, title: str, caption: str, x: str) -> Figure:
    """For each row, a bar for either of two columns of counts."""
    traces = [
        {
            "type": "bar",
            "name": name,
            "x": table.index.tolist(),
            "y": _numbers(table[name].round()),
            "marker": {"color": colour},
        }
        for name, colour in zip(table, (style.ACCENT, style.GREY), strict=True)
    ]
    settings = {"legend": _LEGEND, "hovermode": "x unified", "dragmode": False, "margin": _MARGIN}
    return figure(traces, title=title, caption=caption, xaxis={"title": _titled(x), "type": "category"}, **settings)


def _titled(text: str) -> dict[str, Any]:
    return {"text": text, "font": {"size": 12, "color": style.MUTED}}


def _colour(name: str, otherwise: int) -> str:
    return style.MUTED if name == METHOD_TITLES["best-sellers"] else style.PALETTE[_PLACES.get(name, otherwise)]


def _bar_colour(name: str) -> str:
    return _colour(name, 0) if name in (*_PLACES, RECOMMENDED) else style.GREY


def _numbers(values: pd.Series) -> list[Any]:
    return [None if pd.isna(value) else float(value) for value in values]
