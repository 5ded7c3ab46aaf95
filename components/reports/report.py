"""
One HTML file with the map, the segments, their trends and each item's neighbours, which opens offline.

It is made to be passed around, so it holds only what `disclosure` allows.
"""

from typing import Any

import pandas as pd

from components.figures import trends as trend_figures
from components.figures.colours import region_colours
from components.figures.style import CONFIG, Figure
from components.reports import pages
from components.reports.shared_map import shared_map
from data.store.runs import Run
from data.words import count, day, percent, short_title, words_for
from models.analysis import periods, sales
from models.analysis.items import search
from models.analysis.sharing import disclosure, opening
from models.analysis.sharing.disclosure import Summary
from models.training.stored import stored_map, stored_segments

NEIGHBOURS_LISTED = 10


def page(run: Run) -> str:
    """The run must have the artifacts that Explore needs."""
    summaries, words = disclosure.summaries(run), words_for(run.dataset.kind)
    places = {row: place for place, row in enumerate(disclosure.items(run).tolist())}
    users = sum(each.users for each in summaries)  # the true total would give away how many are left out
    title = f"Taste map of {run.dataset.name}"
    trends, figure = opening.trends_table(run, summaries), shared_map(run, stored_map(run), title, summaries)
    charts = {} if trends is None else _charts(run, trends)
    return pages.render(
        "report.html",
        title=title,
        words=words,
        generated=run.dataset.generated,
        counts=f"{count(users, words.user)} and {count(len(places), words.item)}",
        segments=[_segment(run, each, users, places) for each in summaries],
        last_label=sales.last_label(run),
        scope=opening.scope(run),
        fewest=disclosure.FEWEST_PEOPLE,
        basis=opening.basis(run),
        sentences=opening.sentences(run, summaries, trends),
        charts=charts,
        no_tastes=stored_segments(run).tasteless and stored_segments(run).sentences[0],
        data=_items(run, places) | {"figure": figure} | pages.charted(charts),
    )


def _charts(run: Run, trends: pd.DataFrame) -> dict[str, Figure]:
    """By their elements' ids. One with nothing that may be shown is left out."""
    grain, main = periods.usual_grain(run), next(iter(trend_figures.measures(run)))
    is_everyone = trends["kind"] == "everyone"
    charts = {
        f"trend-{measure}": trend_figures.overall(run, trends, grain, measure)
        for measure in dict.fromkeys([main, "active"])
        if trends[measure][is_everyone].notna().any()
    }
    if trends[main][~is_everyone].notna().any():
        charts["trend-segments"] = trend_figures.by_group(run, trends, grain, main)
    return charts


def _segment(run: Run, summary: Summary, everyone: int, places: dict[int, int]) -> dict[str, Any]:
    names = run.dataset.items["name"]
    return {
        "number": summary.segment,
        "name": summary.name,
        "loose": stored_segments(run).loose[summary.segment],
        "colour": region_colours(run)[summary.segment],
        "users": f"{summary.users:,}",
        "share": percent(summary.users / everyone),
        "described": summary.users >= disclosure.SMALLEST_DESCRIBED,
        "revenue": summary.revenue and sales.money(run, summary.revenue),
        "last": summary.last and day(summary.last),
        "sentence": summary.sentence,
        "who": summary.traits,
        "kinds": ", ".join(summary.kinds[:3]),
        "favourites": [(places[row], names.iat[row]) for row in summary.favourites[:4]],
    }


def _items(run: Run, places: dict[int, int]) -> dict[str, Any]:
    """What report.js searches and lists, most liked first."""
    table = run.dataset.items.iloc[list(places)]
    similar = (disclosure.neighbours(run, row)[:NEIGHBOURS_LISTED].tolist() for row in places)
    return {
        "config": CONFIG | {"scrollZoom": True},
        "words": vars(words_for(run.dataset.kind)),
        "undivided": search.UNDIVIDED,
        "ids": table["id"].tolist(),
        "names": table["name"].tolist(),
        "labels": [short_title(name) for name in table["name"]],
        "at": stored_map(run).items[list(places)].astype(float).round(3).tolist(),
        "neighbours": [[places[row] for row in rows] for rows in similar],
    }
