"""Tables about groups of users: their members, how two differ, the segments, and how they change over time."""

import pandas as pd

from data.errors import NotFound
from data.history.calendar import Grain
from data.store.runs import Run
from data.words import words_for
from models.analysis import periods, sales
from models.analysis.groups import contrasts, crosstabs, facets
from models.analysis.groups.differences import demographics
from models.analysis.groups.groups import GroupSelection
from models.analysis.trends import changes, growth, segment_table, trends
from models.forecast.config import HORIZON
from models.tables.columns import detail_table, habit_columns, yes_or_no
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
        parts.append(detail_table(run, "users", rows, group=name, **habit_columns(run, rows)))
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
    """The figures of the table of segments, then what sets each apart. What the data cannot tell is left out."""
    words, found, described = words_for(run.dataset.kind), stored_segments(run), contrasts.of_segments(run)
    figures = segment_table.table(run)[: len(found.names)]
    stretches = growth.recent_stretches(run)
    trend = f"trend, {stretches[1].days} against {stretches[0].days}" if stretches else "trend"
    beyond_chance = pd.Series(yes_or_no(figures["trend_direction"] != 0)).where(figures["trend"].notna())
    covers = pd.DataFrame([each or (None, None) for each in found.covers], dtype=float).round(4)
    columns = {
        "segment": found.names,
        words.users: figures["users"],
        f"share of {words.users}": figures["user_share"].round(4),
        "revenue": figures["revenue"].round(2),
        "share of revenue": figures["revenue_share"].round(4),
        "median spend": figures["median_spend"].round(2),
        f"{words.users} who make over half of it": figures["top_spenders"].astype("Int64"),
        trend: figures["trend"].round(4),
        "trend beyond chance": beyond_chance,
        f"expected spend in the next {HORIZON} days": figures["expected_spend"].round(2),
        f"median {sales.last_label(run)}": figures["last"],
        f"share of their {words.pairs} that the name covers": covers[0],
        "the same for everyone else": covers[1],
        "loose": yes_or_no(found.loose),
        "who is in it": ["; ".join(contrasts.trait(*mark) for mark in each.marks) or None for each in described],
        "kinds it prefers": [", ".join(each.preferred[:3]) or None for each in described],
        f"{words.items} it prefers": [
            "; ".join(item.label for item in each.favourites[0]) or None for each in described
        ],
    }
    return Export(pd.DataFrame(columns).dropna(axis=1, how="all"), f"segments {run.dataset.name}")


@on_page("who-buys-what")
def who_buys_what(run: Run, split: str | None) -> Export:
    """The differences beyond chance between the groups of an attribute, which is the first unless one is chosen."""
    words, title = words_for(run.dataset.kind), split or next(iter(facets.by_title(run, "users")), "")
    if title not in demographics(run):
        raise NotFound(f"Choose an attribute of the {words.users} from your files first.")
    tables = {
        f"share of {words.users}": crosstabs.by_segment(run, title),
        f"share of {words.pairs}": crosstabs.by_kind(run, title),
    }
    table = pd.concat([found.findings().assign(measure=measure) for measure, found in tables.items() if found])
    table = table.rename(columns={"column": "segment or category", "usual": "share for everyone"}).round(4)
    return Export(table, f"who {words.like}s what by {title}")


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
