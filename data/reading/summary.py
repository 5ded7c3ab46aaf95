"""What was read, for people and for programs."""

from collections.abc import Mapping
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd

from data.history.dataset import LABELS, SIDES, Dataset
from data.history.interactions import is_purchase
from data.words import clipped, count, day, words_for

EXAMPLES, LINES_TOLD = 4, 3


def as_json(dataset: Dataset) -> dict[str, Any]:
    pairs = dataset.pairs
    facts: dict[str, Any] = {
        "name": dataset.name,
        "kind": dataset.kind,
        "users": len(dataset.users),
        "items": int(dataset.sold.sum()),
        "interactions": len(pairs),
    }
    if dataset.kind == "ratings":
        facts["rating_mean"] = round(float(pairs["value"].to_numpy().mean(dtype=np.float64)), 6)
        facts |= {"like": dataset.like, "likes": int((pairs["value"] >= np.float32(dataset.like)).sum())}
    else:
        facts["quantity"] = round(float(pairs["value"].to_numpy().sum(dtype=np.float64)), 3)
    if "spend" in pairs:
        lines = dataset.interactions
        facts["spend"] = round(float(lines["spend"].sum()), 2)
        facts["spend_off_map"] = round(float(lines["spend"][lines["user"] >= len(dataset.users)].sum()), 2)
        facts["guest_spend"] = round(float(dataset.guest_lines["spend"].sum()), 2) if dataset.has_guests else None
    for side, table in (("user", dataset.users), ("item", dataset.items)):
        facts[f"{side}_attributes"] = [heading for heading in table if heading not in LABELS]
    if dataset.contacts["consent"].count():
        facts["declined"] = int(dataset.declined.sum())
    if dataset.stock["available"].count():
        facts["unavailable"] = int(dataset.unavailable.sum())
    facts["unsold"] = int((~dataset.sold).sum())
    facts["items_left_out"] = dataset.left_out_items["name"].unique().tolist()
    if dataset.fees:
        items = dataset.everyone("items")
        facts["fees"] = items["name"][items["id"].isin(dataset.fees)].unique().tolist()
    if dataset.summary.get("encoding"):
        tables = (table.select_dtypes(["str", "category"]) for table in (dataset.items, dataset.users))
        text = pd.concat([column.dropna().astype("str") for table in tables for _, column in table.items()])
        facts["encoded"] = text[~text.str.isascii()].unique()[:EXAMPLES].tolist()
    return facts | {"examples": _examples(dataset)} | dataset.summary


def _examples(dataset: Dataset) -> list[str]:
    """Three orders, or three users' ratings, in plain words: from the start, the middle and the end."""
    lines, said = dataset.interactions, words_for(dataset.kind)
    users, items = (dataset.everyone(side)["name"] for side in SIDES)
    sample = lines[:: len(lines) // 10_000 + 1]
    sample = sample.sort_values("time", kind="stable") if "time" in lines else sample
    told = []
    for place in sorted({0, len(sample) // 2, len(sample) - 1}) if len(sample) else ():
        first, own = sample.iloc[place : place + 1], lines[lines["user"] == sample["user"].iat[place]]
        for name in {"order", "time"} & set(lines) if dataset.kind == "events" else ():
            own = own[own[name].isin(first[name])]
        own = own.iloc[np.argsort(~is_purchase(own), kind="stable")]
        parts = [_line(line, items.iat[line["item"]]) for line in own[:LINES_TOLD].to_dict("records")]
        parts += [f"and {len(own) - LINES_TOLD:,} more"] if len(own) > LINES_TOLD else []
        line = first.to_dict("records")[0]
        when = f" on {day(line['time'])}" if pd.notna(line.get("time")) and dataset.kind == "events" else ""
        order = f", in order {dataset.orders['id'].iat[line['order']]}" if line.get("order", -1) >= 0 else ""
        verb = "rated" if dataset.kind == "ratings" else "bought" if is_purchase(own).any() else "sent back"
        total = f" In all: {own['spend'].sum():,.2f}." if "spend" in own and len(own) > 1 else ""
        who = f"{said.user.capitalize()} {clipped(users.iat[line['user']], 40)}"
        told.append(f"{who} {verb}{when}{order}: {'; '.join(parts)}.{total}")
    return list(dict.fromkeys(told))


def _line(line: Mapping[Any, Any], name: str) -> str:
    product = f"“{clipped(name, 40)}”"
    if "rating" in line:
        return f"{product} {line['rating']:g}"
    units = f"{line['quantity']:,g} × " if "quantity" in line else ""
    return f"{units}{product} for {line['spend']:,.2f}" if "spend" in line else f"{units}{product}"


def reconciliation(facts: dict[str, Any]) -> list[list[str]]:
    """Rows of a label and an amount, from the total of the files to what customers and guests spent."""
    if not (money := facts.get("reconciliation")):
        return []
    amounts = {"All rows of the newest files" if "update" in facts else "All rows": money["total"]}
    amounts |= {f"Less {what}": -amount for what, amount in money["less"].items()}
    amounts |= {"Customers' spend": money["customers"], "Guests' spend": money["guests"]}
    return [[label, f"{amount + 0.0:,.2f}"] for label, amount in amounts.items()]


def column_uses(facts: dict[str, Any]) -> list[list[str]]:
    """Rows of a table's name, its columns, and what they were taken for. Those that share a use share a row."""
    headings: dict[tuple[str, str], list[str]] = {}
    for entry in facts.get("column_uses", ()):
        headings.setdefault((entry["table"], entry["use"]), []).append(entry["column"])
    return [[table, clipped(", ".join(names), 600), use] for (table, use), names in headings.items()]


def as_text(dataset: Dataset) -> str:
    facts = as_json(dataset)
    said = words_for(dataset.kind)
    counts = f"{facts['users']:,} {said.users}, {facts['items']:,} {said.items}, {facts['interactions']:,} pairs"
    lines = [f"{dataset.name}: {counts}", "", *facts["examples"], ""]
    if money := reconciliation(facts):
        width = max(len(label) for label, _ in money)
        lines += [*(f"{label:{width}}  {amount:>16}" for label, amount in money), ""]
    for table, uses in groupby(column_uses(facts), key=itemgetter(0)):
        lines += [f"Columns of {table}", *(f"  {names}: {use}" for _, names, use in uses), ""]
    lines += [*findings(facts), *accounts(facts)]
    lines += [f"{decoding(facts)} If that is wrong, add --encoding."] if facts.get("encoding") else []
    lines += [f"  {entry['rows']:,} skipped: {entry['reason']} ({where(entry)})" for entry in facts.get("skipped", ())]
    return "\n".join([*lines, *facts.get("notes", ())])


def findings(facts: dict[str, Any]) -> list[str]:
    """Sentences on what the data set holds, from `as_json`."""
    if facts["kind"] == "ratings":
        scale = " from {:g} to {:g}".format(*facts["scale"]) if facts.get("scale") else ""
        share = facts["likes"] / facts["interactions"]
        lines = [
            f"Ratings{scale}, with a mean of {facts['rating_mean']:.2f}.",
            f"A rating of {facts['like']:g} or more counts as a like: {share:.0%} of them.",
        ]
    else:
        lines = ["Purchases or other events, with no ratings: every pair is a like."]
    said, currency = words_for(facts["kind"]), f" {facts.get('currency') or ''}".rstrip()
    if facts.get("export"):
        lines[0] = f"{facts['export']}. Every purchase is a like."
    if "spend" in facts:
        lines.append(f"Spend comes to {facts['spend']:,.2f}{currency}, net of returns.")
    if guest_spend := facts.get("guest_spend"):
        lines.append(f"Guests, whose lines name no customer, spent another {guest_spend:,.2f}{currency}.")
    if off_map := facts.get("spend_off_map"):
        lines.append(
            f"Customers who kept no product are not on the map. Their lines come to {off_map:,.2f}, and those of the "
            f"rest to {facts['spend'] - off_map:,.2f}."
        )
    if facts.get("dates"):
        lines.append("Dates run from {} to {}.".format(*facts["dates"]))
    for match in facts.get("matches", ()):
        what = getattr(said, match["describes"])
        lines.append(f"{match['matched']:,} of {match['of']:,} {what} were found in {match['table']}.")
    lines += _reach(facts)
    lists = {
        "Set aside as fees, which count towards revenue only": facts.get("fees"),
        said.fill("{Items} left out"): facts["items_left_out"],
        said.fill("{Users} left out"): facts.get("choices", {}).get("exclude_users"),
        "Columns left out": facts.get("choices", {}).get("ignore"),
        said.fill("{User} attributes"): facts["user_attributes"],
        said.fill("{Item} attributes"): facts["item_attributes"],
        "Not used": facts.get("unused_tables"),
    }
    return lines + [f"{label}: {', '.join(names)}." for label, names in lists.items() if names]


def _reach(facts: dict[str, Any]) -> list[str]:
    """Sentences on consent and stock, whose counts show if a column was read the wrong way round."""
    said, lines = words_for(facts["kind"]), []
    if "declined" in facts:
        users = f"{facts['declined']:,} of {count(facts['users'], said.user)}"
        lines.append(f"{users} declined marketing, and will be in no audience or list of offers.")
    if "unavailable" in facts:
        lines.append(f"Out of stock or discontinued, and so not offered: {count(facts['unavailable'], said.item)}.")
    if facts["unsold"]:
        had = "kept" if facts["kind"] == "events" else "rated"
        lines.append(f"The data also has {count(facts['unsold'], said.item)} that no {said.user} has {had}.")
    return lines


def decoding(facts: dict[str, Any]) -> str:
    """The sentence on text that was not Unicode."""
    examples = ", ".join(f"“{each}”" for each in facts["encoded"]) or "no change to any name"
    encoding = facts["encoding"].replace("cp", "Windows-")
    return f"Text that is not Unicode was read as {encoding}, which gives {examples}."


def accounts(facts: dict[str, Any]) -> list[str]:
    """The sentence on what became of the rows. Generated data has none."""
    if "rows_read" not in facts:
        return []
    guests = f" or are guests' ({facts['guest_rows']:,})" if facts.get("guest_rows") else ""
    return [
        f"{facts['rows_read']:,} {'cells' if facts['wide'] else 'rows'} read from {', '.join(facts['tables'])}: "
        f"{facts['rows_merged']:,} repeat or return a pair{guests}, {facts['rows_skipped']:,} skipped."
    ]


def where(entry: dict[str, Any]) -> str:
    lines = ", ".join(map(str, entry["lines"])) + (", …" if entry["rows"] > len(entry["lines"]) else "")
    return f"{entry['table']}, line{'s' if entry['rows'] > 1 else ''} {lines}"
