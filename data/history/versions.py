"""How newer files relate to a stored version: what they keep of it, and how they differ."""

from dataclasses import replace
from typing import Any

import pandas as pd

from data.choices import NONE
from data.history import attributes, exclusions, interactions
from data.history.dataset import LABELS, SIDES, Dataset, Side, reassemble
from data.words import day, words_for

SAME_PAIRS = 0.95  # enough for the same files, since a later reader may set some rows aside
STRANGERS = 0.5  # with fewer of the ids in common, the user is warned
EXAMPLES = 3


def with_tables_of(earlier: Dataset, dataset: Dataset) -> Dataset:
    """With the earlier customer and product tables, where no new one came and none was refused."""
    choices = dataset.summary.get("choices", {})
    kept = [side for side in listed(earlier) if side not in listed(dataset) and choices.get(side) != NONE]
    dataset = _with_refusals_of(earlier, dataset, keeps_list="users" in kept)
    if not kept:
        return dataset
    tables, lines = {side: dataset.known(side) for side in SIDES}, dataset.all_lines()
    ignored = [name for name in choices.get("ignore", ()) if name not in LABELS]
    changes: dict[str, Any] = {"summary": dataset.summary | {"kept_tables": kept}}
    for side in kept:
        column, given = side.removesuffix("s"), tables[side]
        tables[side] = attributes.joined(earlier.known(side).drop(columns=ignored, errors="ignore"), given)
        lines[column] = interactions.renumbered(lines[column], pd.Index(tables[side]["id"]).get_indexer(given["id"]))
    if "items" in kept:
        changes["stock"] = attributes.joined(earlier.stock, dataset.stock)
    return reassemble(dataset, tables, lines, left_out=exclusions.left_out(choices), **changes)


def _with_refusals_of(earlier: Dataset, dataset: Dataset, keeps_list: bool) -> Dataset:
    """Whoever declined to be contacted has still declined, unless the new files say otherwise."""
    carried = earlier.contacts if keeps_list else earlier.contacts[["id", "consent"]].dropna()
    if carried.empty:
        return dataset
    return replace(dataset, contacts=attributes.joined(carried, dataset.contacts).sort_values("id", ignore_index=True))


def share_kept(earlier: Dataset, dataset: Dataset) -> float:
    """How many of the earlier pairs the data set has too, by their ids."""
    users, items = (pd.Index(getattr(dataset, side)["id"]).get_indexer(getattr(earlier, side)["id"]) for side in SIDES)
    user, item = users[earlier.pairs["user"]], items[earlier.pairs["item"]]
    known = (user >= 0) & (item >= 0)
    common = dataset.ratings().seen[user[known], item[known]].sum(dtype=float) if known.any() else 0
    return float(common / len(earlier.pairs))


def differences(earlier: Dataset, dataset: Dataset) -> pd.DataFrame:
    """The text columns `what`, `before`, `after` and `change`, for the counts, the dates and the ids."""
    both = earlier, dataset
    rows = [
        [noun.capitalize(), *(f"{len(_mapped_ids(each, side)):,}" for each in both), _turnover(earlier, dataset, side)]
        for side, noun in _nouns(dataset).items()
    ]
    rows.append(_amounts("Ratings" if dataset.kind == "ratings" else "Pairs", [len(each.pairs) for each in both]))
    if any("spend" in each.interactions for each in both):
        rows.append(_amounts("Spend", [_spend(each) for each in both]))
    if earlier.period or dataset.period:
        rows.append(["Dates", *(_dates(each) for each in both), ""])
    return pd.DataFrame(rows, columns=["what", "before", "after", "change"])


def cautions(earlier: Dataset, dataset: Dataset) -> list[str]:
    """What suggests that these files are not the whole of the same data."""
    found = []
    if earlier.kind != dataset.kind:
        found.append(f"These files hold {dataset.kind}, and the stored ones {earlier.kind}.")
    if earlier.period and dataset.period and dataset.period[0].date() > earlier.period[0].date():
        found.append(f"These files begin on {day(dataset.period[0])}, so the new version has nothing from before then.")
    for side, noun in _nouns(dataset).items():
        if (known := getattr(dataset, side)["id"].isin(earlier.everyone(side)["id"]).mean()) < STRANGERS:
            found.append(f"Only {known:.0%} of these {noun} have an id that is already stored. Is it the same data?")
    return found


def _nouns(dataset: Dataset) -> dict[Side, str]:
    return {side: getattr(words_for(dataset.kind), side) for side in SIDES}


def listed(dataset: Dataset) -> list[Side]:
    """The sides that have a table of their own."""
    described = [match["describes"] for match in dataset.summary.get("matches", ())]
    return [side for side in SIDES if side in (*described, *dataset.summary.get("kept_tables", ()))]


def _mapped_ids(dataset: Dataset, side: Side) -> pd.Series:
    return dataset.items["id"][dataset.sold] if side == "items" else dataset.users["id"]


def _turnover(earlier: Dataset, dataset: Dataset, side: Side) -> str:
    old, new = _mapped_ids(earlier, side), _mapped_ids(dataset, side)
    changes = {"new": new[~new.isin(old)], "gone": old[~old.isin(new)]}
    told = [
        f"{len(ids):,} {word} ({', '.join(ids[:EXAMPLES])}{', …' if len(ids) > EXAMPLES else ''})"
        for word, ids in changes.items()
        if len(ids)
    ]
    return "; ".join(told) or "The same ids"


def _amounts(what: str, amounts: list[Any]) -> list[str]:
    before, after = amounts
    change = "" if None in amounts else f"{after - before:+,.0f}" if round(after - before) else "No change"
    return [what, *("None" if each is None else f"{each:,.0f}" for each in amounts), change]


def _spend(dataset: Dataset) -> float | None:
    both = dataset.interactions, dataset.guest_lines
    return float(sum(lines["spend"].sum() for lines in both)) if "spend" in dataset.interactions else None


def _dates(dataset: Dataset) -> str:
    return " to ".join(map(day, dataset.period)) if dataset.period else "None"
