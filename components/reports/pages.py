"""The one builder of pages that open offline."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader
from plotly.offline import get_plotlyjs

from components.figures import style
from components.figures.style import CONFIG, Figure

TOOLBAR = {"displayModeBar": True, "displaylogo": False, "modeBarButtons": [["toImage"]]}
PICTURE = {"toImageButtonOptions": {"width": 800, "height": 500, "scale": 4}}
HERE = Path(__file__).parent
_templates = Environment(loader=FileSystemLoader([HERE / "templates", HERE.parents[1] / "assets"]), autoescape=True)


def render(template: str, *, title: str, plotly_beside: bool = False, **values: Any) -> str:
    """Fills a template that extends page.html. Plotly is in the page, or in a file `plotly.js` beside it."""
    plotly = None if plotly_beside else get_plotlyjs()
    return _templates.get_template(template).render(title=title, plotly=plotly, source=_source, **values)


def charted(charts: dict[str, Figure]) -> dict[str, Any]:
    """The data that charts.js draws: each chart under its title, with a button that saves it."""
    return {
        "charts": {name: _titled(chart) for name, chart in charts.items()},
        "chartConfig": CONFIG | TOOLBAR | PICTURE,
    }


def _titled(chart: Figure) -> Figure:
    layout = chart["layout"]
    titled = {"title": {"text": style.escape(layout["meta"]["title"])}, "margin": layout["margin"] | {"t": 44}}
    return chart | {"layout": layout | titled}


def _source(name: str) -> str:
    """A script or style sheet as it is written, since it is no template."""
    assert _templates.loader
    return _templates.loader.get_source(_templates, name)[0]
