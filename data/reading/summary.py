"""What was read, for people and for programs."""

from typing import Any

import numpy as np

from data.dataset import LABELS, Dataset


def as_json(dataset: Dataset) -> dict[str, Any]:
    pairs = dataset.pairs
    facts: dict[str, Any] = {
        "name": dataset.name,
        "kind": dataset.kind,
        "users": len(dataset.users),
        "items": len(dataset.items),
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
    for side, table in (("user", dataset.users), ("item", dataset.items)):
        facts[f"{side}_attributes"] = [heading for heading in table if heading not in LABELS]
    return facts | dataset.summary


def as_text(dataset: Dataset) -> str:
    facts = as_json(dataset)
    lines = [f"{dataset.name}: {facts['users']:,} users, {facts['items']:,} items, {facts['interactions']:,} pairs"]
    if columns := facts.get("columns"):
        lines.append("Columns: " + ", ".join(f"{role.replace('_', ' ')} = {name}" for role, name in columns.items()))
    lines += [*findings(facts), *accounts(facts)]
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
    if "spend" in facts:
        lines.append(f"Spend comes to {facts['spend']:,.2f}, net of returns.")
    if off_map := facts.get("spend_off_map"):
        lines.append(
            f"Customers who kept no product are not on the map. Their lines come to {off_map:,.2f}, and those of the "
            f"rest to {facts['spend'] - off_map:,.2f}."
        )
    if facts.get("dates"):
        lines.append("Dates run from {} to {}.".format(*facts["dates"]))
    lines += [
        f"{match['matched']:,} of {match['of']:,} {match['describes']} were found in {match['table']}."
        for match in facts.get("matches", ())
    ]
    lines += [
        f"{side.capitalize()} attributes: {', '.join(names)}."
        for side in ("user", "item")
        if (names := facts[f"{side}_attributes"])
    ]
    if unused := facts.get("unused_tables"):
        lines.append(f"Not used: {', '.join(unused)}.")
    return lines


def accounts(facts: dict[str, Any]) -> list[str]:
    """The sentence on what became of the rows. Generated data has none."""
    if "rows_read" not in facts:
        return []
    return [
        f"{facts['rows_read']:,} {'cells' if facts['wide'] else 'rows'} read from {', '.join(facts['tables'])}: "
        f"{facts['rows_merged']:,} repeat or return a pair, {facts['rows_skipped']:,} skipped."
    ]


def where(entry: dict[str, Any]) -> str:
    lines = ", ".join(map(str, entry["lines"])) + (", …" if entry["rows"] > len(entry["lines"]) else "")
    return f"{entry['table']}, line{'s' if entry['rows'] > 1 else ''} {lines}"
