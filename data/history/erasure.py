"""A data set without some of its customers, whose money stays in it as guests'."""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from data.history import interactions, updates
from data.history.dataset import Dataset

USER_TABLES = ("users", "unmapped_users", "left_out_users")


def without(dataset: Dataset, ids: Collection[str]) -> Dataset:
    """
    Everyone else and every product keep their order, so that a map of the data set only loses the erased rows.

    Ratings that carry no money go altogether, and so do the lines of a customer who was left out.
    """
    is_erased = dataset.known("users")["id"].isin(ids).to_numpy()
    mentions = {name: getattr(dataset, name) for name in ("cancelled", "unread")}
    mentions = {
        name: rows.assign(user=rows["user"].mask(rows["user"].isin(ids), "")) for name, rows in mentions.items()
    }
    summary = _scrubbed(dataset.summary, ids) | {"fingerprints": updates.fingerprints(dataset)}
    if not is_erased.any():
        return replace(dataset, summary=summary, **mentions)

    places = np.where(is_erased, -1, np.cumsum(~is_erased) - 1)
    lines, apart = dataset.interactions, dataset.left_out_lines
    theirs = is_erased[lines["user"]]
    guests = dataset.guest_lines
    if dataset.kind == "events" or "spend" in lines:
        guests = interactions.arranged_guests(pd.concat([guests, lines[theirs].drop(columns="user")]))
    was_left_out = np.append(is_erased, False)[apart["user"]] & (apart["user"] >= len(dataset.everyone("users")))
    tables = {name: _without_rows(getattr(dataset, name), ids) for name in (*USER_TABLES, "contacts")}
    tables |= {
        "interactions": _renumbered(lines[~theirs], places),
        "left_out_lines": _renumbered(apart[~was_left_out], places),
        "guest_lines": guests,
    }
    return replace(dataset, summary=summary, **_without_unused_labels(tables), **mentions)


def ids_of(dataset: Dataset, text: str) -> list[str]:
    """The customer who has this id, or else those who have this email."""
    known, contacts = dataset.known("users")["id"], dataset.contacts
    if known.eq(text).any() or dataset.cancelled["user"].eq(text).any():
        return [text]
    emails = pd.concat([known, contacts["email"]]).str.casefold()
    return pd.concat([known, contacts["id"]])[(emails == text.casefold()).to_numpy() & ("@" in text)].tolist()


def mentions_of(words: Collection[str]) -> re.Pattern[str]:
    """Finds any of these ids, names or emails in a text, but not as a part of a longer word or number."""
    alternatives = "|".join(re.escape(word) for word in sorted(words, key=len, reverse=True)) or "(?!)"
    return re.compile(rf"(?<!\w)(?<!\d[.,:-])(?:{alternatives})(?!\w|[.,:-]\d)", re.IGNORECASE)


def _without_rows(table: pd.DataFrame, ids: Collection[str]) -> pd.DataFrame:
    return table[~table["id"].isin(ids)].reset_index(drop=True)


def _renumbered(lines: pd.DataFrame, places: np.ndarray) -> pd.DataFrame:
    return lines.assign(user=interactions.renumbered(lines["user"], places)).reset_index(drop=True)


def _without_unused_labels(tables: dict[str, Any]) -> dict[str, Any]:
    """A category that only an erased customer had, such as their town, would stay in the column's list of labels."""
    for name in tables["users"].select_dtypes("category"):
        holders = [each for each in USER_TABLES if name in tables[each]]
        used = {label for each in holders for label in tables[each][name].dropna().unique()}
        for each in holders:
            column = tables[each][name].astype("category")
            unused = [label for label in column.cat.categories if label not in used]
            tables[each] = tables[each].assign(**{name: column.cat.remove_categories(unused)})
    return tables


def _scrubbed(summary: dict[str, Any], ids: Collection[str]) -> dict[str, Any]:
    """The reader's notes may name a customer, and so may the choices."""
    pattern, summary = mentions_of(ids), dict(summary)
    if "notes" in summary:
        summary["notes"] = [note for note in summary["notes"] if not pattern.search(note)]
    if excluded := summary.get("choices", {}).get("exclude_users"):
        others = [text for text in excluded if not pattern.fullmatch(text)]
        summary["choices"] = summary["choices"] | {"exclude_users": others}
    return summary
