"""What `assets/overlay.js` draws over a map to show a selection, so that the points beneath need no redrawing."""

from typing import Any

import numpy as np

from components import theme
from data.runs import Run
from models.analysis.attributes import Side
from models.embedding import Embedding

MOST_LIT = 1200


def focus(run: Run, embedding: Embedding, selection: dict[str, Any] | None) -> dict[str, Any] | None:
    """The selected user or item, with its standard deviation along each axis."""
    if not selection or selection.get("kind") not in ("user", "item"):
        return None
    kind, row = selection["kind"], selection["row"]
    return {
        "side": f"{kind}s",
        "name": theme.escape(getattr(run.dataset, f"{kind}s")["name"].iat[row]),
        "at": getattr(embedding, f"{kind}s")[row].tolist(),
        "spread": getattr(embedding, f"{kind}_spread")[row].tolist(),
    }


def lit(
    run: Run, embedding: Embedding, side: Side, rows: np.ndarray, colour: str, key: str, *, named: bool = False
) -> dict[str, Any]:
    """Points to light up, with their entry in the legend. Names are placed in the order of `rows`, while they fit."""
    if len(rows) > MOST_LIT:
        key = f"{key} ({MOST_LIT:,} of {len(rows):,} shown)"
        rows = np.random.default_rng(0).choice(rows, MOST_LIT, replace=False)
    names = getattr(run.dataset, side)["name"].array.take(rows).tolist() if named else []
    return {
        "side": side,
        "colour": colour,
        "key": key,
        "rows": rows.tolist(),
        "at": getattr(embedding, side)[rows].astype(float).round(4).tolist(),
        "names": [theme.escape(name) for name in names],
    }


def lines(points: np.ndarray, pairs: np.ndarray) -> list[Any]:
    """`pairs` is (lines, 2) rows of `points`."""
    return points[np.asarray(pairs, int).reshape(-1, 2)].astype(float).round(4).tolist()
