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
from models.core.cache import per_run
from models.training.artifacts import SEGMENTS
from models.training.stored import stored_segments

REGIONS = "regions"
NONE = "none"
MOST_COLOURS = 8
MOST_SHADES = 16
MOST_TURNS, MOST_LAYERS = 8, 40  # each layer costs time to draw
OTHER, NOT_GIVEN = -1, -2
LEFT_OVER = re.compile(r"others?|misc\.?|miscellaneous", re.IGNORECASE)

PLAIN = {"users": style.PALETTE[1], "items": style.PALETTE[0]}
QUIET, BACKDROP, ABSENT = "#8f9aab", "#cdd3dc", "#e4e8ed"


@dataclass(frozen=True)
class Layer:
    """Points of one side that share a colour."""

    side: Side
    name: str
    colour: str
    rows: np.ndarray
    label: str | None = None  # the attribute's label, where the layer is exactly that
    holders: np.ndarray | None = None  # all rows that have its labels, where some are drawn in another label's colour

    @property
    def size(self) -> int:
        return len(self.rows if self.holders is None else self.holders)

    def among(self, mask: np.ndarray) -> "Layer":
        holders = None if self.holders is None else self.holders[mask[self.holders]]
        return replace(self, rows=self.rows[mask[self.rows]], holders=holders)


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


def paint(
    run: Run, colour: str | None, highlight: str | None = None, *, list_regions: bool = False, lead: Side = "users"
) -> Paint:
    """`list_regions` is for a map on which their names are not written. The `lead` side takes the segments' colours."""
    if by_region(run, colour):
        return _by_region(run, lead, list_regions)
    if not (found := chosen(run, colour)):
        both = [_everyone(run, side, PLAIN[side]) for side in SIDES]
        return Paint(both, both)
    side, attribute = found
    other = _everyone(run, "items", QUIET) if side == "users" else _everyone(run, "users", BACKDROP)
    heading = f"{_noun(run, side).capitalize()} by {attribute.title}"
    if highlight is not None and highlight in attribute.labels:
        picked = Layer(side, highlight, style.CONTRAST, attribute.rows(highlight), highlight)
        rest = Layer(side, f"Other {_noun(run, side)}", style.GREY, np.flatnonzero(~attribute.mask([highlight])))
        return Paint([picked, rest, other], [], (other, rest), (picked,), heading)
    layers = _by_label(side, attribute)
    has_several = attribute.member.sum(axis=0).max() > 1
    note = "One with several counts in each, and takes the rarest's colour" if has_several else ""
    return Paint([*layers, other], layers, (other,), (), heading, note)


def own_colours(run: Run, side: Side, colour: str | None) -> np.ndarray:
    """(rows,): what each point keeps when it is selected. It is its segment's, unless `colour` paints its side."""
    found = chosen(run, colour)
    paints_side = found[0] == side if found else colour == NONE
    return _own_colours(run, side, colour if paints_side else REGIONS)


def drawable(run: Run, *, unsold: bool = False) -> dict[Side, np.ndarray]:
    """Masks of all users, and of the items that have sold or, with `unsold`, of all."""
    return {"users": np.ones(len(run.dataset.users), bool), "items": run.dataset.sold | unsold}


def among(paint: Paint, masks: dict[Side, np.ndarray]) -> Paint:
    """Only the points in these masks are drawn and counted."""

    def kept(layers: Iterable[Layer]) -> list[Layer]:
        return [layer.among(masks[layer.side]) for layer in layers if layer.side in masks]

    beneath, above = tuple(kept(paint.beneath)), tuple(kept(paint.above))
    return replace(paint, legend=kept(paint.legend), mixed=kept(paint.mixed), beneath=beneath, above=above)


def with_unsold(run: Run, paint: Paint) -> Paint:
    """Among quiet items those that have not sold would be lost, so they get a dark layer of their own, on top."""
    if run.dataset.sold.all() or not any(layer.colour == QUIET for layer in paint.beneath):
        return paint
    unsold = Layer("items", "Unsold" if run.ratings.events else "Unrated", style.INK, np.flatnonzero(~run.dataset.sold))
    rest = among(paint, drawable(run))
    return replace(rest, legend=[*rest.legend, unsold], above=(unsold, *rest.above))


def during(paint: Paint, present: dict[Side, np.ndarray], name: str, had: str) -> Paint:
    """Only the points in these masks keep their colour and are counted. `name` is their period's, `had` a verb."""
    names = {"users": "Not active then", "items": f"Not {had} then"}
    absent = [
        Layer(side, names[side], ABSENT, np.flatnonzero(~mask)) for side, mask in present.items() if not mask.all()
    ]
    then = among(paint, present)
    heading = ", ".join(filter(None, (paint.heading, name.replace(" ", "\u00a0"))))
    return replace(then, legend=[*then.legend, *absent], beneath=(*absent, *then.beneath), heading=heading)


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


@per_run
def _own_colours(run: Run, side: Side, colour: str | None) -> np.ndarray:
    inks = np.full(len(getattr(run.dataset, side)), style.MUTED)
    for layer in paint(run, colour, lead=side).mixed:
        if layer.side == side and layer.colour not in (style.GREY, style.LINE):
            inks[layer.rows] = layer.colour
    return inks


def _by_region(run: Run, lead: Side, listed: bool) -> Paint:
    found, inks = stored_segments(run), region_colours(run)
    segment = getattr(found, lead)
    layers = [
        Layer(lead, name, inks[place], np.flatnonzero(segment == place)) for place, name in enumerate(found.names)
    ]
    unplaced = Layer(lead, "In no segment", style.GREY, np.flatnonzero(segment < 0))
    other = _everyone(run, "items", QUIET) if lead == "users" else _everyone(run, "users", BACKDROP)
    everyone = _everyone(run, lead, style.INK)
    if listed:
        return Paint([*layers, other], layers, (other, unplaced), heading=f"{everyone.name} by segment")
    return Paint([everyone, other], layers, (other, unplaced), heading="Coloured by segment")


def _by_label(side: Side, attribute: Attribute) -> list[Layer]:
    """The largest few labels and "Other". A row with several takes its rarest, which says the most about it."""
    labels = attribute.labels
    shown = np.arange(len(labels))
    if len(labels) > (MOST_SHADES if attribute.ordered else MOST_COLOURS + 1):
        largest = np.argsort(-attribute.sizes, kind="stable")[: 2 * MOST_COLOURS]
        shown = np.sort([place for place in largest if not LEFT_OVER.fullmatch(labels[place])][:MOST_COLOURS])
    code = np.where(attribute.member.sum(axis=0) > 0, OTHER, NOT_GIVEN)
    for place in shown:
        code[attribute.rows(labels[place])] = place
    colours = _ramp(len(shown)) if attribute.ordered and len(labels) > 2 else style.PALETTE
    named = [
        Layer(side, labels[place], colour, np.flatnonzero(code == place), labels[place], attribute.rows(labels[place]))
        for place, colour in zip(shown, colours, strict=False)
    ]
    unnamed = np.setdiff1d(np.arange(len(labels)), shown)
    holders = np.unique(attribute.member[unnamed].indices)
    rest = [
        Layer(side, f"Other ({len(unnamed):,} more)", style.GREY, np.flatnonzero(code == OTHER), holders=holders),
        Layer(side, "Not given", style.LINE, np.flatnonzero(code == NOT_GIVEN)),
    ]
    return named + [layer for layer in rest if layer.size]


def _ramp(count: int) -> list[str]:
    stops = np.array([style.channels(colour) for colour in style.RAMP])
    steps = np.linspace(0, len(stops) - 1, count)
    channels = np.column_stack([np.interp(steps, np.arange(len(stops)), channel) for channel in stops.T])
    return ["#" + bytes(colour.tolist()).hex() for colour in channels.round().astype(int)]
