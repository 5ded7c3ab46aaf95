"""How newer files relate to a stored version: what they keep of it, and how they differ."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from data.choices import NONE
from data.history.dataset import LABELS, SIDES, Dataset, Side, assemble, stacked
from data.words import day, words_for

SAME_PAIRS = 0.95  # enough for the same files, since a later reader may set some rows aside
STRANGERS = 0.5  # with fewer of the ids in common, the user is warned
EXAMPLES = 3


def with_tables_of(earlier: Dataset, dataset: Dataset) -> Dataset:
    """With the earlier customer and product tables, where no new one came and none was refused."""
    choices = dataset.summary.get("choices", {})
    kept = [side for side in listed(earlier) if side not in listed(dataset) and choices.get(side) != NONE]
    if not kept:
        return dataset
    tables, lines = {side: dataset.everyone(side) for side in SIDES}, dataset.interactions
    for side in kept:
        old, column = earlier.everyone(side), side.removesuffix("s")
        ignored = [name for name in choices.get("ignore", ()) if name not in LABELS]
        new, tables[side] = tables[side], joined(old.drop(columns=ignored, errors="ignore"), tables[side])
        rows = pd.Index(tables[side]["id"]).get_indexer(new["id"]).astype(np.int32)
        lines = lines.assign(**{column: rows[lines[column].to_numpy()]})
    facts = {name: getattr(dataset, name) for name in ("name", "kind", "like", "generated", "orders", "fees")}
    return replace(
        assemble(tables["users"], tables["items"], lines, **facts), summary=dataset.summary | {"kept_tables": kept}
    )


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
        [noun.capitalize(), *(f"{len(getattr(each, side)):,}" for each in both), _turnover(earlier, dataset, side)]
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


def joined(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """Everyone in either table, as the newer says where it says anything."""
    clashing = [name for name in old if name in new and old[name].dtype.name != new[name].dtype.name]
    both = stacked(old.drop(columns=clashing), new)
    both["name"] = both["name"].mask(both["name"] == both["id"])
    table = both.groupby("id", sort=False).last().reset_index()
    table["name"] = table["name"].fillna(table["id"])
    for name in table.columns[table.dtypes == "object"]:
        table[name] = [[] if value is None else list(value) for value in table[name]]
    return table


def _turnover(earlier: Dataset, dataset: Dataset, side: Side) -> str:
    old, new = getattr(earlier, side)["id"], getattr(dataset, side)["id"]
    changes = {"new": new[~new.isin(old)], "gone": old[~old.isin(new)]}
    told = [
        f"{len(ids):,} {word} ({', '.join(ids[:EXAMPLES])}{', …' * (len(ids) > EXAMPLES)})"
        for word, ids in changes.items()
        if len(ids)
    ]
    return "; ".join(told) or "The same ids"


def _amounts(what: str, amounts: list[Any]) -> list[str]:
    before, after = amounts
    change = "" if None in amounts else f"{after - before:+,.0f}" if round(after - before) else "No change"
    return [what, *("None" if each is None else f"{each:,.0f}" for each in amounts), change]


def _spend(dataset: Dataset) -> float | None:
    return float(dataset.interactions["spend"].sum()) if "spend" in dataset.interactions else None


def _dates(dataset: Dataset) -> str:
    return " to ".join(map(day, dataset.period)) if dataset.period else "None"
