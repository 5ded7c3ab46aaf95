"""What a report opens with: its period and currency, three sentences, and the trends, as far as they may be shared."""

from typing import Any

from components.figures import trends as figures
from components.figures.style import Figure
from data.store.runs import Run
from data.words import count, day, percent, words_for
from models.analysis import periods, sales
from models.analysis.sharing import shared_trends
from models.analysis.sharing.disclosure import Summary
from models.analysis.trends import headlines


def opening(run: Run, summaries: list[Summary]) -> dict[str, Any]:
    """`basis` is one line, and `charts` are by their element's id."""
    table = shared_trends.table(run, summaries) if periods.has_any(run) and summaries else None
    sentences = [] if table is None else headlines.sentences(run, table)
    charts: dict[str, Figure] = {}
    if table is not None and table["active"].notna().any():
        grain, measure = periods.usual_grain(run), next(iter(figures.measures(run)))
        charts = {
            f"trend-{name}": figures.overall(run, table, grain, name) for name in dict.fromkeys([measure, "active"])
        }
        charts["trend-segments"] = figures.by_group(run, table, grain, measure)
    return {"basis": _basis(run), "sentences": sentences or _timeless(run, summaries), "charts": charts}


def _basis(run: Run) -> str:
    period = " to ".join(map(day, run.dataset.period)) if run.dataset.period else "The data has no dates"
    if "spend" not in run.dataset.interactions:
        return f"{period}."
    currency = run.dataset.summary.get("currency") or "the currency of the files, which they do not name"
    return f"{period}. Amounts are in {currency}."


def _timeless(run: Run, summaries: list[Summary]) -> list[str]:
    """Where there are no two whole periods to compare."""
    if len(summaries) < 2:
        return []
    words, users = words_for(run.dataset.kind), sum(each.users for each in summaries)
    largest, smallest = (pick(summaries, key=lambda each: each.users) for pick in (max, min))
    sentences = [
        f"{count(users, words.user)} fall into {len(summaries)} segments by what they {words.liked}.",
        f"The largest is {largest.name}, with {percent(largest.users / users)} of them.",
    ]
    if earners := [each for each in summaries if each.revenue]:
        best = max(earners, key=lambda each: each.revenue or 0)
        return [*sentences, f"{best.name} brings the most revenue: {sales.money(run, best.revenue or 0)}."]
    return [*sentences, f"The smallest is {smallest.name}, with {percent(smallest.users / users)}."]
