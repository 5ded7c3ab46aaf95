"""Differences between two groups as sections of a panel, in words and bars."""

from collections import Counter
from collections.abc import Sequence

from dash.development.base_component import Component

from components.answers import pieces
from components.figures import style
from components.widgets import theme
from data.store.runs import Run
from data.words import percent, words_for
from models.analysis.groups import groups
from models.analysis.groups.differences import Finding

Colours = tuple[str, str]
Labelled = tuple[str, Finding]
AGAINST_REST = (style.ACCENT, style.GREY)
AGAINST_GROUP = (style.ACCENT, style.CONTRAST)

REAL = (
    "Only gaps that chance does not explain are listed, clearest first, so a handful of people cannot top a list. "
    "The test allows for how many things were compared. Numbers in brackets count people."
)


def heading(text: str) -> Component:
    return theme.explained(text, REAL)


def traits(found: dict[str, list[Finding]], colours: Colours, most: int) -> list[Component]:
    """The clearest real differences, with every column that has one represented, then the columns that have none."""
    columns: dict[str, list[Labelled]] = {}
    for title, findings in found.items():
        told = [each for each in findings if each.real and (each.more or len(findings) > 2)]  # of two, one says all
        columns.setdefault(groups.column(title), []).extend((groups.phrase(title, each.label), each) for each in told)
    shown = _in_turn(list(columns.values()), most)
    alike = [column for column, real in columns.items() if not real]
    drawn = [pieces.bars([each for _, each in shown], [label for label, _ in shown], colours)] if shown else []
    return drawn + ([theme.note(f"No real difference in: {', '.join(alike)}.")] if alike else [])


def typical(found: dict[str, list[Finding]]) -> list[Component]:
    """The first group's commonest label in each column, whether or not it sets them apart."""
    commonest = {title: max(findings, key=lambda each: each.counts[0]) for title, findings in found.items()}
    words = [
        f"{groups.phrase(title, each.label)} ({percent(each.shares[0])})"
        for title, each in commonest.items()
        if each.counts[0] and title == groups.column(title)
    ]
    return [theme.note(f"Most often: {', '.join(words[:4])}.")] if words else []


def kinds(found: Sequence[Finding], colours: Colours) -> Component:
    return pieces.bars(found, [each.label for each in found], colours, counted=False)


def items(run: Run, found: Sequence[Finding], colours: Colours) -> Component:
    if not found:
        return theme.note(f"No real difference for any single {words_for(run.dataset.kind).item}.")
    return pieces.bars(found, [pieces.link(run, "item", each.row) for each in found], colours)


def _in_turn(columns: list[list[Labelled]], most: int) -> list[Labelled]:
    """The best of every column, then the second best, and so on; shown column by column."""
    ranked = [sorted(column, key=lambda pair: (not pair[1].more, pair[1].log_p)) for column in columns if column]
    ranked.sort(key=lambda column: column[0][1].log_p)
    turns = sorted((rank, place) for place, column in enumerate(ranked) for rank in range(len(column)))
    taken = Counter(place for _, place in turns[:most])
    return [finding for place, column in enumerate(ranked) for finding in column[: taken[place]]]
