"""Differences between two groups as sections of a panel, in words and bars."""

from collections.abc import Sequence

from dash.development.base_component import Component

from components import theme
from components.answers import pieces
from data.runs import Run
from models.analysis import groups
from models.analysis.differences import Finding

Colours = tuple[str, str]
AGAINST_REST = (theme.ACCENT, theme.GREY)
AGAINST_GROUP = (theme.ACCENT, theme.CONTRAST)

REAL = (
    "Only gaps that chance does not explain are listed, clearest first, so a handful of users cannot top a list. "
    "The test allows for how many things were compared. Numbers in brackets count users."
)


def heading(text: str) -> Component:
    return theme.explained(text, REAL)


def traits(found: dict[str, list[Finding]], colours: Colours, most: int) -> list[Component]:
    """The clearest real differences, with every column that has one represented, then the columns that have none."""
    columns: dict[str, list[tuple[str, Finding]]] = {}
    for title, findings in found.items():
        real = [each for each in findings if each.real]
        if len(findings) == 2:  # each label says the same as the other
            real = [each for each in real if each.more]
        columns.setdefault(groups.column(title), []).extend((groups.phrase(title, each.label), each) for each in real)
    shown = _in_turn(
        [sorted(each, key=lambda pair: (not pair[1].more, pair[1].log_p)) for each in columns.values()], most
    )
    alike = [column for column, real in columns.items() if not real]
    drawn = [pieces.bars([each for _, each in shown], [label for label, _ in shown], colours)] if shown else []
    return drawn + ([theme.note(f"No real difference in: {', '.join(alike)}.")] if alike else [])


def kinds(found: Sequence[Finding], colours: Colours) -> Component:
    return pieces.bars(found, [each.label for each in found], colours, counted=False)


def items(run: Run, found: Sequence[Finding], colours: Colours) -> Component:
    if not found:
        return theme.note("No real difference for any single item.")
    return pieces.bars(found, [pieces.link(run, "item", each.row) for each in found], colours)


def _in_turn(columns: list[list[tuple[str, Finding]]], most: int) -> list[tuple[str, Finding]]:
    """The first of every column, then the seconds, and so on; shown column by column."""
    columns = sorted(filter(None, columns), key=lambda column: column[0][1].log_p)
    places = sorted((rank, at) for at, column in enumerate(columns) for rank in range(len(column)))
    return [columns[at][rank] for rank, at in sorted(places[:most], key=lambda place: place[::-1])]
