"""`tastemap evaluate`: the verdict, tables and charts of the Compare view, as files that open offline."""

from dataclasses import dataclass, field, replace

from plotly.offline import get_plotlyjs

from components.figures.style import Figure
from components.reports import pages
from components.reports.evidence import ALL_MODELS, STUDIES
from components.reports.evidence.study import Scoreboard
from components.reports.shared_map import shared_map
from data.export import spreadsheets
from data.store.runs import Run
from data.words import words_for
from models.analysis.evidence import conclusions
from models.training.artifacts import BACKTEST, FIRST, all_studies, map_name, models_for
from models.training.registry import DRAWN, MODEL_TITLES
from models.training.stored import stored_map


@dataclass(frozen=True, eq=False)
class _Section:
    heading: str = ""
    summary: str = ""
    charts: dict[str, Figure] = field(default_factory=dict)
    table: Scoreboard | None = None
    note: str = ""


def artifacts(run: Run) -> list[str]:
    """What the run must have for `files`."""
    maps = [map_name(model, 2) for model in _drawn(run)]
    return [*FIRST, *maps, BACKTEST, *all_studies(run.ratings.events)]


def files(run: Run) -> dict[str, bytes]:
    """By name: `index.html` with everything, each table as CSV, and each chart as a page with their `plotly.js`."""
    words, made, sections = words_for(run.dataset.kind), {}, [_opening(run)]
    studies = [(study, 2) for study in STUDIES]
    studies.insert(1, (replace(ALL_MODELS, name="models-3d", title="The same in 3D"), 3))
    for study, dims in studies:
        if (found := study.find(run, dims)) and found.table:
            made[f"{study.name}.csv"] = spreadsheets.csv(found.table.export())
            charts = {f"{study.name}-{key}": chart for key, chart in found.charts.items()}
            sections.append(
                _Section(words.fill(study.title), found.summary, charts, found.table.shown(words), found.note)
            )
    for name, chart in (pair for section in sections for pair in section.charts.items()):
        made[f"{name}.html"] = _page(
            chart["layout"]["meta"]["title"], [_Section(charts={name: chart})], plotly_beside=True
        )
    title = f"Evaluation of {run.dataset.name}"
    if run.dataset.generated:
        title += " (generated data)"
    return made | {"plotly.js": get_plotlyjs().encode(), "index.html": _page(title, sections, plotly_beside=False)}


def _drawn(run: Run) -> list[str]:
    return [model for model in models_for(run.ratings.events) if model in DRAWN]


def _opening(run: Run) -> _Section:
    maps = {f"map-{model}": shared_map(run, stored_map(run, model), MODEL_TITLES[model]) for model in _drawn(run)}
    found = conclusions.on_the_map(run, 2)
    return _Section(found.sentence, found.details, maps) if found else _Section(charts=maps)


def _page(title: str, sections: list[_Section], *, plotly_beside: bool) -> bytes:
    data = pages.charted({name: chart for section in sections for name, chart in section.charts.items()})
    return pages.render(
        "evaluation.html", title=title, plotly_beside=plotly_beside, sections=sections, data=data
    ).encode()
