"""Adds newer files to a data set, so that every order counts once, in its newest form."""

from dataclasses import replace

import numpy as np
import pandas as pd

from data.errors import DataError
from data.history import interactions, versions
from data.history.dataset import NO_HISTORY, SIDES, Dataset, assemble

SAME_CUSTOMER = 0.5  # of the order ids that both have. With fewer, each file numbers its orders afresh
MEANINGS = {"time": "dates", "quantity": "quantities", "spend": "prices", "rating": "ratings"}


def appended(earlier: Dataset, newer: Dataset) -> Dataset:
    """
    All that either has, in the same rows as one import of everything would give. `newer` may be a month, or the whole
    history again. Its summary goes along, with an account of the lines under `update`.
    """
    _require_alike(earlier, newer)
    tables = {side: _by_id(versions.joined(earlier.everyone(side), newer.everyone(side))) for side in SIDES}
    orders = _by_id(pd.concat([earlier.orders, newer.orders]).drop_duplicates())
    old, new = (_renumbered(each, tables["users"], tables["items"], orders) for each in (earlier, newer))
    outdated = _outdated(old, new, orders["id"].isin(newer.orders["id"]).to_numpy())
    both = pd.concat([old[~outdated], new], ignore_index=True)
    both = both if len(orders) else both.drop(columns="order")
    lines = interactions.arranged({str(name): column.to_numpy() for name, column in both.items()})
    facts = {name: getattr(earlier, name) for name in ("name", "kind", "like", "generated")}
    fees = {*earlier.fees, *newer.fees} - set(earlier.items["id"])
    dataset = assemble(tables["users"], tables["items"], lines, fees=tuple(fees), orders=orders, **facts)
    account = {"lines_before": len(old), "lines_read": len(new), "lines_replaced": int(outdated.sum())}
    currency = newer.summary.get("currency") or earlier.summary.get("currency")
    summary = {"update": account, "kept_tables": versions.listed(earlier), "dates": dataset.dates, "currency": currency}
    return replace(dataset, summary=newer.summary | summary)


def _require_alike(earlier: Dataset, newer: Dataset) -> None:
    if not earlier.has_history:
        raise DataError(f"Nothing can be added to “{earlier.name}” yet. {NO_HISTORY}")
    instead = "Export the same columns as before, or use “Replace with newer files”."
    for column, meaning in MEANINGS.items():
        if (column in earlier.interactions) != (column in newer.interactions):
            holder = "these files have" if column in newer.interactions else "the stored data has"
            raise DataError(f"Only {holder} {meaning}. {instead}")
    before, now = (each.summary.get("currency") for each in (earlier, newer))
    if before and now and before != now:
        raise DataError(f"The stored amounts are in {before}, and these are in {now}. They cannot be added up.")


def _by_id(table: pd.DataFrame) -> pd.DataFrame:
    """In the reader's order, in which 9 comes before 10."""
    return table.sort_values("id").sort_values("id", key=lambda ids: ids.str.len(), kind="stable", ignore_index=True)


def _renumbered(dataset: Dataset, users: pd.DataFrame, items: pd.DataFrame, orders: pd.DataFrame) -> pd.DataFrame:
    """Its lines, referring to rows of these tables. All have an `order`."""
    lines = dataset.interactions.assign(order=dataset.interactions.get("order", np.int32(-1)))
    own = {"user": dataset.everyone("users"), "item": dataset.everyone("items"), "order": dataset.orders}
    for (name, table), whole in zip(own.items(), (users, items, orders), strict=True):
        places = np.append(pd.Index(whole["id"]).get_indexer(table["id"]), -1).astype(np.int32)
        lines[name] = places[lines[name].to_numpy()]
    return lines


def _outdated(old: pd.DataFrame, new: pd.DataFrame, mentioned: np.ndarray) -> np.ndarray:
    """(old lines,): those that `new` has a newer form of. `mentioned` marks its orders, cancelled ones included."""
    order = old["order"].to_numpy()
    ours, theirs = (lines[lines["order"] >= 0] for lines in (old, new))
    if "rating" in old or not _orders_are_shared(ours, theirs):
        return _repeated(old, new)
    by_order = np.append(mentioned, False)[order] & ~_only_refunded_later(old, theirs)
    by_order[order < 0] = _repeated(old[order < 0], new)
    return by_order | _repeated(old, new[new["order"] < 0])


def _orders_are_shared(ours: pd.DataFrame, theirs: pd.DataFrame) -> bool:
    """Whether an order id means the same in both."""
    before, now = ours.groupby("order")["user"].first().align(theirs.groupby("order")["user"].first(), join="inner")
    return bool(before.empty or (before == now).mean() >= SAME_CUSTOMER)


def _only_refunded_later(old: pd.DataFrame, theirs: pd.DataFrame) -> np.ndarray:
    """(old lines,): where the newer file has nothing of the order but a later refund, the line still stands."""
    orders = theirs.assign(bought=interactions.is_purchase(theirs)).groupby("order")
    refund_only = ~orders["bought"].any().reindex(old["order"], fill_value=True).to_numpy()
    stands = interactions.is_purchase(old)
    if "time" in old:
        stands = stands | (old["time"].to_numpy() < orders["time"].min().reindex(old["order"]).to_numpy())
    return refund_only & stands


def _repeated(old: pd.DataFrame, new: pd.DataFrame) -> np.ndarray:
    """(old lines,): whether `new` has the same customer and product at the same time."""
    if old.empty or new.empty:
        return np.zeros(len(old), bool)
    keys = [name for name in ("user", "item", "time") if name in old]
    return pd.MultiIndex.from_frame(old[keys]).isin(pd.MultiIndex.from_frame(new[keys]))
