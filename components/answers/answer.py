"""What the page needs of each kind of selection: its panel, and the points that it lights up on the map."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from dash.development.base_component import Component

from data.history.dataset import Side
from data.store.runs import Run
from models.analysis.groups.groups import Outline
from models.analysis.periods import Period
from models.analysis.selection import Selection

Kind = TypeVar("Kind", bound=Selection)


@dataclass(frozen=True)
class Viewing:
    """What an answer may depend on besides the selection."""

    dims: int = 2
    nu: float | None = None
    grow: bool = False
    tab: str = "similar"
    period: Period | None = None
    edit: bool = False  # whether the viewer is an editor


@dataclass(frozen=True)
class Light:
    """Some points, with their entry in the map's key."""

    side: Side
    rows: Any
    colour: str | None  # None keeps the colours that the points have on the map
    key: str
    named: bool = False


@dataclass(frozen=True)
class Lighting:
    lights: Sequence[Light]
    links: Sequence[tuple[int, int]] = ()  # the pairs of items to join
    outlines: Sequence[Outline] = ()
    segments: Sequence[int] = ()  # those that are selected whole
    newcomer: tuple[str, Any] | None = None  # the name and the place of an item that does not exist yet


@dataclass(frozen=True)
class Answer(Generic[Kind]):
    """The handler of one kind of selection."""

    panel: Callable[[Run, Kind, Viewing], list[Component]]
    lights: Callable[[Run, Kind, Viewing], Lighting]
