"""Tables about groups of users: their members, how two differ, the segments, and how they change over time."""

import pandas as pd

from data.errors import NotFound
from data.history.calendar import Grain
from data.store.runs import Run
from data.words import words_for
from models.analysis import periods, sales
from models.analysis.groups import contrasts
from models.analysis.groups.groups import GroupSelection
from models.analysis.trends import changes, trends
from models.tables.listings import habit_columns, listing
from models.tables.registry import Export, on_page
from models.training.stored import stored_segments


@on_page("members", of=GroupSelection)
def members(run: Run, selection: GroupSelection, period: str | None) -> Export:
    """Those whom the map lights up: with a period, those who were active then."""
    chosen, parts = periods.named(run, period), []
    for group, name in zip(selection.groups, selection.names(run), strict=False):
        rows = group.members(run)
        if chosen:
            rows = rows[periods.active(run, chosen)[rows]]
        parts.append(listing(run, "users", rows, group=name, **habit_columns(run, rows)))
    table, title = pd.concat(parts, ignore_index=True), f"members {selection.title(run)}"
    if "may contact" in table:
        table["may contact"] = table["may contact"].fillna("yes")
    if chosen:
        return Export(table.rename(columns={"revenue": "revenue, whole period"}), f"{title} active {chosen.label}")
    return Export(table, title)


@on_page("differences", of=GroupSelection)
def differences(run: Run, selection: GroupSelection) -> Export:
    contrast, names = contrasts.compare(run, selection.group, selection.versus), selection.names(run)
    words = words_for(run.dataset.kind)
    findings = {
        **contrast.traits,
        f"Share of {words.pairs}": contrast.kinds,
        words.item.capitalize(): [*contrast.favourites[0], *contrast.favourites[1]],
    }
    rows = [
        (
            about,
            finding.label,
            run.dataset.items["id"].iat[finding.row] if finding.row >= 0 else None,
            names[side],
            None if found is contrast.kinds else finding.counts[side],
            finding.totals[side],
            round(finding.shares[side], 4),
        )
        for about, found in findings.items()
        for finding in found
        for side in (0, 1)
        if finding.real
    ]
    table = pd.DataFrame(rows, columns=["about", "what", f"{words.item} id", "group", words.users, "out of", "share"])
    return Export(table.astype({words.users: "Int64"}), f"differences {selection.title(run)}")


@on_page("segments")
def segments(run: Run) -> Export:
    words = words_for(run.dataset.kind)
    rows = [
        {
            "segment": name,
            words.users: contrast.sizes[0],
            "revenue": contrast.sales[0].revenue,
            f"median {sales.last_label(run)}": contrast.sales[0].last,
            "who is in it": "; ".join(contrasts.trait(*mark) for mark in contrast.marks) or None,
            "kinds it prefers": ", ".join(contrast.preferred[:3]) or None,
            f"{words.items} it prefers": "; ".join(each.label for each in contrast.favourites[0]) or None,
        }
        for name, contrast in zip(stored_segments(run).names, contrasts.of_segments(run), strict=True)
    ]
    return Export(pd.DataFrame(rows).dropna(axis=1, how="all").round({"revenue": 2}), f"segments {run.dataset.name}")


@on_page("trends-table")
def over_time(run: Run, grain: Grain | None) -> Export:
    grain = grain or periods.usual_grain(run)
    table = trends.table(run, grain).drop(columns="id").rename(columns={"partial": "part period"})
    return Export(table, f"trends by {grain} {run.dataset.name}")


@on_page("trends-changes")
def what_changed(run: Run, grain: Grain | None, between: list[str] | None) -> Export:
    compared = periods.comparison(run, periods.chosen_keys(run, grain or periods.usual_grain(run), between))
    if compared is None:
        raise NotFound("Choose two different periods first.")
    table = changes.table(run, compared).replace({"about": {"item": words_for(run.dataset.kind).item}})
    return Export(table, f"changes {compared.first.name} to {compared.second.name}")
