"""Which customers and products are left out, and which items are fees: by id, and for the whole history."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from data.errors import DataError
from data.history.dataset import SIDES, Dataset, Side

LISTS = ("exclude_users", "exclude_items", "fees", "not_fees")
OF_ONE_UPDATE = ("include_users", "include_items", "accept")


def revised(
    earlier: Dataset, choices: Mapping[str, Any], tables: Mapping[Side, pd.DataFrame], found_fees: Sequence[str] = ()
) -> tuple[dict[str, Any], tuple[str, ...]]:
    """
    The choices to store, whose lists hold ids, and the ids of all fees.

    `choices` may repeat the earlier ones, and may name things by id or by name, among all that `tables` know.
    `found_fees` are those that the reader took for fees. That guess never changes what is already a product.
    """
    stored = earlier.summary.get("choices", {})

    def held(name: str, side: Side) -> set[str]:
        return {id for text in stored.get(name, ()) for id in _ids(earlier.known(side), text) or [text]}

    def given(name: str, side: Side) -> set[str]:
        repeated = stored.get(name, ()) if name in LISTS else ()
        texts = [text for text in choices.get(name) or () if text not in repeated]
        known = [tables[side], earlier.known(side), pd.DataFrame({"id": sorted(held(f"exclude_{side}", side))})]
        return {id for text in texts for id in _required(known, text)}

    lists = {}
    for side in SIDES:
        before = held(f"exclude_{side}", side) | set(getattr(earlier, f"left_out_{side}")["id"])
        lists[f"exclude_{side}"] = (before | given(f"exclude_{side}", side)) - given(f"include_{side}", side)
    now_fees, now_products = given("fees", "items"), given("not_fees", "items")
    lists["fees"] = (held("fees", "items") | now_fees) - now_products
    lists["not_fees"] = (held("not_fees", "items") - now_fees) | now_products

    guessed = set(earlier.fees) | (set(found_fees) - set(earlier.items["id"][earlier.sold]))
    fees = ((guessed | lists["fees"]) - lists["not_fees"]) & set(tables["items"]["id"])
    others = {name: value for name, value in choices.items() if name not in (*LISTS, *OF_ONE_UPDATE)}
    return others | {name: sorted(ids) for name, ids in lists.items() if ids}, tuple(fees)


def left_out(choices: Mapping[str, Any]) -> dict[Side, Sequence[str]]:
    """The ids, as `assemble` takes them."""
    return {side: choices.get(f"exclude_{side}", ()) for side in SIDES}


def _required(tables: Sequence[pd.DataFrame], text: str) -> list[str]:
    for table in tables:
        if found := _ids(table, text):
            return found
    raise DataError(f"Nothing here is called “{text}”. Give an id or a full name.")


def _ids(table: pd.DataFrame, text: str) -> list[str]:
    """The one with this id, or else all that have this name."""
    text = " ".join(text.split())
    if table["id"].eq(text).any():
        return [text]
    names = table.get("name", table["id"]).astype("str")
    return table["id"][names.str.casefold() == text.casefold()].tolist()
