"""The words round a map: how to read it, its legend, and what a slide says above and below it. All are plain text."""

from typing import Any

import numpy as np

from components.figures.colours import Paint
from components.figures.regions import Region
from data.history.dataset import Side
from data.store.runs import Run
from data.words import Words, clipped, count, words_for
from models.analysis import sales
from models.analysis.periods import Period

READINGS = {
    "taste": "Near means {liked}: a {user} lies close to the {items} they {like}, and similar {items} lie together.",
    "published": "Farther means rated higher: a {user} lies far from the {items} they {like}.",
}
OTHER_READING = "Distance on this map does not say what is {liked}."
NUMBERS = dict(enumerate(("Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine", "Ten"), 2))
LONGEST_ENTRY = 40  # letters


def reading(model: str, words: Words) -> str:
    return words.fill(READINGS.get(model, OTHER_READING))


def legend(run: Run, paint: Paint, *, listed: bool, apart: bool) -> dict[str, Any]:
    """For `assets/legend.js`. A `listed` one stands in the left margin, and any other in a line below the map."""
    entries = [
        {
            "name": clipped(layer.name, LONGEST_ENTRY),
            "size": f"{layer.size:,}",
            "colour": layer.colour,
            "side": layer.side,
            "label": layer.label,
        }
        for layer in paint.legend
    ]
    return {
        "heading": paint.heading,
        "note": paint.note,
        "italics": words_for(run.dataset.kind).fill("Italics: {item} families"),
        "entries": entries,
        "listed": listed,
        "apart": apart,
    }


def headline(run: Run, paint: Paint, segments: int) -> str:
    """`segments` is how many of them have their colour on the map."""
    words = words_for(run.dataset.kind)
    if segments > 1:
        return f"{NUMBERS.get(segments, segments)} kinds of {words.user}"
    if any(layer.label for layer in paint.legend):
        return paint.heading
    return words.fill("{Users} and {items}")


def scope(run: Run, model: str, drawn: dict[Side, np.ndarray], period: Period | None) -> str:
    """Under the headline: whose map it is, of how many, and of when."""
    words = words_for(run.dataset.kind)
    counts = [count(int(mask.sum()), words.user if side == "users" else words.item) for side, mask in drawn.items()]
    whose = f"Taste map of {run.dataset.name}" if model == "taste" else run.dataset.name
    parts = [whose, " and ".join(counts), sales.period(run)]
    if period:
        parts.append(f"in colour: {period.days}")
    if run.dataset.generated:
        parts.append("generated data")
    return " · ".join(filter(None, parts))


def notes(run: Run, regions: list[Region], *, with_shares: bool) -> str:
    """What a slide says after its caption, since its reader cannot hover or ask."""
    words = words_for(run.dataset.kind)
    sentences = [words.fill("Dots are {users} and diamonds are {items}. The axes mean nothing.")]
    if any(each.get("borders") for each in regions):
        sentences.append("A border encloses where one segment is commonest.")
    elif any("core" in each for each in regions):
        sentences.append("An outline is drawn round the denser half of each segment.")
    if any(each["loose"] for each in regions):
        sentences.append("A dashed one is loose: it did not come back when the search was repeated.")
    if with_shares:
        sentences.append(sales.scope(run))
    return " ".join(filter(None, sentences))
