"""
What a viewer is looking at, and its spelling in the page's address.

A field of `Link` is all that it takes to declare something that a viewer can choose. It gets a store of its name in the
page, that store's id as `ids.NAME`, a place in the address, and its `Rules` in Python and in `assets/address.js`.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal, get_args
from urllib.parse import parse_qsl, urlencode

from pydantic import Field, ValidationError

from components.figures import colours
from data.history.dataset import Side
from data.store.runs import Run
from models.analysis import periods
from models.analysis.groups import facets
from models.analysis.groups.groups import GroupSelection, PeriodKeys
from models.analysis.marketing.campaign_spec import CampaignSpec
from models.analysis.marketing.idea import IdeaSelection
from models.analysis.marketing.saved_campaigns import SavedCampaign
from models.analysis.selection import (
    ItemSelection,
    Number,
    PointSelection,
    Selection,
    UserSelection,
    Value,
    same_map,
)
from models.core.attributes import current_title
from models.training.artifacts import FIRST
from models.training.registry import METHODS

AnySelection = Annotated[
    ItemSelection | UserSelection | GroupSelection | CampaignSpec | SavedCampaign | IdeaSelection,
    Field(discriminator="kind"),
]
View = Literal["explore", "trends", "compare", "data"]
VIEWS: tuple[str, ...] = get_args(View)
SHORTHANDS = ("item", "user")  # `item=7` stands for the selection of that row


@dataclass(frozen=True)
class Rules:
    """How a field behaves, beyond its type and its default."""

    text: bool = False  # the address holds it as it is, and not as JSON
    fleeting: bool = False  # a change to it alone is no step in the browser's history
    reset_by: tuple[str, ...] = ()  # choosing one of these fields puts it back to its default
    fits: Callable[[Run, Any], bool] | None = None  # given the link: whether the run has what the field refers to
    carried: bool = True  # whether it still holds for a newer version of the data


def _has_selection(run: Run, link: "Link") -> bool:
    return link.selection is None or link.selection.exists(run)


def _has_colour(run: Run, link: "Link") -> bool:
    return link.colour == colours.NONE or colours.chosen(run, link.colour) is not None


def _has_highlight(run: Run, link: "Link") -> bool:
    found = colours.chosen(run, link.colour)
    return found is not None and link.highlight in found[1].labels


def _has_sheet(run: Run, link: "Link") -> bool:
    return link.sheet != "comparison" or isinstance(link.selection, GroupSelection)


def _has_split(run: Run, link: "Link") -> bool:
    return link.split in facets.by_title(run, "users")


def _has_period(run: Run, link: "Link") -> bool:
    return periods.named(run, link.period) is not None


def _has_methods(run: Run, link: "Link") -> bool:
    return set(link.methods) <= set(METHODS)


Ranges = Annotated[list[Number], Field(min_length=4, max_length=4)]  # of x and y, in 2D
Camera = Annotated[list[Number], Field(min_length=9, max_length=9)]  # its eye, centre and up, in 3D


class Link(Value):
    view: Annotated[View, Rules(text=True)] = "explore"
    run: Annotated[str | None, Rules(text=True)] = None
    selection: Annotated[AnySelection | None, Rules(fits=_has_selection)] = None

    # The map
    colour: Annotated[str, Rules(text=True, fits=_has_colour)] = colours.REGIONS
    highlight: Annotated[str | None, Rules(text=True, reset_by=("colour",), fits=_has_highlight)] = None
    dims: Literal[2, 3] = 2
    hidden: Annotated[list[Side], Field(max_length=1)] = []  # noqa: RUF012
    zoom: Annotated[Ranges | Camera | None, Rules(fleeting=True)] = None
    period: Annotated[str | None, Rules(text=True, fits=_has_period)] = None
    unsold: bool = False  # whether products that have never sold are drawn

    # An item's panel
    tab: Annotated[Literal["similar", "basket", "fans"], Rules(text=True)] = "similar"
    nu: Annotated[Number | None, Rules(fleeting=True, reset_by=("selection",), carried=False)] = None
    grow: bool = False
    large: bool = False

    # The wide sheet, and Demographics on it
    sheet: Annotated[Literal["segments", "demographics", "comparison"] | None, Rules(text=True, fits=_has_sheet)] = None
    split: Annotated[str | None, Rules(text=True, fits=_has_split)] = None
    shade: Annotated[Literal["density", "lift"], Rules(text=True)] = "density"
    even: bool = False

    # Trends
    grain: Annotated[Literal["month", "week"] | None, Rules(text=True)] = None
    measure: Annotated[str | None, Rules(text=True)] = None
    between: Annotated[PeriodKeys | None, Rules(reset_by=("grain",), carried=False)] = None

    # Compare
    methods: Annotated[list[str], Rules(fits=_has_methods)] = ["default", "closed-form", "published", "cosine"]  # noqa: RUF012

    # Data
    dataset: Annotated[str | None, Rules(text=True, reset_by=("view",))] = None


RULES = {
    name: next((each for each in field.metadata if isinstance(each, Rules)), Rules())
    for name, field in Link.model_fields.items()
}
DEFAULTS = {name: field.default for name, field in Link.model_fields.items()}


def from_stores(*values: Any) -> Link:
    """From the data of all the fields' stores, in their order."""
    return Link(**dict(zip(RULES, values, strict=True)))


def read_selection(data: Any) -> Selection | None:
    """The value of what the selection's store holds."""
    return Link(selection=data).selection


def encode(link: Link, run: Run | None = None) -> str:
    """A query string that leaves out the defaults. Given the link's run, it outlasts the erasure of other users."""
    if run and isinstance(link.selection, UserSelection):
        link = link.changed(selection=link.selection.lasting(run))
    spelled = {}
    for name, value in link.to_json().items():
        if value != DEFAULTS[name]:
            spelled[name] = value if RULES[name].text else json.dumps(value, separators=(",", ":"), ensure_ascii=False)
    if isinstance(link.selection, PointSelection):
        del spelled["selection"]
        spelled[link.selection.kind] = link.selection.row
    return urlencode(spelled, safe=":,")


def decode(query: str) -> tuple[Link, bool]:
    """The link, and whether all of it could be read. What cannot be read keeps its default."""
    values, whole = {}, True
    for name, text in parse_qsl(query.removeprefix("?"), keep_blank_values=True):
        if name in SHORTHANDS:
            name, text = "selection", f'{{"kind":"{name}","row":{text}}}'
        if name not in RULES:
            continue
        value = json.dumps(text) if RULES[name].text else text
        try:
            values[name] = getattr(Link.model_validate_json(f'{{"{name}":{value}}}', strict=True), name)
        except ValidationError:
            whole = False
    return Link(**values), whole


def upgraded(run: Run, link: Link) -> Link:
    """What an address means today. It may be from an earlier release, or from before a user was erased."""
    side, colon, title = link.colour.partition(":")
    selection = link.selection.upgraded(run) if link.selection else None
    return link.changed(colour=side + colon + current_title(run, title), selection=selection)


def fitted(run: Run, link: Link) -> Link:
    """The link, less whatever this run does not have."""
    for name, rules in RULES.items():
        if rules.fits and getattr(link, name) != DEFAULTS[name] and not rules.fits(run, link):
            link = link.changed(**{name: DEFAULTS[name]})
    return link


def in_newer_run(link: Link, old: Run, new: Run) -> Link:
    """The same view in another run of the data set. A zoom holds only on a map that was carried on."""
    if not all(map(new.has, FIRST)):
        return Link(run=new.key)
    dropped = {name: DEFAULTS[name] for name, rules in RULES.items() if not rules.carried}
    selection = link.selection.in_newer_run(old, new) if link.selection else None
    return link.changed(run=new.key, selection=selection, zoom=link.zoom if same_map(old, new) else None, **dropped)
