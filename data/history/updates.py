"""Adds newer files to a data set, so that every order counts once, in its newest form."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from data.errors import DataError
from data.history import attributes, exclusions, interactions, newer, versions
from data.history.dataset import NO_HISTORY, SIDES, Dataset, Side, reassemble

MEANINGS = {"quantity": "quantities", "spend": "prices", "rating": "ratings"}
IDS = ("order", "user", "item")


class Update:
    """
    What adding the data set `files` to `earlier` comes to. They may be a day, or the whole history again.

    `old` and `new` are the lines of each, with -1 for a guest or no order, and with row numbers of the shared `tables`.
    """

    def __init__(self, earlier: Dataset, files: Dataset) -> None:
        _require_alike(earlier, files)
        self.earlier, self.files = earlier, files
        self.seen = fingerprints(earlier)
        self.is_repeat = fingerprints(files)[-1] in self.seen

    @cached_property
    def dataset(self) -> Dataset:
        """In the rows that one import of everything would give, or `earlier` itself if nothing changes."""
        earlier, files = self.earlier, self.files
        choices, fees = exclusions.revised(earlier, files.summary.get("choices", {}), self.tables, files.fees)
        orders, lines = _with_used_orders(self._orders, self.lines)
        dataset = reassemble(
            earlier,
            self.tables,
            lines,
            orders=orders,
            fees=fees,
            left_out=exclusions.left_out(choices),
            contacts=self._contacts(),
            stock=attributes.joined(earlier.stock, files.stock, newer_wins=self._is_newer_on("items")),
            cancelled=self._cancellations(),
            has_guests=earlier.has_guests or self._brings_all_guests,
        )
        if self._changes_nothing(dataset):
            return earlier
        summary: dict[str, Any] = {
            "choices": choices,
            "update": self._account(),
            "fingerprints": self.seen if self.is_repeat else [*self.seen, fingerprints(files)[-1]],
            "kept_tables": versions.listed(earlier),
            "dates": dataset.dates,
            "currency": files.summary.get("currency") or earlier.summary.get("currency"),
        }
        if not dataset.has_guests:
            summary["without_guests"] = self._days_without_guests
        return replace(dataset, summary=files.summary | summary)

    @cached_property
    def tables(self) -> dict[Side, pd.DataFrame]:
        tables = {}
        for side in SIDES:
            filled = attributes.joined(self.earlier.known(side), self.files.known(side), newer_wins=False)
            tables[side] = _by_id(attributes.joined(filled, self._news(side)) if self._is_newer_on(side) else filled)
        return tables

    @cached_property
    def old(self) -> pd.DataFrame:
        return self._aligned(self.earlier)

    @cached_property
    def new(self) -> pd.DataFrame:
        """Less what is already known to be outdated. A `spend` of NaN is a price that is missing."""
        lines = self._offered[~self.revived]
        if "spend" in lines and len(self.files.unread):
            is_unpriced = (lines["spend"] == 0) & _are_among(lines, self._coded(self.files.unread))
            lines = lines.assign(spend=lines["spend"].mask(is_unpriced))
        return lines.reset_index(drop=True)

    @cached_property
    def revived(self) -> np.ndarray:
        """Which of the files' lines were cancelled since. Only files that reach later can bring an order back."""
        lines = self._offered
        if self.earlier.cancelled.empty or self._lead > 0:
            return np.zeros(len(lines), bool)
        can_be_told = (lines["order"].to_numpy() >= 0) | ("time" in lines)
        return can_be_told & _are_among(lines, self._coded(self.earlier.cancelled))

    @cached_property
    def verdict(self) -> newer.Verdict:
        marked = {"cancelled": self.files.cancelled, "unread": self.files.unread}
        rows = [self._coded(table).assign(**{mark: True}) for mark, table in marked.items() if not self.is_repeat]
        new = pd.concat([self.new, *rows], ignore_index=True)
        marks = {mark: new[mark].notna() if mark in new else False for mark in marked}
        verdict = newer.compare(self.old, new.assign(**marks))
        outdated = verdict.outdated & (verdict.cancelled | ~self._refunded_since)
        return newer.Verdict(outdated, verdict.cancelled, verdict.redundant[: len(self.new)])

    @cached_property
    def added(self) -> pd.DataFrame:
        return self.new[~self.verdict.redundant]

    @cached_property
    def lines(self) -> pd.DataFrame:
        added = self.added.fillna({"spend": 0.0})
        return pd.concat([self.old[~self.verdict.outdated], added], ignore_index=True)

    @cached_property
    def _offered(self) -> pd.DataFrame:
        lines = self._aligned(self.files).reindex(columns=self.old.columns).astype(self.old.dtypes.to_dict())
        return lines[:0] if self.is_repeat else lines

    @cached_property
    def _orders(self) -> pd.DataFrame:
        return _by_id(pd.concat([self.earlier.orders, self.files.orders]).drop_duplicates())

    @cached_property
    def _ids(self) -> dict[str, pd.Index]:
        tables = self._orders, self.tables["users"], self.tables["items"]
        return {name: pd.Index(table["id"]) for name, table in zip(IDS, tables, strict=True)}

    @cached_property
    def _lead(self) -> int:
        """1 if the files reach later than what is stored, -1 if they end before it, and else 0."""
        if not (self.earlier.period and self.files.period):
            return 0
        ours, theirs = self.earlier.period[1], self.files.period[1]
        return int(theirs > ours) - int(theirs < ours)

    @property
    def _days_without_guests(self) -> list[str] | None:
        """The first and the last. Whatever is added to data that was stored without its guests comes with them."""
        return self.earlier.summary.get("without_guests") or self.earlier.dates

    @property
    def _brings_all_guests(self) -> bool:
        if (lacking := self._days_without_guests) and (given := self.files.dates):
            return given[0] <= lacking[0] and given[1] >= lacking[1]
        return bool(self.verdict.outdated.mean() >= versions.SAME_PAIRS)

    @property
    def _refunded_since(self) -> np.ndarray:
        """(old,): returns that an export from before them could not know of."""
        if self._lead >= 0:
            return np.zeros(len(self.old), bool)
        known_returns = self.new["order"][~interactions.is_purchase(self.new.fillna({"spend": 0.0}))]
        order = self.old["order"]
        return ~interactions.is_purchase(self.old) & ((order >= 0) & ~order.isin(known_returns)).to_numpy()

    def _is_newer_on(self, side: Side) -> bool:
        """Whether the files' word on customers or products goes before the stored. An older export's does not."""
        if self.is_repeat and fingerprints(self.files)[-1] != self.seen[-1]:
            return False
        return self._lead >= 0 or side in versions.listed(self.files)

    def _news(self, side: Side) -> pd.DataFrame:
        """
        The files' values that replace stored ones. Without a catalogue, those of products come from the lines. A note
        on stock such as "damaged" is then no name, and one day's price is not the usual one.
        """
        earlier, files = self.earlier, self.files
        if side == "users" or side in versions.listed(files):
            return files.known(side)
        sold = files.items[files.sold]
        has_more_lines = _line_counts(files, sold["id"]) >= _line_counts(earlier, sold["id"])
        return sold.assign(**{str(name): sold[name].where(has_more_lines) for name in sold.select_dtypes("number")})

    def _contacts(self) -> pd.DataFrame:
        """A list that comes with older orders may be old too, so it never lifts a refusal."""
        stored, given = self.earlier.contacts, self.files.contacts
        if self._lead < 0:
            refused = stored["id"][~stored["consent"].fillna(True)]
            given = given.assign(consent=given["consent"].mask(given["id"].isin(refused)))
        return attributes.joined(stored, given, newer_wins=self._is_newer_on("users"))

    def _cancellations(self) -> pd.DataFrame:
        """All that was ever cancelled and has not come back."""
        removed = self.old[self.verdict.cancelled]
        ids = {name: np.append(self._ids[name].to_numpy(), "")[removed[name]] for name in IDS}
        lost = pd.DataFrame(ids, dtype="str").assign(time=removed["time"].to_numpy() if "time" in removed else pd.NaT)
        parts = [self.earlier.cancelled, *filter(len, (self.files.cancelled, lost))]
        table = pd.concat(parts).astype({"time": "datetime64[us]"}).drop_duplicates(ignore_index=True)
        return table[~_are_among(self._coded(table), self.lines)].reset_index(drop=True) if len(table) else table

    def _changes_nothing(self, dataset: Dataset) -> bool:
        """What lines say in passing, such as a product's usual price, is no news."""
        earlier = self.earlier
        if len(self.lines) != len(self.old) or _digest(self.lines) != _digest(self.old):
            return False
        in_passing = {
            side: self.tables[side] if side not in versions.listed(self.files) else _by_id(earlier.known(side))
            for side in SIDES
        }
        if any(len(in_passing[side]) != len(self.tables[side]) for side in SIDES):
            return False
        orders, lines = _with_used_orders(self._orders, self.old)
        as_it_was = reassemble(earlier, in_passing, lines, orders=orders)
        return as_it_was.key == dataset.key and earlier.has_guests == dataset.has_guests

    def _account(self) -> dict[str, Any]:
        counts = {
            "lines_before": len(self.old),
            "lines_read": len(self.added),
            "lines_replaced": (self.verdict.outdated & ~self.verdict.cancelled).sum(),
            "lines_cancelled": self.verdict.cancelled.sum(),
        }
        return {name: int(number) for name, number in counts.items()}

    def _aligned(self, dataset: Dataset) -> pd.DataFrame:
        lines = dataset.all_lines()
        lines = lines.assign(order=lines.get("order", np.int32(-1)))
        own = dataset.orders, dataset.known("users"), dataset.known("items")
        places = {name: self._ids[name].get_indexer(table["id"]) for name, table in zip(IDS, own, strict=True)}
        return lines.assign(**{name: interactions.renumbered(lines[name], places[name]) for name in IDS})

    def _coded(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Cancelled or unread rows, with row numbers for their ids. An id that no table has matches no line."""
        coded = {}
        for name, ids in self._ids.items():
            places = ids.get_indexer(rows[name])
            coded[name] = np.where((places < 0) & (rows[name] != ""), len(ids), places).astype(np.int32)
        times = {"time": rows["time"].to_numpy("datetime64[us]")} if "time" in self.old else {}
        return pd.DataFrame(coded | times)


def revise(earlier: Dataset, choices: Mapping[str, Any]) -> Dataset:
    """With more or fewer customers and products left out or counted as fees, and no new line."""
    summary: dict[str, Any] = earlier.summary | {
        "choices": earlier.summary.get("choices", {}) | dict(choices),
        "matches": [],
    }
    nothing = earlier.users[:0], earlier.items[:0], earlier.interactions[:0]
    no_files = Dataset(earlier.name, earlier.kind, earlier.like, *nothing, summary=summary)
    no_files.summary["fingerprints"] = fingerprints(earlier)  # as if the last lines came again
    dataset = Update(earlier, no_files).dataset
    dataset.summary["matches"] = earlier.summary.get("matches", [])
    return dataset


def fingerprints(dataset: Dataset) -> list[str]:
    """A hash of the lines of each import and update that made it, oldest first. It tells files that come again."""
    if "fingerprints" in dataset.summary:
        return dataset.summary["fingerprints"]
    lines = dataset.all_lines()
    tables = dataset.orders, dataset.known("users"), dataset.known("items")
    for name, table in zip(IDS, tables, strict=True):
        if name in lines:
            lines[name] = np.append(pd.util.hash_array(table["id"].to_numpy()), np.uint64(0))[lines[name]]
    content = [_digest(lines), _digest(dataset.cancelled)]
    return [hashlib.sha256(str(content).encode()).hexdigest()[:16]]


def _require_alike(earlier: Dataset, files: Dataset) -> None:
    if not earlier.has_history:
        raise DataError(f"Nothing can be added to “{earlier.name}” yet. {NO_HISTORY}")
    stored, given = set(earlier.interactions), set(files.interactions)
    meanings = MEANINGS | ({"time": "dates"} if "time" in given else {})  # files without dates get a question
    for column, meaning in meanings.items():
        if (column in stored) != (column in given):
            holder = "these files have" if column in given else "the stored data has"
            instead = "Export the same columns as before, or use “Replace with newer files”."
            raise DataError(f"Only {holder} {meaning}. {instead}")
    before, now = (each.summary.get("currency") for each in (earlier, files))
    if before and now and before != now:
        raise DataError(f"The stored amounts are in {before}, and these are in {now}. They cannot be added up.")


def _line_counts(dataset: Dataset, item_ids: pd.Series) -> np.ndarray:
    """How many customers' lines each of these products has."""
    counts = np.bincount(dataset.interactions["item"], minlength=len(dataset.everyone("items")) + 1)
    return counts[pd.Index(dataset.everyone("items")["id"]).get_indexer(item_ids)]


def _by_id(table: pd.DataFrame) -> pd.DataFrame:
    """In the reader's order, in which 9 comes before 10."""
    return table.sort_values("id").sort_values("id", key=lambda ids: ids.str.len(), kind="stable", ignore_index=True)


def _with_used_orders(orders: pd.DataFrame, lines: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The orders that still have a line, and the lines as they then refer to them."""
    if orders.empty:
        return orders, lines.drop(columns="order")
    is_used = np.bincount(lines["order"] + 1, minlength=len(orders) + 1)[1:] > 0
    order = interactions.renumbered(lines["order"], np.cumsum(is_used) - 1)
    return orders[is_used].reset_index(drop=True), lines.assign(order=order)


def _are_among(lines: pd.DataFrame, others: pd.DataFrame) -> np.ndarray:
    """(lines,): whether any of the others has the same order, customer, product and time."""
    keys = [name for name in (*IDS, "time") if name in lines]
    return np.array(interactions.hashed(lines[keys]).isin(interactions.hashed(others[keys])))


def _digest(rows: pd.DataFrame) -> int:
    """The same for the same rows in any order."""
    return int(interactions.hashed(rows).to_numpy().sum())
