"""
One HTML file with the map, the segments, their trends and each item's neighbours, which opens offline.

It is made to be passed around, so it holds only what `disclosure` allows.
"""

from typing import Any

from components.figures.colours import region_colours
from components.figures.style import CONFIG
from components.reports import pages
from components.reports.opening import opening
from components.reports.shared_map import shared_map
from data.store.runs import Run
from data.words import count, day, percent, short_title, words_for
from models.analysis import sales
from models.analysis.items import search
from models.analysis.sharing import disclosure
from models.analysis.sharing.disclosure import Summary
from models.tables import page_tables
from models.training.stored import stored_map, stored_segments

NEIGHBOURS_LISTED = 10


def page(run: Run) -> str:
    """The run must have the artifacts that Explore needs."""
    summaries, words = disclosure.summaries(run), words_for(run.dataset.kind)
    places = {row: place for place, row in enumerate(disclosure.items(run).tolist())}
    users = sum(each.users for each in summaries)  # the true total would give away how many are left out
    title = f"Taste map of {run.dataset.name}"
    start, figure = opening(run, summaries), shared_map(run, stored_map(run), title, summaries)
    return pages.render(
        "report.html",
        title=title,
        words=words,
        generated=run.dataset.generated,
        counts=f"{count(users, words.user)} and {count(len(places), words.item)}",
        segments=[_segment(run, each, users, places) for each in summaries],
        last_label=page_tables.last_label(run),
        scope=sales.scope(run),
        fewest=disclosure.FEWEST_PEOPLE,
        opening=start,
        no_tastes=stored_segments(run).tasteless and stored_segments(run).sentences[0],
        data=_items(run, places) | {"figure": figure} | pages.charted(start["charts"]),
    )


def _segment(run: Run, summary: Summary, everyone: int, places: dict[int, int]) -> dict[str, Any]:
    names = run.dataset.items["name"]
    return {
        "number": summary.segment,
        "name": summary.name,
        "colour": region_colours(run)[summary.segment],
        "users": f"{summary.users:,}",
        "share": percent(summary.users / everyone),
        "described": summary.users >= disclosure.SMALLEST_DESCRIBED,
        "revenue": summary.revenue and sales.money(run, summary.revenue),
        "last": summary.last and day(summary.last),
        "sentence": summary.sentence,
        "who": summary.traits[:3],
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
