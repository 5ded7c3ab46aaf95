"""What `assets/overlay.js` draws over a map to show a selection, so that the points beneath need no redrawing."""

from typing import Any

import numpy as np

from components.figures import colours, style
from data.history.dataset import Side
from data.store.runs import Run
from data.words import clipped, percent, short_title, words_for
from models.analysis.selection import titled
from models.core.cache import per_run
from models.embeddings.embedding import Embedding

MOST_LIT = 1200


def names(run: Run, side: Side, rows: np.ndarray, *, short: bool = False) -> list[str]:
    """Escaped for Plotly. A bare id says which kind of point it is."""
    known = _known_names(run, side, short)
    if len(new := rows[np.equal(known[rows], None)]):  # type: ignore[call-overload]
        table, words = getattr(run.dataset, side), words_for(run.dataset.kind)
        noun = words.user if side == "users" else words.item
        pairs = zip(*(table[column].array.take(new).tolist() for column in ("name", "id")), strict=True)
        found = (titled(name, id, noun) for name, id in pairs)
        known[new] = [style.escape(short_title(name) if short else name) for name in found]
    return known[rows].tolist()


@per_run
def _known_names(run: Run, side: Side, _short: bool) -> np.ndarray:
    """(rows,): None until a name is first asked for. Most of a large map's never are."""
    return np.full(len(getattr(run.dataset, side)), None)


def focus(run: Run, embedding: Embedding, side: Side, row: int) -> dict[str, Any]:
    """The selected user or item, with its standard deviation along each axis."""
    spread = (embedding.user_spread if side == "users" else embedding.item_spread)[row]
    if side == "items" and not run.dataset.sold[row]:  # a ring is measured from buyers, and it has none
        spread = np.zeros_like(spread)
    return {
        "side": side,
        "row": row,
        "name": names(run, side, np.array([row]))[0],
        "label": names(run, side, np.array([row]), short=True)[0],
        "at": getattr(embedding, side)[row].tolist(),
        "ring": _ring(embedding),
        "spread": spread.tolist(),
    }


def _ring(embedding: Embedding) -> str:
    """What the legend says of the ring. Only a calibrated one has a meaning to state."""
    holds = embedding.weights.get("ring_holds")
    return "" if holds is None else f". Other data would put it in the ring {percent(float(holds))} of the time"


def idea(name: str, at: np.ndarray) -> dict[str, Any]:
    """The focus for an item that does not exist yet, at the (dims,) place where it would land."""
    text = style.escape(name)
    place = {"at": style.listed(at), "spread": [0] * len(at)}
    return {"side": "items", "row": None, "name": text, "label": style.escape(clipped(name, 40)), "ring": ""} | place


def lit(
    run: Run, embedding: Embedding, side: Side, rows: np.ndarray, colour: str | None, key: str, *, named: bool = False
) -> dict[str, Any]:
    """
    Points to light up, with their entry in the legend. Names are placed in the order of `rows`, while they fit.
    Without a `colour` they wait for `in_own_colours`.
    """
    size = f"{MOST_LIT:,} of {len(rows):,} shown" if len(rows) > MOST_LIT else f"{len(rows):,}"
    if len(rows) > MOST_LIT:
        rows = np.random.default_rng(0).choice(rows, MOST_LIT, replace=False)
    return {
        "side": side,
        "colour": colour,
        "key": key,
        "size": size,
        "rows": rows.tolist(),
        "at": style.listed(getattr(embedding, side)[rows]),
        "names": names(run, side, rows),
        "labels": names(run, side, rows, short=True) if named else [],
    }


def in_own_colours(run: Run, marks: dict[str, Any], colour: str | None) -> dict[str, Any]:
    """Gives the focus, and each group that has no colour, the `colours` that its points have under this colouring."""

    def painted(group: dict[str, Any]) -> dict[str, Any]:
        inks = colours.own_colours(run, group["side"], colour)[group["rows"]].tolist()
        return group | {"colours": inks, "colour": inks[0] if len(set(inks)) == 1 else style.INK}

    if not marks:
        return marks
    groups = [group if group["colour"] else painted(group) for group in marks["groups"]]
    if (point := marks["focus"]) and point["row"] is not None:
        point = point | {"colour": str(colours.own_colours(run, point["side"], colour)[point["row"]])}
    return marks | {"groups": groups, "focus": point}


def lines(points: np.ndarray, pairs: np.ndarray) -> list[Any]:
    """`pairs` is (lines, 2) rows of `points`."""
    return style.listed(points[np.asarray(pairs, int).reshape(-1, 2)])
