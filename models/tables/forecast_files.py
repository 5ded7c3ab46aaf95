"""Offers, audiences and customers as files for other programs, with ids as an export has them."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from data.errors import DataError
from data.export import spreadsheets
from data.export.outputs import OutputTable
from data.export.spreadsheets import defused, defused_ids
from data.history.dataset import Dataset
from data.store.runs import Run
from models.analysis.customers import habits, offers
from models.analysis.marketing import campaigns
from models.tables import map_files

ENDINGS = (".csv", ".xlsx", ".parquet")
NAMES = ("user_name", "item_name", "segment")
Campaigns = Mapping[str, Sequence[str]]  # the ids of each one's products


@dataclass(frozen=True, eq=False)
class Audiences:
    """`notes` tell of products that were left out or no longer sell, and of audiences that came out short."""

    table: pd.DataFrame
    notes: list[str]


def output(path: Path, kind: str, inputs: Sequence[Path] = ()) -> OutputTable:
    """Where a table will go, refused now if that is of no known format or would overwrite something."""
    if path.suffix.lower() not in ENDINGS:
        raise DataError(f"Cannot tell what to write in {path}. Choose a name that ends in .csv, .xlsx or .parquet.")
    file = OutputTable(path, kind, inputs)
    file.check()
    return file


def write(file: OutputTable, table: pd.DataFrame) -> None:
    table = table.round({"chance": 7, "revenue": 2, "spend": 2, "expected_spend": 2, "rhythm": 1})
    ending = file.path.suffix.lower()
    if ending == ".csv":
        file.write(map_files.as_csv(table.assign(**{name: _defused(table[name]) for name in NAMES if name in table})))
    elif ending == ".xlsx":
        file.write(spreadsheets.xlsx(table))
    else:
        table.to_parquet(content := io.BytesIO(), index=False)
        file.write(content.getvalue())


def offers_table(run: Run, top: int, *, new_only: bool) -> pd.DataFrame:
    with threadpool_limits(1):  # the blocks of customers already use every core
        found = offers.for_customers(run, np.arange(len(run.dataset.users)), top, new_only=new_only)
    return _labelled(run, found.astype({"chance": float, "kind": "str"}))


def audiences(run: Run, wanted: Campaigns, size: int, *, new_only: bool, control: float, seed: int) -> Audiences:
    rows, ids = product_rows(run.dataset, wanted), run.dataset.items["id"]
    notes = [
        f"{name}: it has no product that is on the map, and so no audience." for name in wanted if name not in rows
    ]
    with threadpool_limits(1):
        plans = list(campaigns.plan_all(run, list(rows.values()), size, new_only=new_only, control=control, seed=seed))
    if short := [name for name, plan in zip(rows, plans, strict=True) if len(plan.audience) < size]:
        notes.append(f"There are fewer than {size:,} prospects for {_some(short)}.")
    if stopped := [
        ids.iat[item] for plan in plans for item in campaigns.unsellable(run, plan.items).get("No longer selling", [])
    ]:
        notes.append(f"No longer selling: {_some(stopped)}.")
    found = pd.concat([plan.audience for plan in plans], ignore_index=True).astype({"chance": float, "revenue": float})
    names = defused_ids(pd.Series(list(rows), dtype="str")).array
    found.insert(0, "campaign", names.repeat([len(plan.audience) for plan in plans]))
    return Audiences(_labelled(run, found), notes)


def customers_table(run: Run) -> pd.DataFrame:
    first = ["segment", "chance", "expected_spend"]
    found = habits.table(run).sort_values(["expected_spend", "chance", "spend"], ascending=False)
    found = found[[*first, *found.columns.drop(first)]].astype({"orders": "Int64", "days_since": "Int64"})
    return _labelled(run, found.rename_axis("user").reset_index())


def product_rows(dataset: Dataset, wanted: Campaigns) -> dict[str, np.ndarray]:
    """Each campaign's products that are on the map. Raises for an id that the data does not have."""
    from data.reading.ids import clean_ids, locate

    given = pd.Series(list(dict.fromkeys(id for ids in wanted.values() for id in ids)), dtype="str")
    known = dataset.everyone("items")["id"]
    places = locate(clean_ids(given), known)
    places = np.where(places >= 0, places, pd.Index(known).get_indexer(given.str.removeprefix("'")))  # as exported
    if (places < 0).any():
        raise DataError(f"The data has no product with the id {_some(list(given[places < 0]))}. Check the spelling.")
    place = dict(zip(given, places, strict=True))
    rows = {name: np.array([place[id] for id in ids if place[id] < len(dataset.items)]) for name, ids in wanted.items()}
    if not any(map(len, rows.values())):
        raise DataError("None of these products is on the map: they are fees, or nobody has kept them.")
    return {name: items for name, items in rows.items() if len(items)}


def read_campaigns(path: Path) -> dict[str, list[str]]:
    """From a table with the columns `campaign` and `item`."""
    from data.choices import Choices
    from data.sources.finding import find_sources

    table = find_sources(path)[0].read(Choices(header="yes"))
    rows = pd.DataFrame({name: table.columns[table.find(name)].cells() for name in ("campaign", "item")})
    if rows.empty or (rows == "").any(axis=None):
        raise DataError(f"{path.name} needs a campaign and an item on every row, and at least one row.")
    return {str(name): list(items) for name, items in rows.groupby("campaign", sort=False)["item"]}


def _labelled(run: Run, table: pd.DataFrame) -> pd.DataFrame:
    """With ids in place of row numbers, and names at the end."""
    for side in ("user", "item"):
        if side in table:
            labels, rows = getattr(run.dataset, f"{side}s"), table[side].to_numpy()
            table[side], table[f"{side}_name"] = defused_ids(labels["id"]).array[rows], labels["name"].array[rows]
    return table


def _defused(text: pd.Series) -> pd.api.extensions.ExtensionArray:
    """Each distinct text is looked at once."""
    codes, distinct = pd.factorize(text, use_na_sentinel=False)
    return defused(pd.Series(distinct)).array[codes]


def _some(names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    return ", ".join(names[:5]) + (f" and {len(names) - 5:,} more" if len(names) > 5 else "")
