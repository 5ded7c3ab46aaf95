"""All that users and items can be coloured and filtered by: their attributes, and how each customer buys."""

from data.dataset import Side
from data.runs import Run
from models.analysis import customers
from models.analysis.attributes import Attribute, attributes, banded
from models.analysis.cache import per_run
from models.artifacts import FORECAST, SEGMENTS

DAYS = (30, 60, 90, 180, 365)
PERCENTAGES = (10, 25, 50, 75)


def of(run: Run, side: Side) -> dict[str, Attribute]:
    """By title. A column of the user's own goes before one of ours with the same title."""
    own = attributes(run, side)
    return own | _habits(run, run.has(FORECAST)) | own if side == "users" and run.has(SEGMENTS) else own


@per_run
def _habits(run: Run, _forecast: bool) -> dict[str, Attribute]:
    table, noun = customers.table(run), "order" if run.ratings.events else "rating"
    found = [
        banded("Spend", table["spend"].round()),
        *([banded("Number of orders", table["orders"])] if run.ratings.events else []),
        banded(f"Days since the last {noun}", table["days_since"], DAYS),
        banded("Chance of returning, in %", table["chance"] * 100 // 1, PERCENTAGES),
    ]
    return {each.title: each for each in found if len(each.labels) > 1}
