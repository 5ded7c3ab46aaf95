"""What a map can be coloured by, and the colour that each point then takes."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from components.figures import style
from data.history.dataset import SIDES, Side
from data.store.runs import Run
from data.words import words_for
from models.analysis.groups import facets
from models.core.attributes import Attribute
from models.training.artifacts import SEGMENTS
from models.training.stored import stored_segments

REGIONS = "regions"
NONE = "none"
MOST_COLOURS = 8
MOST_SHADES = 16
MOST_TURNS, MOST_LAYERS = 8, 40  # each layer costs time to draw
LEFT_OVER = re.compile(r"others?|misc\.?|miscellaneous", re.IGNORECASE)

PLAIN = {"users": style.PALETTE[1], "items": style.PALETTE[0]}
BACKDROP, ABSENT = "#cdd3dc", "#e9ecf0"


@dataclass(frozen=True)
class Layer:
    """Points of one side that share a colour."""

    side: Side
    name: str
    colour: str
    rows: np.ndarray
    label: str | None = None  # the attribute's label, where the layer is exactly that


@dataclass(frozen=True)
class Paint:
    """Every point is in one layer: `beneath` the others, `mixed` with equal standing, or `above` them."""

    legend: list[Layer]
    mixed: list[Layer]
    beneath: tuple[Layer, ...] = ()
    above: tuple[Layer, ...] = ()
    heading: str = ""
    note: str = ""


def options(run: Run) -> list[Any]:
    """The data of a `dmc.Select`."""
    words = words_for(run.dataset.kind)
    found: list[Any] = [
        {"value": REGIONS, "label": "Taste segments"},
        {"value": NONE, "label": words.fill("{Users} and {items}")},
    ]
    for side in SIDES:
        choices = [{"value": f"{side}:{title}", "label": title} for title in facets.by_title(run, side)]
        found.append({"group": f"Colour {getattr(words, side)} by", "items": choices})
    return found


def chosen(run: Run, colour: str | None) -> tuple[Side, Attribute] | None:
    """The attribute that a colour key names, if this run has it."""
    prefix, _, title = (colour or "").partition(":")
    for side in SIDES:
        if side == prefix and title in facets.by_title(run, side):
            return side, facets.by_title(run, side)[title]
    return None


def by_region(run: Run, colour: str | None) -> bool:
    return colour != NONE and run.has(SEGMENTS) and not chosen(run, colour)


def region_colours(run: Run) -> list[str]:
    """For each segment. It keeps its colour from one version to the next."""
    return [style.PALETTE[place % len(style.PALETTE)] for place in stored_segments(run).colours]


def paint(run: Run, colour: str | None, highlight: str | None = None, *, list_regions: bool = False) -> Paint:
    """`list_regions` is for a map on which their names are not written."""
    if by_region(run, colour):
        return _by_region(run, list_regions)
    if not (found := chosen(run, colour)):
        both = [_everyone(run, side, PLAIN[side]) for side in SIDES]
        return Paint(both, both)
    side, attribute = found
    other, noun = _everyone(run, "items" if side == "users" else "users", BACKDROP), _noun(run, side)
    heading = f"{noun.capitalize()} by {attribute.title}"
    if highlight is not None and highlight in attribute.labels:
        picked = Layer(side, highlight, style.CONTRAST, attribute.rows(highlight), highlight)
        rest = Layer(side, f"Other {noun}", style.GREY, np.flatnonzero(~attribute.mask([highlight])))
        return Paint([picked, rest, other], [], (other, rest), (picked,), heading)
    layers = _by_label(side, attribute)
    note = "One with several takes the rarest of these" if attribute.member.sum(axis=0).max() > 1 else ""
    return Paint([*layers, other], layers, (other,), (), heading, note)


def during(paint: Paint, present: dict[Side, np.ndarray], name: str, had: str) -> Paint:
    """Only the points in these masks keep their colour and are counted. `name` is their period's, `had` a verb."""

    def kept(layers: Iterable[Layer]) -> list[Layer]:
        return [replace(layer, rows=layer.rows[present[layer.side][layer.rows]]) for layer in layers]

    names = {"users": "Not active then", "items": f"Not {had} then"}
    absent = [
        Layer(side, names[side], ABSENT, np.flatnonzero(~mask)) for side, mask in present.items() if not mask.all()
    ]
    legend = [*kept(paint.legend), *absent]
    beneath, heading = (
        (*absent, *kept(paint.beneath)),
        ", ".join(filter(None, (paint.heading, name.replace(" ", "\u00a0")))),
    )
    return Paint(legend, kept(paint.mixed), beneath, tuple(kept(paint.above)), heading, paint.note)


def shuffled(layers: list[Layer]) -> list[Layer]:
    """
    Each layer in slices, dealt forwards and backwards in turn, so that of any two layers each is on top half of the
    time. Drawn whole, the last would hide the others in a crowd and seem the largest.
    """
    turns = int(np.clip(MOST_LAYERS // max(len(layers), 1) // 2 * 2, 2, MOST_TURNS))
    return [
        replace(layer, rows=layer.rows[turn::turns])
        for turn in range(turns)
        for layer in layers[:: -1 if turn % 2 else 1]
    ]


def _noun(run: Run, side: Side) -> str:
    return getattr(words_for(run.dataset.kind), side)


def _everyone(run: Run, side: Side, colour: str) -> Layer:
    return Layer(side, _noun(run, side).capitalize(), colour, np.arange(len(getattr(run.dataset, side))))


def _by_region(run: Run, listed: bool) -> Paint:
    """Items take a darker shade, which tells them from the users among whom they lie."""
    found, inks = stored_segments(run), region_colours(run)
    users = [
        Layer("users", name, inks[place], np.flatnonzero(found.users == place))
        for place, name in enumerate(found.names)
    ]
    items = [
        Layer("items", name, style.darker(inks[place]), np.flatnonzero(found.items == place))
        for place, name in enumerate(found.names)
    ]
    unplaced = Layer("items", "In no segment", style.GREY, np.flatnonzero(found.items < 0))
    every_user, every_item = _everyone(run, "users", style.MUTED), _everyone(run, "items", style.darker(style.MUTED))
    if not listed:
        return Paint([every_user, every_item], users + items, (unplaced,), heading="Coloured by segment")
    return Paint([*users, every_item], users + items, (unplaced,), heading=f"{every_user.name} by segment")


def _by_label(side: Side, attribute: Attribute) -> list[Layer]:
    """The largest few labels and "Other". A row with several takes its rarest, which says the most about it."""
    labels = attribute.labels
    shown = np.arange(len(labels))
    if len(labels) > (MOST_SHADES if attribute.ordered else MOST_COLOURS + 1):
        largest = np.argsort(-attribute.sizes, kind="stable")[: 2 * MOST_COLOURS]
        shown = np.sort([place for place in largest if not LEFT_OVER.fullmatch(labels[place])][:MOST_COLOURS])
    code = np.where(attribute.member.sum(0) > 0, -1, -2)
    for place in shown:
        code[attribute.rows(labels[place])] = place
    colours = _ramp(len(shown)) if attribute.ordered and len(labels) > 2 else style.PALETTE
    named = [
        Layer(side, labels[place], colour, np.flatnonzero(code == place), labels[place])
        for place, colour in zip(shown, colours, strict=False)
    ]
    rest = [
        Layer(side, f"Other ({len(labels) - len(shown):,} more)", style.GREY, np.flatnonzero(code == -1)),
        Layer(side, "Not given", style.LINE, np.flatnonzero(code == -2)),
    ]
    return named + [layer for layer in rest if len(layer.rows)]


def _ramp(count: int) -> list[str]:
    stops = np.array([style.channels(colour) for colour in style.RAMP])
    steps = np.linspace(0, len(stops) - 1, count)
    channels = np.column_stack([np.interp(steps, np.arange(len(stops)), channel) for channel in stops.T])
    return ["#" + bytes(colour.tolist()).hex() for colour in channels.round().astype(int)]
