"""What a report opens with: its period and currency, three sentences, and what its sums leave out."""

import pandas as pd

from data.store.runs import Run
from data.words import count, day, percent, words_for
from models.analysis import periods, sales
from models.analysis.sharing import shared_trends
from models.analysis.sharing.disclosure import Summary
from models.analysis.trends import headlines


def trends_table(run: Run, summaries: list[Summary]) -> pd.DataFrame | None:
    """None where the data has no periods, or too few people to share any."""
    if not (periods.has_any(run) and summaries):
        return None
    return shared_trends.table(run, {each.segment: each.name for each in summaries})


def basis(run: Run) -> str:
    """The report's days and its currency."""
    period = " to ".join(map(day, run.dataset.period)) if run.dataset.period else "The data has no dates"
    if not sales.has_money(run):
        return f"{period}."
    currency = run.dataset.summary.get("currency") or "the currency of the files, which they do not name"
    return f"{period}. Amounts are in {currency}."


def sentences(run: Run, summaries: list[Summary], trends: pd.DataFrame | None) -> list[str]:
    """Three, on the last whole period as far as it can be compared and shared, and then on the segments."""
    over_time = [] if trends is None else headlines.sentences(run, trends)
    return [*over_time, *_on_segments(run, summaries)][:3]


def _on_segments(run: Run, summaries: list[Summary]) -> list[str]:
    if len(summaries) < 2:
        return []
    words, users = words_for(run.dataset.kind), sum(each.users for each in summaries)
    by_size = sorted(summaries, key=lambda each: -each.users)
    largest, smallest = by_size[0], by_size[-1]
    told = [
        f"{count(users, words.user)} fall into {len(summaries)} segments by what they {words.liked}.",
        f"The largest is {largest.name}, with {percent(largest.users / users)} of them.",
    ]
    if all(each.revenue is not None for each in summaries):
        best = max(summaries, key=lambda each: each.revenue or 0)
        return [*told, f"{best.name} brings the most revenue: {sales.money(run, best.revenue or 0)}."]
    return [*told, f"The smallest is {smallest.name}, with {percent(smallest.users / users)}."]


def scope(run: Run) -> str:
    """What the segments' revenue covers, and how much of the shop's it leaves out, as far as that may be said."""
    if run.dataset.guest_lines.empty:
        return sales.basis(run)
    rest = shared_trends.revenue(run).totals.get(shared_trends.REST)
    if rest is None:
        return f"{sales.basis(run)} It leaves out guests, who are too few to give a figure for."
    users = words_for(run.dataset.kind).users
    return f"{sales.basis(run)} It leaves out {sales.money(run, rest)} from guests and other {users}."
