"""
One HTML file with the map, the segments and each item's neighbours, which opens offline.

It is made to be passed around, so users appear in it only as totals, and only in groups too large to single one out.
"""

from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, FileSystemLoader
from plotly.offline import get_plotlyjs

from components import theme
from components.answers import pieces
from components.figures.colours import region_colour
from components.figures.map import map_figure
from components.figures.plot import CONFIG, Figure
from data.runs import Run
from models.analysis import contrasts, density, segments
from models.analysis.contrasts import Contrast
from models.artifacts import NEIGHBOURS
from models.neighbours.lists import Neighbours

SMALLEST_GROUP = 20  # users, below which nothing is said of a segment but its size
SMALLEST_COUNT = 10  # users behind any share, or any shading
NEIGHBOURS_LISTED = 10
BLUR = 0.02
HERE = Path(__file__).parent
ASSETS = HERE.parents[1] / "assets"
OVERLAY = ("labels.js", "names.js", "projection.js", "overlay.js")


def write(run: Run, path: Path) -> None:
    Path(path).write_text(page(run), encoding="utf-8")


def page(run: Run) -> str:
    found = segments.of(run)
    sources = [*(ASSETS / name for name in OVERLAY), HERE / "report.js"]
    template = Environment(loader=FileSystemLoader(HERE), autoescape=True).get_template("report.html")
    return template.render(
        dataset=run.dataset,
        counts=" and ".join((theme.count(len(found.users), "user"), theme.count(len(found.items), "item"))),
        segments=[_segment(run, at, contrast) for at, contrast in enumerate(contrasts.of_segments(run))],
        last_label=pieces.last_label(run),
        smallest_group=SMALLEST_GROUP,
        smallest_count=SMALLEST_COUNT,
        data=_data(run),
        scripts=[get_plotlyjs(), *(source.read_text(encoding="utf-8") for source in sources)],
    )


def _segment(run: Run, segment: int, contrast: Contrast) -> dict[str, Any]:
    size, sold = contrast.sizes[0], contrast.sales[0]
    outline = {"name": segments.of(run).names[segment], "colour": region_colour(segment), "users": f"{size:,}"}
    outline["share"] = pieces.percent(size / sum(contrast.sizes))
    if size < SMALLEST_GROUP:
        return outline | {"withheld": True}
    marks = [
        pieces.trait(title, each)
        for title, each in contrast.marks
        if each.counts[0] >= SMALLEST_COUNT and min(each.totals) >= SMALLEST_GROUP
    ]
    return outline | {
        "revenue": sold.revenue is not None and pieces.amount(sold.revenue),
        "last": sold.last is not None and pieces.day(sold.last),
        "who": marks[:3],
        "kinds": pieces.kinds(contrast),
        "favourites": [each for each in contrast.favourites[0] if each.counts[0] >= SMALLEST_COUNT][:4],
    }


def _data(run: Run) -> dict[str, Any]:
    lists = Neighbours.from_artifact(run.read(NEIGHBOURS))
    return {
        "figure": _map(run),
        "config": CONFIG | {"scrollZoom": True},
        "names": run.dataset.items["name"].tolist(),
        "at": segments.flat_map(run).items.astype(float).round(3).tolist(),
        "byFame": np.argsort(-run.ratings.item_likes, kind="stable").tolist(),
        "neighbours": [row[row >= 0].tolist() for row in lists.index[:, :NEIGHBOURS_LISTED]],
    }


def _map(run: Run) -> Figure:
    """Without WebGL, since nobody knows where the file will be opened. Users are a shading, not points."""
    embedding = segments.flat_map(run)
    figure = map_figure(run, embedding, hidden=("users",), webgl=False)
    users = embedding.users
    counts = density.grid(density.in_square(users, even=False), BLUR)
    nearby = counts * density.reach(BLUR)
    corner, side = density.square(users)
    step = side / density.CELLS
    shading = {
        "type": "heatmap",
        "z": np.where(nearby >= SMALLEST_COUNT, nearby, 0).round().astype(int).tolist(),
        **{"x0": float(corner[0] + step / 2), "y0": float(corner[1] + step / 2), "dx": step, "dy": step},
        "zmin": 0,
        "zsmooth": "best",
        "colorscale": [[0, "#ffffff"], [1, "#c3cad6"]],
        "showscale": False,
        "hoverinfo": "skip",
    }
    figure["layout"] |= {"showlegend": False, "images": []}  # the wash of colour would show lone users
    return figure | {"data": [shading, *figure["data"]]} if nearby.max() >= SMALLEST_COUNT else figure
