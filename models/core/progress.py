"""How training tells a progress bar or a page where it is."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Step:
    stage: str  # in plain words
    done: float  # of the whole job, from 0 to 1
    loss: float | None = None


Report = Callable[[Step], None]
Tick = Callable[[float, float | None], None]  # the share of one fit that is done, and its loss where it has one


def silent(*_: object) -> None:
    """Stands in for a `Report` or a `Tick` when nobody is watching."""


def span(tick: Tick, start: float, end: float) -> Tick:
    """A tick for the stretch of a fit from `start` to `end`."""
    return lambda done, loss: tick(start + (end - start) * done, loss)
