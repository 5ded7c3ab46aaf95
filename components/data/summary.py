"""What a data set holds, and what became of its files' rows."""

from typing import Any

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from components.widgets import theme
from data.reading.summary import accounts, column_uses, findings, reconciliation, where
from data.words import words_for

PAIRS = "One {user} and one {item}, however many rows the files have for them."


def describe(facts: dict[str, Any]) -> list[Component]:
    """From `data.reading.summary.as_json`."""
    said = words_for(facts["kind"])
    pairs = theme.explained("ratings" if facts["kind"] == "ratings" else "pairs", said.fill(PAIRS))
    counts: list[tuple[Any, int]] = [
        (said.users, facts["users"]),
        (said.items, facts["items"]),
        (pairs, facts["interactions"]),
    ]
    figures = [html.Div([html.Strong(f"{number:,}"), label]) for label, number in counts]
    lines = [html.Li(line) for line in (*findings(facts), *accounts(facts), *facts.get("notes", ()))]
    examples = html.Ul([html.Li(each) for each in facts["examples"]], className="data-findings")
    parts: list[Component] = [html.Div(figures, className="data-figures"), theme.section("For example", examples)]
    if money := reconciliation(facts):
        table = html.Div(text_table(["", facts.get("currency") or "Amount"], money), className="data-money")
        parts.append(theme.section("The money", table))
    if uses := column_uses(facts):
        has_several = len({table for table, _, _ in uses}) > 1
        head, first = ["Table", "Column", "Taken for"], 0 if has_several else 1
        table = html.Div(text_table(head[first:], [row[first:] for row in uses]), className="data-skipped")
        parts.append(theme.section("Every column", table))
    parts.append(theme.section("What it holds", html.Ul(lines, className="data-findings")))
    return [*parts, _skipped(facts["skipped"])] if facts.get("skipped") else parts


def text_table(head: list[Any], body: list[list[str]]) -> Component:
    table = dmc.Table(data={"head": head, "body": body}, fz=13, verticalSpacing=4, striped=True)
    return html.Div(table, className="data-table", tabIndex=0)


def _skipped(entries: list[dict[str, Any]]) -> Component:
    body = [[f"{entry['rows']:,}", entry["reason"], where(entry)] for entry in entries]
    return html.Div(text_table(["Skipped", "Why", "Where"], body), className="data-skipped")
