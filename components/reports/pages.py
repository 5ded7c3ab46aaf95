"""The one builder of pages that open offline."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader
from plotly.offline import get_plotlyjs

HERE = Path(__file__).parent
_templates = Environment(loader=FileSystemLoader([HERE / "templates", HERE.parents[1] / "assets"]), autoescape=True)


def render(template: str, *, title: str, plotly_beside: bool = False, **values: Any) -> str:
    """Fills a template that extends page.html. Plotly is in the page, or in a file `plotly.js` beside it."""
    plotly = None if plotly_beside else get_plotlyjs()
    return _templates.get_template(template).render(title=title, plotly=plotly, source=_source, **values)


def _source(name: str) -> str:
    """A script or style sheet as it is written, since it is no template."""
    assert _templates.loader
    return _templates.loader.get_source(_templates, name)[0]
