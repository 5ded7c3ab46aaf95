"""A measure over time. A part period is drawn apart from the rest, so that it is not read as a fall."""

from typing import Any

import pandas as pd

from components.figures import style
from components.figures.colours import region_colours
from components.figures.style import Figure, figure
from data.store.runs import Run
from data.words import words_for
from models.analysis import periods, sales
from models.analysis.periods import Grain
from models.analysis.trends import trends

PART = "Part period"
TICKS = 8


def measures(run: Run) -> dict[str, str]:
    """The titles of the columns of `trends.table` that mean something for this data, the most telling first."""
    fill = words_for(run.dataset.kind).fill
    titles = {"revenue": "Revenue"} if "spend" in run.dataset.interactions else {}
    titles |= {name: fill(f"{name.capitalize()} {{users}}") for name in ("active", "new", "lapsed")}
    return titles | {"orders": "Orders"} if run.ratings.events else titles


def meaning(run: Run, measure: str) -> str:
    currency, fill = run.dataset.summary.get("currency"), words_for(run.dataset.kind).fill
    did = "an order" if run.ratings.events else "a rating"
    return {
        "revenue": f"Net of returns, in {currency or 'the currency of the files'}.",
        "active": fill(f"{{Users}} with {did} in the period."),
        "new": fill("{Users} seen for the first time. Early on, these include old ones from before the data begins."),
        "lapsed": fill(f"{{Users}} who reached {trends.lapse_days(run)} days without {did} in the period."),
        "orders": "Returns are not orders." if len(run.dataset.orders) else "One for each customer and day.",
    }[measure]


def overall(run: Run, table: pd.DataFrame, grain: Grain, measure: str) -> Figure:
    """Bars for everyone, from `trends.table`."""
    rows = table[table["kind"] == "everyone"]
    hatched = {
        "color": "white",
        "line": {"color": style.ACCENT, "width": 1},
        "pattern": {"shape": "/", "fgcolor": style.ACCENT, "size": 5},
    }
    traces = [
        {
            "type": "bar",
            "name": name,
            "marker": marker,
            "showlegend": name == PART,
            **_points(run, grain, part, measure),
        }
        for name, marker, part in (
            ("", {"color": style.ACCENT}, rows[~rows["partial"]]),
            (PART, hatched, rows[rows["partial"]]),
        )
        if len(part)
    ]
    return _framed(run, traces, grain, measure, f"{measures(run)[measure]} by {grain}", barmode="overlay")


def by_group(run: Run, table: pd.DataFrame, grain: Grain, measure: str) -> Figure:
    """A line for each segment and saved group. Its part periods are open circles, off the line."""
    traces: list[dict[str, Any]] = []
    for (kind, id), rows in table[table["kind"] != "everyone"].groupby(["kind", "id"], sort=False):
        colour = region_colours(run)[int(str(id))] if kind == "segment" else style.INK
        dash = "solid" if kind == "segment" else ("dash", "dot", "dashdot", "longdash")[len(traces) // 2 % 4]
        shared = {"type": "scatter", "name": style.escape(rows["group"].iat[0]), "legendgroup": f"{kind}{id}"}
        whole = rows.assign(**{measure: rows[measure].mask(rows["partial"])})
        line = {"mode": "lines+markers", "line": {"color": colour, "width": 2, "dash": dash}, "marker": {"size": 5}}
        part = {"mode": "markers", "marker": {"color": colour, "symbol": "circle-open", "size": 7}, "showlegend": False}
        traces.append(shared | line | _points(run, grain, whole, measure))
        traces.append(shared | part | _points(run, grain, rows[rows["partial"]], measure))
    legend = {"orientation": "v", "tracegroupgap": 0, "itemsizing": "trace", "x": 1.01, "y": 1, "yanchor": "top"}
    return _framed(run, traces, grain, measure, f"{measures(run)[measure]} by segment", legend=legend)


def _points(run: Run, grain: Grain, rows: pd.DataFrame, measure: str) -> dict[str, Any]:
    labels = {
        each.key: f"{each.label}, {each.days}" if each.partial else each.name for each in periods.covered(run, grain)
    }
    values = [None if pd.isna(value) else float(value) for value in rows[measure]]
    told = [
        "" if each is None else sales.money(run, each) if measure == "revenue" else f"{each:,.0f}" for each in values
    ]
    return {
        "x": rows["period"].tolist(),
        "y": values,
        "customdata": rows[["kind", "id"]].to_numpy().tolist(),
        "hovertext": [style.escape(f"{labels[key]}: {text}") for key, text in zip(rows["period"], told, strict=True)],
        "hovertemplate": "%{hovertext}",
    }


def _framed(run: Run, traces: list[Any], grain: Grain, measure: str, title: str, **layout: Any) -> Figure:
    shown = periods.covered(run, grain)
    ticks = shown[:: -len(shown) // TICKS][::-1]  # every so many, counting back from the last
    axis = {
        "type": "category",
        "categoryorder": "array",
        "categoryarray": [each.key for each in shown],
        "range": [-0.6, len(shown) - 0.4],
        "tickvals": [each.key for each in ticks],
        "ticktext": [
            "<br>".join(each.name.removeprefix("Week of ").rsplit(" ", 1)) + "<br>(part)" * each.partial
            for each in ticks
        ],
        "tickangle": 0,
        "showgrid": False,
    }
    parts = " Hatched bars and open circles cover only part of their period." * any(each.partial for each in shown)
    return figure(
        traces,
        title=title,
        caption=f"{run.dataset.name}, {sales.period(run)}. {meaning(run, measure)}{parts}",
        xaxis=axis,
        yaxis={"rangemode": "tozero"},
        dragmode=False,
        margin={"l": 12, "r": 12, "t": 8, "b": 8},
        **{"legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"}} | layout,
    )
