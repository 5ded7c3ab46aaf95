"""The tables that can be taken away, with the ids and names of the original files."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from dash import Dash, State

from components import ids, tables
from components.answers import pieces, user
from data.dataset import LABELS
from data.runs import Run
from models.analysis import contrasts, groups, recommend, sales, segments
from models.analysis.attributes import Side, evidence
from models.artifacts import map_name
from models.embeddings.embedding import Embedding
from server.services import Services

Export = tuple[str, pd.DataFrame]  # the file's title, and its table
Selection = dict[str, Any]
MOST_OFFERS = 50


def listing(run: Run, side: Side, rows: np.ndarray, **first: Any) -> pd.DataFrame:
    """These users or items: id, name, the `first` columns, what the map and the sales say, then their attributes."""
    table, found = getattr(run.dataset, side).iloc[rows].reset_index(drop=True), segments.of(run)
    ledger = sales.ledger(run, side).iloc[rows].reset_index(drop=True).round({"revenue": 2})
    ours = table[LABELS].assign(
        **first,
        segment=pd.Categorical.from_codes(getattr(found, side)[rows], found.names),
        likes=evidence(run, side)[rows],
    )
    known = table.drop(columns=LABELS).apply(_flat)
    return ours.join(ledger.rename(columns={"last": pieces.last_label(run)})).join(
        known, suffixes=("", " (in your file)")
    )


def members(run: Run, selection: Selection) -> Export:
    chosen = [group for group in (selection["group"], selection.get("versus")) if group]
    names = [groups.name(run, group) for group in chosen]
    parts = [
        listing(run, "users", groups.members(run, each), group=name) for each, name in zip(chosen, names, strict=True)
    ]
    return f"users {' against '.join(names)}", pd.concat(parts, ignore_index=True)


def differences(run: Run, selection: Selection) -> Export:
    group, versus = selection["group"], selection.get("versus")
    contrast = contrasts.of(run, group, versus)
    names = groups.name(run, group), groups.name(run, versus) if versus else "Everyone else"
    about = {
        **contrast.traits,
        "Share of likes": contrast.kinds,
        "Item": [*contrast.favourites[0], *contrast.favourites[1]],
    }
    rows = [
        {
            "about": title,
            "what": each.label,
            "item id": run.dataset.items["id"].iat[each.row] if each.row >= 0 else None,
            "group": names[side],
            "users": None if found is contrast.kinds else each.counts[side],
            "out of": each.totals[side],
            "share": round(each.shares[side], 4),
        }
        for title, found in about.items()
        for each in found
        for side in (0, 1)
        if each.real
    ]
    columns = ["about", "what", "item id", "group", "users", "out of", "share"]
    return f"{names[0]} against {names[1]}", pd.DataFrame(rows, columns=columns).astype({"users": "Int64"})


def segment_table(run: Run, _: Selection | None = None) -> Export:
    rows = [
        {
            "segment": name,
            "users": contrast.sizes[0],
            "revenue": contrast.sales[0].revenue,
            f"median {pieces.last_label(run)}": contrast.sales[0].last,
            "who is in it": "; ".join(pieces.trait(*mark) for mark in contrast.marks) or None,
            "kinds it prefers": pieces.kinds(contrast) or None,
            "items it prefers": "; ".join(each.label for each in contrast.favourites[0]) or None,
        }
        for name, contrast in zip(segments.of(run).names, contrasts.of_segments(run), strict=True)
    ]
    return f"segments {run.dataset.name}", pd.DataFrame(rows).dropna(axis=1, how="all").round({"revenue": 2})


def audience(run: Run, selection: Selection) -> Export:
    users, scores = recommend.audience(run, selection["row"])
    table = listing(run, "users", users, rank=np.arange(len(users)) + 1, score=scores.astype(float).round(3))
    return f"audience {_name(run, selection)}", table


def fans(run: Run, selection: Selection) -> Export:
    return f"fans {_name(run, selection)}", listing(run, "users", recommend.row_of(run.ratings.fans, selection["row"]))


def offers(run: Run, selection: Selection) -> Export:
    found = recommend.offers(run, selection["row"], MOST_OFFERS)
    columns = {
        "score": [round(each.score, 3) for each in found],
        "how sure": [user.SURENESS[each.sureness] for each in found],
        "because they like": [user.because(run, each) for each in found],
    }
    return f"offers {_name(run, selection)}", listing(run, "items", np.array([e.item for e in found], int), **columns)


def likes(run: Run, selection: Selection) -> Export:
    liked = recommend.likes(run, selection["row"])
    value = {"quantity" if run.ratings.events else "rating": liked["value"].to_numpy(float).round(4)}
    return f"likes {_name(run, selection)}", listing(run, "items", liked["item"].to_numpy(), **value)


def coordinates(run: Run, dims: int | None) -> Export:
    """Of every user and item, on the map that is shown."""
    name = map_name("taste", 3)
    embedding = Embedding.from_artifact(run.read(name)) if dims == 3 and run.has(name) else segments.flat_map(run)
    parts = []
    for side in ("users", "items"):
        points = getattr(embedding, side).astype(float).round(5)
        axes = dict(zip("xyz", points.T, strict=False))
        table = listing(run, side, np.arange(len(points)), kind=side.removesuffix("s"), **axes)
        parts.append(table[[*LABELS, "kind", *axes, "segment", "likes"]])
    return f"coordinates {run.dataset.name}", pd.concat(parts, ignore_index=True)


def register(app: Dash, services: Services) -> None:
    def serve(make: Callable[[Run, Any], Export], key: str, state: Any) -> Export:
        return make(services.run(key), state)

    by_selection = {each.__name__: each for each in (members, differences, audience, fans, offers, likes)}
    for name, make in (by_selection | {"segments": segment_table}).items():
        tables.register(app, name, partial(serve, make), State(ids.RUN, "data"), State(ids.SELECTION, "data"))
    tables.register(app, "coordinates", partial(serve, coordinates), State(ids.RUN, "data"), State(ids.DIMS, "data"))


def _name(run: Run, selection: Selection) -> str:
    return getattr(run.dataset, f"{selection['kind']}s")["name"].iat[selection["row"]]


def _flat(column: pd.Series) -> pd.Series:
    """A list becomes one cell, and whole numbers lose their decimal point."""
    return column.map(", ".join, na_action="ignore") if column.dtype == object else column.convert_dtypes()
