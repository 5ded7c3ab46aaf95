"""
Campaigns that an editor has saved, and how each turned out.

A record names its products and customers by their ids, so it holds for every version of the data set. Results come from
the current version, whichever run is open, so that an old link does not hide them.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel

from data.errors import NotFound
from data.history import interactions
from data.history.calendar import DAY
from data.history.dataset import Dataset, Side
from data.store.runs import Run
from models.analysis.marketing import control_groups
from models.analysis.selection import Selection
from models.forecast.intervals import Range

DELETED = "This campaign has been deleted."
FEWEST_FOR_HARM = 5  # buyers in the control group. With fewer, the interval lies below zero too often by chance
PRECISE = 0.25  # an interval within this share of the control group's rate, either side of zero, rules out much effect


class Record(BaseModel, frozen=True):
    """
    `since` and `until` are its first and last day, where the data has dates. `members` are the audience, best first,
    with the `control` group. `buyers` and `revenue` are what was expected of them all, where there was a forecast.
    """

    name: str
    since: date | None
    until: date | None
    items: list[str]
    members: list[str]
    control: list[str]
    buyers: Range | None
    revenue: Range | None

    @property
    def mailed(self) -> int:
        return len(self.members) - len(self.control)


class SavedCampaign(Selection):
    """The selection of one, by its id."""

    kind: Literal["saved-campaign"] = "saved-campaign"
    id: str

    def record(self, run: Run) -> Record:
        if self.id not in run.campaigns:
            raise NotFound(DELETED)
        return Record.model_validate(run.campaigns[self.id])


class Status(StrEnum):
    WAITING = "waiting for data"
    RUNNING = "still running"
    FINISHED = "finished"
    INCOMPLETE = "days are missing"
    UNDATED = "no dates"


class Verdict(StrEnum):
    MORE = "more bought"
    FEWER = "fewer bought"
    SAME = "little or no effect"
    TOO_FEW = "too few to tell"
    NO_CONTROL = "no control group"


@dataclass(frozen=True)
class Outcome:
    """What some customers did in a campaign's days: how many bought any of its products, and for how much, net."""

    customers: int
    buyers: int
    revenue: float | None

    @property
    def rate(self) -> float:
        return self.buyers / self.customers


@dataclass(frozen=True)
class Result:
    """`everyone`, `mailed` and `control` are None until the data has some of its days. It reaches `data_until`."""

    record: Record
    status: Status
    data_until: pd.Timestamp | None = None
    everyone: Outcome | None = None
    mailed: Outcome | None = None
    control: Outcome | None = None

    @property
    def lift(self) -> Range | None:
        """The share of the mailed who bought, less the control group's. Looking before the end would find flukes."""
        mailed, control = self.mailed, self.control
        if not (self.status == Status.FINISHED and mailed and control and mailed.customers and control.customers):
            return None
        low, high = control_groups.lift_interval(mailed.buyers, mailed.customers, control.buyers, control.customers)
        return Range(mailed.rate - control.rate, float(low), float(high))

    @property
    def verdict(self) -> Verdict | None:
        if self.status != Status.FINISHED:
            return None
        lift, control = self.lift, self.control
        if lift is None or control is None:
            return Verdict.TOO_FEW if self.record.control else Verdict.NO_CONTROL
        if lift.low > 0:
            return Verdict.MORE
        if lift.high < 0 and control.buyers >= FEWEST_FOR_HARM:
            return Verdict.FEWER
        return Verdict.SAME if max(-lift.low, lift.high) <= PRECISE * control.rate else Verdict.TOO_FEW


def records(run: Run) -> dict[str, Record]:
    """By id, the last to be saved first."""
    return {id: Record.model_validate(saved) for id, saved in reversed(run.campaigns.items())}


def rows(run: Run, side: Side, ids: list[str]) -> np.ndarray:
    """Those of a record's customers or products that this run has, in the same order."""
    found = pd.Index(getattr(run.dataset, side)["id"]).get_indexer(pd.Index(ids, dtype="str"))
    return found[found >= 0]


def results(run: Run, campaigns: Iterable[Record]) -> Iterator[Result]:
    dataset = run.current_dataset() or run.dataset
    calendar = dataset.calendar if dataset.has_dates else None
    users, items = (dataset.everyone(side)["id"] for side in ("users", "items"))
    for record in campaigns:
        if calendar is None or record.since is None or record.until is None:
            yield Result(record, Status.UNDATED)
            continue
        start, end = pd.Timestamp(record.since), pd.Timestamp(record.until) + DAY
        if calendar.end <= start:
            yield Result(record, Status.WAITING, calendar.last)
            continue
        if calendar.first > start or any(gap.start < end and start < gap.end for gap in calendar.gaps):
            status = Status.INCOMPLETE
        else:
            status = Status.RUNNING if calendar.end < end else Status.FINISHED
        lines = dataset.interactions[items.isin(record.items).to_numpy()[dataset.interactions["item"]]]
        lines = interactions.between(lines, start, min(end, calendar.end))
        lines = lines.assign(id=users.array[lines["user"]], bought=_is_bought(run, dataset, lines))
        mailed = list(set(record.members) - set(record.control))
        outcomes = (_outcome(lines, ids) for ids in (record.members, mailed, record.control))
        yield Result(record, status, calendar.last, *outcomes)


def _is_bought(run: Run, dataset: Dataset, lines: pd.DataFrame) -> np.ndarray:
    """For ratings, a like stands for a purchase."""
    if dataset.kind == "events":
        return interactions.is_purchase(lines)
    return lines["rating"].to_numpy() >= run.ratings.like


def _outcome(lines: pd.DataFrame, ids: list[str]) -> Outcome:
    theirs = lines[lines["id"].isin(ids)]
    revenue = float(theirs["spend"].sum()) if "spend" in theirs else None
    return Outcome(len(ids), theirs["id"][theirs["bought"]].nunique(), revenue)
