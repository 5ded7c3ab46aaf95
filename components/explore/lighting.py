"""Which points a selection lights up on the map, and which it joins."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from components.answers.item import TOGETHER
from components.answers.user import OFFERS
from components.figures import style
from components.figures.marks import focus, lines, lit
from data.history.dataset import Side
from data.store.runs import Run
from data.words import clipped, words_for
from models.analysis import periods
from models.analysis.customers import offers
from models.analysis.groups import groups
from models.analysis.items import baskets, histories, similar
from models.analysis.marketing import campaign_spec
from models.analysis.periods import Period
from models.analysis.trends import period_activity
from models.embeddings.embedding import Embedding

FURTHER = style.PALETTE[2]
PALE = "#93a3e8"
MOST_NAMED = 30


@dataclass(frozen=True)
class _Light:
    side: Side
    rows: Any
    colour: str
    key: str
    named: bool = False


Lights = tuple[list[_Light], list[tuple[int, int]]]  # and the pairs of items to join


def marks(
    run: Run,
    embedding: Embedding,
    selection: dict[str, Any],
    *,
    nu: float | None = None,
    grow: bool = False,
    tab: str = "similar",
    period: Period | None = None,
) -> dict[str, Any]:
    match selection["kind"]:
        case "item" if period:
            lights, links = _sold(run, selection["row"], period)
        case "item" if tab == "basket":
            lights, links = _basket(run, selection["row"])
        case "item" if tab == "fans":
            lights, links = _fans(run, selection["row"])
        case "item":
            lights, links = _similar(run, selection["row"], nu, grow)
        case "user":
            lights, links = _user(run, selection["row"])
        case "campaign":
            lights, links = _campaign(run, selection)
        case _:
            lights, links = _groups(run, selection, period)
    dims = embedding.items.shape[1]
    areas = [selection.get(name) or {} for name in ("group", "versus", "area")]
    return {
        "dims": dims,
        "focus": focus(run, embedding, selection),
        "groups": [
            lit(run, embedding, each.side, np.asarray(each.rows, int), each.colour, each.key, named=each.named)
            for each in lights
            if len(each.rows)
        ],
        "links": lines(embedding.items, np.array(links)),
        "outlines": [area["outline"] for area in areas if "outline" in area and dims == 2],
    }


def _similar(run: Run, row: int, nu: float | None, grow: bool) -> Lights:
    rows, key = similar.passing(run, row, nu)[0], f"Similar {words_for(run.dataset.kind).items}"
    tree = similar.further(run, row, nu) if grow else {}
    onward = [(branch, twig) for branch, twigs in tree.items() for twig in twigs]
    further = _Light("items", [twig for _, twig in onward], FURTHER, "Similar to those", named=True)
    return [_Light("items", rows, style.ACCENT, key, named=True), further], [(row, other) for other in rows] + onward


def _sold(run: Run, row: int, period: Period) -> Lights:
    key = f"{'Bought' if run.ratings.events else 'Rated'} it, {period.label}"
    return [_Light("users", period_activity.buyers_of(run, period, row), style.ACCENT, key)], []


def _basket(run: Run, row: int) -> Lights:
    rows = baskets.together(run, row, TOGETHER)["item"] if baskets.unit(run) else []
    return [_Light("items", rows, style.ACCENT, "Bought with it", named=True)], [(row, other) for other in rows]


def _fans(run: Run, row: int) -> Lights:
    fans, campaign = (
        words_for(run.dataset.kind).fans,
        campaign_spec.plan(run, campaign_spec.start(run, [row], new_only=True)),
    )
    return [
        _Light("users", campaign.audience["user"] if campaign else [], FURTHER, f"Likeliest new {fans}"),
        _Light("users", histories.row_of(run.ratings.fans, row), style.ACCENT, f"Its {fans}"),
    ], []


def _user(run: Run, row: int) -> Lights:
    found, words = offers.for_customer(run, row, OFFERS), words_for(run.dataset.kind)
    due, led = found["item"][found["kind"] == offers.DUE], found[found["because"] >= 0]
    reasons = led["because"][~led["because"].isin(due)].unique()
    others = np.setdiff1d(histories.row_of(run.ratings.likes, row), np.r_[due, reasons])
    return [
        _Light("items", found["item"][found["kind"] == offers.NEW], FURTHER, offers.NEW.capitalize(), named=True),
        _Light("items", due, style.PALETTE[7], offers.DUE.capitalize(), named=True),
        _Light("items", reasons, style.ACCENT, words.fill("{Pairs} that lead to an offer"), named=True),
        _Light("items", others, PALE, f"Other {words.pairs}"),
    ], list(zip(led["because"], led["item"], strict=True))


def _campaign(run: Run, spec: dict[str, Any]) -> Lights:
    products, campaign = campaign_spec.products(run, spec), campaign_spec.plan(run, spec)
    key = f"The campaign's {words_for(run.dataset.kind).items}"
    return [
        _Light("items", products, style.CONTRAST, key, named=len(products) <= MOST_NAMED),
        _Light("users", campaign.audience["user"] if campaign else [], style.ACCENT, "Its audience"),
    ], []


def _groups(run: Run, selection: dict[str, Any], period: Period | None) -> Lights:
    chosen = selection["group"], selection.get("versus")
    named = zip(chosen, groups.names(run, *chosen), (style.ACCENT, style.CONTRAST), strict=True)
    active, when = (periods.active(run, period), ", active then") if period else (True, "")
    return [
        _Light("users", np.flatnonzero(groups.mask(run, each) & active), colour, clipped(name, 50) + when)
        for each, name, colour in named
        if each
    ], []
