"""What a viewer has selected, as typed values. Their JSON is in links, whose spelling must go on being read."""

from bisect import bisect
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field

from data.history.dataset import Side
from data.store.runs import Run, original_rows
from data.words import words_for

Row = Annotated[int, Field(ge=0)]
Number = Annotated[float, Field(gt=-1e12, lt=1e12)]


class Value(BaseModel):
    """Something that a viewer has chosen. It is checked when it is made, and never changes."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json")

    def changed(self, **fields: Any) -> Self:
        """A copy with these fields, which are checked too."""
        return self.model_validate(dict(self) | fields)


class Reference(Value):
    """A value that refers to a run's users, items or segments."""

    def exists(self, run: Run) -> bool:
        """Whether the run has all that this refers to."""
        return True

    def in_newer_run(self, old: Run, new: Run) -> Self | None:
        """The same in another run of the data set, which numbers its rows differently. None if it is not there."""
        return self

    def upgraded(self, run: Run) -> Self:
        """What it means today, if it was read from an address, which may be old."""
        return self


class Selection(Reference):
    """What the panel beside the map is about. Each kind has a handler in `components/answers/kinds.py`."""

    model_config = ConfigDict(extra="ignore")

    kind: str


class PointSelection(Selection):
    """One point of the map, by its row in the table of users or items."""

    side: ClassVar[Side]
    row: Row

    def exists(self, run: Run) -> bool:
        return self.row < len(getattr(run.dataset, self.side))

    def in_newer_run(self, old: Run, new: Run) -> Self | None:
        rows = rows_in_newer_run(self.side, [self.row], old, new)
        return self.changed(row=rows[0]) if rows else None

    def name(self, run: Run) -> str:
        return getattr(run.dataset, self.side)["name"].iat[self.row]

    def title(self, run: Run) -> str:
        id = getattr(run.dataset, self.side)["id"].iat[self.row]
        return titled(self.name(run), id, getattr(words_for(run.dataset.kind), self.kind))


class ItemSelection(PointSelection):
    side = "items"
    kind: Literal["item"] = "item"


class UserSelection(PointSelection):
    side = "users"
    kind: Literal["user"] = "user"

    def lasting(self, run: Run) -> Self:
        """For an address: by the row that the user had before anyone was erased, which closes up the rows."""
        return self.changed(row=int(original_rows(run.erased_rows, np.array(self.row))))

    def upgraded(self, run: Run) -> Self:
        """Undoes `lasting`. One who has been erased gets a row that does not exist."""
        if self.row in run.erased_rows:
            return self.changed(row=len(run.dataset.users))
        return self.changed(row=self.row - bisect(run.erased_rows, self.row))


def titled(name: str, id: str, noun: str) -> str:
    """The name, and where that is only an id that begins with a digit, what it is the id of: "User 196"."""
    return f"{noun.capitalize()} {name}" if name == id and name[:1].isdigit() else name


def point(side: Side, row: int) -> PointSelection:
    return UserSelection(row=row) if side == "users" else ItemSelection(row=row)


def rows_in_newer_run(side: Side, rows: list[int], old: Run, new: Run) -> list[int]:
    """Users and items go by their ids. Those that the newer run lacks are left out."""
    wanted = getattr(old.dataset, side)["id"].iloc[rows]
    found = pd.Index(getattr(new.dataset, side)["id"]).get_indexer(wanted)
    return found[found >= 0].tolist()


def same_map(old: Run, new: Run) -> bool:
    """Whether the newer run's map was carried on from the older one's, so that a place means the same on both."""
    parent = new.parent() if new.incremental else None
    return parent is not None and (parent.key == old.key or same_map(old, parent))
