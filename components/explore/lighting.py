"""Which points a selection lights up on the map, and which it joins."""

from typing import Any

import numpy as np

from components.answers import view as answers
from components.figures import style
from components.figures.marks import focus, lines, lit
from data.runs import Run
from data.words import clipped, words_for
from models.analysis import similar
from models.analysis.groups import names
from models.embeddings.embedding import Embedding

FURTHER = style.PALETTE[2]
PALE = "#93a3e8"


def marks(
    run: Run, embedding: Embedding, selection: dict[str, Any], *, nu: float | None = None, grow: bool = False
) -> dict[str, Any]:
    if selection["kind"] == "item":
        groups, links = _item(run, embedding, selection["row"], nu, grow)
    else:
        groups, links = _people(run, embedding, selection)
    dims = embedding.items.shape[1]
    sets = [selection.get(name) or {} for name in ("group", "versus")]
    return {
        "dims": dims,
        "focus": focus(run, embedding, selection),
        "groups": [group for group in groups if group["rows"]],
        "links": lines(embedding.items, links),
        "outlines": [group["outline"] for group in sets if "outline" in group and dims == 2],
    }


def _item(run: Run, embedding: Embedding, row: int, nu: float | None, grow: bool) -> tuple[list[Any], Any]:
    rows = similar.passing(run, row, nu)[0]
    tree = similar.further(run, row, nu) if grow else {}
    onward = [(branch, twig) for branch, twigs in tree.items() for twig in twigs]
    twigs = np.array([twig for _, twig in onward], int)
    groups = [
        lit(
            run, embedding, "items", rows, style.ACCENT, words_for(run.dataset.kind).fill("Similar {items}"), named=True
        ),
        lit(run, embedding, "items", twigs, FURTHER, "Similar to those", named=True),
    ]
    return groups, [(row, other) for other in rows] + onward


def _people(run: Run, embedding: Embedding, selection: dict[str, Any]) -> tuple[list[Any], Any]:
    found, words = answers.overlay(run, selection), words_for(run.dataset.kind)
    if selection["kind"] == "user":
        return [
            lit(run, embedding, "items", found["items"], FURTHER, "Recommended", named=True),
            lit(
                run,
                embedding,
                "items",
                found["reasons"],
                style.ACCENT,
                words.fill("{Pairs} that lead to them"),
                named=True,
            ),
            lit(
                run,
                embedding,
                "items",
                np.setdiff1d(found["liked"], found["reasons"]),
                PALE,
                words.fill("Other {pairs}"),
            ),
        ], found["links"]
    titles = names(run, selection["group"], selection.get("versus"))
    return [
        lit(run, embedding, "users", found[role], colour, clipped(title, 50))
        for role, title, colour in zip(("users", "versus"), titles, (style.ACCENT, style.CONTRAST), strict=True)
        if role in found
    ], []
