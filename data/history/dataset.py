"""A data set at one version: who rated or bought what and when, and what is known about them."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
import scipy.sparse as sp

from data.errors import DataError
from data.history import interactions
from data.history.interactions import TimeLike
from data.history.ratings import Ratings

Kind = Literal["ratings", "events"]
Side = Literal["users", "items"]
SIDES: tuple[Side, Side] = ("users", "items")
LABELS = ["id", "name"]
CORE_TABLES = ("users", "items", "unmapped_users", "unmapped_items", "orders")
TABLES = (*CORE_TABLES, "interactions", "guest_lines", "contacts", "stock")
NO_HISTORY = (
    "This data set was stored without its history: it has only the last date of each pair, and no refunds of what was "
    "returned in full. Import the same files again, and they become its newer version."
)


def _no_rows(columns: Sequence[str] = LABELS) -> pd.DataFrame:
    return pd.DataFrame({name: pd.Series(dtype="str") for name in columns})


def _no_contacts() -> pd.DataFrame:
    return _no_rows(["id", "consent", "email"]).astype({"consent": "boolean"})


def _no_stock() -> pd.DataFrame:
    return _no_rows(["id", "available"]).astype({"available": "boolean"})


def _no_lines() -> pd.DataFrame:
    return pd.DataFrame({"item": np.zeros(0, np.int32)})


@dataclass(frozen=True, eq=False)
class Dataset:
    """
    `users` and `items` have a row for each one on the map: the text columns `id` and `name` (the id where there is no
    name), then attributes. An attribute's dtype gives its kind: categorical (ordered where order matters), float,
    datetime, or object for lists of text.

    `users` are those who have a pair. `items` are all products: first those that have a pair (see `sold`), then the
    rest. `unmapped_users` and `unmapped_items` go on from there, in columns and in row numbers: customers who kept
    nothing or are only listed, and the `fees`, the ids of items that are charged but are no products.

    `interactions` are as `data.history.interactions` describes, and `orders` has the `id` of each order. `guest_lines`
    are the lines that have no customer, with the same columns but for `user`. They count in totals and never make a
    pair. Without `has_guests` they were not stored. Without `has_history`, each line stands for all of a pair's.

    `contacts` has a customer's `id`, `consent` (true, false or missing) and `email` (or missing). `stock` has a
    product's `id` and whether it is `available`. Each has a row only where something is known.
    """

    name: str
    kind: Kind
    like: float
    users: pd.DataFrame
    items: pd.DataFrame
    interactions: pd.DataFrame
    generated: bool = False
    summary: dict[str, Any] = field(default_factory=dict)
    unmapped_users: pd.DataFrame = field(default_factory=_no_rows)
    unmapped_items: pd.DataFrame = field(default_factory=_no_rows)
    orders: pd.DataFrame = field(default_factory=lambda: _no_rows(["id"]))
    fees: tuple[str, ...] = ()
    has_history: bool = True
    guest_lines: pd.DataFrame = field(default_factory=_no_lines)
    has_guests: bool = True
    contacts: pd.DataFrame = field(default_factory=_no_contacts)
    stock: pd.DataFrame = field(default_factory=_no_stock)

    def __post_init__(self) -> None:
        if self.guest_lines.empty:  # so that it always has the columns of the interactions
            object.__setattr__(self, "guest_lines", self.interactions[:0].drop(columns="user"))

    @cached_property
    def key(self) -> str:
        """A hash of the content, whatever it is named and however its files were spelled."""
        digest = hashlib.sha256(json.dumps([self.kind, float(self.like), self.generated, self.fees]).encode())
        optional = [table for table in (self.contacts, self.stock) if len(table)]
        for table in (*(getattr(self, name) for name in CORE_TABLES), *optional):
            text = table.to_json(orient="split", index=False, date_format="iso") if len(table) else "-"
            digest.update(text.encode())
        for lines in (self.interactions, self.guest_lines) if len(self.guest_lines) else (self.interactions,):
            for name, column in lines.items():
                digest.update(str(name).encode())
                digest.update(np.ascontiguousarray(column.to_numpy()).view(np.uint8).data)
        return digest.hexdigest()[:16]

    @cached_property
    def sold(self) -> np.ndarray:
        """(items,): whether any customer has rated or kept it. Sales to guests alone do not count."""
        return np.bincount(self.pairs["item"], minlength=len(self.items)) > 0

    @cached_property
    def declined(self) -> np.ndarray:
        """(users,): who has said that they do not want to be contacted."""
        refusals = self.contacts[~self.contacts["consent"].fillna(True)]
        return self.users["id"].isin(refusals["id"]).to_numpy()

    @cached_property
    def unavailable(self) -> np.ndarray:
        """(items,): what the catalogue gives as out of stock or discontinued."""
        gone = self.stock[~self.stock["available"].fillna(True)]
        return self.items["id"].isin(gone["id"]).to_numpy()

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """A row for each user and item, as `data.interactions.merged` describes."""
        return interactions.merged(self._on_map(self.interactions))

    def pairs_between(self, since: TimeLike | None = None, until: TimeLike | None = None) -> pd.DataFrame:
        """The pairs that follow from the lines from `since` on and before `until` alone, among the same rows."""
        if not self.has_history:
            raise DataError(NO_HISTORY)
        if self.period is None:
            raise DataError(f"{self.name} has no dates. Import files that have a date column.")
        return interactions.merged(self._on_map(interactions.between(self.interactions, since, until)))

    @property
    def lacks_history(self) -> bool:
        """Whether its files had money or dates that only their lines would tell right."""
        return not self.has_history and not self.generated and bool({"spend", "time"} & set(self.interactions))

    @cached_property
    def period(self) -> tuple[pd.Timestamp, pd.Timestamp] | None:
        """The first and the last time."""
        time = self.interactions.get("time")
        return None if time is None or pd.isna(first := time.min()) else (first, time.max())

    @property
    def dates(self) -> list[str] | None:
        """The period's days, as manifests spell them."""
        return [str(end.date()) for end in self.period] if self.period else None

    @cached_property
    def returned(self) -> sp.csr_array:
        """(users, items), 1 where the user has sent any of the item back."""
        amount = next((name for name in ("quantity", "spend") if name in self.interactions), None)
        lines = self._on_map(self.interactions[self.interactions[amount] < 0] if amount else self.interactions[:0])
        places = lines["user"].to_numpy(), lines["item"].to_numpy()
        return sp.csr_array((np.ones(len(lines), bool), places), (len(self.users), len(self.items))).astype(np.float32)

    def everyone(self, side: Side) -> pd.DataFrame:
        """Mapped or not: the table that the row numbers of `interactions` refer to."""
        mapped, unmapped = getattr(self, side), getattr(self, f"unmapped_{side}")
        return stacked(mapped, unmapped) if len(unmapped) else mapped

    def ratings(self, like: float | None = None, pairs: pd.DataFrame | None = None) -> Ratings:
        """All pairs, or these, as models see them. `like` replaces the data set's threshold; every event is a like."""
        events, pairs = self.kind == "events", self.pairs if pairs is None else pairs
        return Ratings(
            user=pairs["user"].to_numpy(np.int32),
            item=pairs["item"].to_numpy(np.int32),
            value=np.ones(len(pairs), np.float32) if events else pairs["value"].to_numpy(np.float32),
            shape=(len(self.users), len(self.items)),
            like=1.0 if events else self.like if like is None else like,
            events=events,
        )

    def _on_map(self, lines: pd.DataFrame) -> pd.DataFrame:
        mapped = (lines["user"] < len(self.users)) & (lines["item"] < len(self.items))
        return lines if mapped.all() else lines[mapped]


def assemble(
    users: pd.DataFrame,
    items: pd.DataFrame,
    lines: pd.DataFrame,
    *,
    fees: tuple[str, ...] = (),
    guest_lines: pd.DataFrame | None = None,
    contacts: pd.DataFrame | None = None,
    stock: pd.DataFrame | None = None,
    **facts: Any,
) -> Dataset:
    """
    A data set from tables of everyone and everything that is known, and lines that refer to their rows.

    Those with a pair come first, in the same order. `lines` are arranged as interactions, and `guest_lines` may be in
    any order. `contacts` may lack one of its columns. `facts` are the other fields of a `Dataset`.
    """
    is_fee = items["id"].isin(fees).to_numpy()
    pairs = interactions.merged(lines[~is_fee[lines["item"]]] if fees else lines)
    has_pair = np.bincount(pairs["user"], minlength=len(users)) > 0
    is_sold = np.bincount(pairs["item"], minlength=len(items)) > 0
    user_order, item_order = np.argsort(~has_pair, kind="stable"), np.lexsort((~is_sold, is_fee))
    guests = _no_lines() if guest_lines is None or guest_lines.empty else interactions.arranged_guests(guest_lines)
    return Dataset(
        users=users[has_pair].reset_index(drop=True),
        unmapped_users=users[~has_pair].reset_index(drop=True),
        items=items.iloc[item_order[~is_fee[item_order]]].reset_index(drop=True),
        unmapped_items=items[is_fee].reset_index(drop=True),
        interactions=_moved(_moved(lines, "user", user_order), "item", item_order),
        guest_lines=_moved(guests, "item", item_order),
        contacts=_known(contacts, _no_contacts()),
        stock=_known(stock, _no_stock()),
        fees=tuple(sorted(fees)),
        **facts,
    )


def _moved(lines: pd.DataFrame, column: str, order: np.ndarray) -> pd.DataFrame:
    """The lines, once the table that `column` refers to has been put in this order."""
    if (np.diff(order) > 0).all():
        return lines
    places = np.argsort(order).astype(np.int32)
    return lines.assign(**{column: places[lines[column].to_numpy()]})


def _known(table: pd.DataFrame | None, empty: pd.DataFrame) -> pd.DataFrame:
    """The rows that say anything, by id, with the columns and types of `empty`."""
    if table is None:
        return empty
    table = table.reindex(columns=empty.columns).astype(empty.dtypes.to_dict())
    return table.dropna(how="all", subset=empty.columns[1:]).sort_values("id", ignore_index=True)


def stacked(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """The rows of two tables of users or of items. Categories stay categories, in the first table's order."""
    shared = [name for name in first.select_dtypes("category") if name in second.select_dtypes("category")]
    labels = {name: dict.fromkeys([*first[name].cat.categories, *second[name].cat.categories]) for name in shared}
    types = {name: pd.CategoricalDtype(list(labels[name]), first[name].cat.ordered) for name in shared}
    return pd.concat([first.astype(types), second.astype(types)], ignore_index=True)
