"""An item and its neighbours as a graph, for `assets/graph.js`, which measures the names and draws it."""

from functools import partial
from typing import Any

import numpy as np

from components.figures import graph_layout, style
from components.figures.colours import region_colours
from data.store.runs import Run
from data.words import calm, words_for
from models.analysis.items import similar
from models.training.stored import Segments, stored_segments

OUTWARDS = 1.35  # how much further from the centre than its stem a second step would like to be


def graph(run: Run, row: int, nu: float | None, *, grow: bool = False) -> dict[str, Any]:
    """
    `nodes` are the item, its neighbours from the strongest down, and any second steps. The first `opening` are always
    there, `hidden` if they do not pass, so that the picture keeps its size. `edges` are two nodes and a strength.
    """
    words, shown = words_for(run.dataset.kind), similar.table(run, row, nu)
    places, opening = graph_layout.layout(run, row, len(shown)), similar.passing(run, row, None)[0]
    node = partial(_node, run.dataset.items["name"].array, stored_segments(run), region_colours(run))
    nodes = [node(row, places[0], "Selected")]
    for each, at in zip(shown.itertuples(), places[1:], strict=False):
        nodes.append(node(each.row, at, f"Strength {each.strength:g} · {each.basis}"))
    nodes += [node(opening[n], places[n + 1], "") | {"hidden": True} for n in range(len(shown), len(opening))]
    ties = np.triu(graph_layout.ties(similar.strengths(run, shown["row"].to_numpy())))
    edges = [[0, place, strength] for place, strength in enumerate(shown["strength"], 1)]
    edges += [[int(one) + 1, int(other) + 1, ties[one, other]] for one, other in np.argwhere(ties > 0)]
    for stem, twigs in enumerate(similar.further(run, row, nu).values() if grow else (), 1):
        for twig, strength in twigs.items():
            edges.append([stem, len(nodes), strength])
            at = (places[0] + OUTWARDS * (places[stem] - places[0])).clip(-1, 1)
            nodes.append(node(twig, at, f"Similar to {nodes[stem]['name']}") | {"further": True})
    caption = words.fill("Each {item} is joined to the one in bold, and to those most like it.")
    threshold = f"{similar.threshold(run, row, nu):.{similar.decimals(run)}f}"
    return {
        "title": f"{words.items.capitalize()} similar to {nodes[0]['name']}",
        "caption": f"{caption} A thicker line is a stronger likeness. Colour is the segment. ν = {threshold}.",
        "nodes": nodes,
        "edges": edges,
        "opening": 1 + len(opening),
        "strongest": similar.strengths(run, np.r_[row, opening]).max(),
    }


def _node(names: Any, found: Segments, colours: list[str], row: int, at: np.ndarray, note: str) -> dict[str, Any]:
    segment = found.items[row]
    return {
        "row": int(row),
        "name": calm(names[row]),
        "at": at.round(3).tolist(),
        "note": note,
        "segment": found.names[segment] if segment >= 0 else "In no segment",
        "colour": colours[segment] if segment >= 0 else style.GREY,
    }
