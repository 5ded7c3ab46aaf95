"""An item and its neighbours as a labelled graph."""

from typing import Any

import numpy as np
import pandas as pd

from components.figures import style
from components.figures.base import Figure, figure
from data.words import short_title

LABELLED = 20
NAME_LENGTH = 25
FURTHER = style.PALETTE[2]
PALE = "#93a3e8"


def star(names: pd.Series, row: int, neighbours: pd.DataFrame) -> Figure:
    """The strongest stand to the left and right with their names, and the rest as dots above and below."""
    named, weaker = neighbours[:LABELLED], neighbours[LABELLED:]
    named_at, weaker_at = _flanks(len(named)), _caps(len(weaker))
    weights = named["strength"] / max(named["strength"].max(), 1e-9)
    notes = [f"Strength {each.strength:g} · {each.both:,} liked both" for each in neighbours.itertuples()]
    sides = ["middle left" if x < 0 else "middle right" for x in named_at[:, 0]]
    traces = [
        _edges([((0, 0), at) for at in weaker_at], 0.6, style.LINE),
        *(
            _edges([((0, 0), at)], 0.4 + 2.6 * weight**2, "#aebaf0")
            for at, weight in zip(named_at, weights, strict=True)
        ),
        _nodes(names, [row], [(0, 0)], "Selected", style.CONTRAST, 17),
        _nodes(names, named["row"], named_at, "Similar", style.ACCENT, 9, sides, notes[:LABELLED]),
        _nodes(names, weaker["row"], weaker_at, "Less similar", PALE, 6, None, notes[LABELLED:]),
    ]
    return _framed(traces, f"Items similar to {names.iat[row]}", "A thicker line is a stronger likeness.")


def tree(names: pd.Series, row: int, branches: dict[int, list[int]]) -> Figure:
    """The item on the left, its strongest neighbours in the middle, and theirs on the right."""
    heights = (np.linspace(1, -1, 2 * len(branches) + 1)[1::2] * 1.08).tolist()
    middle = [(-0.1, height) for height in heights]
    twigs = [
        (twig, stem, (0.18, stem[1] + (len(own) / 2 - 0.5 - place) * 0.122))
        for stem, own in zip(middle, branches.values(), strict=True)
        for place, twig in enumerate(own)
    ]
    root = (-0.92, 0)
    traces = [
        _edges([(root, stem) for stem in middle], 1.2, "#d0d7f7"),
        _edges([(stem, at) for _, stem, at in twigs], 1, "#b5e0d4"),
        _nodes(names, [row], [root], "Selected", style.CONTRAST, 17),
        _nodes(names, list(branches), middle, "Similar", style.ACCENT, 10, "middle left"),
        _nodes(names, [t[0] for t in twigs], [t[2] for t in twigs], "Similar to those", FURTHER, 7, "middle right"),
    ]
    return _framed(traces, f"Two steps from {names.iat[row]}", "Its most similar items, and theirs.")


def _flanks(count: int) -> np.ndarray:
    """(count, 2) places on two arcs, taken in turns from the top."""
    place = np.arange(count)
    levels = (count + 1) // 2
    height = (levels - 1 - place // 2 * 2) * min(0.22, 0.76 / max(levels - 1, 1))
    return np.column_stack([np.where(place % 2, 1, -1) * 0.235 * np.sqrt(1 - 0.7 * height**2), height])


def _caps(count: int) -> np.ndarray:
    place = np.arange(count)
    across = (place // 2 - (count - 1) // 2 / 2) * 0.042
    return np.column_stack([across, np.where(place % 2, -1, 1) * (1.06 - 1.3 * across**2)])


def _edges(pairs: list[Any], width: float, colour: str) -> dict[str, Any]:
    x, y = ([value for start, end in pairs for value in (start[axis], end[axis], None)] for axis in (0, 1))
    line = {"width": width, "color": colour}
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "line": line, "hoverinfo": "skip", "showlegend": False}


def _nodes(
    names: pd.Series, rows: Any, at: Any, key: str, colour: str, size: int, side: Any = None, notes: Any = None
) -> dict[str, Any]:
    """Names are written on `side`, or shown only on hover where there is none."""
    rows = np.asarray(rows, int)
    full = names.array.take(rows).tolist()
    notes = notes or [key] * len(rows)
    return {
        "type": "scatter",
        "mode": "markers+text" if side else "markers",
        "name": key,
        "x": [float(place[0]) for place in at],
        "y": [float(place[1]) for place in at],
        "customdata": rows.tolist(),
        "text": [style.escape(short_title(name, NAME_LENGTH)) for name in full],
        "textposition": side or "top center",
        "textfont": {"size": 10.5},
        "hovertext": [f"<b>{style.escape(name)}</b><br>{note}" for name, note in zip(full, notes, strict=True)],
        "hoverinfo": "text",
        "cliponaxis": False,
        "marker": {"color": colour, "size": size, "symbol": "diamond"},
    }


def _framed(traces: list[dict[str, Any]], title: str, caption: str) -> Figure:
    return figure(
        traces,
        title=title,
        caption=caption,
        xaxis={"visible": False, "range": [-1, 1], "fixedrange": True},
        yaxis={"visible": False, "range": [-1.14, 1.14], "fixedrange": True},
        margin={"l": 0, "r": 0, "t": 0, "b": 22, "autoexpand": False},
        legend={"orientation": "h", "x": 0.5, "xanchor": "center", "y": 0.02, "yanchor": "top"}
        | {"font": {"size": 10.5, "color": style.MUTED}, "itemclick": False, "itemdoubleclick": False}
        | {"bgcolor": "rgba(0,0,0,0)", "itemsizing": "trace"},
        hovermode="closest",
        hoverdistance=120,
        showlegend=True,
    )
