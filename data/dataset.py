"""A data set: who rated or bought what, and what is known about them."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from data.ratings import Ratings

Kind = Literal["ratings", "events"]
LABELS = ["id", "name"]


@dataclass(frozen=True, eq=False)
class Dataset:
    """
    `users` and `items` have a row for each one that occurs in `pairs`: the text columns `id` and `name` (the id where
    there is no name), then attributes. An attribute's dtype gives its kind: categorical (ordered where order matters),
    float, datetime, or object for lists of text.

    `pairs` has a row for each distinct pair: `user` and `item` (int32 row numbers) and `value` (float32: the rating,
    or the net quantity of an event), and where the files had them `spend` (float64) and `last` (datetime).
    """

    name: str
    kind: Kind
    like: float
    users: pd.DataFrame
    items: pd.DataFrame
    pairs: pd.DataFrame
    generated: bool = False
    summary: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def key(self) -> str:
        """A hash of the content, whatever it is named and however its files were spelled."""
        digest = hashlib.sha256(json.dumps([self.kind, float(self.like), self.generated]).encode())
        for table in (self.users, self.items):
            digest.update(table.to_json(orient="split", index=False, date_format="iso").encode())
        for name, column in self.pairs.items():
            digest.update(str(name).encode())
            digest.update(np.ascontiguousarray(column.to_numpy()).view(np.uint8).data)
        return digest.hexdigest()[:16]

    def ratings(self, like: float | None = None) -> Ratings:
        """The pairs as models see them. `like` replaces the data set's threshold; every event is a like."""
        events = self.kind == "events"
        return Ratings(
            user=self.pairs["user"].to_numpy(np.int32),
            item=self.pairs["item"].to_numpy(np.int32),
            value=np.ones(len(self.pairs), np.float32) if events else self.pairs["value"].to_numpy(np.float32),
            shape=(len(self.users), len(self.items)),
            like=1.0 if events else self.like if like is None else like,
            events=events,
        )
