"""A measure over time. A part period is drawn apart from the rest, so that it is not read as a fall."""

import math
from typing import Any

import pandas as pd

from components.figures import style
from components.figures.colours import region_colours
from components.figures.style import Figure, figure
from data.history.calendar import Grain, Period
from data.store.runs import Run
from data.words import clipped, words_for
from models.analysis import periods, sales
from models.analysis.trends import trends

PART = "Part period"
TICKS = 8
ROW_HEIGHT, HEADING, AXIS = 128, 26, 22  # pixels: of a small chart, and of its name and its dates within that
MOST_COLUMNS = 4
NAME_LENGTH = 36


def measures(run: Run) -> dict[str, str]:
    """The titles of the columns of `trends.table` that mean something for this data, the most telling first."""
    fill = words_for(run.dataset.kind).fill
    titles = {"revenue": "Revenue"} if sales.has_money(run) else {}
    titles |= {name: fill(f"{name.capitalize()} {{users}}") for name in trends.HEAD_COUNTS}
    return titles | {"orders": "Orders"} if run.ratings.events else titles


def meaning(run: Run, measure: str) -> str:
    currency, fill = run.dataset.summary.get("currency"), words_for(run.dataset.kind).fill
    did = "an order" if run.ratings.events else "a rating"
    sentence = {
        "revenue": f"Net of returns, in {currency or 'the currency of the files'}.",
        "active": fill(f"{{Users}} with {did} in the period."),
        "new": fill("{Users} seen for the first time. Early on, these include old ones from before the data begins."),
        "lapsed": fill(f"{{Users}} who reached {trends.lapse_days(run)} days without {did} in the period."),
        "orders": "Returns are not orders." if len(run.dataset.orders) else "One for each customer and day.",
    }[measure]
    if run.dataset.guest_lines.empty:
        return sentence
    return f"{sentence} {'Guests are not counted.' if measure in trends.HEAD_COUNTS else 'The total includes guests.'}"


def overall(run: Run, table: pd.DataFrame, grain: Grain, measure: str) -> Figure:
    """Bars for everyone, from `trends.table`."""
    shown = periods.covered(run, grain)
    ticks = shown[:: -len(shown) // TICKS][::-1]  # every so many, counting back from the last
    traces = _bars(run, grain, table[table["kind"] == "everyone"], measure, style.ACCENT)
    return figure(
        traces,
        title=f"{measures(run)[measure]} by {grain}",
        caption=_caption(run, shown, measure),
        xaxis=_time_axis(shown, ticks, [_stacked_label(each) for each in ticks]),
        yaxis={"rangemode": "tozero"},
        **_FRAME,
    )


def by_group(run: Run, table: pd.DataFrame, grain: Grain, measure: str) -> Figure:
    """Small multiples: a chart for each segment and saved group, and for guests. Its `meta` has the height it needs."""
    drawn = table[~table["kind"].isin(["everyone", "unmapped"])]
    groups = [rows for _, rows in drawn.groupby(["kind", "id"], sort=False) if rows[measure].notna().any()]
    columns = min(MOST_COLUMNS, max(len(groups), 1))
    grid_rows = max(math.ceil(len(groups) / columns), 1)
    height, shown = grid_rows * ROW_HEIGHT, periods.covered(run, grain)
    ends = [shown[0], shown[-1]]
    time_axis = _time_axis(shown, ends, [each.name.removeprefix("Week of ") for each in ends])
    small = {"tickfont": {"size": 10, "color": style.MUTED}, "automargin": False, "fixedrange": True}

    traces, names, axes = [], [], {}
    for place, rows in enumerate(groups):
        number = str(place + 1) if place else ""
        row, column = divmod(place, columns)
        left, top = column / columns, 1 - row / grid_rows
        across = [left + 0.13 / columns, left + 0.92 / columns]
        up = [max(top - (ROW_HEIGHT - AXIS) / height, 0), top - HEADING / height]
        axes[f"xaxis{number}"] = time_axis | small | {"domain": across, "anchor": f"y{number}"}
        axes[f"yaxis{number}"] = _VALUE_AXIS | small | {"domain": up, "anchor": f"x{number}"}
        colour = region_colours(run)[int(rows["id"].iat[0])] if rows["kind"].iat[0] == "segment" else style.MUTED
        traces += [
            bar | {"xaxis": f"x{number}", "yaxis": f"y{number}"} for bar in _bars(run, grain, rows, measure, colour)
        ]
        name = style.escape(clipped(rows["group"].iat[0], NAME_LENGTH))
        names.append(_HEADING | {"text": name, "x": across[0], "y": up[1]})
    return figure(
        traces,
        title=f"{measures(run)[measure]} by segment, each on its own scale",
        caption=_caption(run, shown, measure),
        meta={"height": height + 16},
        annotations=names,
        **axes,
        **_FRAME,
    )


_FRAME: dict[str, Any] = {
    "barmode": "overlay",
    "dragmode": False,
    "showlegend": False,
    "margin": {"l": 12, "r": 12, "t": 8, "b": 8},
}
_VALUE_AXIS = {"rangemode": "tozero", "nticks": 3, "tickformat": "~s"}
_HEADING = {
    "xref": "paper",
    "yref": "paper",
    "xanchor": "left",
    "yanchor": "bottom",
    "showarrow": False,
    "font": {"size": 12, "weight": 600},
}


def _bars(run: Run, grain: Grain, rows: pd.DataFrame, measure: str, colour: str) -> list[dict[str, Any]]:
    """One trace for the whole periods, and a hatched one for the parts."""
    hatched = {
        "color": "white",
        "line": {"color": colour, "width": 1},
        "pattern": {"shape": "/", "fgcolor": colour, "size": 5},
    }
    kinds = [("", {"color": colour}, rows[~rows["partial"]]), (PART, hatched, rows[rows["partial"]])]
    return [
        {"type": "bar", "name": name, "marker": marker, **_points(run, grain, part, measure)}
        for name, marker, part in kinds
        if len(part)
    ]


def _points(run: Run, grain: Grain, rows: pd.DataFrame, measure: str) -> dict[str, Any]:
    by_key = {each.key: each for each in periods.covered(run, grain)}
    values = [None if pd.isna(value) else float(value) for value in rows[measure]]

    def hover(period: Period, value: float | None) -> str:
        when = f"{period.label}, {period.days}" if period.partial else period.name
        if value is None:
            return when
        return f"{when}: {sales.money(run, value) if measure == 'revenue' else format(value, ',.0f')}"

    return {
        "x": rows["period"].tolist(),
        "y": values,
        "customdata": rows[["kind", "id"]].to_numpy().tolist(),
        "hovertext": [
            style.escape(hover(by_key[key], value)) for key, value in zip(rows["period"], values, strict=True)
        ],
        "hovertemplate": "%{hovertext}<extra></extra>",
    }


def _time_axis(shown: list[Period], ticks: list[Period], labels: list[str]) -> dict[str, Any]:
    return {
        "type": "category",
        "categoryorder": "array",
        "categoryarray": [each.key for each in shown],
        "range": [-0.6, len(shown) - 0.4],
        "tickvals": [each.key for each in ticks],
        "ticktext": labels,
        "tickangle": 0,
        "showgrid": False,
    }


def _stacked_label(period: Period) -> str:
    """With its year, and whether it is a part, on lines of their own."""
    date, year = period.name.removeprefix("Week of ").rsplit(" ", 1)
    remark = period.label.removeprefix(period.name).strip()
    return "<br>".join(filter(None, [date, year, remark]))


def _caption(run: Run, shown: list[Period], measure: str) -> str:
    caption = f"{run.dataset.name}, {sales.period(run)}. {meaning(run, measure)}"
    return f"{caption} Hatched bars cover only part of their period." if any(p.partial for p in shown) else caption
