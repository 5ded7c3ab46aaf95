"""A data set at one version: who rated or bought what and when, and what is known about them."""

import hashlib
import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
import scipy.sparse as sp

from data.errors import DataError
from data.history import interactions
from data.history.calendar import Calendar, from_lines
from data.history.interactions import TimeLike
from data.history.ratings import Ratings

Kind = Literal["ratings", "events"]
Side = Literal["users", "items"]
SIDES: tuple[Side, Side] = ("users", "items")
LABELS = ["id", "name"]
CORE_TABLES = ("users", "items", "unmapped_users", "unmapped_items", "orders")
OPTIONAL_TABLES = ("contacts", "stock", "left_out_users", "left_out_items")
LINE_TABLES = ("interactions", "guest_lines", "left_out_lines")
TABLES = (*CORE_TABLES, *OPTIONAL_TABLES, "cancelled", *LINE_TABLES)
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


def _no_mentions() -> pd.DataFrame:
    return _no_rows(["order", "user", "item"]).assign(time=np.zeros(0, "datetime64[us]"))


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

    The rest is for updates alone. `left_out_users` and `left_out_items` are numbered on from `everyone`, and wait with
    their `left_out_lines` (where a guest is user -1) until they are let back in. `cancelled` has the rows that the
    files gave as cancelled, and `unread`, which is not stored, those that could not be read. Both have the text ids
    `order`, `user` and `item` ("" where there is none) and a `time`.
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
    left_out_users: pd.DataFrame = field(default_factory=_no_rows)
    left_out_items: pd.DataFrame = field(default_factory=_no_rows)
    left_out_lines: pd.DataFrame = field(default_factory=_no_lines)
    cancelled: pd.DataFrame = field(default_factory=_no_mentions)
    unread: pd.DataFrame = field(default_factory=_no_mentions)

    def __post_init__(self) -> None:
        if self.guest_lines.empty:  # so that it always has the columns of the interactions
            object.__setattr__(self, "guest_lines", self.interactions[:0].drop(columns="user"))
        if self.left_out_lines.empty:
            object.__setattr__(self, "left_out_lines", self.interactions[:0])

    @cached_property
    def key(self) -> str:
        """A hash of the content, whatever it is named and however its files were spelled."""
        digest = hashlib.sha256(json.dumps([self.kind, float(self.like), self.generated, self.fees]).encode())
        optional = [table for name in OPTIONAL_TABLES if len(table := getattr(self, name))]
        for table in (*(getattr(self, name) for name in CORE_TABLES), *optional):
            text = table.to_json(orient="split", index=False, date_format="iso") if len(table) else "-"
            digest.update(text.encode())
        for lines in (self.interactions, *filter(len, (self.guest_lines, self.left_out_lines))):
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
    def has_dates(self) -> bool:
        """Whether its lines can be told apart by their days, as periods, trends and forecasts need."""
        return self.has_history and self.calendar is not None

    @property
    def has_orders(self) -> bool:
        """Whether it is known which lines were bought together, by their order numbers or by their days."""
        return self.has_dates or (self.has_history and len(self.orders) > 0)

    @property
    def shortfall(self) -> str:
        """What it lacks of the money and the dates that its files had, and how to get that. Empty if it has all."""
        had_more = not self.generated and bool({"spend", "time"} & set(self.interactions))
        return NO_HISTORY if had_more and not self.has_history else ""

    @cached_property
    def calendar(self) -> Calendar | None:
        """The days that it covers, without stray dates."""
        return from_lines(self.interactions, self.guest_lines)

    @cached_property
    def period(self) -> tuple[pd.Timestamp, pd.Timestamp] | None:
        """The first and the last time in the calendar."""
        if self.calendar is None:
            return None
        times = [lines["time"] for lines in (self.interactions, self.guest_lines) if len(lines)]
        held = [time[self.calendar.holds(time)] for time in times]
        return min(time.min() for time in held if len(time)), max(time.max() for time in held if len(time))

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

    def known(self, side: Side) -> pd.DataFrame:
        """`everyone`, and then those that are left out."""
        left_out = getattr(self, f"left_out_{side}")
        return stacked(self.everyone(side), left_out) if len(left_out) else self.everyone(side)

    def all_lines(self) -> pd.DataFrame:
        """The customers', the guests' (as user -1) and those that are left out, with row numbers of `known`."""
        lines = interactions.with_guests(self.interactions, self.guest_lines)
        return pd.concat([lines, self.left_out_lines], ignore_index=True) if len(self.left_out_lines) else lines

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
    left_out: Mapping[Side, Collection[str]] | None = None,
    **facts: Any,
) -> Dataset:
    """
    A data set from tables of everyone and everything that is known, and lines that refer to their rows.

    Those with a pair come first, in the same order. `lines` are arranged as interactions, and `guest_lines` may be in
    any order. `contacts` may lack one of its columns. `left_out` has the ids to set apart, with their
    lines. `facts` are the other fields of a `Dataset`.
    """
    guests = _no_lines() if guest_lines is None or guest_lines.empty else interactions.arranged_guests(guest_lines)
    user_is_out = users["id"].isin((left_out or {}).get("users", ())).to_numpy()
    item_is_out = items["id"].isin((left_out or {}).get("items", ())).to_numpy()
    apart = lines[:0]
    if user_is_out.any() or item_is_out.any():
        lines, guests, apart = _set_apart(lines, guests, user_is_out, item_is_out)

    is_fee = items["id"].isin(fees).to_numpy()
    pairs = interactions.merged(lines[~is_fee[lines["item"]]] if fees else lines)
    has_pair = np.bincount(pairs["user"], minlength=len(users)) > 0
    is_sold = np.bincount(pairs["item"], minlength=len(items)) > 0
    user_order = np.lexsort((~has_pair, user_is_out))
    item_order = np.lexsort((~is_sold, is_fee, item_is_out))
    users, items = users.iloc[user_order], items.iloc[item_order]
    return Dataset(
        **_divided("users", users, has_pair[user_order], user_is_out[user_order]),
        **_divided("items", items, ~(is_fee | item_is_out)[item_order], item_is_out[item_order]),
        interactions=_moved(_moved(lines, "user", user_order), "item", item_order),
        guest_lines=_moved(guests, "item", item_order),
        left_out_lines=_moved(_moved(apart, "user", user_order), "item", item_order),
        contacts=_known(contacts, _no_contacts()),
        stock=_known(stock, _no_stock()),
        fees=tuple(sorted(fees)),
        **facts,
    )


def reassemble(dataset: Dataset, tables: Mapping[Side, pd.DataFrame], lines: pd.DataFrame, **changes: Any) -> Dataset:
    """The data set with these tables, and with lines as `all_lines` gives them. `changes` are as for `assemble`."""
    kept = ("name", "kind", "like", "generated", "summary", "orders", "fees", "has_guests", "contacts", "stock")
    facts = {name: getattr(dataset, name) for name in (*kept, "cancelled")}
    facts["left_out"] = {side: getattr(dataset, f"left_out_{side}")["id"] for side in SIDES}
    is_guest = lines["user"].to_numpy() < 0
    arranged = interactions.arranged({str(name): column.to_numpy() for name, column in lines.items()}, ~is_guest)
    guest_lines = lines[is_guest].drop(columns="user")
    return assemble(tables["users"], tables["items"], arranged, guest_lines=guest_lines, **facts | changes)


def _set_apart(
    lines: pd.DataFrame, guests: pd.DataFrame, user_is_out: np.ndarray, item_is_out: np.ndarray
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The customers' lines that stay, the guests' that stay, and the rest."""
    line_is_out, guest_is_out = user_is_out[lines["user"]] | item_is_out[lines["item"]], item_is_out[guests["item"]]
    apart = interactions.with_guests(lines[line_is_out], guests[guest_is_out])
    return lines[~line_is_out].reset_index(drop=True), guests[~guest_is_out].reset_index(drop=True), apart


def _divided(side: Side, table: pd.DataFrame, is_mapped: np.ndarray, is_out: np.ndarray) -> dict[str, Any]:
    parts = {side: is_mapped, f"unmapped_{side}": ~is_mapped & ~is_out, f"left_out_{side}": is_out}
    return {name: table[rows].reset_index(drop=True) for name, rows in parts.items()}


def _moved(lines: pd.DataFrame, column: str, order: np.ndarray) -> pd.DataFrame:
    """The lines, once the table that `column` refers to has been put in this order."""
    if (np.diff(order) > 0).all():
        return lines
    return lines.assign(**{column: interactions.renumbered(lines[column], np.argsort(order))})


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
