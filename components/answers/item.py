"""An item's ratings, its fans, and the users to offer it to."""

import numpy as np
from dash import html
from dash.development.base_component import Component

from components import tables, theme
from components.answers import findings, pieces
from components.answers.findings import AGAINST_REST
from data.runs import Run
from data.words import count, day, percent, words_for
from models.analysis import differences, listings, recommend, sales, segments
from models.analysis.cache import per_run

STEPS = 10  # the most bars in the chart of ratings
AUDIENCE = (
    "{Users} who have not had this {item}, ranked by how strongly their {pairs} lead to it. "
    "The best tenth of all {users} at most; the export is in rank order, so it can be cut shorter."
)


def sections(run: Run, item: int) -> list[Component]:
    fans = recommend.row_of(run.ratings.fans, item)
    return [*_record(run, item, len(fans)), _audience(run, item), _fans(run, fans)]


def _record(run: Run, item: int, fans: int) -> list[Component]:
    values = run.ratings.value[recommend.pairs_of(run, item)]
    if run.ratings.events:
        found = {"customers bought it": f"{fans:,}", "of all customers": percent(fans / len(run.dataset.users))}
    else:
        found = {"ratings": f"{len(values):,}", "mean rating": f"{values.mean():.2f}"}
        found[f"like it ({run.ratings.like:g} or more)"] = percent(fans / len(values))
    sold = sales.of(run, "items", np.array([item]))
    if sold.revenue is not None:
        found["revenue"] = sales.money(run, sold.revenue)
    if sold.last is not None:
        found[listings.last_label(run)] = day(sold.last)
    return [pieces.metrics(found), *pieces.scope(run), *([] if run.ratings.events else [_chart(run, values)])]


def _chart(run: Run, values: np.ndarray) -> Component:
    steps = _steps(run)
    counts = np.bincount(np.searchsorted(steps, values, "right") - 1, minlength=len(steps))
    columns = [
        html.Span(
            f"{step:.3g}",
            className="liked" if step >= run.ratings.like else "",
            style={"--height": round(given / counts.max(), 3)},
            **pieces.data(count=f"{given:,}"),
        )
        for step, given in zip(steps, counts, strict=True)
    ]
    return html.Div(columns, className="ratings", title="How many users gave each rating")


@per_run
def _steps(run: Run) -> np.ndarray:
    """Where each bar of the chart begins."""
    given = np.sort(np.unique_values(run.ratings.value))
    return (
        given if len(given) <= STEPS + 1 else np.linspace(given[0], given[-1], STEPS, endpoint=False, dtype=given.dtype)
    )


def _fans(run: Run, fans: np.ndarray) -> Component:
    words = words_for(run.dataset.kind)
    heading = findings.heading(f"Who its {words.fans} are")
    if len(fans) < differences.FEWEST:
        return theme.section(heading, theme.note(f"With {count(len(fans), words.fan)}, it is too early to say."))
    inside = np.zeros(len(run.dataset.users), bool)
    inside[fans] = True
    traits = differences.traits(run, inside, ~inside)
    return theme.section(
        heading,
        *findings.typical(traits),
        *([pieces.key(f"{len(fans):,} {words.fans}", "Everyone else", AGAINST_REST)] if traits else []),
        *findings.traits(traits, AGAINST_REST, 4),
        html.H5(f"Share of each segment who {words.liked} it"),
        _by_segment(run, fans),
        tables.buttons("fans", f"Export {words.fans}"),
    )


def _by_segment(run: Run, fans: np.ndarray) -> Component:
    found = segments.of(run)
    counts = np.bincount(found.users[fans], minlength=len(found.names))
    shares = counts / found.sizes
    return pieces.rows(
        [
            pieces.row(pieces.segment_link(run, at), f"{percent(shares[at])} ({counts[at]:,})")
            for at in np.argsort(-shares, kind="stable")[:3]
            if counts[at]
        ]
    )


def _audience(run: Run, item: int) -> Component:
    users, _ = recommend.audience(run, item)
    words = words_for(run.dataset.kind)
    heading = theme.explained("Who to offer it to", words.fill(AUDIENCE))
    if not len(users):
        advice = f"Nobody yet: it has too few {words.fans} to tell, or all who might want it have had it."
        return theme.section(heading, theme.note(advice))
    size = {f"likeliest to {words.like} it": count(len(users), words.user)}
    money = pieces.money(run, sales.of(run, "users", users), len(users))
    first = [pieces.link(run, "user", user) for user in users[:4]]
    return theme.section(
        heading,
        pieces.metrics(size | money),
        *([theme.note(f"These are their totals so far, over all {words.items}.")] if money else []),
        html.P(["First in line:", *first], className="inline"),
        tables.buttons("audience", "Export audience"),
    )
