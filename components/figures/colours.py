"""What a map can be coloured by, and the colour that each point then takes."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from components.figures import style
from data.dataset import SIDES, Side
from data.runs import Run
from models.analysis import segments
from models.analysis.attributes import Attribute, attributes
from models.artifacts import SEGMENTS

REGIONS = "regions"
NONE = "none"
MOST_COLOURS = 8
MOST_SHADES = 16
LAYERS = 12

PLAIN = {"users": "#667285", "items": style.PALETTE[0]}
BACKDROP = "#cdd3dc"


@dataclass(frozen=True)
class Layer:
    """Points of one side that share a colour. Later layers are drawn on top."""

    side: Side
    name: str
    colour: str
    rows: np.ndarray
    listed: bool = True  # in the legend
    label: str | None = None  # the attribute's label, where the layer is exactly that


def options(run: Run) -> list[Any]:
    """The data of a `dmc.Select`."""
    found: list[Any] = [{"value": REGIONS, "label": "Taste regions"}, {"value": NONE, "label": "Users and items"}]
    for side in SIDES:
        choices = [{"value": f"{side}:{title}", "label": title} for title in attributes(run, side)]
        found.append({"group": f"Colour {side} by", "items": choices})
    return found


def chosen(run: Run, colour: str | None) -> tuple[Side, Attribute] | None:
    """The attribute that a colour key names, if this run has it."""
    prefix, _, title = (colour or "").partition(":")
    for side in SIDES:
        if side == prefix and title in attributes(run, side):
            return side, attributes(run, side)[title]
    return None


def region_colour(segment: int) -> str:
    return style.PALETTE[segment % len(style.PALETTE)]


def paint(run: Run, colour: str | None, highlight: str | None = None) -> list[Layer]:
    """Every point, in exactly one layer."""
    if found := chosen(run, colour):
        side, attribute = found
        other = _everyone(run, "items" if side == "users" else "users", BACKDROP)
        if highlight in attribute.labels:
            return [other, *_highlighted(side, attribute, highlight)]
        return [other, *_by_label(side, attribute)]
    if colour == NONE or not run.has(SEGMENTS):
        return [_everyone(run, "users", style.PALETTE[1]), _everyone(run, "items", PLAIN["items"])]
    return [_everyone(run, "users", PLAIN["users"]), *_by_region(run)]


def _everyone(run: Run, side: Side, colour: str) -> Layer:
    return Layer(side, side.capitalize(), colour, np.arange(len(getattr(run.dataset, side))))


def _by_region(run: Run) -> list[Layer]:
    found = segments.of(run)
    regions = [
        Layer("items", name, region_colour(place), np.flatnonzero(found.items == place), listed=False)
        for place, name in enumerate(found.names)
    ]
    unplaced = Layer("items", "In no region", style.GREY, np.flatnonzero(found.items < 0), listed=False)
    key = Layer("items", "Items, by region", PLAIN["items"], np.empty(0, int))
    return [key, unplaced, *regions]


def _highlighted(side: Side, attribute: Attribute, label: str) -> list[Layer]:
    return [
        Layer(side, f"Other {side}", style.GREY, np.flatnonzero(~attribute.mask([label]))),
        Layer(side, label, style.CONTRAST, attribute.rows(label), label=label),
    ]


def _by_label(side: Side, attribute: Attribute) -> list[Layer]:
    """The largest few labels and "Other". A row with several takes its rarest, which says the most about it."""
    count = len(attribute.labels)
    fits = count <= (MOST_SHADES if attribute.ordered else MOST_COLOURS + 1)
    shown = np.arange(count) if fits else np.sort(np.argsort(-attribute.sizes, kind="stable")[:MOST_COLOURS])
    code = np.where(attribute.member.sum(0) > 0, -1, -2)
    for place in shown:
        code[attribute.rows(attribute.labels[place])] = place
    colours = _ramp(len(shown)) if attribute.ordered and count > 2 else style.PALETTE
    rest = [
        Layer(side, f"Other ({count - len(shown):,} more)", style.GREY, np.flatnonzero(code == -1)),
        Layer(side, "Unknown", style.LINE, np.flatnonzero(code == -2)),
    ]
    named = [
        Layer(side, attribute.labels[place], colour, np.flatnonzero(code == place), label=attribute.labels[place])
        for place, colour in zip(shown, colours, strict=False)
    ]
    return [layer for layer in rest if len(layer.rows)] + _interleaved(named)


def _interleaved(layers: list[Layer]) -> list[Layer]:
    """Drawn whole, the last layer would hide the others in a crowd and seem the largest."""
    turns = max(1, LAYERS // len(layers))
    return [replace(layer, rows=layer.rows[turn::turns], listed=turn == 0) for turn in range(turns) for layer in layers]


def _ramp(count: int) -> list[str]:
    stops = np.array([style.channels(colour) for colour in style.RAMP])
    steps = np.linspace(0, len(stops) - 1, count)
    channels = np.column_stack([np.interp(steps, np.arange(len(stops)), channel) for channel in stops.T])
    return ["#" + bytes(colour.tolist()).hex() for colour in channels.round().astype(int)]
