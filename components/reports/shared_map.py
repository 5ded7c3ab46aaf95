"""A 2D map that can be passed around: the items that enough people like, over the places where enough users gather."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from components.figures import captions, colours, density, frame, regions, sampling, style, territories
from components.figures.map import family_marks, points_trace
from components.figures.style import Figure, figure
from data.store.runs import Run
from data.words import words_for
from models.analysis.items.families import families
from models.analysis.sharing import disclosure
from models.analysis.sharing.disclosure import FEWEST_PEOPLE, Summary
from models.embeddings.embedding import Embedding
from models.training.stored import stored_segments

BLUR = 0.03  # of the shading, as a share of its side


def shared_map(run: Run, embedding: Embedding, title: str, named: Sequence[Summary] = ()) -> Figure:
    """
    The `named` segments get their territories and names. Without any, a grey shading says where users gather.
    A point carries its item's place in `disclosure.items`, since rows would count the items left out. It uses no
    WebGL, since nobody knows where it will be opened.
    """
    words, rows = words_for(run.dataset.kind), disclosure.items(run)[: sampling.MOST_POINTS_WITHOUT_WEBGL]
    if not len(rows):
        return figure([], title=title, xaxis={"visible": False}, yaxis={"visible": False})
    items = embedding.items[rows]
    # The users' outer tenths are left out of the frame, or its edge would be one person's position.
    box = frame.bulk([items], [items[0], np.quantile(embedding.users, [0.1, 0.9], axis=0).round(1)])
    named = () if stored_segments(run).tasteless else named
    places = _regions(run, embedding.users, named, box) if named else []
    box = frame.bulk([], [box, *(line for each in places for line in (each["anchors"], *each["borders"]))])

    scope = f"Diamonds are {words.items} with {FEWEST_PEOPLE} or more {words.fans}"
    if len(rows) < len(disclosure.items(run)):
        scope += f" (the best-known {len(rows):,})"
    if named:
        scope += f". A border encloses where one segment is commonest, and italics are {words.item} families."
    else:
        scope += f", and the grey shading is where {words.users} gather."
    found = families(run, embedding.model, 2, FEWEST_PEOPLE)
    meta = {"regions": places, "families": family_marks(found, embedding.items), "rim": style.listed(box)}
    layer = colours.Layer("items", words.items.capitalize(), colours.QUIET if named else colours.PLAIN["items"], rows)
    diamonds = points_trace(run, layer, embedding.items, "scatter", len(rows), run.ratings.item_likes)
    shading = [] if named else _shading(embedding.users, box)
    return figure(
        [*shading, diamonds | {"customdata": list(range(len(rows)))}],
        title=title,
        caption=f"{captions.reading(embedding.model, words)} {scope}",
        meta=meta | {"tinted": True},
        **frame.plane(box, margins=bool(places)),
    )


def _regions(run: Run, users: np.ndarray, named: Sequence[Summary], box: np.ndarray) -> list[regions.Region]:
    """The shares are of the `named` segments' sums, and of revenue only if every one's may be given."""
    segment, count = stored_segments(run).users, len(stored_segments(run).names)
    corner, side = density.square(box, territories.MARGIN)
    lands = territories.trace_shared(users, segment, count, corner=corner, side=side, fewest=FEWEST_PEOPLE)
    everyone, revenues = sum(each.users for each in named), [each.revenue or 0 for each in named]
    found = []
    for each, revenue in zip(named, revenues, strict=True):
        of_revenue = revenue / sum(revenues) if min(revenues) > 0 else None
        shares = regions.share_phrases(run, each.users / everyone, of_revenue)
        shape = regions.flat_shape(lands[each.segment], users[segment == each.segment].mean(axis=0))
        found.append(regions.region(run, each.segment, each.name, shares) | shape)
    return found


def _shading(users: np.ndarray, box: np.ndarray) -> list[dict[str, Any]]:
    """The users near each place, in whole tens."""
    corner, side = density.square(box)
    crowds = (density.people_near((users - corner) / side, BLUR) // FEWEST_PEOPLE).astype(int)
    step = side / density.CELLS
    place = {"x0": float(corner[0] + step / 2), "y0": float(corner[1] + step / 2), "dx": step, "dy": step}
    look = {"zmin": 0, "zsmooth": "best", "colorscale": [[0, "#ffffff"], [1, "#c3cad6"]], "showscale": False}
    return [{"type": "heatmap", "z": crowds.tolist(), "hoverinfo": "skip", **place, **look}] if crowds.any() else []
