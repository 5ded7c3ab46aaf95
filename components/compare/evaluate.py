"""`tastemap evaluate`: the verdict, tables and charts of the Compare view, as files that open offline."""

from dataclasses import replace
from html import escape
from pathlib import Path

import plotly.io as pio
from plotly.offline import get_plotlyjs

from components import tables, theme
from components.compare import map_studies
from components.compare.findings import Findings, Table
from components.compare.studies import STUDIES
from components.compare.verdict import verdict
from components.figures import colours
from components.figures.map import map_figure
from components.figures.plot import CONFIG, Figure
from data.runs import Run
from models import pipeline
from models.artifacts import map_name
from models.embeddings.embedding import Embedding
from models.evaluation import names
from models.progress import Report, silent

STYLE = f"""
body {{ max-width: 1240px; margin: 32px auto; padding: 0 20px; font: 14px/1.5 {theme.FONT}; color: {theme.INK}; }}
h2 {{ margin-top: 44px; }}
small {{ color: {theme.MUTED}; }}
table {{ margin: 12px 0; border-collapse: collapse; font-variant-numeric: tabular-nums; }}
td, th {{ padding: 4px 12px; border-bottom: 1px solid {theme.LINE}; text-align: right; }}
td:first-child, th:first-child {{ text-align: left; }}
.charts {{ display: grid; grid-template-columns: repeat(auto-fit, minmax(380px, 1fr)); gap: 16px; }}
figure {{ min-width: 0; max-width: 640px; margin: 0; }}
"""
TOOLBAR = {"displayModeBar": True, "displaylogo": False, "modeBarButtons": [["toImage"]]}
PICTURE = {"toImageButtonOptions": {"width": 800, "height": 500, "scale": 4}}


def write(run: Run, out: Path, report: Report = silent) -> None:
    """Runs what is missing. `index.html` holds everything; beside it are each table as CSV and each chart as a page."""
    out.mkdir(parents=True, exist_ok=True)
    drawn = [model for model in names.models_for(run.ratings.events) if model in names.DRAWN]
    pipeline.build(run, [*(map_name(model, 2) for model in drawn), *names.everything(run.ratings.events)], report)

    sections = [_verdict(run), _charts(out, {f"map-{model}": _map(run, model) for model in drawn})]
    studies = [(study, 2) for study in STUDIES]
    studies.insert(1, (replace(map_studies.ALL_MODELS, name="models-3d", title="The same in 3D"), 3))
    for study, dims in studies:
        if found := study.find(run, dims):
            (out / f"{study.name}.csv").write_bytes(tables.csv(found.table.export()))
            sections.append(f"<h2>{escape(study.title)}</h2>{_findings(out, study.name, found)}")
    title = f"Evaluation of {run.dataset.name}{' (generated data)' * run.dataset.generated}"
    plotly = get_plotlyjs()
    (out / "plotly.js").write_text(plotly, encoding="utf-8")
    _page(out / "index.html", title, f"<script>{plotly}</script><h1>{escape(title)}</h1>{''.join(sections)}")


def _page(path: Path, title: str, body: str) -> None:
    head = f'<meta charset="utf-8"><title>{escape(title)}</title><style>{STYLE}</style>'
    path.write_text(f'<!doctype html><html lang="en"><head>{head}</head><body>{body}</body></html>', encoding="utf-8")


def _verdict(run: Run) -> str:
    found = verdict(map_studies.figures(run, 2))
    return f"<p><b>{escape(found.sentence)}</b> {escape(found.details)}</p>" if found else ""


def _map(run: Run, model: str) -> Figure:
    """Users are dots without names, since these files get passed around."""
    embedding = Embedding.from_artifact(run.read(map_name(model, 2)))
    figure = map_figure(run, embedding, colour=colours.NONE, title=names.MODELS[model], labels=False, webgl=False)
    for trace in figure["data"]:
        if trace["meta"].get("side") == "users":
            trace |= {"text": None, "customdata": None, "hovertemplate": None, "hoverinfo": "skip"}
    return figure


def _findings(out: Path, name: str, found: Findings) -> str:
    drawn = _charts(out, {f"{name}-{key}": chart for key, chart in found.charts.items()})
    return f"<p>{escape(found.summary)}</p>{drawn}{_table(found.table)}<small>{escape(found.note)}</small>"


def _charts(out: Path, charts: dict[str, Figure]) -> str:
    """Writes each chart's own page, which shares one copy of Plotly with the others, and gives them all as HTML."""
    shown = []
    for name, chart in charts.items():
        layout = chart["layout"]
        titled = {"title": {"text": theme.escape(layout["meta"]["title"])}, "margin": layout["margin"] | {"t": 44}}
        settings = {"fig": chart | {"layout": layout | titled}, "config": CONFIG | TOOLBAR | PICTURE, "validate": False}
        drawn = pio.to_html(include_plotlyjs=False, full_html=False, default_height=400, div_id=name, **settings)
        shown.append(f"<figure>{drawn}<small>{escape(layout['meta']['caption'])}</small></figure>")
        _page(out / f"{name}.html", layout["meta"]["title"], f'<script src="plotly.js"></script>{shown[-1]}')
    return f'<div class="charts">{"".join(shown)}</div>'


def _table(table: Table) -> str:
    headings = "".join(f"<th>{escape(heading)}</th>" for heading in table.export().columns)
    rows = [
        "".join(f"<td><b>{escape(text)}</b></td>" if best else f"<td>{escape(text)}</td>" for text, best in row)
        for row in table.cells()
    ]
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in [headings, *rows])}</table>"
